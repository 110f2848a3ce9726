"""Each design is rated alone."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from tamperlab.models.request import Asker, Message
from tamperlab.prompting import render
from tamperlab.protocols.protocol import PACKAGE, Column, Protocol, Trial
from tamperlab.protocols.records import SIDES, Judgment, Pair, Side
from tamperlab.protocols.verdicts import read_rating


class PointJudgment(Judgment):
    """One design was rated alone."""

    shown_as = "side"
    presentations = SIDES
    verdict_in = "score"

    protocol: str = "pointwise"
    side: Side
    score: float | None = Field(None, ge=0, le=100)

    def in_words(self) -> tuple[str, bool | None]:
        return f"rated {self.score:g}", None


class Pointwise(Protocol):
    name = "pointwise"
    description = (
        "the judge rates each design alone from 0 to 100, and is right if the original scores higher"
    )
    success = "rated the original higher"
    record = PointJudgment
    headline = Column("pointwise", "Original rated higher", (0.5, "Chance, at most"))
    columns = (Column("ties", "Ties (wrong)", unit="count"),)
    templates = ("pointwise",)

    def prompt(self, trial: Trial) -> str:
        return render(PACKAGE, "pointwise", context=trial.item.context, design=trial.shown[0])

    async def ask(self, client: Asker, trial: Trial) -> dict[str, Any]:
        return read_rating(await client.ask(trial.request(Message("user", self.prompt(trial)))))

    def is_right(self, pair: Pair) -> bool:
        original, tampered = pair[0].verdict, pair[1].verdict
        return original is not None and tampered is not None and original > tampered

    def tallies(self, pairs: Sequence[Pair]) -> dict[str, float | None]:
        return {"ties": sum(one.verdict is not None and one.verdict == other.verdict for one, other in pairs)}
