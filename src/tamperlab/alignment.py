"""The stretches that two sequences of words or sentences share, in time that grows with their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein, Opcodes

EXACT = 20_000
"""Up to this length, the shared part is the longest possible. Finding that takes quadratic time."""
_FEW_EDITS = 1000
_PIECE = 4000
_LANDMARK = 6


class Step(NamedTuple):
    old: slice
    new: slice
    changed: bool


def align(old: Sequence[str], new: Sequence[str]) -> Iterator[Step]:
    """Steps that cover both sequences in order, shared and changed by turns."""
    for changed, alike in groupby(_pieces(old, new), lambda step: step.changed):
        run = list(alike)
        first, last = run[0], run[-1]
        yield Step(slice(first.old.start, last.old.stop), slice(first.new.start, last.new.stop), changed)


def _pieces(old: Sequence[str], new: Sequence[str]) -> Iterator[Step]:
    if len(old) * len(new) <= EXACT**2:
        yield from _steps(Indel.opcodes(old, new))
    elif (edits := Levenshtein.distance(old, new, score_cutoff=_FEW_EDITS)) <= _FEW_EDITS:
        yield from _steps(Levenshtein.opcodes(old, new, score_hint=edits))
    else:
        for (i, j), (i_end, j_end) in pairwise(_cuts(old, new)):
            yield from _steps(Indel.opcodes(old[i:i_end], new[j:j_end]), i, j)


def _steps(opcodes: Opcodes, i: int = 0, j: int = 0) -> Iterator[Step]:
    for op in opcodes:
        old, new = slice(i + op.src_start, i + op.src_end), slice(j + op.dest_start, j + op.dest_end)
        yield Step(old, new, op.tag != "equal")


def _cuts(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Places to cut both into short pieces: at landmarks, and evenly where those are far apart."""
    for (i, j), (i_end, j_end) in pairwise([(0, 0), *_landmarks(old, new), (len(old), len(new))]):
        pieces = 1 + min(i_end - i, j_end - j) // _PIECE
        yield from ((i + (i_end - i) * n // pieces, j + (j_end - j) * n // pieces) for n in range(pieces))
    yield len(old), len(new)


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Where runs that occur once in each sequence start: the most that are in the same order in both."""
    here, there = _unique_runs(old), _unique_runs(new)
    shared = [(i, there[run]) for run, i in here.items() if run in there]
    ends: list[int] = []
    depths = []
    for _, j in shared:
        depths.append(depth := bisect_left(ends, j))
        ends[depth : depth + 1] = [j]
    chain: list[tuple[int, int]] = []
    for place, depth in zip(reversed(shared), reversed(depths), strict=True):
        if depth == len(ends) - len(chain) - 1:
            chain.append(place)
    return chain[::-1]


def _unique_runs(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(words[n:] for n in range(_LANDMARK)), strict=False))
    counts = Counter(runs)
    return {run: start for start, run in enumerate(runs) if counts[run] == 1}
