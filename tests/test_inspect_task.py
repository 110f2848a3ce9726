import os
import subprocess
import sys
from pathlib import Path

import pytest

from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.report import write_report
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.judging.inspect_logs import output_fields
from tamperlab.models.options import CallOptions
from tests.support.judges import Recording, make_items, right_reply, saved, twin_of
from tests.support.scripted import scripted
from tests.support.server import serving
from tests.support.varied import varied_judge, write_items

inspect_ai = pytest.importorskip("inspect_ai")


def test_the_task_and_eval_send_the_same_prompts_and_give_the_same_score(tmp_path):
    items = write_items(tmp_path / "items.jsonl")
    with serving(varied_judge) as server:
        (ours,) = evaluate(items, models="openai-chat:judge", options=CallOptions(base_url=server.url)).judges
        command = [
            Path(sys.executable).with_name("inspect"),
            "eval",
            "tamperlab/pairwise",
            "-T",
            f"items={items}",
        ]
        command += [
            "--model",
            "openai-api/mock/judge",
            "--log-dir",
            "logs",
            "--display",
            "none",
            "--epochs",
            "2",
        ]
        mock = {"MOCK_API_KEY": "none", "MOCK_BASE_URL": server.url, "XDG_DATA_HOME": str(tmp_path)}
        subprocess.run(command, env=os.environ | mock, check=True)
    prompts = [call.prompt for call in server.calls]
    assert sorted(prompts[:48] * 2) == sorted(prompts[48:])

    (log,) = Path("logs").glob("*.eval")
    metrics = inspect_ai.log.read_eval_log(log).results.scores[0].metrics
    assert 0 < ours.both_orders.value < 1
    assert [metrics[f"both_orders{end}"].value for end in ("", "_low", "_high")] == pytest.approx(
        [ours.both_orders.value, ours.both_orders.low, ours.both_orders.high]
    )
    (theirs,) = score("logs").judges
    assert (theirs.both_orders, theirs.per_order) == (ours.both_orders, ours.per_order)
    assert theirs.statuses == {status: 2 * count for status, count in ours.statuses.items()}
    write_report(log, out="report.html")
    assert "openai-api/mock/judge" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("stop", "status"),
    [("content_filter", "declined"), ("max_tokens", "truncated"), ("model_length", "too_long")],
)
def test_an_unfinished_output_is_never_a_verdict(stop, status):
    fields = output_fields(inspect_ai.model.ModelOutput.from_content("judge", "ANSWER: A", stop_reason=stop))
    assert (fields["status"], fields.get("choice")) == (status, None)


def test_a_damaged_log_is_named():
    Path("broken.eval").write_bytes(b"PK nothing")
    with pytest.raises(InputError, match=r"broken\.eval"):
        score("broken.eval")


@pytest.mark.parametrize(
    ("protocol", "hint"),
    [("changes", "flawed"), ("contrast", "none"), ("pairwise", "category"), ("pointwise", None)],
)
def test_each_protocol_and_hint_asks_and_scores_as_eval_does(protocol, hint, monkeypatch, tmp_path):
    from tamperlab import inspect_task

    def reply(prompt):
        return "SCORE: 50\nANSWER: A" if "Design 0" in prompt else right_reply(prompt)

    def generate(messages, *_):
        theirs.append(messages[0].text)
        output = inspect_ai.model.ModelOutput.from_content("mock", reply(theirs[-1]))
        output.usage = inspect_ai.model.ModelUsage()
        return output

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    items, theirs = make_items(3, category="data_leakage"), []
    items.append(twin_of(items[1]))
    with scripted(script := Recording(lambda request: reply(request.messages[0].text))) as model:
        (ours,) = evaluate(items, models=model, protocols=protocol, hints=hint or "none").judges
    task = getattr(inspect_task, protocol)(saved(items), **{"hint": hint} if hint else {})
    mock = inspect_ai.model.get_model("mockllm/model", custom_outputs=generate, memoize=False)
    (log,) = inspect_ai.eval(task, model=mock, log_dir="logs", display="none")
    assert sorted(theirs) == sorted(request.messages[0].text for request in script.requests)
    (row,) = score("logs").judges
    assert (row.condition, row.headline, row.twins) == (ours.condition, ours.headline, ours.twins)
    metrics = log.results.scores[0].metrics
    assert (
        metrics["both_orders" if hint else "pointwise"].value == ours.headline.value == pytest.approx(2 / 3)
    )


def test_pointwise_refuses_a_hint():
    from tamperlab import inspect_task

    with pytest.raises(InputError, match="pairwise, changes or contrast"):
        inspect_task.pointwise(make_items(1), hint="flawed")
