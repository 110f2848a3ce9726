"""Choosing among wordings of one edit, so that counting words does not show which text was edited.

Left alone, an edit is longer and denser than what it replaces, and echoes the context more. An editor that is
told to avoid this leans the other way instead. So it writes several wordings, and code picks one.

`leanings.json` has a price for gaining each count and each common word, and losing one earns that price. They
were fitted on the drafts of the `core` set, by raising a price while the picked wordings gained its word more
often than they lost it. They are fixed, so that adding a paper changes no other paper's items.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files

from tamperlab.audit.cues import gains
from tamperlab.audit.cues_classifier import word_gains
from tamperlab.items.item import Item

LEANINGS = json.loads((files("tamperlab.building") / "leanings.json").read_bytes())
BEYOND_THE_SMALLEST = 0.5
"""The first wording changes the fewest words, so it wins a near tie."""


def least_telling(wordings: Sequence[Item]) -> int:
    """The place of the best of these pairs, which are one item in several wordings."""
    prices = [
        _price(gains(pair), LEANINGS["counts"])
        + _price(word_gains(pair), LEANINGS["words"])
        + BEYOND_THE_SMALLEST * (place > 0)
        for place, pair in enumerate(wordings)
    ]
    return min(range(len(prices)), key=lambda place: round(prices[place], 6))


def _price(gained: Mapping[str, int], prices: Mapping[str, float]) -> float:
    return sum(prices.get(name, 0) * (1 if gain > 0 else -1) for name, gain in gained.items() if gain)
