"""paper → experiments → facts → original → flaw → decoys → panel → twin.

A unit that is discarded, or must wait, is written into the journal and holds up no other.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from tamperlab.building.checks import SourcePaper, same_flaw
from tamperlab.building.decoys import add_decoys
from tamperlab.building.facts import Experiment, choose_experiments, extract_facts
from tamperlab.building.flaw import Brief, Original, briefs, plant_flaw
from tamperlab.building.hardening import try_on_panel
from tamperlab.building.journal import DUPLICATE, Discarded, Journal, Workshop
from tamperlab.building.proposal import write_proposal
from tamperlab.building.provenance import stamped
from tamperlab.building.twins import write_twin
from tamperlab.errors import TamperlabError
from tamperlab.items.item import Item
from tamperlab.items.provenance import Provenance
from tamperlab.models.fanout import fan_out
from tamperlab.models.request import Pending
from tamperlab.papers.paper import Paper
from tamperlab.seeding import digest


async def build_paper(read: Callable[[], Awaitable[Paper]], shop: Workshop) -> Journal:
    with suppress(Discarded, Pending):
        with shop.step("read", shop.journal.paper_id):
            try:
                source = SourcePaper(await read())
            except (TamperlabError, OSError) as error:
                raise Discarded("unreadable paper", str(error)) from None
        shop.journal.text_hash = digest(source.paper.text)
        experiments = await choose_experiments(source, shop)
        await fan_out(enumerate(experiments, 1), lambda chosen: _build_original(*chosen, source, shop))
    shop.journal.close()
    return _without_duplicates(shop.journal)


async def _build_original(number: int, experiment: Experiment, source: SourcePaper, shop: Workshop) -> None:
    unit, recipe = f"{source.paper.id}-{number}", shop.recipe
    with suppress(Discarded):
        facts = await extract_facts(experiment, source, shop, unit)
        original = Original(unit, source, facts, await write_proposal(facts, source, shop, unit))
        planned = briefs(unit, recipe.flaws, recipe.twins, recipe.seed)
        await fan_out(planned, lambda brief: _build_and_harden(original, brief, shop))


async def _build_and_harden(original: Original, first: Brief, shop: Workshop) -> None:
    brief, lessons = first, list[str]()
    for again in range(1, shop.recipe.harden + 2):
        try:
            lesson = await _build_item(original, brief, shop)
        except Discarded as discarded:
            # Only the panel's reasons earn another try; they are still there after a hardened try fails.
            lesson = f"A further try was thrown out as invalid: {discarded.reason}" if lessons else None
        if lesson is None:
            return
        lessons.append(lesson)
        brief = replace(first, unit=f"{first.unit}-h{again}", solved="\n\n".join(lessons))


async def _build_item(original: Original, brief: Brief, shop: Workshop) -> str | None:
    """Admit one item, and its twin. Returns what to learn from, if the panel solved it."""
    source, lesson = original.source, None
    item = await plant_flaw(original, brief, shop)
    notes = Provenance(variant="hardened" if brief.solved else "plain", decoys=0)
    if shop.recipe.decoys:
        with suppress(Discarded):
            item = await add_decoys(item, source, shop)
            notes.variant, notes.decoys = "hardened" if brief.solved else "decoy", shop.recipe.decoys
    if shop.recipe.panel:
        lesson = await try_on_panel(item, notes, source, shop)
    lineage = {original.id, brief.unit, item.id}
    shop.journal.items.append(stamped(item, source.paper, shop, lineage, notes))
    if brief.twinnable:
        with suppress(Discarded, Pending):
            twin = await write_twin(item, source, shop)
            notes = Provenance(variant="twin", decoys=notes.decoys, papers_design=False)
            shop.journal.items.append(stamped(twin, source.paper, shop, {*lineage, twin.id}, notes))
    return lesson


def _without_duplicates(journal: Journal) -> Journal:
    """Of two items with the same flaw, one with a twin is kept first."""
    siblings = {item.twin_of for item in journal.items}
    kept: dict[str, Item] = {}
    for item in sorted(journal.items, key=lambda item: (item.id not in siblings, item.id)):
        same = next((other for other in kept.values() if same_flaw(item, other)), None)
        if same is None and (item.twin_of is None or item.twin_of in kept):
            kept[item.id] = item
            continue
        last = [step for step in journal.steps if step.unit == item.id][-1]
        last.outcome, last.gate = "discarded", DUPLICATE
        last.reason = f"the same flaw as {same.id}" if same else "its sibling was a duplicate"
    journal.items = [kept[name] for name in sorted(kept)]
    return journal
