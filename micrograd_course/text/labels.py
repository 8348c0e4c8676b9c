r"""Labels as teachers type them: w_0, x², \delta and \hat{y}, but learning_rate as it is."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True))
SYMBOLS = GREEK | {"ell": "ℓ", "nabla": "∇", "partial": "∂", "cdot": "·", "times": "×"}
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307"}
SMALL = {  # the characters that Unicode has as subscripts, and as superscripts
    "_": dict(zip("0123456789+-()=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")),
    "^": dict(zip("0123456789+-()=,inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾⁼,ⁱⁿᵀ")),
}

_LETTER = r"[^\W\d_][\u0300-\u036f]?"  # with its accent, if it has one
_INDEX = r"(?:\d+|[ijk]{2}|[^\W\d_]|\(\w+\))"
_SCRIPT = rf"(?:{_INDEX}|\{{[^{{}}]+\}})"  # with or without its braces
_SCRIPTS = rf"(?:_{_SCRIPT}(?:\^{_SCRIPT})?|\^{_SCRIPT}(?:_{_SCRIPT})?)"
_SCRIPTED = rf"(?<![\w\\]){_LETTER}{_SCRIPTS}(?!\w)"  # the letter is no part of a longer word
_ARGUMENT = r"\{(?P<braced>\w)\}|(?: |(?![A-Za-z]))(?P<bare>\w)"  # of \hat{y}, \hat y or \hatθ
_ACCENTED = rf"\\(?P<accent>{'|'.join(ACCENTS)})(?:{_ARGUMENT})"


def standard_form(label: str) -> str:
    r"""The label with its symbols as characters, and each script as _{...} or ^{...}.

    >>> [standard_form(label) for label in ["w_0", r"\hat{y}", r"\delta^(2)", "learning_rate"]]
    ['w_{0}', 'ŷ', 'δ^{(2)}', 'learning_rate']
    """
    if label.count("$") == 2 and re.fullmatch(r"\$.+\$", label):
        label = label[1:-1]
    if "\\" in label:
        label = _without_commands(label)
    if not label.isascii():
        label = _without_small_characters(label)
    if re.search(r"[_^][^{]", label):
        label = re.sub(_SCRIPTED, _with_braces, label)
    return label


def _without_commands(label: str) -> str:
    """A label with any command that is not known here is not LaTeX, and stays as it is."""

    def symbol(command: re.Match[str]) -> str:
        return SYMBOLS.get(command[1], command[0])

    def accented(command: re.Match[str]) -> str:
        letter = command["braced"] or command["bare"]
        return unicodedata.normalize("NFC", letter + ACCENTS[command["accent"]])

    text = re.sub(r"\\([A-Za-z]+)", symbol, label)
    text = re.sub(r"\\(?:text|mathrm|mathbf|mathcal)\{([^{}]*)\}", r"\1", text)
    text = re.sub(_ACCENTED, accented, text)
    return label if "\\" in text else text


def _without_small_characters(label: str) -> str:
    """x₁² becomes x_{1}^{2}."""

    def plain(run: re.Match[str]) -> str:
        position = "_" if run["subscript"] else "^"
        text = unicodedata.normalize("NFKC", run[0]).replace("−", "-")
        return f"{position}{{{text}}}"

    return re.sub("(?P<subscript>[₀-₉₊₋₍₎]+)|[⁰¹²³⁴-⁹⁺⁻⁽⁾]+", plain, label)


def _with_braces(scripted: re.Match[str]) -> str:
    return re.sub(rf"([_^])({_INDEX})", r"\1{\2}", scripted[0])
