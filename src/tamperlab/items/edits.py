"""Applying edits, and the differences between two texts."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tamperlab.alignment import align
from tamperlab.items.item import Edit

_WORD = re.compile(r"\S+\s*|\s+")
# A lone line break ends nothing, so rewrapping a paragraph is no difference.
_BREAK = re.compile(r"(?<=[.!?])\s+|\n\s*\n\s*|\n(?=[ \t]*(?:[-*+#|\\]|\d+[.)]))")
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
    return _diff(_WORD.findall(before), _WORD.findall(after), str.strip)


def sentence_diff(first: str, second: str) -> list[Span]:
    """Shared and differing stretches, in whole sentences. Swapping the texts mirrors the result."""
    if second < first:
        return [Span(span.after, span.before, span.changed) for span in sentence_diff(second, first)]
    spans = _diff(_sentences(first), _sentences(second), lambda sentence: " ".join(sentence.split()))
    return [span._replace(changed=span.before.split() != span.after.split()) for span in spans]


def _sentences(text: str) -> list[str]:
    cuts = sorted({0, len(text), *(found.end() for found in _BREAK.finditer(text))})
    return [text[start:end] for start, end in pairwise(cuts)]


def _diff(old: Sequence[str], new: Sequence[str], key: Callable[[str], str]) -> list[Span]:
    return [
        Span("".join(old[step.old]), "".join(new[step.new]), step.changed)
        for step in align(list(map(key, old)), list(map(key, new)))
    ]


def share_changed(original: str, tampered: str) -> float:
    """The longer side of each changed span, summed, over the words of the original."""
    changed = sum(
        max(len(span.before.split()), len(span.after.split()))
        for span in word_diff(original, tampered)
        if span.changed
    )
    return changed / max(1, len(original.split()))


def changed_sentences(before: str, after: str) -> tuple[list[str], list[str]]:
    """For prompts: the sentences of each text that are not matched in the other.

    Unlike in `sentence_diff`, a line break ends a sentence. Changing that would change the ledger's keys.
    """
    old, new = ([s for s in map(str.strip, _SENTENCE_END.split(text)) if s] for text in (before, after))
    steps = [step for step in align(old, new) if step.changed]
    return (
        [sentence for step in steps for sentence in old[step.old]],
        [sentence for step in steps for sentence in new[step.new]],
    )
