"""Noticing a judge whose replies are not of one kind, so that one figure for them would mislead."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from tamperlab.protocols.pointwise import PointJudgment
from tamperlab.protocols.records import Judgment
from tamperlab.protocols.verdicts import rates_from_0_to_1

log = logging.getLogger(__name__)


def warning_of_mixtures(judgments: Iterable[Judgment]) -> Iterator[Judgment]:
    """Passes the judgments on, and warns after the last."""
    servers: defaultdict[str, set[str]] = defaultdict(set)
    ones: Counter[str] = Counter()
    in_shares: set[str] = set()
    for judgment in judgments:
        if judgment.served_by:
            servers[judgment.judge].update(judgment.served_by.split(", "))
        if isinstance(judgment, PointJudgment) and judgment.score:
            if rates_from_0_to_1(judgment.response or ""):
                in_shares.add(judgment.judge)
            elif judgment.score == 1:
                ones[judgment.judge] += 1
        yield judgment
    for judge, names in sorted(servers.items()):
        if len(names) > 1:
            log.warning(
                "%s was answered by %d models (%s), and its score mixes them. Each judgment names its "
                "own under served_by.",
                *(judge, len(names), ", ".join(sorted(names)[:3])),
            )
    for judge in sorted(in_shares & ones.keys()):
        log.warning(
            "%s rates from 0 to 1 in some replies, but a bare `SCORE: 1` is read as 1 of 100, so its "
            "score may be far too low. Such replies: %d.",
            *(judge, ones[judge]),
        )
