r"""LaTeX that a model wrote into JSON with one backslash.

JSON refuses `\alpha`, and silently reads `\beta`, `\frac`, `\nu`, `\rho` and `\theta` as a control character
and some letters. Nobody means a backspace or a form feed before a letter. Line breaks and tabs are meant, so
after `\n`, `\r` and `\t` the whole word must be a command, or stand where only a command can.
"""

import re

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_PIECE = re.compile(r"\\u[0-9a-fA-F]{4}|\\(?P<name>[a-zA-Z]+|.)|(?P<dollars>\$+)", re.DOTALL)
_COMMAND = re.compile(
    r"n(?:abla|atural|eq|earrow|ewcommand|ewline|ewpage|geq|leq|icefrac)"
    r"|no(?:indent|limits|number|rmalsize|tag|tin)"
    r"|r(?:angle|brace|brack|ceil|ef|enewcommand|esizebox|floor|ho|ight(?:\w*arrows?|harpoon\w+)?|[vV]ert)"
    r"|t(?:anh|au|binom|frac|heta|herefore|hickapprox|ilde|imes|iny|oprule|riangle\w*|woheadrightarrow)"
    r"|text(?:bf|it|rm|sc|sf|tt|color|less|greater|normal|style|width|su(?:b|per)script)?"
)
# These are also a line break or a tab before a word, a variable or a numeral: "\nu = 2", "\nless data".
_DOUBTFUL = re.compile(
    r"n(?:e|eg|exists|i|less|mid|orm|ot|parallel|sim|subseteq|u)|r(?:ank|m)|t(?:an|op?|r|t)"
)
_BEFORE_A_COMMAND = ' "({[=^_+*/|~'


def with_latex_escaped(text: str) -> str:
    """The same JSON, with each backslash doubled that starts a LaTeX command."""
    return _STRING.sub(lambda string: _escaped(string[0]), text)


def _escaped(string: str) -> str:
    in_maths, last_dollar = False, string.rfind("$")

    def escape(piece: re.Match[str]) -> str:
        nonlocal in_maths
        name = piece["name"]
        if piece["dollars"]:
            in_maths = not in_maths and piece.end() <= last_dollar
        elif name in ("(", ")", "[", "]"):
            in_maths = name in "(["
        if not name or (len(name) == 1 and name in '"\\/bfnrt'):
            return piece[0]
        if name[0] in "nrt" and not _is_command(name, string, piece.start(), in_maths):
            return piece[0]
        return "\\" + piece[0]

    return _PIECE.sub(escape, string)


def _is_command(name: str, string: str, start: int, in_maths: bool) -> bool:
    if _DOUBTFUL.fullmatch(name):
        placed = in_maths or string[start - 1] in _BEFORE_A_COMMAND
        return placed and not string.startswith((r"\ne.g", r"\ni.e"), start)
    # Authors name commands of their own, and inline maths neither opens with a break nor holds a return.
    opens_maths = string[start - 1] == "$" != string[start - 2]
    return bool(_COMMAND.fullmatch(name)) or (in_maths and (opens_maths or name[0] == "r"))
