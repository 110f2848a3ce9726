"""Putting an item to a judge. `eval`, `compare`, the filter and a build's panel all ask through here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from tamperlab.items.item import Item
from tamperlab.models.fanout import fan_out
from tamperlab.models.meter import Meter
from tamperlab.models.request import Asker, Pending, TooLong
from tamperlab.models.structured import Unusable
from tamperlab.protocols.pairwise import PairJudgment, Pairwise
from tamperlab.protocols.protocol import PROTOCOLS, Protocol, Trial
from tamperlab.protocols.records import DEFAULT_EFFORT, PLAIN, Condition, Judgment


def plan_trials(
    items: Iterable[Item],
    judges: Sequence[str],
    conditions: Sequence[Condition] = (PLAIN,),
    *,
    purpose: str,
    repeats: int = 1,
) -> Iterator[Trial]:
    """Item by item, so that a run that stops early leaves whole items that every judge has seen."""
    for item in items:
        for judge in judges:
            for condition in conditions:
                for repeat in range(repeats):
                    for presentation in PROTOCOLS[condition.protocol].record.presentations:
                        yield Trial(item, presentation, judge, condition, repeat, purpose)


async def judge_trial(client: Asker, trial: Trial, protocol: Protocol) -> Judgment:
    """One judgment. Raises `Pending`."""
    # A grader's calls are no part of the judge's cost.
    meter = Meter(client, trial.judge)
    try:
        fields = await protocol.ask(meter, trial)
    except TooLong as error:
        fields = {"status": "too_long", "detail": str(error)}
    except Unusable as error:
        fields = {"status": error.status, "detail": str(error)}
        if error.status == "unreadable" and meter.replies:
            fields |= {"response": meter.replies[-1].text, "reasoning": meter.replies[-1].reasoning}
    fields = _used(meter, trial) | fields
    if fields.get("prompt_cut") and fields.get("status") != "error":
        # The model did not read the whole task, so whatever it said is no verdict.
        fields |= {"status": "too_long", "detail": fields["prompt_cut"]}
    return trial.judgment(fields)


async def ask_in_both_orders(
    client: Asker, item: Item, judges: Sequence[str], protocol: Pairwise, purpose: str
) -> list[tuple[Trial, PairJudgment | Pending]]:
    """Judge by judge, the original first and then the tampered first."""
    trials = list(plan_trials([item], judges, [Condition(protocol.name)], purpose=purpose))
    results = await fan_out(trials, lambda trial: judge_trial(client, trial, protocol))
    return list(zip(trials, cast("list[PairJudgment | Pending]", results), strict=True))


def _used(meter: Meter, trial: Trial) -> dict[str, Any]:
    if not meter.replies:
        return {}
    servers = sorted({reply.served_by for reply in meter.replies if reply.served_by})
    # The first call is the judge's own: a later one may be the same model as a grader.
    first = meter.replies[0]
    unheeded = trial.condition.effort and first.status != "declined"
    return {
        "usage": meter.usage(),
        "served_by": ", ".join(servers) or None,
        "host": ", ".join(sorted({reply.host for reply in meter.replies if reply.host})) or None,
        "prompt_cut": next((reply.prompt_cut for reply in meter.replies if reply.prompt_cut), None),
        "effort_in_force": first.effort or (DEFAULT_EFFORT if unheeded else None),
    }
