"""The main path in Firefox, driven through Marionette, the remote control that it comes with."""

import json
import shutil
import socket
import subprocess
import time

import pytest

import viz
from micrograd_course import losses, optim
from micrograd_course.text.notation import typeset_number

from ...conftest import needs
from .test_following import FAULTS_AT_EACH_STEP

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for a reference to an element
ENTER = "\ue007"


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()  # the greeting
        self.send("NewSession")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result and result.get("value")

    def on(self, selector, command, **arguments):
        element = self.send("FindElement", using="css selector", value=selector)
        return self.send(command, id=element[ELEMENT], **arguments)

    def text(self, selector):
        return self.on(selector, "GetElementProperty", name="textContent")


@pytest.fixture
def firefox(tmp_path):
    path = needs("Firefox on PATH", shutil.which("firefox-esr") or shutil.which("firefox"))
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);')  # any free port
    port_file = tmp_path / "MarionetteActivePort"
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while not (port_file.exists() and port_file.read_text()):
                assert time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port_file.read_text())), 60) as link:
                yield Firefox(link)
        finally:
            process.terminate()


def test_step_descend_change_and_guess(firefox, net, tmp_path):
    firefox.send("SetWindowRect", width=1024, height=768)
    firefox.send("Navigate", url=viz.step_through(net.loss).save(tmp_path / "page.html").as_uri())
    assert firefox.send("ExecuteScript", script=f"return ({FAULTS_AT_EACH_STEP})()", args=[]) == []
    for button in ("#change", "#descend"):
        firefox.on(button, "ElementClick")
    net.loss.backward()
    optim.SGD(net.model.parameters(), lr=0.01).step()
    loss = typeset_number(losses.squared_error(net.model([1, 2]), 1).data)
    assert firefox.text("#curve figcaption") == f"Loss 16 → {loss} after 1 step"
    firefox.on("#reset", "ElementClick")
    firefox.on(".field input", "ElementSendKeys", text="\ue003" + "5")  # Backspace, then 5
    for button in ("#first", "#guess-first"):
        firefox.on(button, "ElementClick")
    firefox.on("#guess", "ElementSendKeys", text="3" + ENTER)
    assert firefox.text("#line").endswith("=1·5+(−1)·2+0=3")
    assert firefox.text("#verdict") == "✓ Right. 1 of 1 so far."
