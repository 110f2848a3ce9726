"""Two designs laid out for reading: shared paragraphs once, differing ones side by side.

Nothing here knows which design is the original, so the layout cannot give it away.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from tamperlab.items.alignment import align
from tamperlab.items.edits import word_diff
from tamperlab.validation.maths import mathml

Node = dict[str, Any]

_BREAK = re.compile(r"\n\s*\n|\n(?=#{1,6} |[-*] |\d{1,3}\. )")
_HEADING = re.compile(r"^(#{1,6} .*)$", re.MULTILINE)
_MARKER = re.compile(r"(?P<heading>#{1,6} )|(?P<bullet>[-*] )")
_INLINE = re.compile(
    r"`(?P<code>[^`\n]{1,500})`"
    r"|\$\$(?P<display>[^$]{1,2000})\$\$|\\\[(?P<display2>(?:(?!\\\[).){1,2000}?)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)"
    # Pandoc's rule, which leaves "$5 and $10" alone.
    r"|(?<!\\)\$(?!\s)(?P<inline2>[^$]{1,2000})(?<![\s\\])\$(?!\d)"
    r"|(?<![\w*])\*\*(?P<strong>[^*$\\\n]{1,500})\*\*",
    re.DOTALL,
)


def lay_out(text: str) -> list[Node]:
    return [_paragraph(part, bytes(len(part))) for part in _paragraphs(text)]


def side_by_side(a: str, b: str) -> list[Node]:
    """Rows in reading order: `{"shared": paragraphs}` or `{"a": paragraphs, "b": paragraphs}`."""
    left, right = _paragraphs(a), _paragraphs(b)
    rows: list[Node] = []
    for step in align(left, right):
        first, second = "\n\n".join(left[step.old]), "\n\n".join(right[step.new])
        if not step.changed:
            rows.append({"shared": lay_out(first)})
            continue
        spans = word_diff(first, second)
        rows.append(
            {
                "a": _marked(first, b"".join(bytes([s.changed]) * len(s.before) for s in spans)),
                "b": _marked(second, b"".join(bytes([s.changed]) * len(s.after) for s in spans)),
            }
        )
    return rows


def _paragraphs(text: str) -> list[str]:
    spaced = _HEADING.sub(r"\1\n", text.replace("\r\n", "\n"))
    return [part.strip() for part in _BREAK.split(spaced) if part.strip()]


def _marked(text: str, changed: bytes) -> list[Node]:
    paragraphs, at = [], 0
    for part in text.split("\n\n") if text else []:
        paragraphs.append(_paragraph(part, changed[at : at + len(part)]))
        at += len(part) + 2
    return paragraphs


def _paragraph(text: str, changed: bytes) -> Node:
    """`changed` holds a flag for each character."""
    marker = _MARKER.match(text)
    kind, at = (marker.lastgroup, marker.end()) if marker else ("table" if text[0] == "|" else "text", 0)
    runs: list[Node] = []
    for found in _INLINE.finditer(text, at):
        runs += _runs("text", text, changed, at, found.start())
        name, at = str(found.lastgroup), found.end()
        if name in ("code", "strong"):
            runs += _runs(name, text, changed, *found.span(name))
        else:
            tree = mathml(found[name], display=name.startswith("display"))
            runs.append(
                {"kind": "math", "text": found[0], "changed": any(changed[found.start() : at]), "math": tree}
            )
    return {"kind": kind, "runs": [*runs, *_runs("text", text, changed, at, len(text))]}


def _runs(kind: str, text: str, changed: bytes, start: int, end: int) -> Iterator[Node]:
    for flag, group in groupby(changed[start:end]):
        length = sum(1 for _ in group)
        yield {"kind": kind, "text": text[start : start + length], "changed": bool(flag)}
        start += length
