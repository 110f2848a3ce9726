"""What a protocol states about itself, and the protocols that are known by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.models.request import Asker, Message, Request
from tamperlab.protocols.records import PLAIN, Condition, Judgment, Pair, Slot
from tamperlab.seeding import digest
from tamperlab.views.tables import Unit

PACKAGE = "tamperlab.protocols"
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
        kind = PROTOCOLS[self.condition.protocol].record
        place = {"item_id": self.item.id, "judge": self.judge, "repeat": self.repeat}
        return kind.model_validate(
            fields | place | self.condition._asdict() | {kind.shown_as: self.presentation}
        )


class Column(NamedTuple):
    """A field of a leaderboard's row, as tables show it."""

    field: str
    heading: str
    chance: tuple[float, str] | None = None
    """What guessing scores, and what to call that."""
    unit: Unit = "share"


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    """One way to put an item to a judge. The class says what it means; an instance holds its settings."""

    name: ClassVar[str]
    description: ClassVar[str]
    """Completes "In this protocol, …"."""
    success: ClassVar[str]
    """What a judge did when it was right, as in "located the flaw"."""
    remark: ClassVar[str] = ""
    """What else a reader of its leaderboard should know."""
    record: ClassVar[type[Judgment]]
    headline: ClassVar[Column]
    """Holds the share of items on which `is_right` is true, by which judges are ranked."""
    columns: ClassVar[tuple[Column, ...]] = ()
    """Those of `shares` and `tallies` that stand beside the headline."""
    templates: ClassVar[tuple[str, ...]] = ()
    """Its files in `prompts/`. A protocol that keeps its wording elsewhere overrides `prompt_hash`."""
    calls: ClassVar[int | None] = 1
    """Calls for each presentation, where that is known beforehand."""
    can_force_choice: ClassVar[bool] = False
    needs_grader: ClassVar[bool] = False
    """A grader compares the judge's reply with the item's `flaw`."""
    shows_context: ClassVar[bool] = True
    has_details: ClassVar[bool] = False

    forced_choice: bool = False
    grader: str | None = None

    @abstractmethod
    async def ask(self, client: Asker, trial: Trial) -> dict[str, Any]:
        """Make any number of calls, and return the judgment's own fields, such as `choice` and `response`.

        `judge_trial` adds the usage, and records `TooLong` and `Unusable` as statuses.
        """

    @abstractmethod
    def is_right(self, pair: Pair) -> bool: ...

    @property
    def takes_hints(self) -> bool:
        return False

    @property
    def prompt_hash(self) -> str:
        """Changes whenever judgments stop being comparable."""
        if not self.templates:
            raise InputError(
                f"The protocol {self.name} must name its `templates`, or override `prompt_hash` with a hash "
                "of its wording. Otherwise a changed prompt would go unnoticed."
            )
        folder = files(PACKAGE) / "prompts"
        return digest(*((folder / f"{name}.md").read_text(encoding="utf-8") for name in self.templates))[:16]

    def shares(self) -> dict[str, Callable[[Pair], float | None]]:
        """Further measures that get an interval, by field. None leaves a pair out."""
        return {}

    def tallies(self, pairs: Sequence[Pair]) -> dict[str, float | None]:
        """Measures that get no interval, by field."""
        return {}

    def details(
        self, judgments: Sequence[Judgment], items: Sequence[Item], seed: int, resamples: int
    ) -> dict[str, Any]:
        """With `has_details`: the measures that need one judge's whole judgments, by field."""
        return {}


PROTOCOLS: dict[str, Protocol] = {}
"""Each with its default settings, in the order of the leaderboard's tables."""


def register(*protocols: Protocol) -> None:
    PROTOCOLS.update({protocol.name: protocol for protocol in protocols})


def parse_judgment(record: Mapping[str, Any]) -> Judgment:
    """A stored record as its protocol's kind. Raises `ValueError`."""
    name = record.get("protocol", PLAIN.protocol)
    if not isinstance(name, str) or name not in PROTOCOLS:
        raise ValueError(
            f"the protocol {name!r} is none of {', '.join(PROTOCOLS)}. If it is your own, import the module "
            "that registers it, and score from Python"
        )
    return PROTOCOLS[name].record.model_validate(record)
