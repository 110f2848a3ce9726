"""Inspect AI's outputs and logs, as our judgments."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.judging.runs import Manifest, Run
from tamperlab.models.request import Reply, Usage
from tamperlab.protocols.protocol import PROTOCOLS, Trial
from tamperlab.protocols.records import PLAIN, Condition, Judgment
from tamperlab.protocols.verdicts import read_pick, read_rating

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample
    from inspect_ai.model import ModelOutput

log = logging.getLogger(__name__)

TASKS = "tamperlab/"


def is_inspect_log(path: Path) -> bool:
    """A `.eval` file, or a folder of them."""
    return bool(_logs(path))


def trial_of(shown: Mapping[str, Any], judge: str, repeat: int, effort: str | None = None) -> Trial:
    """From a sample's metadata. The first release's has no protocol or hint."""
    condition = Condition(shown.get("protocol", PLAIN.protocol), shown.get("hint", PLAIN.hint), effort)
    presentation = shown[PROTOCOLS[condition.protocol].record.shown_as]
    return Trial(Item.model_validate(shown["item"]), presentation, judge, condition, repeat)


def output_fields(output: "ModelOutput", protocol: str = PLAIN.protocol) -> dict[str, Any]:
    """The fields of a judgment that a model's output decides, by the same parser as `eval`."""
    if not output.choices or (output.error and output.stop_reason not in ("content_filter", "model_length")):
        return {"status": "error", "detail": output.error}
    if output.stop_reason == "model_length":
        return {"status": "too_long", "detail": output.error or output.completion}
    status = {"content_filter": "declined", "max_tokens": "truncated"}.get(output.stop_reason, "complete")
    read = read_rating if PROTOCOLS[protocol].record.verdict_in == "score" else read_pick
    fields = read(Reply.model_validate({"status": status, "text": output.completion}))
    if used := output.usage:
        cached = used.input_tokens_cache_read or 0
        fields["usage"] = Usage(
            input_tokens=used.input_tokens + cached + (used.input_tokens_cache_write or 0),
            output_tokens=used.output_tokens,
            reasoning_tokens=used.reasoning_tokens,
            cached_tokens=used.input_tokens_cache_read,
            cost=used.total_cost,
        )
    return fields | {"served_by": output.model}


def load_inspect_logs(path: Path) -> Run:
    try:
        from inspect_ai.log import read_eval_log
    except ImportError:
        raise InputError(
            f'{path}: Inspect logs need the extra `inspect`: pip install ".[inspect]".'
        ) from None
    items: dict[str, Item] = {}
    judgments: list[Judgment] = []
    for file in _logs(path):
        try:
            run = read_eval_log(file, resolve_attachments=True, exclude_fields={"events"})
        except Exception as error:
            raise InputError(f"{file}: Inspect cannot read this log: {error}") from None
        if not (run.eval.task_registry_name or "").startswith(TASKS):
            raise InputError(f"{file} is a log of {run.eval.task}, not of ours. Name the logs one by one.")
        if run.status != "success":
            log.warning("%s did not finish (%s); only the samples in it are scored.", file, run.status)
        settings = run.eval.model_generate_config
        effort = settings.reasoning_effort or settings.effort
        for sample in run.samples or ():
            trial = trial_of(sample.metadata, run.eval.model, sample.epoch - 1, effort)
            item = trial.item
            if items.setdefault(item.id, item).content_hash != item.content_hash:
                raise InputError(
                    f"{file}: item {item.id} has other text than in another log. Score them apart."
                )
            judgments.append(_judgment(sample, trial))

    def stream() -> Iterator[Judgment]:
        return (judgment.model_copy() for judgment in judgments)

    return Run(list(items.values()), Manifest(), stream)


def _judgment(sample: "EvalSample", trial: Trial) -> Judgment:
    failed = sample.error and {"status": "error", "detail": sample.error.message}
    return trial.judgment(failed or output_fields(sample.output, trial.condition.protocol))


def _logs(path: Path) -> list[Path]:
    return sorted(path.glob("*.eval")) if path.is_dir() else [path] * (path.suffix == ".eval")
