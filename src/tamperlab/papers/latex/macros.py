"""The authors' macros: reading their definitions, scoping them, and filling in their arguments."""

import re
from dataclasses import dataclass
from functools import cached_property

from tamperlab.papers.latex.tokens import Stream, Tokens, commands, is_word, lex


class Frozen(str):
    """A command that keeps its built-in meaning, whatever its name has been redefined to since."""


class Recursive(str):
    """A macro's own name inside its body."""


@dataclass(frozen=True)
class Parameter:
    kind: str = "required"  # or optional, star, delimited
    default: tuple[str, ...] = ()
    end: str = ""


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    opening: str = ""
    """What must stand between the name and the first argument."""

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(token for token in self.body if is_word(token))

    def apply(self, stream: Stream) -> Tokens:
        if self.opening and stream.peek().lstrip().startswith(self.opening):
            stream.until(self.opening)
        arguments = {f"#{n}": _read(parameter, stream) for n, parameter in enumerate(self.parameters, 1)}
        filled: Tokens = []
        for token in self.body:
            if token in arguments:
                stream.budget.spend(len(arguments[token]))
                filled += arguments[token]
            elif filled and filled[-1] == "##" and token[0].isdigit():
                filled[-1:] = [f"#{token[0]}", token[1:]] if token[1:] else [f"#{token}"]
            else:
                filled.append(token)
        return filled


NO_VALUE, YES, NO = "-NoValue-", "\\BooleanTrue", "\\BooleanFalse"


def _read(parameter: Parameter, stream: Stream) -> Tokens:
    if parameter.kind == "star":
        return [YES if stream.star() else NO]
    if parameter.kind == "delimited":
        return stream.until(parameter.end) or []
    if parameter.kind == "optional":
        given = stream.optional()
        return list(parameter.default) if given is None else given
    return stream.argument()


class Macros:
    """Definitions by name. One made inside a group or an environment ends with it."""

    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self._shadowed: list[dict[str, Macro | None]] = []

    def define(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        if everywhere:
            for shadowed in self._shadowed[-64:]:
                shadowed.pop(name, None)
        elif self._shadowed:
            self._shadowed[-1].setdefault(name, self.defined.get(name))
        self.defined[name] = macro

    def open_group(self) -> None:
        self._shadowed.append({})

    def close_group(self) -> None:
        for name, macro in (self._shadowed.pop() if self._shadowed else {}).items():
            if macro is None:
                self.defined.pop(name, None)
            else:
                self.defined[name] = macro


def _macro(name: str, body: Tokens, parameters: list[Parameter], opening: str = "") -> tuple[str, Macro]:
    return name, Macro(tuple(Recursive(t) if t == name else t for t in body), tuple(parameters), opening)


def read_newcommand(stream: Stream) -> tuple[str, Macro]:
    stream.star()
    name = stream.name()
    count = "".join(stream.optional() or []).strip()
    parameters = [Parameter()] * (int(count) if re.fullmatch(r"[0-9]", count) else 0)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("optional", tuple(default))
    return _macro(name, stream.argument(), parameters)


def read_def(stream: Stream) -> tuple[str, Macro]:
    name = stream.token()
    parameters: list[Parameter] = []
    opening = ""
    while stream.rest and stream.rest[-1] not in ("{", "}"):
        token = stream.rest.pop()
        if re.fullmatch(r"#[1-9]", token):
            parameters.append(Parameter())
        elif parameters and parameters[-1].kind == "required":
            parameters[-1] = Parameter("delimited", end=token.strip() or " ")
        elif not parameters:
            opening = opening or token.strip()
    return _macro(name, stream.argument(), parameters, opening)


def read_document_command(stream: Stream) -> tuple[str, Macro]:
    """An xparse definition. With an unknown argument type it gets no name, and so stays as written."""
    name, signature = stream.name(), Stream(stream.argument(), stream.budget)
    parameters: list[Parameter] = []
    while letter := signature.token():
        if letter in "oO":
            parameters.append(
                Parameter("optional", tuple(signature.argument() if letter == "O" else [NO_VALUE]))
            )
        elif letter in "ms":
            parameters.append(Parameter("star" if letter == "s" else "required"))
        elif letter not in "+!":
            name = ""
    return _macro(name, stream.argument(), parameters)


def read_operator(stream: Stream) -> tuple[str, Macro]:
    stream.star()
    name = stream.name()
    return _macro(name, ["\\operatorname", "{", *stream.argument(), "}"], [])


def read_delimiters(stream: Stream) -> tuple[str, Macro]:
    name, left, right = stream.name(), stream.argument(), stream.argument()
    return _macro(name, [*left, "#3", *right], [Parameter("star"), Parameter("optional"), Parameter()])


def constant(source: str) -> Macro:
    return Macro(tuple(lex(source)))


DEFINERS = {
    **dict.fromkeys(
        commands(
            """newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd"""
        ),
        read_newcommand,
    ),
    **dict.fromkeys(commands("def gdef edef xdef"), read_def),
    **{f"\\{verb}DocumentCommand": read_document_command for verb in ("New", "Renew", "Provide", "Declare")},
    "\\DeclareMathOperator": read_operator,
    "\\DeclarePairedDelimiter": read_delimiters,
}
