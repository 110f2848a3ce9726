import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.validation.display import lay_out, side_by_side

TEXTS = st.lists(st.sampled_from(["one", "two", "three", " ", "\n", "\n\n", "\r\n", "<b>", "é"])).map("".join)


def runs(paragraphs):
    return [run for paragraph in paragraphs for run in paragraph["runs"]]


@given(TEXTS, TEXTS)
def test_each_design_can_be_read_whole_from_the_rows(a, b):
    rows = side_by_side(a, b)
    for side, text in (("a", a), ("b", b)):
        shown = "".join(run["text"] for row in rows for run in runs(row.get("shared", row.get(side))))
        assert "".join(shown.split()) == "".join(text.split())


def test_only_the_changed_words_and_formulas_are_marked():
    same, changed = side_by_side("## Aim\nUse five seeds at $a + b$.", "## Aim\nUse two seeds at $a - b$.")
    assert same["shared"][0]["kind"] == "heading"
    assert [run["text"] for run in runs(changed["a"]) if run["changed"]] == ["five", "$a + b$"]
    assert [run["text"] for run in runs(changed["b"]) if run["changed"]] == ["two", "$a - b$"]


@pytest.mark.parametrize("text", [r"$x^2$", r"\(x^2\)", r"$$x^2$$", r"\[x^2\]"])
def test_every_delimiter_gives_mathml(text):
    assert '"msup"' in json.dumps(lay_out(text))


@pytest.mark.parametrize(
    "text", ["It costs $5 and $10.", r"$\frac{1$", r"$\def\a{\a}\a$", r"$\phantom{x}$", "2**3 and 2**4"]
)
def test_what_is_not_a_readable_formula_is_shown_as_written(text):
    (run,) = runs(lay_out(text))
    assert (run["text"], run.get("math")) == (text, None)


def test_a_formula_carries_no_link_or_style():
    (run,) = runs(lay_out(r"$\href{javascript:go()}{x}\style{color:red}{y}$"))
    assert run["math"]["tag"] == "math"
    assert not any(word in json.dumps(run["math"]) for word in ("javascript", "color"))
