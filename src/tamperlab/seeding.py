"""Choices that derive from a seed and a unit's identity, never from a tally or from timing.

Requests are built from these choices, so changing this module would make users buy their replies again.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    """SHA-256 of JSON values, the same on every platform and Python version."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def pick(options: Sequence[T], *identity: object) -> T:
    return options[int(digest(*identity), 16) % len(options)]


def shuffled(units: Iterable[T], *identity: object, key: Callable[[T], object] = str) -> list[T]:
    """A seeded order in which adding a unit leaves the others' relative order alone."""
    return sorted(units, key=lambda unit: digest(*identity, key(unit)))
