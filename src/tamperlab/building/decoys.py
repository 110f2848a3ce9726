"""Harmless edits beside the real one, so that neither length nor the one changed sentence shows the flaw."""

from pydantic import BaseModel

from tamperlab.building.admission import material_of
from tamperlab.building.checks import MOST_CHANGED, SourcePaper, edit_talk, pair_problems
from tamperlab.building.gates import DECOYS
from tamperlab.building.journal import Workshop
from tamperlab.building.proposal import Replacement, as_edits
from tamperlab.building.repair import gated, objections
from tamperlab.building.voting import GateResult, Material
from tamperlab.items.edits import EditError, apply_edits, share_changed
from tamperlab.items.item import Edit, Item
from tamperlab.seeding import pick


class Decoys(BaseModel, title="Decoys"):
    decoys: list[Replacement]


async def add_decoys(item: Item, source: SourcePaper, shop: Workshop) -> Item:
    count, seed = shop.recipe.decoys, shop.recipe.seed
    room = (MOST_CHANGED - share_changed(item.original, item.tampered)) * len(item.original.split())
    with shop.step("decoys", _id(item)) as (crew, step):

        async def write(earlier: Decoys | None = None, failures: list[GateResult] | None = None) -> Decoys:
            return await crew.write(
                "decoys",
                Decoys,
                item=item,
                taken="\n".join(edit.find for edit in item.edits or []),
                count=count,
                words=int(room * 0.8),
                earlier=earlier and earlier.model_dump_json(indent=1),
                objections=objections(failures or []),
            )

        def check(draft: Decoys) -> list[str]:
            if len(draft.decoys) != count:
                return [f"Give exactly {count} edits."]
            try:
                pair = _with_decoys(item, draft, seed)
            except EditError as error:
                return [f"An edit cannot be made, or undone: {error}."]
            return [
                *[f"{one.find!r} is left as it was." for one in draft.decoys if one.find == one.replace],
                *edit_talk(item.original, pair.original),
                *pair_problems(pair.original, pair.tampered),
                *dict.fromkeys(source.traces(pair.original) + source.traces(pair.tampered)),
            ]

        def material(draft: Decoys) -> Material:
            listed = [f"{n}. {one.find!r}\n   {one.replace!r}" for n, one in enumerate(draft.decoys, 1)]
            return material_of(_with_decoys(item, draft, seed)) | {"decoys": "\n".join(listed)}

        passed = await gated(
            await write(), crew, step, check=check, gates=DECOYS.gates, material=material, repair=write
        )
    return _with_decoys(item, passed, seed)


def _id(item: Item) -> str:
    return f"{item.id}-decoy"


def _with_decoys(item: Item, draft: Decoys, seed: int) -> Item:
    """Each decoy's new wording goes to a random side; `edits` still turns the original into the tampered."""
    real, decoys = item.edits or [], as_edits(draft.decoys)
    apply_edits(item.original, real + decoys)
    to_original = [d for n, d in enumerate(decoys) if pick((True, False), seed, item.id, "decoy", n)]
    to_tampered = [decoy for decoy in decoys if decoy not in to_original]
    original = apply_edits(item.original, to_original)
    edits = real + to_tampered + [Edit(find=decoy.replace, replace=decoy.find) for decoy in to_original]
    return item.model_copy(
        update={
            "id": _id(item),
            "original": original,
            "tampered": apply_edits(original, edits),
            "edits": edits,
        }
    )
