"""Following conditionals: dead branches are skipped, and undecided ones kept with their markers."""

import re
from collections.abc import Callable
from functools import partial

from tamperlab.papers.latex import conditions
from tamperlab.papers.latex.conditions import CHOOSERS, FALSE, TRUE, Expand
from tamperlab.papers.latex.macros import Macros
from tamperlab.papers.latex.tokens import Stream

_SPACES = re.compile(r" +")


class Branches:
    def __init__(
        self, macros: Macros, expand: Expand, emit: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        self._macros, self._expand, self._emit, self._warn = macros, expand, emit, warn
        self.decided: list[bool] = []
        """For each open conditional, whether its live branch is known."""
        self.handlers: dict[str, Callable[[Stream], None]] = {
            **{name: partial(self._choose, name) for name in CHOOSERS},
            r"\unless": lambda stream: self.enter(stream.token(), stream, negated=True),
            r"\ifcase": self._case,
            r"\or": partial(self._else, marker=r"\or"),
            r"\else": self._else,
            r"\fi": self._fi,
        }

    def _choose(self, token: str, stream: Stream) -> None:
        branch = conditions.choose(token, stream, self._macros, self._expand)
        if branch is None:
            self._emit(token)
        else:
            stream.push(branch)

    def enter(self, token: str, stream: Stream, negated: bool = False) -> None:
        if (switch := self._macros.defined.get(token)) in (TRUE, FALSE):
            outcome: bool | None = switch == TRUE
        else:
            outcome = conditions.decide(token, stream, self._macros, self._expand)
        if outcome is None:
            self.decided.append(False)
            self._emit(token)
            return
        ending = "\\else" if outcome != negated else conditions.skip_branch(stream, self._macros)
        if ending == "\\else":
            stream.match(_SPACES)
            self.decided.append(True)
        elif not ending:
            self._warn(f"{token} has no \\fi, so the rest of its file is dropped")

    def _case(self, stream: Stream) -> None:
        case = conditions.read_case(stream, self._macros, self._expand)
        if case is None:
            self.decided.append(False)
            self._emit("\\ifcase")
            return
        ending = "\\or"
        while case and ending == "\\or":
            case, ending = case - 1, conditions.skip_branch(stream, self._macros, ("\\or", "\\else"))
        if ending in ("\\or", "\\else"):
            self.decided.append(True)

    def _else(self, stream: Stream, marker: str = "\\else") -> None:
        if self.decided and self.decided[-1]:
            self.decided.pop()
            conditions.skip_branch(stream, self._macros, ())
        else:
            self._emit(marker)

    def _fi(self, stream: Stream) -> None:
        if self.decided and not self.decided.pop():
            self._emit("\\fi")
