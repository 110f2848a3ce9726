"""Where two designs differ: first by block, then by word."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from tamperlab.alignment import align
from tamperlab.views.designs.blocks import Block, Shown, show, split_blocks
from tamperlab.views.designs.marks import Marks, Passage

# In scripts without spaces, from Thai to Chinese, each character stands for a word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
)
_LETTERS = rf"[^\s!-/:-@\[-`{{-~{_UNSPACED}]+"
_WORD = rf"{_LETTERS}(?:[.,'_-]{_LETTERS})*|\S"
_WORDS = re.compile(rf"^[ \t]+(?=\S)|{_WORD}", re.MULTILINE)
_WORDS_AND_SPACES = re.compile(rf"[^\S\n]+|\n|{_WORD}")
_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)

Row = tuple[list[Shown], ...]
"""Blocks that both designs share, or the first design's and the second's."""


def compare(first: str, second: str) -> list[Row]:
    """Spacing counts in code and at the start of a line. Elsewhere it counts if nothing else differs."""
    texts = [text.replace("\r\n", "\n") for text in (first, second)]
    blocks = [split_blocks(text) for text in texts]
    for exact in (False, True):
        old, new = ([_key(text, b, exact) for b in own] for text, own in zip(texts, blocks, strict=True))
        if old != new:
            break
    steps = list(align(old, new))
    found = [_changes(texts, (blocks[0][s.old], blocks[1][s.new])) for s in steps if s.changed]
    left, right = (Marks(texts[side], [p for both in found for p in both[side]]) for side in (0, 1))
    return [
        _alike((blocks[0][step.old], left), (blocks[1][step.new], right))
        if step.changed
        else ([show(b, left) for b in blocks[0][step.old]],)
        for step in steps
    ]


def _alike(*sides: tuple[Sequence[Block], Marks]) -> Row:
    """Where one side must be shown as written, so is the other, or the look would be a difference."""
    row = tuple([show(block, marks) for block in blocks] for blocks, marks in sides)
    if any(shown.written for side in row for shown in side):
        return tuple([show(block, marks, written=True) for block in blocks] for blocks, marks in sides)
    return row


def _key(text: str, block: Block, exact: bool) -> str:
    source = text[block.start : block.end]
    if exact or block.has_code:
        return source
    return " ".join(_INDENT.sub(lambda found: repr(found[0].replace(" ", "·")), source).split())


def _narrowed(texts: Sequence[str], blocks: Sequence[Sequence[Block]]) -> Sequence[Sequence[Block]]:
    """One block on each side, less their shared start and end but for a word or two of each."""
    if any(len(own) != 1 or own[0].has_code for own in blocks):
        return blocks
    old, new = (text[own[0].start : own[0].end] for text, own in zip(texts, blocks, strict=True))
    same = Prefix.similarity(old, new)
    ending = old[len(old) - Postfix.similarity(old[same:], new[same:]) :]
    head, tail = old[:same].rsplit(None, 2)[:-2], ending.split(None, 2)[2:]
    return [
        [own[0]._replace(start=own[0].start + len("".join(head)), end=own[0].end - len("".join(tail)))]
        for own in blocks
    ]


def _changes(texts: Sequence[str], blocks: Sequence[Sequence[Block]]) -> list[list[Passage]]:
    narrow = _narrowed(texts, blocks)
    for exact in (False, True):
        old, new = (_words(text, own, exact) for text, own in zip(texts, narrow, strict=True))
        if steps := [s for s in align([w[0] for w in old], [w[0] for w in new]) if s.changed]:
            return [
                [_passage(old, step.old) for step in steps if old],
                [_passage(new, step.new) for step in steps if new],
            ]
    return [[Passage(block.start, block.end) for block in own] for own in blocks]


def _words(text: str, blocks: Sequence[Block], exact: bool) -> list[re.Match[str]]:
    return [
        word
        for block in blocks
        for word in (_WORDS_AND_SPACES if exact or block.has_code else _WORDS).finditer(text, *block[:2])
    ]


def _passage(words: Sequence[re.Match[str]], part: slice) -> Passage:
    if part.stop > part.start:
        return Passage(words[part.start].start(), words[part.stop - 1].end())
    place = words[part.start - 1].end() if part.start else words[0].start()
    return Passage(place, place)
