import pytest

from tamperlab.commands import report
from tamperlab.commands.report import write_report
from tests.support.browser import browser, page  # noqa: F401
from tests.support.simulated_runs import item, pair, simulated_field, simulated_items, write_run

MARKUP = '</script><img src=x onerror="window.ran=1"><!-- & {{ 7 }} \u2028'
ANSWERS = {"easy": ("AB", "AB"), "flip": ("AB", "AA"), "hard": ("BA", "BB"), "refused": ("--", "AB")}


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    def opened(items, judgments, **options):
        page.goto(
            write_report(write_run(tmp_path / "run", items, judgments), **options).page.resolve().as_uri()
        )
        page.wait_for_selector("#item h3")
        return page

    return opened


@pytest.fixture
def two_judges():
    filler = "The rest is the same. " * 30
    texts = {"original": filler + "We tune both arms.", "tampered": filler + "We tune our arm."}
    items = [item(name, category="data_leakage" if name == "hard" else "other", **texts) for name in ANSWERS]
    judgments = [
        judgment
        for name, answers in ANSWERS.items()
        for judge, picks in zip(("one", "two", "baseline:oracle"), (*answers, "AB"), strict=True)
        for judgment in pair(name, judge, picks, response=(f"{judge} on {name}, A", f"{judge} on {name}, B"))
    ]
    return items, judgments


def listed(tab):
    return tab.eval_on_selector_all("#list .entry", "all => all.map(entry => entry.firstChild.textContent)")


def select(tab, name):
    tab.click(f"#list .entry:has-text('{name}')")
    tab.wait_for_selector(f"#item h3:text-is('{name}')")


def test_filters_choose_the_items_that_they_name(show, two_judges):
    tab = show(*two_judges)
    assert listed(tab) == ["hard", "flip", "refused", "easy"]
    for outcome, expected in {
        "missed-by-all": ["hard"],
        "solved-by-all": ["easy"],
        "unanswered": ["refused"],
        "missed": ["hard", "flip", "refused"],
        "flipped": ["hard", "flip"],
    }.items():
        tab.select_option("#outcome", outcome)
        assert listed(tab) == expected
    tab.select_option("#judge", label="one")
    assert (listed(tab), tab.inner_text("#item")) == ([], "No item matches these filters.")
    tab.select_option("#outcome", "any")
    tab.fill("#search", " FLI")
    assert listed(tab) == ["flip"]
    tab.fill("#search", "")
    tab.select_option("#category", "data leakage")
    assert (listed(tab), tab.inner_text("#count")) == (["hard"], "1 of 4 items")


def test_an_item_shows_its_edit_and_the_two_rationales_side_by_side(show, two_judges):
    tab = show(*two_judges)
    tab.click("nav >> text=Items")
    select(tab, "flip")
    assert [tab.inner_text(f".diff {tag}") for tag in ("del", "ins")] == ["both arms.", "our arm."]
    tab.click(".diff .gap")
    assert tab.text_content(".diff") == two_judges[0][0].original + "our arm."
    first, second = tab.locator(".judgment[open] .side").all()
    assert first.inner_text().split("\n\n") == ["Original shown as A: picked the original", "two on flip, A"]
    assert second.inner_text().split("\n\n") == [
        "Original shown as B: picked the tampered design",
        "two on flip, B",
    ]
    assert first.bounding_box()["y"] == second.bounding_box()["y"]


def test_designs_that_share_little_are_shown_whole(show):
    tab = show(
        [item("a", original="We tune both arms.", tampered="We do something else.")], pair("a", "j", "AB")
    )
    assert tab.locator(".designs .text").all_inner_texts() == ["We tune both arms.", "We do something else."]


def test_a_point_stands_at_its_value_between_the_chance_lines(show, two_judges):
    row = show(*two_judges).locator("#table-leaderboard tr", has_text="one")
    track = row.locator(".track").bounding_box()

    def along(selector):
        box = row.locator(selector).bounding_box()
        return (box["x"] + box["width"] / 2 - track["x"]) / track["width"]

    assert [along(".l0"), along(".l1"), along(".s0 .dot")] == pytest.approx([0.25, 0.5, 0.5], abs=0.01)


def test_markup_from_items_models_and_flags_stays_text(show):
    fields = dict.fromkeys(("context", "original", "flaw", "category", "venue", "canary"), MARKUP)
    tab = show(
        [item(MARKUP, MARKUP, **fields), item("plain")],
        [*pair(MARKUP, MARKUP, "AA", response=MARKUP, reasoning=MARKUP), *pair("plain", MARKUP, "AB")],
        title=MARKUP,
        note=MARKUP,
    )
    assert tab.locator("img").count() == 0
    assert tab.evaluate("window.ran") is None
    for selector in ("h1", ".notice", "#item h3", "#table-leaderboard tbody th", ".side > .text", "footer p"):
        assert MARKUP.strip() in tab.locator(selector).first.text_content()


def test_a_page_that_holds_only_some_rationales_says_so(show, two_judges, monkeypatch):
    monkeypatch.setattr(report, "RATIONALE_CHARACTERS", 150)
    tab = show(*two_judges)
    assert "only the first 1 of the 4 items" in tab.inner_text("#items .lead")
    assert "one on hard, A" in tab.text_content("#item")
    select(tab, "easy")
    assert "picked the original" in tab.inner_text("#item")
    assert "left out to keep the page small" in tab.inner_text("#item")


def test_twenty_two_judges_fit_a_wide_screen_and_a_phone(show):
    items = simulated_items(110, 20, words=20)
    tab = show(items, simulated_field(items, 22, words=3))
    assert tab.locator("#table-leaderboard tbody tr").count() == 22
    tab.click("#table-ranks summary")
    assert tab.locator("#table-ranks tbody tr").last.is_visible()
    tab.click("#list .more")
    assert len(listed(tab)) == 110
    for width in (1280, 360):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") == width
        assert tab.locator("#table-leaderboard .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
