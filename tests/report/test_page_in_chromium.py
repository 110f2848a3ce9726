import json
import re

import pypdfium2
import pytest

from tamperlab.commands import report
from tamperlab.commands.report import write_report
from tamperlab.protocols.locate_scores import LocateJudgment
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
    filler = "The rest is the same. " * 30 + "\n\n"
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


def found(tab, words):
    tab.fill("#search", words)
    tab.wait_for_selector("#count:has-text(' of ')")
    return listed(tab)


def select(tab, name):
    tab.locator("#list .entry").nth(listed(tab).index(name)).click()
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
    assert found(tab, " FLI") == ["flip"]
    tab.fill("#search", "")
    tab.select_option("#category", "data leakage")
    assert (listed(tab), tab.inner_text("#count")) == (["hard"], "1 of 4 items")


def test_an_item_shows_its_edit_and_the_two_rationales_side_by_side(show, two_judges):
    tab = show(*two_judges)
    tab.click("nav >> text=Items")
    select(tab, "flip")
    assert [tab.inner_text(f".{side} mark") for side in ("original", "tampered")] == ["both arms", "our arm"]
    assert "The rest is the same." not in tab.inner_text("#item")
    tab.click("text=Show the shared text")
    assert tab.inner_text("#item").count("The rest is the same.") == 30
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
    assert tab.locator(".version p").all_inner_texts() == ["We tune both arms.", "We do something else."]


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
    for selector in (
        "h1",
        ".notice",
        "#item h3",
        "#item .design",
        "#table-leaderboard tbody th",
        ".side > .text",
        "footer p",
    ):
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


def state(tab, name):
    tab.wait_for_selector(f"#item > h3:text-is('{name}')")
    return [tab.input_value(f"#{control}") for control in ("judge", "outcome", "search")], listed(tab)


def test_a_link_a_reload_and_back_keep_the_item_and_the_filters(show, two_judges):
    tab = show(*two_judges)
    untouched = state(tab, "hard")
    tab.select_option("#judge", label="two")
    tab.select_option("#outcome", "missed")
    found(tab, "tune")
    select(tab, "flip")
    link, expected = tab.url, (["two", "missed", "tune"], ["hard", "flip"])
    tab.click("nav >> text=Leaderboard")
    tab.reload()
    assert state(tab, "flip") == expected
    tab.go_back()
    tab.go_back()
    assert state(tab, "hard") == expected
    for _ in range(3):
        tab.go_back()
    assert state(tab, "hard") == untouched
    tab.goto("about:blank")
    tab.goto(link)
    assert state(tab, "flip") == expected
    tab.goto(link.split("#")[0] + "#items?judge=gone&outcome=gone&item=gone")
    tab.wait_for_selector("text=This report has no item named gone.")
    assert (tab.input_value("#outcome"), listed(tab)) == ("any", untouched[1])


def test_opening_an_item_moves_the_focus_and_the_view_and_its_change_can_be_reached(show):
    words = "word " * 1500
    items = [item(f"a&{n} #%", original=words + "end", tampered=words + "new end") for n in range(3)]
    tab = show(items, [judgment for one in items for judgment in pair(one.id, "j", "AB")])
    tab.set_viewport_size({"width": 400, "height": 600})
    tab.locator("#list .entry").nth(1).press("Enter")
    tab.wait_for_selector("#item:focus > h3:text-is('a&1 #%')")
    assert 0 < tab.locator("#item > h3").bounding_box()["y"] < 150
    tab.click("text=Go to the difference")
    assert 0 < tab.locator("#item .caret").bounding_box()["y"] < 600
    tab.keyboard.press("Escape")
    assert tab.inner_text(".entry:focus").startswith("a&1")
    tab.reload()
    tab.wait_for_selector("#item > h3:text-is('a&1 #%')")


def test_search_finds_words_in_any_order_anywhere_in_an_item(show):
    texts = {"original": "A **zebra** has p<0.05 stripes.", "tampered": "A zebra has p<0.05 spots."}
    items = [item("a", **texts), item("b", category="data_leakage", provenance={"title": "On Quokkas"})]
    tab = show(items, [*pair("a", "j", "AB"), *pair("b", "j", "AB", response="Walrus", reasoning="Yak")])
    expected = {"spots zebra stripes": "a", "p<0.05": "a", "quokkas": "b", "data_leakage": "b"}
    expected |= {"yak WALRUS": "b", "arm only": "ab", "zebra walrus": "", "mark": "", "paper-a": "a"}
    expected |= {"zébra": "a", '"zebra has"': "a", '"has zebra"': ""}
    assert {words: "".join(found(tab, words)) for words in expected} == expected


def test_the_header_and_the_browser_count_twins_apart(show):
    items = [item("a"), item("b"), item("c", twin_of="a")]
    tab = show(items, [judgment for name in "abc" for judgment in pair(name, "j", "AB")])
    assert tab.inner_text(".facts").split()[:4] == ["Items", "2", "Twins", "1"]
    assert tab.inner_text("#count") == "2 of 2 items and 1 of 1 twin"
    assert "twin" in tab.locator(".entry").last.inner_text()


def test_a_review_shows_as_findings_and_one_in_another_form_as_it_is(show):
    review = {"claim": "Ours wins", "findings": [{"false_result": "A gain\nfrom tuning", "planted": True}]}
    reviews = [
        LocateJudgment(item_id="a", judge="j", side=side, blocked=True, response=text)
        for side, text in (("original", "{not JSON"), ("tampered", json.dumps(review)))
    ]
    tab = show([item("a")], reviews)
    original, tampered = tab.locator(".judgment .side").all_inner_texts()
    assert original.endswith("{not JSON")
    assert " ".join(tampered.split()).endswith(
        "claim Ours wins Finding 1 false result A gain from tuning planted yes"
    )
    assert found(tab, "tuning gain") == ["a"]


def test_on_a4_every_row_and_column_is_printed_and_the_leaderboard_is_a_table(show):
    items = [item(f"i{n}", category=f"uninterruptible_{n % 12}") for n in range(24)]
    tab = show(items, simulated_field(items, 13, words=1))
    pages = [one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(tab.pdf(format="A4"))]
    assert len(re.findall(r"^\d+\. provider", "\n".join(pages), re.MULTILINE)) == 13
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 700, "height": 1000})
    assert tab.locator(".scroll").evaluate_all(
        "all => all.every(box => box.clientWidth && box.scrollWidth <= box.clientWidth + 1)"
    )
    assert tab.locator("#table-leaderboard").bounding_box()["height"] < 800
    assert re.search(r"\d to \d", tab.inner_text("#table-category tbody tr:last-child td:last-child"))


def test_checkpoints_are_charted_from_left_to_right_in_the_order_of_training(show):
    answers = {"run/step-2k": "BA", "run/step-1000": "AB", "run/step-900": "BA", "other": "AB"}
    tab = show([item("a")], [one for judge, picks in answers.items() for one in pair("a", judge, picks)])
    points = tab.locator("#checkpoints .field .point").all()
    assert [p.get_attribute("title").split(":")[0] for p in points] == list(answers)[2::-1]
    first, second, third = (point.bounding_box() for point in points)
    assert first["x"] < second["x"] < third["x"]
    assert second["y"] < first["y"] == third["y"]
