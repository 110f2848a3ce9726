"""A sample folder: the population, its strata, and who reviews which items in what order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from tamperlab.errors import InputError
from tamperlab.items.gated import with_edits_marked
from tamperlab.items.item import Item
from tamperlab.items.loading import item_record
from tamperlab.seeding import pick
from tamperlab.stored import as_record, read_stored
from tamperlab.tables import read_rows, write_csv, write_json, write_jsonl
from tamperlab.validation.store import create_store

PLAN = "sample.json"


class Validator(BaseModel):
    name: str
    source: Literal["person", "model"]
    items: list[str]


class Member(BaseModel):
    stratum: str
    content_hash: str


class SamplePlan(BaseModel):
    """`members` holds every item of the population, sampled or not."""

    model_config = ConfigDict(extra="allow")

    format_version: int = 1
    population: str
    seed: int
    judges: list[str]
    validators: list[Validator]
    members: dict[str, Member]

    @property
    def sizes(self) -> dict[str, int]:
        return dict(sorted(Counter(member.stratum for member in self.members.values()).items()))


class Case(NamedTuple):
    """An item as one validator meets it."""

    number: int
    item: Item
    tampered: Literal["A", "B"]

    @property
    def a(self) -> str:
        return self.item.tampered if self.tampered == "A" else self.item.original

    @property
    def b(self) -> str:
        return self.item.tampered if self.tampered == "B" else self.item.original

    @property
    def flaw(self) -> str:
        return self.item.flaw or "This item has no description of its flaw. Judge the edit itself."


@dataclass(frozen=True)
class Sample:
    folder: Path
    plan: SamplePlan
    items: Mapping[str, Item]

    def case(self, validator: Validator, number: int) -> Case:
        item = self.items[validator.items[number - 1]]
        return Case(number, item, pick(("A", "B"), self.plan.seed, "order", validator.name, item.id))

    def cases(self, validator: Validator) -> list[Case]:
        return [self.case(validator, number + 1) for number in range(len(validator.items))]


def write_sample(folder: Path, plan: SamplePlan, items: Sequence[Item]) -> Sample:
    folder.mkdir(parents=True, exist_ok=True)
    create_store(folder, [validator.name for validator in plan.validators])
    write_jsonl(folder / "items.jsonl", map(item_record, items))
    write_csv(folder / "strata.csv", [{"stratum": name, "size": size} for name, size in plan.sizes.items()])
    write_json(folder / PLAN, plan)
    return Sample(folder, plan, {item.id: item for item in items})


def load_sample(source: str | Path) -> Sample:
    folder = Path(source).expanduser()
    if not (folder / PLAN).is_file():
        raise InputError(f"{folder} is not a sample folder: it has no {PLAN}. `validate sample` makes one.")
    cure = "Restore it from a copy."
    plan = read_stored(folder / PLAN, SamplePlan, cure)
    listed = [as_record(row.values, Item, row.where, cure) for row in read_rows(folder / "items.jsonl")]
    items = {item.id: item for item in with_edits_marked(listed, folder)}
    for item_id in (item_id for validator in plan.validators for item_id in validator.items):
        member, item = plan.members.get(item_id), items.get(item_id)
        if not (member and item and member.content_hash == item.content_hash):
            raise InputError(
                f"{folder / 'items.jsonl'}: item {item_id} is gone or has changed since it was sampled. "
                "Restore it, or draw a new sample."
            )
    return Sample(folder, plan, items)
