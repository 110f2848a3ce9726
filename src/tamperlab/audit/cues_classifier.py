"""A bag-of-words classifier that is tested on each paper after learning from all the others.

A word's weight is how often the change adds it, less how often it removes it, over how often it does either.
That is linear in the labels, so leaving a paper out is a subtraction, and the permutation test can refit the
classifier thousands of times. A binomial test would be wrong: cross-validated guesses are not independent.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tamperlab.items.item import Item
from tamperlab.stats.intervals import Floats

PERMUTATIONS = 4000
SMOOTHING = 3
"""Added to each word's count, so that a word seen twice is not taken for a sure sign."""

_WORD = re.compile(r"\w+|[^\w\s]")
_AT_ONCE = 100
_WORDS_NAMED = 8


class Classified(NamedTuple):
    signs: Floats
    """For each item, 1 if the classifier accused the tampered proposal, -1 the original, 0 neither."""
    p_value: float
    telling_words: dict[str, list[str]]


def unshared_words(item: Item) -> tuple[str, str]:
    """The words that only the original has, and only the tampered: all that can change a count."""
    original, tampered = Counter(item.original.split()), Counter(item.tampered.split())
    return " ".join((original - tampered).elements()), " ".join((tampered - original).elements())


def word_gains(item: Item) -> dict[str, int]:
    """How many more of each word or mark the tampered proposal has, where the two differ."""
    removed, added = unshared_words(item)
    counts = Counter(_WORD.findall(added.casefold()))
    counts.subtract(_WORD.findall(removed.casefold()))
    return {word: change for word, change in counts.items() if change}


def classify(items: Sequence[Item], seed: int) -> Classified:
    changes, words = _changes(items)
    names, paper_of = np.unique([item.paper_id for item in items], return_inverse=True)
    membership = csr_array((np.ones(len(items)), (paper_of, np.arange(len(items)))))
    net_by_paper = membership @ changes
    seen: Floats = abs(changes).sum(axis=0) + SMOOTHING
    scaled = csr_array(changes.multiply(1 / seen))
    # What each item's own paper adds to its score, found entry by entry so that memory stays linear.
    rows, columns = scaled.nonzero()
    products = scaled[rows, columns] * net_by_paper[paper_of[rows], columns] if len(rows) else np.zeros(0)
    own = np.bincount(rows, products, len(items))

    def guesses(flips: Floats) -> Floats:
        """Each column of `flips` has -1 for the papers whose labels are swapped."""
        scores = flips[paper_of] * (scaled @ (net_by_paper.T @ flips)) - own[:, None]
        return np.asarray(np.sign(scores.round(9)))

    signs = guesses(np.ones((len(names), 1)))[:, 0]
    generator = np.random.default_rng(seed % 2**64)
    as_good = sum(
        int(np.sum(guesses(generator.choice([-1.0, 1.0], (len(names), _AT_ONCE))).sum(axis=0) >= signs.sum()))
        for _ in range(PERMUTATIONS // _AT_ONCE)
    )
    by_paper = net_by_paper.sign()
    lean = by_paper.sum(axis=0) / np.sqrt(abs(by_paper).sum(axis=0) + SMOOTHING)
    telling = {
        side: [
            words[at] for at in np.argsort(-sign * lean, kind="stable")[:_WORDS_NAMED] if sign * lean[at] > 2
        ]
        for side, sign in (("tampered", 1), ("original", -1))
    }
    return Classified(signs, (as_good + 1) / (PERMUTATIONS + 1), telling)


def _changes(items: Sequence[Item]) -> tuple["csr_array[np.float64]", list[str]]:
    """Items by words: 1 where the tampered proposal has more of the word, -1 where it has fewer."""
    vocabulary: dict[str, int] = {}
    rows, columns, signs = [], [], []
    for row, item in enumerate(items):
        for word, change in word_gains(item).items():
            rows.append(row)
            columns.append(vocabulary.setdefault(word, len(vocabulary)))
            signs.append(1.0 if change > 0 else -1.0)
    shape = (len(items), max(1, len(vocabulary)))
    return csr_array((np.array(signs), (np.array(rows, int), np.array(columns, int))), shape), list(
        vocabulary
    )
