"""Putting trials to their judges."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tamperlab.items.item import Item
from tamperlab.judging.baselines import BASELINES
from tamperlab.models.fanout import WIDTH, fan_out
from tamperlab.models.request import Asker, Pending
from tamperlab.protocols.asking import judge_trial, plan_trials
from tamperlab.protocols.protocol import Protocol, Trial
from tamperlab.protocols.records import Condition, Judgment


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
        if baseline := BASELINES.get(trial.judge):
            keep(trial.judgment({"choice": baseline(trial)}))
            return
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
