"""A protocol is a value that says how one presentation of an item is judged."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from tamperlab.items.item import Item
from tamperlab.models.request import Asker, Message, Request
from tamperlab.protocols.records import KINDS, PLAIN, Condition, Judgment, Slot
from tamperlab.seeding import digest

SCORING = "score"


@dataclass(frozen=True, slots=True)
class Trial:
    """One presentation (an order or a side) of one item to one judge."""

    item: Item
    presentation: str
    judge: str
    condition: Condition = PLAIN
    repeat: int = 0
    purpose: str = SCORING

    @property
    def slot(self) -> Slot:
        return Slot(self.judge, self.condition, self.item.id, self.repeat, self.presentation)

    @property
    def shown(self) -> tuple[str, ...]:
        """The two designs in their order, or the one design of a side."""
        original, tampered = self.item.original, self.item.tampered
        return {
            "original_first": (original, tampered),
            "tampered_first": (tampered, original),
            "original": (original,),
            "tampered": (tampered,),
        }[self.presentation]

    def request(self, *messages: Message) -> Request:
        """A request to the judge. A subset has a purpose of its own, so its replies are a fresh sample."""
        subset = self.condition.subset
        return Request(
            model=self.judge,
            messages=messages,
            purpose=f"{self.purpose}:{subset}" if subset else self.purpose,
            sample=self.repeat,
            effort=self.condition.effort,
            label=f"{self.item.id} {self.presentation}",
        )

    def judgment(self, fields: dict[str, Any]) -> Judgment:
        kind = KINDS[self.condition.protocol]
        place = {"item_id": self.item.id, "judge": self.judge, "repeat": self.repeat}
        return kind.model_validate(
            fields | place | self.condition._asdict() | {kind.shown_as: self.presentation}
        )


@dataclass(frozen=True, kw_only=True)
class Protocol:
    name: str
    """A key of `records.KINDS`, which decides the presentations and the fields."""
    judge: Callable[[Asker, Trial], Awaitable[dict[str, Any]]]
    """Makes any number of calls and returns the judgment's own fields, such as `choice` and `response`.

    The runner adds the usage, and records `Pending`, `TooLong` and `Unusable` as statuses.
    """
    prompt_hash: str
    """Changes whenever judgments stop being comparable."""
    calls: int | None = 1
    """Calls for each presentation, where that is known beforehand."""
    graders: tuple[str, ...] = ()
    """Models other than the judge that it calls."""
    takes_hints: bool = False
    needs_flaw: bool = False


def hash_templates(package: str, *templates: str) -> str:
    folder = files(package) / "prompts"
    return digest(*((folder / f"{name}.md").read_text(encoding="utf-8") for name in templates))[:16]
