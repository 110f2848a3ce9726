"""Choosing the items that judges missed in earlier runs."""

from collections import Counter
from collections.abc import Sequence

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.judging.runs import Run
from tamperlab.protocols.records import PLAIN
from tamperlab.scoring.outcomes import collect

HARD = "hard"


def hard_items(items: Sequence[Item], earlier: Run, missed_by: int) -> list[Item]:
    """Judgments on a subset never choose one: they are the fresh sample that it is scored on."""
    rows = collect(
        judgment
        for judgment in earlier.judgments()
        if judgment.judge not in BASELINES and judgment.condition._replace(effort=None) == PLAIN
    )
    if not rows:
        raise InputError("--hard-from needs a run in which a model judged in the plain pairwise condition.")
    misses = {(row.judge, item_id) for row in rows for item_id, right in row.accuracy().items() if right < 1}
    counts = Counter(item_id for _, item_id in misses)
    hashes = {item.id: item.content_hash for item in earlier.items}
    hard = [
        item
        for item in items
        if not item.twin_of and counts[item.id] >= missed_by and hashes[item.id] == item.content_hash
    ]
    if not hard:
        raise InputError(f"The hard subset is empty: none of these items was missed by {missed_by} or more.")
    return hard
