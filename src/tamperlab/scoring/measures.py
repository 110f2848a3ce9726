"""One judge's row: each measure as a value for each item, and the counts beside them."""

from collections.abc import Callable, Mapping
from math import fsum, nan
from statistics import fmean

from tamperlab.items.item import Item
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import Answer, Pair, declined
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.scoring.results import Row
from tamperlab.stats.intervals import Clustered, by_paper


def measure(
    outcomes: Outcomes, counted: Mapping[str, float], twins: Mapping[str, str], items: Mapping[str, Item]
) -> tuple[Row, dict[str, Clustered]]:
    """The row without its estimates, and the sample behind each of them, by the field that it fills.

    `counted` is the accuracy on each item of the headline; `twins` gives each twin's sibling.
    """
    papers = [items[item_id].paper_id for item_id in counted]
    repeats = [list(outcomes.pairs[item_id].values()) for item_id in counted]
    pairs = [pair for group in repeats for pair in group]

    def sample(value: Callable[[Pair], float | None]) -> Clustered:
        means = outcomes.by_item(value)
        return by_paper([means.get(item_id, nan) for item_id in counted], papers)

    protocol = PROTOCOLS[outcomes.condition.protocol]
    declines = list(map(declined, pairs))
    row = Row(
        name=outcomes.name,
        judge=outcomes.judge,
        **outcomes.condition._asdict(),
        items=len(counted),
        papers=len(set(papers)),
        repeats=max(map(len, repeats), default=1),
        unfinished=len(outcomes.unfinished),
        declined_both=declines.count(2),
        declined_one=declines.count(1),
        statuses=dict(sorted(outcomes.statuses.items())),
    )
    row = row.model_copy(update=protocol.tallies(pairs))
    samples = {protocol.headline.field: by_paper(list(counted.values()), papers)}
    samples |= {field: sample(value) for field, value in protocol.shares().items()}
    both_contexts = _both_contexts(outcomes, twins)
    row.twin_pairs = len(both_contexts)
    samples["twins"] = by_paper(
        list(both_contexts.values()), [items[twin].paper_id for twin in both_contexts]
    )
    row.cost = cost_of(outcomes)
    if tokens := [answer.output_tokens for answer in _billed(outcomes) if answer.output_tokens is not None]:
        row.mean_output_tokens = fmean(tokens)
    return row, samples


def _both_contexts(outcomes: Outcomes, twins: Mapping[str, str]) -> dict[str, float]:
    found = {}
    for twin, sibling in twins.items():
        one, other = outcomes.pairs.get(twin, {}), outcomes.pairs.get(sibling, {})
        if shared := one.keys() & other.keys():
            found[twin] = fmean(outcomes.is_right(one[n]) and outcomes.is_right(other[n]) for n in shared)
    return found


def cost_of(outcomes: Outcomes) -> float | None:
    """US dollars for all of a row's judgments, where every price is known."""
    answers = _billed(outcomes)
    costs = [answer.cost for answer in answers if answer.cost is not None]
    return fsum(costs) if costs and len(costs) == len(answers) else None


def _billed(outcomes: Outcomes) -> list[Answer]:
    pairs = (pair for repeats in outcomes.pairs.values() for pair in repeats.values())
    return [answer for pair in pairs for answer in pair if answer.status != "too_long"]
