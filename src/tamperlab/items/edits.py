"""Applying edits, and word-level differences between two texts."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tamperlab.items.alignment import align
from tamperlab.items.item import Edit

_WORD = re.compile(r"\S+\s*|\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


class EditError(ValueError):
    """An edit cannot be placed."""


class Span(NamedTuple):
    """A stretch of two texts. Joining every `before` gives the first text, and every `after` the second."""

    before: str
    after: str
    changed: bool


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Apply all edits at once. Each `find` must occur exactly once, and none may overlap another."""
    placed = []
    for edit in edits:
        start = text.find(edit.find)
        if start < 0 or text.find(edit.find, start + 1) >= 0:
            problem = "does not occur" if start < 0 else "occurs more than once"
            raise EditError(f"{edit.find!r} {problem} in the text; it must occur exactly once")
        placed.append((start, start + len(edit.find), edit.replace))
    placed.sort()
    if any(left[1] > right[0] for left, right in pairwise(placed)):
        raise EditError("two edits overlap")
    for start, end, replacement in reversed(placed):
        text = text[:start] + replacement + text[end:]
    return text


def word_diff(before: str, after: str) -> list[Span]:
    """Shared and changed stretches, in order. A change of spacing alone is no change."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    spans: list[Span] = []
    steps = align([word.strip() for word in old], [word.strip() for word in new])
    for changed, alike in groupby(steps, lambda step: step.changed):
        run = list(alike)
        first, last = run[0], run[-1]
        texts = old[first.old.start : last.old.stop], new[first.new.start : last.new.stop]
        spans.append(Span("".join(texts[0]), "".join(texts[1]), changed))
    return spans


def share_changed(original: str, tampered: str) -> float:
    """The longer side of each changed span, summed, over the words of the original."""
    changed = sum(
        max(len(span.before.split()), len(span.after.split()))
        for span in word_diff(original, tampered)
        if span.changed
    )
    return changed / max(1, len(original.split()))


def changed_sentences(before: str, after: str) -> tuple[list[str], list[str]]:
    """The sentences of each text that are not matched in the other."""
    old, new = ([s for s in map(str.strip, _SENTENCE_END.split(text)) if s] for text in (before, after))
    steps = [step for step in align(old, new) if step.changed]
    return (
        [sentence for step in steps for sentence in old[step.old]],
        [sentence for step in steps for sentence in new[step.new]],
    )
