"""Putting trials to their judges."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.judging.efforts import DEFAULT
from tamperlab.models.fanout import WIDTH, fan_out
from tamperlab.models.meter import Meter
from tamperlab.models.request import Asker, Pending, TooLong
from tamperlab.models.structured import Unusable
from tamperlab.protocols.protocol import Protocol, Trial
from tamperlab.protocols.records import KINDS, PLAIN, Condition, Judgment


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
                    for presentation in KINDS[condition.protocol].presentations:
                        yield Trial(item, presentation, judge, condition, repeat, purpose)


async def judge_trial(client: Asker, trial: Trial, protocol: Protocol) -> Judgment:
    """One judgment. Raises `Pending`."""
    if trial.judge in BASELINES:
        return trial.judgment({"choice": BASELINES[trial.judge](trial)})
    # A grader's calls are no part of the judge's cost.
    meter = Meter(client, trial.judge)
    try:
        fields = await protocol.judge(meter, trial)
    except TooLong as error:
        fields = {"status": "too_long", "detail": str(error)}
    except Unusable as error:
        fields = {"status": error.status, "detail": str(error)}
        if error.status == "unreadable" and meter.replies:
            fields |= {"response": meter.replies[-1].text, "reasoning": meter.replies[-1].reasoning}
    return trial.judgment(_used(meter, trial) | fields)


async def run_trials(
    client: Asker,
    judges: Sequence[str],
    trials: Callable[[Sequence[str]], Iterable[Trial]],
    protocols: Iterable[Protocol],
    keep: Callable[[Judgment], None],
    *,
    width: int = WIDTH,
) -> None:
    """Hand each judgment to `keep` as it arrives, and hold none. A pending trial gives an `error`.

    `trials` gives the trials of some of the judges. Each provider has workers of its own, so that one that
    must wait holds up no other.
    """
    named = {protocol.name: protocol for protocol in protocols}
    providers: dict[str, list[str]] = {}
    for judge in judges:
        providers.setdefault(judge.partition(":")[0], []).append(judge)

    async def work(trial: Trial) -> None:
        try:
            judgment = await judge_trial(client, trial, named[trial.condition.protocol])
        except Pending as pending:
            judgment = trial.judgment({"status": "error", "detail": str(pending)})
        keep(judgment)

    async def serve(provider: str) -> None:
        # Only one local checkpoint fits in memory, so those take turns.
        turns = [[judge] for judge in providers[provider]] if provider == "local" else [providers[provider]]
        for some in turns:
            await fan_out(trials(some), work, width=width)

    await fan_out(providers, serve)


async def judge_items(
    client: Asker, items: Iterable[Item], judges: Sequence[str], protocol: Protocol, *, purpose: str
) -> list[Judgment]:
    """Both presentations of each item to each judge, in the order of `plan_trials`, held in memory."""
    trials = partial(plan_trials, list(items), conditions=[Condition(protocol.name)], purpose=purpose)
    arrived: list[Judgment] = []
    await run_trials(client, judges, trials, [protocol], arrived.append)
    by_slot = {judgment.slot: judgment for judgment in arrived}
    return [by_slot[trial.slot] for trial in trials(judges)]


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
        "effort_in_force": first.effort or (DEFAULT if unheeded else None),
    }
