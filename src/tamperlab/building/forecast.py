"""A dry run's stand-ins for the calls whose wording depends on replies that have not been bought."""

from collections.abc import Iterator

from tamperlab.building.crew import Recipe
from tamperlab.models.fanout import fan_out
from tamperlab.models.request import Asker, Message, Request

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

    calls = [call for _ in range(recipe.per_paper) for call in _one_experiment(recipe)]
    await fan_out(enumerate(calls), lambda numbered: client.ask(stand_in(numbered[0], *numbered[1])))


def _one_experiment(recipe: Recipe) -> Iterator[tuple[str, str, bool]]:
    def written(*steps: str) -> list[tuple[str, str, bool]]:
        return [(recipe.writer, f"build:{step}", step == "facts") for step in steps]

    def voted(seats: int, *gates: str) -> list[tuple[str, str, bool]]:
        checkers = [recipe.checkers[n % len(recipe.checkers)] for n in range(seats // 2 + 1)]
        return [(c, f"gate:{g}", g in ("facts", "faithful", "departs")) for g in gates for c in checkers]

    yield from written("facts", "proposal") + voted(recipe.votes, "facts", "faithful", "contained")
    seats = recipe.admission_votes
    for _ in range(recipe.flaws + recipe.twins):
        yield from written("plan", "edit") + voted(
            seats, "departs", "distinct", "unaided", "visible", "clean"
        )
        if recipe.decoys:
            yield from written("decoys") + voted(seats, "neutral", "unaided", "visible", "clean")
        yield from [(model, "build:panel", False) for model in recipe.panel] * 2
    if recipe.twins:
        yield from written("twin") + voted(seats, "twin", "unaided", "visible")
