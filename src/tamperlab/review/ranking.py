"""Many designs, ranked from both-order comparisons."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from pydantic import BaseModel, field_serializer

from tamperlab.models.spending import Spending
from tamperlab.review.comparison import Comparison, votes
from tamperlab.stats.bradley_terry import Contest, fit_strengths
from tamperlab.stats.intervals import Estimate

_SHARES = {"first": 1.0, "undecided": 0.5, "second": 0.0}


class Standing(BaseModel):
    """A design with no finished comparison has no rank and no strength."""

    file: str
    rank: int | None = None
    best_rank: int | None = None
    worst_rank: int | None = None
    strength: Estimate | None = None
    wins: int = 0
    draws: int = 0
    losses: int = 0


class Ranking(BaseModel):
    designs: list[Standing]
    models: list[str]
    pairs: int
    compared: int
    """Pairs that every model judged in both orders. Only these count."""
    comparisons: list[Comparison]
    warnings: list[str] = []
    spending: Spending

    @field_serializer("comparisons")
    def _without_their_own_spending(self, comparisons: list[Comparison]) -> list[dict[str, object]]:
        return [comparison.model_dump(exclude={"spending", "warnings"}) for comparison in comparisons]


def standings(
    files: Sequence[str], results: Mapping[tuple[int, int], Comparison], seed: int
) -> list[Standing]:
    """The strongest first. A panel's votes on a pair are not independent, so they make one outcome."""
    outcomes = [
        Contest(*pair, fmean([_SHARES[vote] for vote in votes(result.arguments).values() if vote] or [0.5]))
        for pair, result in results.items()
        if result.answered
    ]
    records = [Counter[str]() for _ in files]
    for first, second, share in outcomes:
        for entrant, own in ((first, share), (second, 1 - share)):
            records[entrant]["draws" if own == 0.5 else "wins" if own > 0.5 else "losses"] += 1
    met = [entrant for entrant, record in enumerate(records) if record]
    place = {entrant: number for number, entrant in enumerate(met)}
    among = [Contest(place[first], place[second], share) for first, second, share in outcomes]
    strengths = fit_strengths(len(met), among, seed=seed) if met else []
    table = [
        Standing(
            file=files[entrant],
            rank=1 + sum(other.value > own.value + 1e-6 for other in strengths),
            best_rank=own.best_rank,
            worst_rank=own.worst_rank,
            strength=Estimate(value=own.value, low=own.low, high=own.high, method="Laplace"),
            wins=records[entrant]["wins"],
            draws=records[entrant]["draws"],
            losses=records[entrant]["losses"],
        )
        for entrant, own in zip(met, strengths, strict=True)
    ]
    table.sort(key=lambda standing: (standing.rank, standing.file))
    return table + [Standing(file=file) for file, record in zip(files, records, strict=True) if not record]
