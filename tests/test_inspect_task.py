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
