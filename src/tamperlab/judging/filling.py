"""The workflow of `eval`: ask for whatever the plan has and the run folder lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tamperlab.judging.baselines import real_models
from tamperlab.judging.plan import RunPlan
from tamperlab.judging.run_writer import RunWriter
from tamperlab.judging.runner import run_trials
from tamperlab.judging.runs import limit_key
from tamperlab.models.client import Client
from tamperlab.models.config import load_config, resolve
from tamperlab.models.fanout import WIDTH
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Usage
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import Judgment


async def fill_run(client: Client, *, plan: RunPlan, writer: RunWriter, options: CallOptions) -> int:
    """Returns how many of the models' judgments the folder already held."""
    conditions, setups = plan.settle(client)
    config = load_config(options.config)
    windows = {judge: resolve(judge, plan.judges, options, config).context_tokens for judge in setups}
    writer.declare(setups, windows)
    stored, calls = set(), []
    for trial in plan.trials(conditions, real_models(plan.judges)):
        if writer.has(trial.slot):
            stored.add(trial.slot)
        else:
            calls.append(plan.protocols[trial.condition.protocol].calls)
    if None not in calls:
        client.expect(sum(filter(None, calls)))
    capped = options.max_cost is not None or config.ledger.monthly_cap is not None
    errors: Counter[str] = Counter()

    def lacking(judges: Sequence[str]) -> Iterator[Trial]:
        return (trial for trial in plan.trials(conditions, judges) if not writer.has(trial.slot))

    def keep(judgment: Judgment) -> None:
        if judgment.status == "truncated" and capped:
            judgment.capped = not setups[judgment.judge].get(limit_key(judgment.effort)) or None
        writer.add(judgment)
        if judgment.status == "error":
            errors[judgment.detail or "no cause was given"] += 1

    width = max(WIDTH, options.concurrency or 0)
    # Without these, the part that was done would later be scored as if it were the whole run.
    broken_off = {"status": "error", "detail": "the run was interrupted"}
    writer.if_interrupted = (trial.judgment(broken_off) for trial in lacking(plan.judges))
    await run_trials(client, plan.judges, lacking, plan.protocols.values(), keep, width=width)
    writer.if_interrupted = ()
    spending = client.spending
    if errors and spending.state == "done":
        # Every call was answered, yet a protocol could not use a grader's reply.
        spending.pending["failed"] = errors.total()
        spending.notes.append(f"Unfinished judgments: {errors.total():,}, such as: {min(errors)}.")
    if stored and options.limit:
        # A pilot's projection must count the part of it that an earlier command paid for.
        for judgment in writer.stored():
            if judgment.slot in stored:
                spending.answered.add(judgment.usage or Usage())
    return len(stored)
