"""`inspect eval tamperlab/pairwise`: our prompt, parser and metrics as an Inspect AI task."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState, generate

from tamperlab.items.item import Item
from tamperlab.items.loading import item_record, load_items
from tamperlab.judging.inspect_logs import output_fields
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import ORDERS
from tamperlab.scoring.leaderboard import leaderboard
from tamperlab.scoring.outcomes import collect


@task
def pairwise(items: str = "starter") -> Task:
    """Each item is two samples, one for each order. `items` is anything that `tamperlab items` reads."""
    samples = [
        Sample(
            id=f"{item.id} {order}",
            input=Pairwise().prompt(Trial(item, order, "")),
            target=letter,
            metadata={"item": item_record(item), "order": order},
        )
        for item in load_items(items)
        for order, letter in zip(ORDERS, "AB", strict=True)
    ]
    return Task(dataset=samples, solver=generate(), scorer=pick())


@metric(scores="unreduced")
def both_orders() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        items, judgments = {}, []
        for scored in scores:
            shown = scored.sample_metadata or {}
            item = items[shown["item"]["id"]] = Item.model_validate(shown["item"])
            trial = Trial(item, shown["order"], "judge", repeat=(scored.score.metadata or {})["repeat"])
            judgments.append(trial.judgment(scored.score.metadata or {}))
        figures: dict[str, float] = {}
        # Inspect also calls this midway, for its display, when no item may be whole yet.
        for row in leaderboard(list(items.values()), collect(judgments)).judges:
            for name in ("both_orders", "per_order", "twins"):
                if estimate := getattr(row, name):
                    figures |= {
                        name: estimate.value,
                        f"{name}_low": estimate.low,
                        f"{name}_high": estimate.high,
                    }
        return figures

    return compute


@scorer(metrics=[both_orders()])
def pick() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        fields = output_fields(state.output)
        letter = {"first": "A", "second": "B"}.get(fields.get("choice", ""))
        verdict = {"status": fields["status"], "choice": fields.get("choice"), "repeat": state.epoch - 1}
        return Score(value=float(letter == target.text), answer=letter, metadata=verdict)

    return score
