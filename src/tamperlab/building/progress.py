"""How far a build has come, for whoever follows `CallOptions.on_progress`."""

from collections.abc import Callable, Collection

from tamperlab.building.cohorts import count_kept
from tamperlab.building.crew import Recipe
from tamperlab.building.forecast import clean_pass
from tamperlab.building.journal import Journal
from tamperlab.models.spending import Spending


class BuildProgress(Spending):
    papers_done: int
    papers: int
    items: int
    """Those of the papers that have gone as far as this run can take them."""
    calls_left: int
    """An estimate."""


class Tracker:
    def __init__(
        self,
        listener: Callable[[Spending], None],
        ended: list[Journal],
        recipe: Recipe,
        papers: int,
        target: int | None,
        removed: Collection[str] = (),
    ) -> None:
        """`ended` grows as the build goes on."""
        self._ended, self._removed = ended, removed
        self._listener, self._papers, self._target = listener, papers, target
        self._clean_items = recipe.most_items
        # The calls of a clean pass stand in until a paper has finished.
        self._clean_calls = 1 + len(clean_pass(recipe))

    def __call__(self, spending: Spending) -> None:
        done = [journal for journal in self._ended if not journal.waiting_for]
        items = count_kept(self._ended, self._removed)
        calls = spending.answered.calls
        each = sum(len(step.replies) for journal in done for step in journal.steps) / max(len(done), 1)
        left = float(self._papers - len(self._ended))
        if self._target is not None:
            items_each = items / len(self._ended) if items else self._clean_items
            left = min(left, max(self._target - items, 0) / items_each)
        under_way = calls - sum(len(step.replies) for journal in self._ended for step in journal.steps)
        calls_left = round(max(left * (each or self._clean_calls) - under_way, left))
        self._listener(
            BuildProgress(
                **dict(spending),
                papers_done=len(done),
                papers=self._papers,
                items=items,
                calls_left=calls_left,
            )
        )
