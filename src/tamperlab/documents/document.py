"""A file's text as a model is given it, and the way back to each place in the file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

Unit = Literal["line", "page", "paragraph", "cell"]


@dataclass(frozen=True)
class Document:
    text: str
    unit: Unit = "line"
    starts: Sequence[int] = ()
    """Where each page, paragraph or cell starts in `text`. Lines are the file's own, and need no list."""
    gaps: Sequence[str] = ()
    """What could not be read, or had to be guessed."""
    title: str = ""
    author: str = ""

    def place(self, offset: int) -> int:
        """The line, page, paragraph or cell that holds a character, counted from 1."""
        if self.unit == "line":
            return self.text.count("\n", 0, offset) + 1
        return bisect_right(self.starts, offset)

    def parts(self) -> list[str]:
        """Each line, page, paragraph or cell."""
        if self.unit == "line":
            return self.text.split("\n")
        ends = [*self.starts[1:], len(self.text) + 2]
        return [self.text[start : end - 2] for start, end in zip(self.starts, ends, strict=False)]


def in_parts(unit: Unit, parts: Sequence[str], gaps: Sequence[str] = ()) -> Document:
    starts = list(accumulate((len(part) + 2 for part in parts), initial=0))[:-1]
    return Document("\n\n".join(parts), unit, starts, gaps)


def script(mark: str, text: str) -> str:
    """A superscript (`^`) or subscript (`_`) as LaTeX spells it. The ending of an ordinal is neither."""
    core = text.strip()
    if not mark or not core or (mark == "^" and core in ("st", "nd", "rd", "th")):
        return text
    return text.replace(core, mark + (core if len(core) == 1 else f"{{{core}}}"))
