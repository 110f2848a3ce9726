"""Deciding which branch of a conditional is live. Where that cannot be told, the answer is None."""

import operator
import re
from collections.abc import Callable

from tamperlab.papers.latex.macros import NO_VALUE, YES, Macro, Macros, constant
from tamperlab.papers.latex.tokens import Stream, Tokens, commands, is_word

Expand = Callable[[Tokens], str]

TRUE, FALSE = constant(r"\iftrue"), constant(r"\iffalse")
_FIXED = {
    **dict.fromkeys(commands("iftrue ifpdf ifPDFTeX ifpdftex"), True),
    **dict.fromkeys(commands("iffalse ifmmode ifxetex ifXeTeX ifluatex ifLuaTeX ifvmode"), False),
}
_PRIMITIVES = {
    *_FIXED,
    *commands("if ifx ifnum ifdim ifcase ifodd ifcat ifdefined ifcsname"),
}
_RELATIONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_COMPARISON = re.compile(r"\s*(-?[0-9]{1,18})\s*([=<>])\s*(-?[0-9]{1,18})\s*")
_NUMBER = re.compile(r"\s*-?[0-9]+ ?")
_RELATION = re.compile(r"\s*[=<>]\s*")


def opens_conditional(token: str, stream: Stream, macros: Macros) -> bool:
    r"""Whether a `\fi` belongs to this token. Commands such as `\ifthenelse{…}` take arguments instead."""
    if macro := macros.defined.get(token):
        return macro in (TRUE, FALSE)
    if token in _PRIMITIVES:
        return True
    if not token.startswith("\\if") or token == "\\iff" or token in CHOOSERS or not is_word(token):
        return False
    return not stream.rest or stream.rest[-1] != "{"


def decide(token: str, stream: Stream, macros: Macros, expand: Expand) -> bool | None:
    """Read a conditional's test. An undecided test is left in the stream."""
    if token in _FIXED:
        return _FIXED[token]
    if token == "\\ifdefined":
        return stream.token() in macros.defined
    if token == "\\ifcsname":
        return "\\" + expand(stream.until("\\endcsname") or []) in macros.defined
    if token == "\\ifx":
        return _meaning(stream.token(), macros) == _meaning(stream.token(), macros)
    if token == "\\if":
        return _character(stream, macros, expand) == _character(stream, macros, expand)
    if token == "\\ifodd" and (number := stream.match(_NUMBER)):
        return number.strip()[-1] in "13579"
    if token == "\\ifnum":
        parts = [_number(stream, macros), stream.match(_RELATION), _number(stream, macros)]
        test = [part for part in parts if part]
        if (outcome := _compare(expand(test))) is None:
            stream.push(test)
        return outcome
    return None


def read_case(stream: Stream, macros: Macros, expand: Expand) -> int | None:
    r"""The number after `\ifcase`. One that is not known is left in the stream."""
    number = list(filter(None, [_number(stream, macros)]))
    if re.fullmatch(r"[0-9]{1,9}", spelt := expand(number)):
        return int(spelt)
    stream.push(number)
    return None


def _meaning(token: str, macros: Macros) -> object:
    if token in ("\\empty", "\\@empty"):
        return Macro(())
    undefined = token.startswith("\\") and token != "\\relax"
    return macros.defined.get(token, None if undefined else token)


def _character(stream: Stream, macros: Macros, expand: Expand) -> str:
    token = stream.token()
    if token == "\\detokenize" or token in macros.defined:
        text = expand(stream.argument() if token == "\\detokenize" else [token])
        if text[:1] in ("", "\\"):
            return text or stream.token()
        stream.push([text[1:]] if text[1:] else [])
        return text[0]
    return token


def _number(stream: Stream, macros: Macros) -> str:
    return stream.token() if stream.peek() in macros.defined else stream.match(_NUMBER)


def _compare(test: str) -> bool | None:
    found = _COMPARISON.fullmatch(test)
    return bool(_RELATIONS[found[2]](int(found[1]), int(found[3]))) if found else None


def skip_branch(stream: Stream, macros: Macros, ends: tuple[str, ...] = ("\\else",)) -> str:
    r"""Drop a dead branch, and return the `\else` or `\fi` that ends it, or nothing if none does."""
    depth = 0
    while stream.rest:
        token = stream.rest.pop()
        if token == "\\newif":
            stream.token()
        elif depth == 0 and (token == "\\fi" or token in ends):
            return token
        elif token == "\\fi":
            depth -= 1
        elif token.startswith("\\if") and opens_conditional(token, stream, macros):
            depth += 1
    return ""


def _switch(name: str, macros: Macros) -> bool | None:
    macro = macros.defined.get(f"\\if{name}")
    return macro == TRUE if macro else None


def _ifthen(test: Tokens, stream: Stream, macros: Macros, expand: Expand) -> bool | None:
    inner, negated = Stream(test, stream.budget), False
    while inner.peek() in ("\\not", "\\NOT"):
        inner.token()
        negated = not negated
    kind = inner.token()
    if kind == "\\boolean":
        outcome = _switch(inner.name(), macros)
    elif kind == "\\equal":
        outcome = expand(inner.argument()) == expand(inner.argument())
    elif kind == "\\isempty":
        outcome = not inner.name()
    elif kind == "\\isundefined":
        outcome = inner.name() not in macros.defined
    else:
        return _compare(expand(test))
    return None if outcome is None or inner.peek() else outcome != negated


# For each command that takes a test and then its branches as arguments: the number of test arguments, and
# which branches follow.
CHOOSERS = {
    **dict.fromkeys(
        commands("ifthenelse iftoggle ifbool ifdef ifdefempty ifstrempty ifblank IfValueTF IfBooleanTF"),
        (1, "TF"),
    ),
    **dict.fromkeys(commands("nottoggle notbool ifundef @ifundefined IfNoValueTF"), (1, "FT")),
    **dict.fromkeys(commands("ifstrequal ifdefstring IfStrEq"), (2, "TF")),
    **dict.fromkeys(commands("IfValueT IfBooleanT IfNoValueF"), (1, "T")),
    **dict.fromkeys(commands("IfValueF IfBooleanF IfNoValueT"), (1, "F")),
}


def choose(token: str, stream: Stream, macros: Macros, expand: Expand) -> Tokens | None:
    """The live branch of one of `CHOOSERS`. If that is unknown, None, and the arguments stay unread."""
    count, order = CHOOSERS[token]
    arguments = [stream.argument() for _ in range(count + len(order))]
    test, name = arguments[0], "".join(arguments[0]).strip()
    if token == "\\ifthenelse":
        outcome = _ifthen(test, stream, macros, expand)
    elif count == 2:
        outcome = expand(test) == expand(arguments[1])
    elif token.endswith(("toggle", "bool")):
        outcome = _switch(name, macros)
    elif "Value" in token or "Boolean" in token:
        outcome = name != NO_VALUE if "Value" in token else name == YES
    elif token.endswith(("empty", "blank")):
        outcome = (token == "\\ifdefempty" and name not in macros.defined) or not expand(test)
    else:
        outcome = name in macros.defined or f"\\{name}" in macros.defined
    if outcome is None:
        stream.push([token for argument in arguments for token in ("{", *argument, "}")])
        return None
    return dict(zip(order, arguments[count:], strict=True)).get("T" if outcome else "F", [])
