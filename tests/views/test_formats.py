import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tamperlab.report.axes import dots_axis, scatter_axis
from tamperlab.report.figures import figure_files
from tamperlab.views.formats import markdown, one_line, spreadsheet_rows
from tamperlab.views.latex import latex, latex_paragraph, latex_text
from tamperlab.views.tables import Dots, Name, Number, Scatter, table, written

AWKWARD = st.text("ab \n\\{}$&#%_^~|<>[]()*`!=@:/.", min_size=1).map(lambda text: f"x{text}x")


def one_row(name, chart=None):
    return table(
        "t", "Title", [{"Judge": Name(name), "Share": Number(0.5, "share", 0.25, 0.75, 4)}], "", chart
    )


def test_a_spreadsheet_gets_numbers_with_intervals_counts_and_flags_in_columns_of_their_own():
    rows = [
        {"Judge": Name("a"), "Share": None, "Empty": None},
        {"Judge": Name("b", ("incomplete",)), "Share": Number(1 / 3, "share", 0.1, 0.6, 9), "Empty": None},
    ]
    assert [list(row.values()) for row in spreadsheet_rows(table("t", "Title", rows))] == [
        ["a", None, None, None, None, ""],
        ["b", 1 / 3, 0.1, 0.6, 9, "incomplete"],
    ]


@given(AWKWARD)
def test_a_name_comes_back_from_markdown_as_the_same_plain_text(name):
    tokens = MarkdownIt().enable("table").parse(markdown(one_row(name)))
    cells = [token.children for token in tokens if token.type == "inline"][-2:]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", one_line(name))],
        [("text", "50.0% [25.0 to 75.0] (n=4)")],
    ]


@given(AWKWARD)
def test_latex_gets_no_live_character_from_a_name(name):
    escapes = r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]|\{[\[\]*]\}"
    assert not re.search(r"[\\{}$&#%_^~\[\]*\n]", re.sub(escapes, "", latex_text(name)))


def test_a_latex_row_reads_as_the_page_does():
    row = r"\textbackslash{}input\{x\}\_1 & \raggedleft 50.0\% {[}25.0 to 75.0{]} (n=4) \tabularnewline"
    assert row in latex(one_row(r"\input{x}_1"))


def test_latex_spells_the_letters_that_it_has_and_numbers_the_rest():
    assert latex_text("α λΩ é ł ≤ 中") == r"$\alpha$ $\lambda$$\Omega$ \'{e} {\l} $\leq$ {[}U+4E2D{]}"


@given(st.text())
def test_latex_is_ascii_whatever_the_name(name):
    assert latex(one_row(name)).isascii()


@pytest.mark.parametrize(("judges", "columns"), [(2, 1), (2, 12), (22, 12)])
def test_a_large_latex_table_comes_in_parts_that_fit_and_hold_every_cell_once(judges, columns):
    rows = [
        {"Judge": Name(f"provider:{'a-long-name/' * 6}{row}", ("incomplete",))}
        | {f"Group {n}": Number(0.5, "share", 0.25, 0.75, 100 + row * columns + n) for n in range(columns)}
        for row in range(judges)
    ]
    text = latex(table("t", "Title", rows))
    assert sorted(map(int, re.findall(r"n=(\d+)", text))) == list(range(100, 100 + judges * columns))
    assert not re.search("adjustbox|resizebox", text)
    assert text.count(r"\label") == 1
    for part in text.split(r"\begin{table}")[1:]:
        assert sum(map(float, re.findall(r"(?:p|hspace)\{([\d.]+)pt", part))) <= 5.5 * 72.27
        assert r"\fontsize{8}" in part
        assert 0 < part.count("(incomplete)") <= 16


def test_a_figure_draws_a_name_that_is_no_formula_and_is_the_same_each_time():
    drawn = one_row(r"$\nonsense{$ <script> --> " + "\0", Dots(["Share"]))
    files = figure_files(drawn)
    assert (files["pdf"][:4], files["png"][1:4]) == (b"%PDF", b"PNG")
    assert b"<script" not in files["svg"]
    assert figure_files(drawn) == files


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (0.7791, "share", "77.9%"),
        (-0.042, "points", "−4.2"),
        (-0.0001, "points", "0.0"),
        (1858, "count", "1,858"),
        (0.00123, "dollars", "$0.00123"),
    ],
)
def test_figures_are_written_in_their_unit(value, unit, text):
    assert written(value, unit) == text


@given(st.floats(-1, 1), st.lists(st.floats(1e-6, 1e6), min_size=1, max_size=4))
def test_an_axis_holds_every_point_and_has_ticks(change, costs):
    rows = [{"Judge": "j", "Change": Number(change, "points"), "Cost": Number(c, "dollars")} for c in costs]
    drawn = table("t", "Title", rows)
    changes, amounts = dots_axis(drawn, Dots(["Change"])), scatter_axis(drawn, Scatter("Cost", "Change"))
    assert changes.low <= change <= changes.high
    assert changes.percent(0) == 50
    assert amounts.ticks
    assert all(0 < amounts.percent(cost) < 100 for cost in costs)


def test_a_long_name_may_break_in_a_paragraph():
    name = "org/very-long-model-name-with-a-common-prefix-70b"
    paragraph = latex_paragraph(f"We ran {name}.")
    assert r"We ran org/\allowbreak{}very-" in paragraph
    assert name in paragraph.replace(r"\allowbreak{}", "")
