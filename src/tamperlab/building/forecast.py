"""A dry run's stand-ins for the calls whose wording depends on replies that have not been bought."""

from collections.abc import Iterator
from itertools import cycle, islice

from tamperlab.building.crew import Recipe
from tamperlab.building.gates import DECOYS, FACTS, FLAW, PROPOSAL, SECOND_CONTEXT, Work
from tamperlab.building.hardening import PANEL_PURPOSE
from tamperlab.models.fanout import fan_out
from tamperlab.models.request import Asker, Message, Request
from tamperlab.protocols.records import ORDERS

# About the length of a prompt beside the paper: two proposals, or a proposal and its facts.
TASK = "word " * 3000
NOTE = (
    "The estimate covers a clean pass over each paper not yet begun, and only the next calls for the others. "
    "Repairs and hardening add to it; the provider's cache and discards take from it. A pilot (--limit) "
    "measures all of these."
)


async def forecast(client: Asker, paper: str, recipe: Recipe) -> None:
    """Every call of a clean pass after the first, which the dry run has met for itself."""

    def stand_in(number: int, model: str, purpose: str, with_paper: bool) -> Request:
        lead = (Message("user", paper, cache=True),) if with_paper else ()
        task = Message("user", f"{hash(paper)} {TASK}")
        return Request(model=model, messages=(*lead, task), purpose=purpose, sample=number)

    await fan_out(
        enumerate(clean_pass(recipe)), lambda numbered: client.ask(stand_in(numbered[0], *numbered[1]))
    )


def clean_pass(recipe: Recipe) -> list[tuple[str, str, bool]]:
    """A paper's calls after the first, if nothing fails: the model, the purpose, and if it sees the paper."""
    item = [FLAW, DECOYS] if recipe.decoys else [FLAW]
    items = recipe.flaws + recipe.twins
    stages = [FACTS, PROPOSAL, *item * items, *[SECOND_CONTEXT] * recipe.twins]
    panel = [(model, PANEL_PURPOSE, False) for model in recipe.panel for _ in ORDERS]
    return ([call for work in stages for call in _calls(work, recipe)] + panel * items) * recipe.per_paper


def _calls(work: Work, recipe: Recipe) -> Iterator[tuple[str, str, bool]]:
    yield from ((recipe.writer, f"build:{step}", work.writer_sees_paper) for step in work.writes)
    for gate in work.gates:
        for checker in islice(cycle(recipe.checkers), gate.seats(recipe) // 2 + 1):
            for template in ["unaided"] * gate.unaided_first + [gate.template]:
                yield checker, f"gate:{template}", "paper" in gate.sees
