import runpy
from pathlib import Path

import pytest

from tamperlab import load_items
from tamperlab.commands import evaluate
from tests.support.judges import Recording
from tests.support.scripted import scripted

ROOT = Path(__file__).parents[1]


def run_demo(monkeypatch, model):
    monkeypatch.setattr(evaluate, "DEMO_JUDGES", (model, *evaluate.DEMO_JUDGES[1:]))
    demo = runpy.run_path(str(ROOT / "scripts/demo.py"))
    demo["main"]()
    return demo


@pytest.mark.parametrize(("choice", "share"), [(0, "100%"), (1, "0%")])
def test_the_demo_shows_an_item_asks_the_model_and_reports(monkeypatch, capsys, choice, share):
    with scripted(script := Recording(lambda request: request.choices[choice])) as model:
        demo = run_demo(monkeypatch, model)
    printed = " ".join(capsys.readouterr().out.split())
    (edit,) = next(item.edits for item in load_items("starter") if item.id == demo["SHOWN"])
    assert len(script.requests) == 2 * demo["JUDGED"]
    for text in (edit.find, edit.replace, f"first one in {share} of", "files:claude", "baseline:random"):
        assert text in printed
    assert "files:claude" in demo["REPORT"].read_text(encoding="utf-8")
