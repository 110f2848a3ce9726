"""The third way to count declines: another judge's answers stand in."""

import logging
from collections import Counter
from collections.abc import Sequence

from tamperlab.protocols.records import declined
from tamperlab.scoring.outcomes import Outcomes, counterpart, rows_named


def with_substitute(rows: Sequence[Outcomes], substitute: str) -> list[Outcomes]:
    """A mixed row for each judge that declined. Both presentations of a declined item are replaced."""
    offers, mixed = rows_named(rows, substitute, "--substitute"), []
    for row in rows:
        gaps = [(i, n) for i, repeats in row.pairs.items() for n, pair in repeats.items() if declined(pair)]
        if not gaps or row.judge == offers[0].judge:
            continue
        if stand_in := counterpart(row, offers):
            mixed.append(_mix(row, stand_in, gaps))
        else:
            logging.getLogger(__name__).warning("No one row of %s can stand in for %s.", substitute, row.name)
    return mixed


def _mix(row: Outcomes, stand_in: Outcomes, gaps: Sequence[tuple[str, int]]) -> Outcomes:
    pairs = {item_id: dict(repeats) for item_id, repeats in row.pairs.items()}
    unfinished = set(row.unfinished)
    for item_id, repeat in gaps:
        if offered := list(stand_in.pairs.get(item_id, {}).values()):
            pairs[item_id][repeat] = offered[repeat % len(offered)]
        else:
            del pairs[item_id][repeat]
            unfinished.add(item_id)
    answers = [answer for repeats in pairs.values() for pair in repeats.values() for answer in pair]
    return Outcomes(
        judge=f"{row.judge} + {stand_in.judge}",
        condition=row.condition,
        pairs={item_id: repeats for item_id, repeats in pairs.items() if repeats},
        unfinished=unfinished,
        statuses=Counter(answer.status for answer in answers),
        faults=Counter(prompt_cut=sum(answer.prompt_cut for answer in answers)),
        mixed_from=(row.judge, stand_in.judge),
    )
