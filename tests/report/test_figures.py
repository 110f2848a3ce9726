from dataclasses import replace

import pypdfium2
import pytest

from tamperlab.report import figures
from tamperlab.views.tables import Dots, Heat, Name, Number, Scatter, Trend, table

LONG = "openrouter:some-laboratory/a-very-long-model-name-instruct-preview-2026-01-01-with-an-adapter"


@pytest.mark.parametrize(
    "chart", [Dots(["Share"]), Heat(), Scatter("Cost", "Share"), Trend("Share")], ids=str
)
def test_a_figure_holds_each_of_22_long_names_whole_with_its_marks(chart, monkeypatch):
    monkeypatch.setattr(figures, "FIGURE_FORMATS", {"pdf": {}})
    names = [Name(f"{LONG} [effort {number}]", ("incomplete",)) for number in range(22)]
    rows = [
        {"Judge": name, "Share": Number(0.5, "share", 0.25, 0.75), "Cost": Number(cost, "dollars")}
        for cost, name in enumerate(names, 1)
    ]
    drawn = replace(table("t", "Title", rows, chart=chart), model_labelled=True)
    [page] = pypdfium2.PdfDocument(figures.figure_files(drawn)["pdf"])
    inside = "".join(page.get_textpage().get_text_bounded(0, 0, *page.get_size()).split())
    assert "Title(model-labelled)" in inside
    assert all(f"[effort{number}](incomplete)" in inside for number in range(22))
    assert inside.count("openrouter:") == 22


def test_names_in_letters_that_the_usual_font_lacks_stay_distinct(monkeypatch):
    monkeypatch.setattr(figures, "FIGURE_FORMATS", {"pdf": {}})
    rows = [{"Judge": name, "Share": Number(0.5, "share")} for name in ("模型甲", "x\U00018b00")]
    [page] = pypdfium2.PdfDocument(figures.figure_files(table("t", "Title", rows, chart=Heat()))["pdf"])
    text = page.get_textpage().get_text_range()
    assert "模型甲" in text or "[U+7532]" in text
    assert "[U+18B00]" in text
