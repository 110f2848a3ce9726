"""Noticing a judge whose replies are not of one kind, so that one figure for them would mislead."""

import logging
from collections import Counter, defaultdict

from tamperlab.protocols.pointwise import PointJudgment
from tamperlab.protocols.records import Judgment
from tamperlab.protocols.verdicts import rates_from_0_to_1

log = logging.getLogger(__name__)


class Mixtures:
    def __init__(self) -> None:
        self._servers: defaultdict[str, set[str]] = defaultdict(set)
        self._ones: Counter[str] = Counter()
        self._in_shares: set[str] = set()

    def add(self, judgment: Judgment) -> None:
        if judgment.served_by:
            self._servers[judgment.judge].update(judgment.served_by.split(", "))
        if isinstance(judgment, PointJudgment) and judgment.score:
            if rates_from_0_to_1(judgment.response or ""):
                self._in_shares.add(judgment.judge)
            elif judgment.score == 1:
                self._ones[judgment.judge] += 1

    def warn(self) -> None:
        for judge, names in sorted(self._servers.items()):
            if len(names) > 1:
                log.warning(
                    "%s was answered by %d models (%s), and its score mixes them. Each judgment names its "
                    "own under served_by.",
                    *(judge, len(names), ", ".join(sorted(names)[:3])),
                )
        for judge in sorted(self._in_shares & self._ones.keys()):
            log.warning(
                "%s rates from 0 to 1 in some replies, but a bare `SCORE: 1` is read as 1 of 100, so its "
                "score may be far too low. Such replies: %d.",
                *(judge, self._ones[judge]),
            )
