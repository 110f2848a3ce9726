import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tamperlab.views.designs import Passage, Side, code_html, design_html, pair_html

PIECES = [
    *("one", "two", "7", "1. ", "- ", "# ", "> ", "|", "|-|-|\n", "*", "**", "`", "```\n", "$", "$$", "\\"),
    *(
        " ",
        "    ",
        "\t",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\0",
        "<b>",
        "&lt;",
        '"',
        "[a](b)",
        "---",
        "数",
        "%",
        "^",
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
TAGS = re.compile(r"div|section|span|wbr|p|h[3-6r]|ul|ol|li|blockquote|pre|code|small|em|strong|t\w+|m\w+")


def marked(page):
    return [html.unescape(re.sub("<.*?>", "", x)) for x in re.findall("<mark>(.*?)</mark>", page, re.DOTALL)]


def words(page):
    return html.unescape(re.sub("<[^>]*>", "", page))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_every_change_is_marked_and_no_text_is_lost_or_becomes_markup(before, old, new, after):
    first, second = before + old + after, before + new + after
    page = pair_html(first, second)
    assert marked(page) or "".join(first.split()) == "".join(second.split())
    assert all(TAGS.fullmatch(tag) for tag in re.findall(r"<(\w+)", page))
    alone = words(design_html(first))
    assert all(alone.count(word) >= first.count(word) for word in ("one", "two", "数")) or "<math" in page


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("|a|b|\n|-|-|\n|1|0.01|", "|a|b|\n|-|-|\n|1|0.001|", ["0.01", "0.001"]),
        ("|a|\n|-|\n|1|lost|", "|a|\n|-|\n|1|gone|", ["lost", "gone"]),
        (r"$n = 20% \times 5000$", r"$n = 20% \times 50$", ["5000", "50"]),
        ("我们使用五个随机种子。", "我们使用两组随机种子。", ["五个", "两组"]),
        ("```\nif a:\n    b()\n    c()\n```", "```\nif a:\n    b()\nc()\n```", ["    "]),
        ("- a\n  - b", "- a\n- b", ["  "]),
        ("## Aim", "### Aim", ["#"]),
        ("1. a", "2. a", ["1", "2"]),
        ("[data](train.csv)", "[data](test.csv)", ["train.csv", "test.csv"]),
        ("a b\n\nfive", "a\nb\n\ntwo", ["five", "two"]),
        ("a b", "a  b", [" ", "  "]),
    ],
)
def test_just_the_change_is_marked(first, second, expected):
    assert marked(pair_html(first, second)) == expected


@pytest.mark.parametrize(
    "text",
    ["2*3 and 4*5", "__init__", "$5 and $10", "![x](y.png) <img src=y> &amp;", "[a]: b", r"$\phantom{x}$"],
)
def test_what_only_resembles_formatting_is_shown_as_written(text):
    assert words(design_html(text)) == text


def test_a_formula_keeps_what_follows_a_per_cent_sign_or_a_line_break():
    assert "<mn>5000</mn>" in design_html(r"$n = 20% \times 5000$")
    assert "<mi>b</mi>" in design_html("Let\n$$\na\n+ b\n$$")


def test_overlapping_passages_are_marked_through_formatting_and_each_can_be_linked():
    text = "Aim\r\n\r\nUse **five** seeds."
    page = design_html(text, [Passage(7, 19, "f1"), Passage(13, 25, 'f"2')])
    assert "".join(marked(page)) == "Use five seeds"
    assert re.findall('id="(.*?)"', page) == ["f1", "f&quot;2"]


def test_code_keeps_its_line_numbers_around_a_passage():
    text = "a\nb\n  # <c>\nd\ne\n"
    page = code_html(text, [Passage(6, 11)], around=1)
    assert re.findall(r'data-line="(\d)"', page) == ["2", "3", "4"]
    assert "<code>  <mark># &lt;c&gt;</mark></code>" in page


def test_a_sides_title_stays_text():
    assert "&lt;i&gt;" in pair_html("a", "b", [Side("<i>", "original"), Side("B")])


def test_both_sides_of_a_change_are_shown_in_the_same_way():
    assert "<ul>" not in pair_html("- a\n  - b", "- a\n- b")


def test_a_formulas_bars_end_no_cell():
    assert design_html("|a|b|\n|-|-|\n| $|x-y|$ on test | 3 |").count("<td>") == 2
    assert design_html("|a ($)|b|c ($)|\n|-|-|-|\n|$5|3|$6|\n|5$|3|6$|").count("<td>") == 6


def test_a_changed_tab_is_told_from_spaces():
    assert pair_html("```\n\ta\n```", "```\n    a\n```").count('class="tab"') == 1
