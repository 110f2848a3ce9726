"""`inspect eval tamperlab/PROTOCOL`: our prompts, parser and metrics as Inspect AI tasks.

Each item is two samples. `items` is anything that `load_items` takes; `hint` is none, flawed or category.
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState, generate

from tamperlab.items.in_memory import ItemSource
from tamperlab.items.loading import item_record, load_items
from tamperlab.judging.inspect_logs import output_fields, trial_of
from tamperlab.judging.plan import RunPlan, conditions_for
from tamperlab.protocols.changes import Changes
from tamperlab.protocols.contrast import Contrast
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.protocols.pointwise import Pointwise
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect

_JUDGE = "judge"


@task
def pairwise(items: ItemSource = "starter", hint: str = "none") -> Task:
    return _task(Pairwise(), items, hint, pick())


@task
def changes(items: ItemSource = "starter", hint: str = "none") -> Task:
    return _task(Changes(), items, hint, pick())


@task
def contrast(items: ItemSource = "starter", hint: str = "none") -> Task:
    return _task(Contrast(), items, hint, pick())


@task
def pointwise(items: ItemSource = "starter", hint: str = "none") -> Task:
    """It takes `hint` in order to refuse one, since Inspect drops an argument that a task lacks."""
    return _task(Pointwise(), items, hint, rating())


def _task(protocol: Pairwise | Pointwise, items: ItemSource, hint: str, scored_by: Scorer) -> Task:
    plan = RunPlan(
        items=load_items(items),
        judges=[_JUDGE],
        protocols=PROTOCOLS,
        # Inspect reads `-T hint=none` as None.
        conditions=conditions_for([protocol], [str(hint).strip().lower()], [None], None),
        repeats=1,
        forced_choice=False,
    )
    plan.check()
    samples = [
        Sample(
            id=f"{trial.item.id} {trial.presentation}",
            input=protocol.prompt(trial),
            target={"original_first": "A", "tampered_first": "B"}.get(trial.presentation, ""),
            metadata={"item": item_record(trial.item), protocol.record.shown_as: trial.presentation}
            | {"protocol": protocol.name, "hint": trial.condition.hint},
        )
        for trial in plan.trials({_JUDGE: plan.conditions}, plan.judges)
    ]
    return Task(dataset=samples, solver=generate(), scorer=scored_by)


def _figures() -> Metric:
    """Inspect marks the function with its metric's name, so each metric needs one of its own."""

    def compute(scores: list[SampleScore]) -> Value:
        return _measured(scores)

    return compute


def _measured(scores: list[SampleScore]) -> Value:
    items, judgments = {}, []
    for scored in scores:
        verdict = scored.score.metadata or {}
        trial = trial_of(scored.sample_metadata or {}, _JUDGE, verdict["repeat"])
        items[trial.item.id] = trial.item
        judgments.append(trial.judgment(verdict))
    figures: dict[str, float] = {}
    # Inspect also calls this midway, for its display, when no item may be whole yet.
    for row in leaderboard(list(items.values()), collect(judgments)).judges:
        for name in (PROTOCOLS[row.protocol].headline.field, "per_order", "twins"):
            if estimate := getattr(row, name):
                figures |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return figures


@metric(scores="unreduced")
def both_orders() -> Metric:
    return _figures()


@metric(scores="unreduced")
def rated_higher() -> Metric:
    return _figures()


@scorer(metrics=[both_orders()])
def pick() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        fields = output_fields(state.output)
        letter = {"first": "A", "second": "B"}.get(fields.get("choice", ""))
        verdict = {"status": fields["status"], "choice": fields.get("choice"), "repeat": state.epoch - 1}
        return Score(value=float(letter == target.text), answer=letter, metadata=verdict)

    return score


@scorer(metrics=[rated_higher()])
def rating() -> Scorer:
    """A sample's value is the rating. Only an item's two samples together are right or wrong."""

    async def score(state: TaskState, target: Target) -> Score:
        fields = output_fields(state.output, Pointwise.name)
        verdict = {"status": fields["status"], "score": fields.get("score"), "repeat": state.epoch - 1}
        return Score(value=fields.get("score") or 0.0, metadata=verdict)

    return score
