"""A text's paragraphs, list items, tables and code, each as HTML.

A block is shown as written wherever formatting it would hide a mark or lose some of its text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it.token import Token

from tamperlab.views.designs.markdown import PARSER
from tamperlab.views.designs.marks import Marks
from tamperlab.views.designs.maths import formula_html

_CODE = ("fence", "code_block")
_LISTS = ("bullet_list", "ordered_list")
_NOT_MARKUP = re.compile(r"[^\s|:+*_#>`~=\\-]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+")
_BARRED = re.compile(r"(?<![\w$])\$(?!\s)(?![^$\n]* \| )(?:[^$|\n]*\|[^$|\n]*\|)+[^$|\n]*(?<![\s(])\$(?!\d)")
_FIGURE = re.compile(r"[-+−]?\d[\d.,]{0,15}(?:[eE][-+]?\d+)?%?")
_LATIN = re.compile("[A-Za-z]{2,}")


class Block(NamedTuple):
    start: int
    end: int
    tokens: Sequence[Token]

    @property
    def has_code(self) -> bool:
        return any(token.type in _CODE for token in self.tokens)


class Run(NamedTuple):
    """A stretch of the source that is shown. Its kind is text, strong, code, formula or number."""

    kind: str
    start: int
    end: int


class Shown(NamedTuple):
    tag: str
    html: str
    runs: Sequence[Run]
    marks: Marks
    written: bool


def split_blocks(text: str) -> list[Block]:
    """Each item of a list is a block, so that a change to one does not repeat the rest."""
    source = _normalised(text)
    lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    groups: list[list[Token]] = []
    starts: list[int] = []
    around: list[Token] = []
    for token in PARSER.parse(source):
        if token.level == 0 and token.type.startswith(_LISTS):
            around = [token] if token.nesting == 1 else []
        elif token.level == len(around) and token.map:
            groups.append([*around, token])
            starts.append(lines[token.map[0]])
        else:
            groups[-1].append(token)
    return [
        Block(start, start + len(text[start:end].rstrip()), tokens)
        for (start, end), tokens in zip(pairwise([*starts, len(text)]), groups, strict=True)
    ]


def show(block: Block, marks: Marks, *, written: bool = False) -> Shown:
    source = _normalised(marks.text[block.start : block.end])
    try:
        parts = list(_Walk(source, block.start).parts(block.tokens))
    except LookupError:
        parts = []
    written = written or not _shows_all(block, marks, [part for part in parts if isinstance(part, Run)])
    if written:
        parts = ['<pre class="written">', Run("text", block.start, block.end), "</pre>"]
    elif (first := block.tokens[0]).type.startswith(_LISTS):
        parts.append(f"</{first.tag}>")
    html = "".join(part if isinstance(part, str) else _run_html(part, marks) for part in parts)
    # By the count of words, since the first may be a Latin term.
    if (words := len(_RIGHT_TO_LEFT.findall(source))) and words >= len(_LATIN.findall(source)):
        html = f'<div dir="rtl">{html}</div>'
    return Shown(block.tokens[0].tag, html, [part for part in parts if isinstance(part, Run)], marks, written)


def _normalised(text: str) -> str:
    """As the parser would have it, with every character in its place. A formula's bars end no cell."""
    text = _BARRED.sub(lambda found: found[0].replace("|", "\0"), text)
    return text.replace("\r\n", " \n").replace("\r", "\n").replace("\0", "\ufffd")


def _run_html(run: Run, marks: Marks) -> str:
    if run.kind == "formula":
        return formula_html(marks, run.start, run.end)
    return "" if run.kind == "number" else marks.html(run.start, run.end)


def _shows_all(block: Block, marks: Marks, runs: Sequence[Run]) -> bool:
    edges = [block.start, *(edge for run in runs for edge in run[1:]), block.end]
    if any(_NOT_MARKUP.search(marks.text, *gap) for gap in zip(edges[::2], edges[1::2], strict=True)):
        return False
    seen = bytearray(block.end - block.start)
    for kind, start, end in runs:
        seen[start - block.start : end - block.start] = bytes([kind != "number"]) * (end - start)
    return bool(runs or block.tokens[0].type == "hr") and all(
        1 in seen[start - block.start : end - block.start]
        for start, end, marked in marks.stretches(block.start, block.end)
        if marked
    )


class _Walk:
    """The parser keeps no positions, so each token's text is looked for after the one before it."""

    def __init__(self, source: str, offset: int) -> None:
        self._source, self._offset, self._at, self._kind = source, offset, 0, "text"

    def parts(self, tokens: Iterable[Token]) -> Iterator[str | Run]:
        for token in tokens:
            if token.type == "inline" and _FIGURE.fullmatch(token.content):
                yield from ('<span class="figure">', *self.parts(token.children or ()), "</span>")
            elif token.type == "inline":
                yield from self.parts(token.children or ())
            elif token.type in ("text", "text_special"):
                yield self._find(self._kind, token.content)
            elif token.type == "formula":
                lines = [self._find("formula", line.strip()) for line in token.content.split("\n")]
                yield Run("formula", lines[0].start, lines[-1].end)
            elif token.type == "code_inline":
                yield from ("<code>", self._find("code", token.content), "</code>")
            elif token.type in _CODE:
                yield from self._code(token)
            elif token.type.endswith("break"):
                yield "\n"
            elif token.type == "list_item_open" and token.info:
                yield from (
                    self._find("number", token.info + token.markup),
                    f'<li value="{int(token.info)}">',
                )
            else:
                if token.tag == "strong":
                    self._kind = "strong" if token.nesting == 1 else "text"
                # The page's own headings come first.
                tag = f"h{min(6, max(4, int(token.tag[1]) + 2))}" if "heading" in token.type else token.tag
                yield f"</{tag}>" if token.nesting < 0 else f"<{tag}>"

    def _code(self, token: Token) -> Iterator[str | Run]:
        yield "<pre>"
        if token.info.strip():
            yield from ("<small>", self._find("code", token.info.strip()), "</small>")
        for line in token.content.rstrip().split("\n"):
            yield from (self._find("code", line.rstrip()), "\n")
        yield "</pre>"

    def _find(self, kind: str, text: str) -> Run:
        start = self._source.find(text, self._at)
        if start < 0:
            raise LookupError(text)
        self._at = start + len(text)
        return Run(kind, self._offset + start, self._offset + self._at)
