"""How far judges get from the changed sentences alone."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from tamperlab.audit.cues import Cue, Evidence, sign_test, weigh
from tamperlab.items.item import Item
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.stats.intervals import Estimate, share

_CONSISTENT = {("first", "second"): 1.0, ("second", "first"): -1.0}


class ChangesRow(BaseModel):
    judge: str
    items: int
    """The items that it was shown in both orders."""
    solved: int
    both_orders: Estimate | None
    statuses: dict[str, int]


def judged_cues(
    items: Sequence[Item], rows: Sequence[Outcomes], seed: int
) -> tuple[list[ChangesRow], list[Cue]]:
    """A judge is a cue if it picks the original in both orders more often than the tampered proposal.

    That, not 25%, is the test: a judge that goes by any rule at all, such as the alphabet, scores 50%.
    """
    papers = [item.paper_id for item in items]
    table, evidence = [], {}
    for row in rows:
        pairs = {item_id: repeats[0] for item_id, repeats in row.pairs.items()}
        picks = {item_id: (str(one.verdict), str(two.verdict)) for item_id, (one, two) in pairs.items()}
        signs = np.array([_CONSISTENT.get(picks.get(item.id, ("", "")), 0.0) for item in items])
        solved = np.where([item.id in picks for item in items], signs > 0, np.nan)
        table.append(
            ChangesRow(
                judge=row.judge,
                items=len(picks),
                solved=int(np.sum(signs > 0)),
                both_orders=share(solved, papers, seed=seed),
                statuses={str(status): count for status, count in row.statuses.items()},
            )
        )
        if picks:
            evidence[f"changed_sentences:{row.judge}"] = Evidence(signs, sign_test(signs, papers))
    return table, weigh(evidence, papers, seed)
