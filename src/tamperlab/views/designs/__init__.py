"""The one way to show a design in a page: alone, with marked passages, or as a pair with its changes.

Every tag and attribute comes from this package. A text's own HTML, links and images are shown as written.
"""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup, escape

from tamperlab.views.designs.blocks import Shown, show, split_blocks
from tamperlab.views.designs.changes import compare
from tamperlab.views.designs.marks import Marks, Passage

__all__ = ["Passage", "Side", "code_html", "design_css", "design_html", "pair_html"]


class Side(NamedTuple):
    """A design's heading in a pair. The `role`, "original" or "tampered", colours it."""

    title: str
    role: str = ""


_BLIND = (Side("Design A"), Side("Design B"))


def design_css() -> Markup:
    return Markup((files(__name__) / "designs.css").read_text(encoding="utf-8"))


def design_html(text: str, passages: Iterable[Passage] = ()) -> Markup:
    """Markdown with TeX formulas."""
    marks = Marks(text, passages)
    return Markup(f'<div class="design">{_joined(show(block, marks) for block in split_blocks(text))}</div>')


def pair_html(first: str, second: str, sides: Sequence[Side] = _BLIND) -> Markup:
    """Shared blocks once, and differing ones side by side. Only `sides` says which design is which."""
    rows = [
        f'<div class="shared">{_joined(row[0])}</div>'
        if len(row) == 1
        else f'<div class="difference">{"".join(map(_side, sides, row))}</div>'
        for row in compare(first, second)
    ]
    return Markup(f'<div class="design pair">{"".join(rows)}</div>')


def code_html(text: str, passages: Iterable[Passage] = (), *, around: int | None = None) -> Markup:
    """A file as written, with line numbers. `around` keeps only the lines that near to a passage."""
    marks, lines, start = Marks(text, passages), [], 0
    for line in text.removesuffix("\n").split("\n"):
        lines.append((start, start + len(line.removesuffix("\r"))))
        start += len(line) + 1
    marked = bytes(marks.touch(start, end + 1) for start, end in lines)
    rows: list[str] = []
    skipped = '<div class="skipped">⋯</div>'
    for index, (start, end) in enumerate(lines):
        if around is None or 1 in marked[max(0, index - around) : index + around + 1]:
            rows.append(f'<div data-line="{index + 1}"><code>{marks.html(start, end)}</code></div>')
        elif rows[-1:] != [skipped]:
            rows.append(skipped)
    return Markup(f'<div class="design listing">{"".join(rows)}</div>')


def _joined(blocks: Iterable[Shown]) -> str:
    return "".join(block.html for block in blocks)


def _side(side: Side, blocks: Sequence[Shown]) -> str:
    body = _joined(blocks) or '<p class="absent">Nothing here.</p>'
    return f'<section class="version {escape(side.role)}"><h3>{escape(side.title)}</h3>{body}</section>'
