import json
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile
from urllib.parse import urlsplit

import pytest

from tamperlab.commands.validate_estimate import estimate_validity
from tamperlab.validation.labels import stored_labels
from tests.support.browser import browser, page, press, watched_page  # noqa: F401
from tests.validation.samples import MARKUP, make_items, make_sample, sounder

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@contextmanager
def serving(port=0):
    """The real command, which is killed without warning at the end."""
    command = [
        sys.executable,
        "-m",
        "tamperlab",
        "validate",
        "serve",
        "sample",
        "--json",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads("".join(takewhile(lambda line: line != "}\n", server.stdout)) + "}")["links"]
        finally:
            server.kill()


def pick(tab, case):
    expect(tab.locator("#position")).to_have_text(f"Item {case.number}")
    expect(tab.locator("#picking")).to_be_visible()
    assert "untuned" not in tab.content()
    press(tab, sounder(case).lower(), "Enter")
    expect(tab.locator("#reveal")).to_have_text(f"Design {case.tampered} is the tampered one")
    expect(tab.locator("#labelling")).to_be_visible()


def test_two_validators_finish_across_a_killed_server_and_lose_nothing(browser):  # noqa: F811
    sample = make_sample(make_items(2), overlap=1)
    first, second = (sample.cases(validator) for validator in sample.plan.validators)
    with (
        watched_page(browser) as wide,
        watched_page(browser, viewport={"width": 390, "height": 800}) as narrow,
    ):
        with serving() as links:
            assert urlsplit(links["validator-1"]).hostname == "127.0.0.1"
            wide.goto(links["validator-1"])
            expect(wide.locator("#greeting")).to_have_text("Welcome, validator-1")
            press(wide, "Enter")
            pick(wide, first[0])
            press(wide, "v", "Enter")
            pick(wide, first[1])
            narrow.goto(links["validator-2"])
            narrow.click("#start")
            pick(narrow, second[0])

        press(wide, "i", "3")
        wide.keyboard.type("a vivid hunch")
        press(wide, "Enter")
        expect(wide.locator("#trouble")).to_contain_text("not saved")

        with serving(urlsplit(links["validator-1"]).port) as again:
            assert again == links
            wide.reload()
            expect(wide.locator("#note")).to_have_value("a vivid hunch")
            press(wide, "Enter")
            expect(wide.locator("#finished")).to_be_visible()
            wide.click("#grid button:last-child")
            expect(wide.locator("#labelling")).to_be_visible()
            press(wide, "ArrowLeft")
            expect(wide.locator("input[value=valid]")).to_be_checked()
            press(wide, "u", "6", "Enter")
            expect(wide.locator("#grid")).to_have_text("1 ?2 ✗")

            narrow.goto(links["validator-2"])
            narrow.click("#start")
            for case in second:
                if case.number > 1:
                    pick(narrow, case)
                narrow.click("label:has([value=valid])")
                narrow.click("#save")
            expect(narrow.locator("#count")).to_have_text("2 of 2 done")

    assert [(x.validator, x.item_id, x.label, x.reason, x.note) for x in stored_labels(sample)] == [
        ("validator-1", first[0].item.id, "unsure", "outside_expertise", ""),
        ("validator-1", first[1].item.id, "invalid", "needs_paper", "a vivid hunch"),
        ("validator-2", second[0].item.id, "valid", None, ""),
        ("validator-2", second[1].item.id, "valid", None, ""),
    ]
    result = estimate_validity("sample")
    assert (result.valid.value, [v.blind_accuracy.value for v in result.validators]) == (0.5, [1, 1])


def test_item_text_stays_text_and_maths_is_typeset(page):  # noqa: F811
    text = f"{MARKUP} $\\frac{{a}}{{b}}\\text{{{MARKUP}}}$ {'x' * 300}"
    make_sample(make_items(1, context=text, tampered=text, flaw=text, category=MARKUP), validators=["v"])
    page.set_viewport_size({"width": 390, "height": 800})
    with serving() as links:
        page.goto(links["v"] + "#1")
        expect(page.locator("#context mfrac")).to_be_visible()
        press(page, "a", "Enter")
        for part in ("#context", "#designs", "#flaw", "#category"):
            expect(page.locator(part)).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 390]
