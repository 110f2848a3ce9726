"""A second context under which the tampered design is the sounder one."""

from pydantic import BaseModel

from tamperlab.building.admission import material_of
from tamperlab.building.checks import SourcePaper
from tamperlab.building.gates import SECOND_CONTEXT
from tamperlab.building.journal import Discarded, Workshop
from tamperlab.building.repair import gated, objections
from tamperlab.building.voting import GateResult
from tamperlab.items.categories import CATEGORIES
from tamperlab.items.edits import EditError, apply_edits, changed_sentences
from tamperlab.items.item import Edit, Item


class Twin(BaseModel, title="Twin"):
    argument: str
    category: str | None
    context: str
    flaw: str


async def write_twin(item: Item, source: SourcePaper, shop: Workshop) -> Item:
    with shop.step("twin", _id(item)) as (crew, step):

        async def write(earlier: Twin | None = None, failures: list[GateResult] | None = None) -> Twin:
            twin = await crew.write(
                "twin",
                Twin,
                item=item,
                differences=changed_sentences(item.original, item.tampered),
                meanings=CATEGORIES,
                earlier=earlier and earlier.model_dump_json(indent=1),
                objections=objections(failures or []),
            )
            if twin.category is None:
                raise Discarded("no twin", twin.argument)
            return twin

        def check(twin: Twin) -> list[str]:
            problems = source.traces(twin.context) + source.traces(twin.flaw)
            if twin.category not in CATEGORIES:
                problems.append(f"`category` must be one of {', '.join(CATEGORIES)}.")
            if twin.context.split() in ([], item.context.split()) or not twin.flaw.strip():
                problems.append("Give a new context and a flaw description.")
            return problems

        passed = await gated(
            await write(),
            crew,
            step,
            check=check,
            gates=SECOND_CONTEXT.gates,
            material=lambda twin: material_of(_twin_of(item, twin)),
            repair=write,
        )
    return _twin_of(item, passed)


def _id(item: Item) -> str:
    return f"{item.id}-twin"


def _twin_of(item: Item, twin: Twin) -> Item:
    return Item(
        id=_id(item),
        paper_id=item.paper_id,
        context=twin.context,
        original=item.tampered,
        tampered=item.original,
        flaw=twin.flaw,
        category=twin.category,
        twin_of=item.id,
        edits=_undoing(item),
    )


def _undoing(item: Item) -> list[Edit] | None:
    """The sibling's edits backwards, where each can still be placed: a bare deletion cannot."""
    edits = [Edit(find=edit.replace, replace=edit.find) for edit in item.edits or []]
    try:
        return edits if apply_edits(item.tampered, edits) == item.original else None
    except EditError:
        return None
