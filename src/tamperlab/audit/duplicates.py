"""Items that are nearly the same, found by MinHash so that no two unrelated items are compared."""

import re
import zlib
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tamperlab.items.item import Item

THRESHOLD = 0.8
BANDS, ROWS = 16, 4
"""A pair at the threshold shares a band with probability 1 - (1 - 0.8^4)^16, which is over 99.9%."""
BUCKET_SIZE = 10
"""A cap, or a thousand copies of one item would make half a million pairs."""

Runs = NDArray[np.uint32]

_WORD = re.compile(r"\w+")
_MULTIPLIERS = np.array([zlib.crc32(str(n).encode()) | 1 for n in range(BANDS * ROWS)], dtype=np.uint32)


class NearDuplicate(BaseModel):
    first: str
    second: str
    similarity: float
    """The share of their three-word runs that the two items have in common."""
    same_paper: bool


def near_duplicates(items: Sequence[Item]) -> list[NearDuplicate]:
    """Pairs with nearly the same text. Within one paper, the change must be nearly the same too."""
    items = sorted(items, key=lambda item: item.id)
    buckets: dict[Hashable, list[int]] = defaultdict(list)
    texts: list[Runs] = []
    changes: list[Runs] = []
    found = []
    for at, item in enumerate(items):
        original, tampered = _runs(item.original), _runs(item.tampered)
        texts.append(np.union1d(np.union1d(original, tampered), _runs(item.context)))
        changes.append(np.setxor1d(original, tampered, assume_unique=True))
        signature = np.outer(_MULTIPLIERS, texts[at]).min(axis=1).reshape(BANDS, ROWS)
        keys: list[Hashable] = [(band, hashes.tobytes()) for band, hashes in enumerate(signature)]
        keys.append((item.paper_id, changes[at].tobytes()))
        for other in sorted({other for key in keys for other in buckets[key]}):
            same_paper = items[other].paper_id == item.paper_id
            similarity = _jaccard(texts[other], texts[at])
            if similarity >= THRESHOLD and not (
                same_paper and _jaccard(changes[other], changes[at]) < THRESHOLD
            ):
                pair = {"first": items[other].id, "second": item.id}
                found.append(NearDuplicate(**pair, similarity=similarity, same_paper=same_paper))
        for key in keys:
            if len(buckets[key]) < BUCKET_SIZE:
                buckets[key].append(at)
    return found


def _runs(text: str) -> Runs:
    """The hashes of a text's three-word runs."""
    words = ["", *_WORD.findall(text.casefold()), "", ""]
    runs = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return np.unique(np.fromiter(map(zlib.crc32, map(str.encode, runs)), dtype=np.uint32))


def _jaccard(first: Runs, second: Runs) -> float:
    shared = len(np.intersect1d(first, second, assume_unique=True))
    either = len(first) + len(second) - shared
    return shared / either if either else 1.0
