import pytest

from tamperlab.views.designs import design_css, pair_html
from tests.support.browser import browser, page  # noqa: F401

TABLE = "|" + "Hyperparameter|" * 7 + "\n" + "|-" * 7 + "|\n|" + "cosine schedule|" * 6 + "{}|"
FORMULA = "$$L = " + " + ".join(rf"\lambda_{n} x_{n}^2" for n in "abcdefghijklmnopqrstuvw") + " + {}$$"
FRACTION = r"$$\frac{1}{" + "abc " * 60 + "{}}$$"
IN_SIGHT = """(mark) => {
    scrollTo(0, scrollY + mark.getBoundingClientRect().top - 100);
    const { x, y, width, height } = mark.getClientRects()[0];
    return document.elementFromPoint(x + width - 4, y + height / 2) === mark;
}"""


def show(tab, first, second, width=800):
    tab.set_viewport_size({"width": width, "height": 657})
    tab.set_content(f"<!doctype html><style>{design_css()}</style>{pair_html(first, second)}")


@pytest.mark.parametrize("width", [800, 390])
def test_a_change_at_the_far_end_of_something_wide_is_in_sight(page, width):  # noqa: F811
    for text in (TABLE, FORMULA, FRACTION, "```\n" + "x" * 300 + " = {}\n```"):
        show(page, text.replace("{}", "5000"), text.replace("{}", "50"), width)
        marks = page.locator("mark").all()
        assert [(mark.inner_text(), mark.evaluate(IN_SIGHT)) for mark in marks] == [
            ("5000", True),
            ("50", True),
        ]
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_arabic_that_starts_with_a_latin_term_reads_from_the_right(page):  # noqa: F811
    show(page, "Adam هو المحسن مع خمس بذور", "Adam هو المحسن مع ثلاث بذور")
    start = """(p) => {
        const range = new Range();
        range.setStart(p.firstChild, 0);
        range.setEnd(p.firstChild, 4);
        return range.getBoundingClientRect().x;
    }"""
    assert page.locator("p").first.evaluate(start) > page.locator("mark").first.bounding_box()["x"]


def test_code_keeps_its_comment_and_shows_a_change_of_indentation(page):  # noqa: F811
    show(page, "```\n# comment\nif a:\n    b()\n```", "```\n# comment\nif a:\nb()\n```")
    assert page.locator("pre").first.inner_text() == "# comment\nif a:\n    b()\n"
    assert page.locator("mark").bounding_box()["width"] > 20


def test_figures_stay_whole_and_equations_line_up(page):  # noqa: F811
    aligned = r"$$\begin{aligned}Long&=a+b+c+d\\ g&=1\end{aligned}$$"
    text = "|" + "column|" * 14 + "\n" + "|-" * 14 + "|\n|" + "0.12345|" * 14 + f"\n\n{aligned}"
    show(page, text, text, 500)
    assert page.locator("td > span").first.evaluate("cell => cell.getClientRects().length") == 1
    first, second = (sign.bounding_box()["x"] for sign in page.locator("mo", has_text="=").all())
    assert first == pytest.approx(second, abs=1)
