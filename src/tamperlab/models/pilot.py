"""`--limit`: a seeded subset that shows what the whole job will cost."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from tamperlab.errors import InputError
from tamperlab.seeding import shuffled

T = TypeVar("T")


def pilot(units: Iterable[T], limit: int | None, seed: int, key: Callable[[T], object] = str) -> list[T]:
    """At most `limit` units, in their own order. A larger pilot contains a smaller one, so none is wasted."""
    everything = list(units)
    if limit is None:
        return everything
    if limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    chosen = shuffled(range(len(everything)), "pilot", seed, key=lambda place: key(everything[place]))
    return [everything[place] for place in sorted(chosen[:limit])]
