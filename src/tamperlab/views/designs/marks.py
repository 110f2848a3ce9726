"""Marked stretches of a text, and any part of that text as HTML."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Controls, and the characters that would make a browser show text in another order than it is stored.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STRETCH = re.compile(b"\x00+|\x01+")


class Passage(NamedTuple):
    """`text[start:end]`. An `anchor` becomes an id to link to; an empty passage shows as a caret."""

    start: int
    end: int
    anchor: str = ""


def escaped(text: str) -> str:
    return html.escape(_UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text), quote=False)


class Marks:
    """Passages may overlap. Ask for `html` in reading order: each anchor and caret is given out once."""

    def __init__(self, text: str, passages: Iterable[Passage] = ()) -> None:
        self.text = text
        self._flags = bytearray(len(text))
        self._points: list[tuple[int, str]] = []
        for start, end, anchor in passages:
            self._flags[start:end] = b"\x01" * len(self._flags[start:end])
            if anchor:
                self._points.append((start, f'<span class="anchor" id="{html.escape(anchor)}"></span>'))
            elif start == end:
                self._points.append((start, '<span class="caret"></span>'))
        self._points.sort(reverse=True)

    def touch(self, start: int, end: int) -> bool:
        return self._flags.find(1, start, end) >= 0

    def stretches(self, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
        """`start` to `end` in parts that are marked and not marked by turns."""
        for found in _STRETCH.finditer(self._flags, start, end):
            yield *found.span(), bool(self._flags[found.start()])

    def points(self, until: int) -> str:
        due = []
        while self._points and self._points[-1][0] <= until:
            due.append(self._points.pop()[1])
        return "".join(due)

    def html(self, start: int, end: int) -> str:
        parts = []
        for at, stop, marked in self.stretches(start, end):
            inside = ""
            while self._points and (point := max(at, self._points[-1][0])) < stop:
                inside += escaped(self.text[at:point]) + self.points(point)
                at = point
            inside += escaped(self.text[at:stop])
            tabbed = inside.replace("\t", '<span class="tab">\t</span>')
            parts.append(f"<mark>{tabbed}</mark>" if marked else inside)
        return "".join(parts) + self.points(end)
