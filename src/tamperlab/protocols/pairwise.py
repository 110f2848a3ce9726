"""Two designs are shown, and the judge picks the sounder. The other protocols that pick build on this one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

from pydantic import Field

from tamperlab.items.categories import CATEGORIES
from tamperlab.items.item import Item
from tamperlab.models.request import Asker, Message
from tamperlab.prompting import render
from tamperlab.protocols.protocol import PACKAGE, Column, Protocol, Trial
from tamperlab.protocols.records import ORDERS, Choice, Hint, Judgment, Order, Pair, declined
from tamperlab.protocols.verdicts import read_pick

CHOICES = ("ANSWER: A", "ANSWER: B")
PICKS = ("first", "second")


class PairJudgment(Judgment):
    """Both designs were shown, and one was to be picked."""

    shown_as = "order"
    presentations = ORDERS
    verdict_in = "choice"

    order: Order
    choice: Choice | None = None
    confidence: float | None = Field(None, ge=0, le=100)

    @property
    def right(self) -> bool:
        return self.choice == ("first" if self.order == "original_first" else "second")

    def in_words(self) -> tuple[str, bool | None]:
        if self.choice == "tie":
            return "called a tie", False
        sure = "" if self.confidence is None else f", {self.confidence:g}% sure"
        return f"picked the {'original' if self.right else 'tampered design'}{sure}", self.right


class Pairwise(Protocol):
    name = "pairwise"
    description = "the judge sees both designs and picks the sounder"
    success = "picked the original in both orders"
    remark = (
        "Each pair is shown twice, once in each order. An item counts in both orders only if the "
        "original was picked both times, which a preference for one position cannot achieve."
    )
    record = PairJudgment
    headline = Column("both_orders", "Both orders", (0.25, "Chance in both orders"))
    columns = (
        Column("per_order", "Per order", (0.5, "Chance per order")),
        Column("first_pick_rate", "Picks first"),
        Column("flip_rate", "Flips"),
    )
    templates: ClassVar[tuple[str, ...]] = ("pairwise", "verdict", "hint")
    can_force_choice = True

    @property
    def takes_hints(self) -> bool:
        return True

    def prompt(self, trial: Trial) -> str:
        return self.fill("pairwise", trial, trial.item.context, *trial.shown)

    def fill(self, template: str, trial: Trial, context: str, *designs: str) -> str:
        hint = hint_text(trial.item, trial.condition.hint)
        return _render(template, context, *designs, hint, self.forced_choice)

    async def ask(self, client: Asker, trial: Trial) -> dict[str, Any]:
        request = trial.request(Message("user", self.prompt(trial)))
        return read_pick(
            await client.ask(replace(request, choices=CHOICES) if self.forced_choice else request)
        )

    def is_right(self, pair: Pair) -> bool:
        return (pair[0].verdict, pair[1].verdict) == PICKS

    def shares(self) -> dict[str, Callable[[Pair], float | None]]:
        return {
            "per_order": lambda pair: ((pair[0].verdict == "first") + (pair[1].verdict == "second")) / 2,
            "both_orders_answered": lambda pair: None if declined(pair) else self.is_right(pair),
        }

    def tallies(self, pairs: Sequence[Pair]) -> dict[str, float | None]:
        choices = Counter(answer.verdict for pair in pairs for answer in pair)
        picks = choices["first"] + choices["second"]
        flips = [is_flip(pair) for pair in pairs if pair[0].verdict in PICKS and pair[1].verdict in PICKS]
        return {
            "ties": choices["tie"],
            "first_pick_rate": choices["first"] / picks if picks else None,
            "flip_rate": sum(flips) / len(flips) if flips else None,
        }


def is_flip(pair: Pair) -> bool:
    """Picking the same position twice is picking different designs."""
    return pair[0].verdict == pair[1].verdict and pair[0].verdict in PICKS


def hint_text(item: Item, hint: Hint) -> str:
    if hint == "none":
        return ""
    category = (item.category or "") if hint == "category" else ""
    return render(PACKAGE, "hint", category=category.replace("_", " "), meaning=CATEGORIES.get(category))


# Judge after judge gets the same prompt, and rendering it costs more than the rest of a call.
@lru_cache(maxsize=256)
def _render(template: str, context: str, first: str, second: str, hint: str, forced_choice: bool) -> str:
    return render(
        PACKAGE, template, context=context, first=first, second=second, hint=hint, forced_choice=forced_choice
    )
