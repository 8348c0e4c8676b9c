import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(
        command, capture_output=True, check=True, encoding="utf-8", **options
    ).stdout


def test_the_wheel_runs_outside_the_checkout_with_no_dot_on_path(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "*venv")
    )
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    elsewhere = {"PATH": "", "PYTHONPATH": str(site), "PYTHONIOENCODING": "utf-8"}
    options = {"cwd": tmp_path, "env": os.environ | elsewhere}
    command = next(site.glob("*/micrograd-course*"))
    assert str(site) in run(sys.executable, "-c", "import viz; print(viz.__file__)", **options)
    assert "[8  16]" in run(command, "-o", "page.html", **options)
    assert "modules.interpreter = " in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert run(command, "--version", **options).split() == [
        "micrograd-course",
        wheel.name.split("-")[1],
    ]


def test_importing_the_engine_loads_no_drawing_library():
    loaded = run(sys.executable, "-c", "import sys, micrograd_course; print(*sys.modules)").split()
    assert not {"matplotlib", "graphviz", "pygraphviz", "viz", "tqdm"} & set(loaded)


def test_the_textbook_imports_no_wording_and_no_tracer():
    pending, reached = ["engine"], set()
    while pending:
        reached.add(name := pending.pop())
        tree = ast.parse((ROOT / "micrograd_course" / f"{name}.py").read_text(encoding="utf-8"))
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and node.level:
                found = [node.module] if node.module else [alias.name for alias in node.names]
                assert not any(module.startswith(("text", "tracing", "teach")) for module in found)
                pending += set(found) - reached
    assert {"ops", "elementary"} < reached


def test_the_teaching_tools_load_when_they_are_first_used():
    program = """
import sys, micrograd_course as mc
assert "micrograd_course.teach" not in sys.modules and set(mc.__all__) <= set(dir(mc))
assert all(getattr(mc, name).__name__.endswith(name) for name in mc.__all__)
assert not hasattr(mc, "nonsense")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
