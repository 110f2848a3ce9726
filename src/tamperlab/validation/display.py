"""Designs as JSON, for programs that read the page's routes. The page itself shows their HTML."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from tamperlab.views.designs.blocks import Shown, show, split_blocks
from tamperlab.views.designs.changes import compare
from tamperlab.views.designs.marks import Marks
from tamperlab.views.designs.maths import typeset

Node = dict[str, Any]

_KINDS = {"ul": "bullet", "table": "table"} | {f"h{level}": "heading" for level in range(1, 7)}


def lay_out(text: str) -> list[Node]:
    marks = Marks(text)
    return _paragraphs(show(block, marks) for block in split_blocks(text))


def side_by_side(a: str, b: str) -> list[Node]:
    """Rows in reading order: `{"shared": paragraphs}` or `{"a": paragraphs, "b": paragraphs}`."""
    return [
        dict(zip(("shared",) if len(row) == 1 else ("a", "b"), map(_paragraphs, row), strict=True))
        for row in compare(a, b)
    ]


def _paragraphs(blocks: Iterable[Shown]) -> list[Node]:
    return [{"kind": _KINDS.get(block.tag, "text"), "runs": list(_runs(block))} for block in blocks]


def _runs(block: Shown) -> Iterator[Node]:
    text, at = block.marks.text, None
    for kind, start, end in block.runs:
        if at is not None and (between := text[at:start].strip("*`\\")):
            yield {"kind": "text", "text": between, "changed": False}
        at = end
        if kind == "formula":
            tree, changed = typeset(text[start:end]), block.marks.touch(start, end)
            math = None if tree is None else _tree(tree)
            yield {"kind": "math", "text": text[start:end], "changed": changed, "math": math}
        else:
            for first, last, changed in block.marks.stretches(start, end):
                yield {"kind": kind.replace("number", "text"), "text": text[first:last], "changed": changed}


def _tree(node: Element) -> Node:
    return {"tag": node.tag, "attributes": node.attrib, "text": node.text, "children": list(map(_tree, node))}
