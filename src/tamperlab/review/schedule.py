"""Which pairs to compare in a ranking."""

import math
from collections.abc import Sequence
from itertools import combinations

from tamperlab.seeding import shuffled


def schedule(identities: Sequence[str], seed: int) -> list[tuple[int, int]]:
    """At most n (ceil(log2 n) + 1) pairs of positions, which connect all n entrants.

    No pair depends on a result, so a ranking is one wave of calls. Each entrant picks its opponents by
    hash, so a newcomer displaces few of the comparisons that are already paid for.
    """
    entrants = range(len(identities))
    picks = math.ceil(math.log2(len(identities)))
    if len(identities) - 1 <= 2 * (picks + 1):
        return list(combinations(entrants, 2))
    ring = shuffled(entrants, seed, "ring", key=identities.__getitem__)
    pairs = list(zip(ring, ring[1:] + ring[:1], strict=True))
    for entrant in entrants:
        others = (other for other in entrants if other != entrant)
        opponents = shuffled(others, seed, identities[entrant], key=identities.__getitem__)
        pairs += [(entrant, opponent) for opponent in opponents[:picks]]
    return sorted({(min(pair), max(pair)) for pair in pairs})
