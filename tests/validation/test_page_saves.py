"""What the page says is saved, against what the store holds."""

import socket
import sqlite3
from contextlib import closing, contextmanager
from threading import Thread

import pytest
import uvicorn

from tamperlab.validation import server
from tamperlab.validation.labels import stored_labels
from tests.support.browser import browser, page, press, watched_page  # noqa: F401
from tests.validation.samples import label_all, make_items, make_sample, secret

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@contextmanager
def served(sample):
    running = uvicorn.Server(uvicorn.Config(server.review_app(sample), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v/{secret(sample, 'v')}/"
        finally:
            running.should_exit = running.force_exit = True
            thread.join()


@pytest.fixture
def sample():
    made = make_sample(make_items(2, flaw="The baseline is left untuned. " * 30), validators=["v"])
    label_all(made, lambda *_: "valid")
    return made


@pytest.fixture
def link(sample, monkeypatch):
    monkeypatch.setattr(server, "_PATIENCE", 0.2)
    with served(sample) as address:
        yield address


@pytest.fixture
def tab(page, link):  # noqa: F811
    page.goto(link + "#1")
    expect(page.locator("#status")).to_have_text("Saved.")
    return page


def first(sample):
    label = stored_labels(sample)[0]
    return label.label, label.note


def at(tab, number):
    expect(tab.locator("#position:visible")).to_have_text(f"Item {number}")


def test_a_changed_verdict_that_was_left_is_named_and_closing_asks(tab, sample):
    press(tab, "i", "1", "ArrowRight")
    at(tab, 2)
    press(tab, "h")
    expect(tab.locator("#grid")).to_have_text("1 !2 ✓")
    expect(tab.locator("#unsaved")).to_have_text("Not saved: item 1")
    expect(tab.locator("#finished")).to_be_hidden()
    with tab.expect_event("dialog") as asked:
        tab.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    tab.click("#unsaved a")
    at(tab, 1)
    press(tab, "Enter")
    expect(tab.locator("#finished")).to_be_visible()
    assert first(sample) == ("invalid", "")


@pytest.mark.parametrize("fault", ["locked", "missing"])
def test_a_store_out_of_reach_is_explained_and_the_verdict_waits(tab, sample, fault, caplog):
    file = sample.folder / "labels.sqlite"
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE") if fault == "locked" else file.rename("away")
        press(tab, "i", "1", "Enter")
        expect(tab.locator("#trouble")).to_contain_text("not saved. The file that holds the answers")
        assert f"is {fault}" in caplog.text
    if fault == "missing":
        (sample.folder.parent / "away").rename(file)
    press(tab, "h")
    expect(tab.locator("#unsaved")).to_have_text("Not saved: item 1")
    assert first(sample) == ("valid", "")


@pytest.mark.parametrize("keys", [[], ["u", "6"]])
def test_a_stale_tab_cannot_overwrite_and_shows_what_is_stored(tab, browser, link, sample, keys):  # noqa: F811
    tab.clock.install()
    tab.reload()
    at(tab, 1)
    tab.clock.pause_at("2100-01-01")
    with watched_page(browser) as other:
        other.goto(link + "#1")
        at(other, 1)
        press(other, "i", "7", *"newer", "Enter")
        expect(other.locator("#finished")).to_be_visible()
    press(tab, *keys, "Enter")
    expect(tab.locator("#trouble")).to_contain_text("changed elsewhere")
    expect(tab.locator("#note")).to_have_value("newer")
    assert first(sample) == ("invalid", "newer")
    if keys:
        expect(tab.locator("#mine")).to_contain_text("unsure")
        tab.click("#restore")
        press(tab, "Enter")
        expect(tab.locator("#finished")).to_be_visible()
        assert first(sample) == ("unsure", "")


def test_an_idle_tab_follows_the_store(tab, sample):
    label_all(sample, lambda *_: "invalid")
    tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.locator("input[value=invalid]")).to_be_checked()


@pytest.mark.parametrize(("keys", "label"), [(["u"], "unsure"), (["v"], "valid"), (["u", "Enter"], "unsure")])
def test_a_correction_during_a_slow_save_is_kept(tab, sample, keys, label):
    held = []
    tab.route("**/label", lambda route: route.continue_() if held else held.append(route))
    press(tab, "i", "1", "Enter")
    expect(tab.locator("#status")).to_have_text("Saving…")
    press(tab, *keys)
    while not held:
        tab.wait_for_timeout(10)
    held[0].continue_()
    if "Enter" in keys:
        expect(tab.locator("#finished")).to_be_visible()
    else:
        expect(tab.locator("#labelling")).to_have_attribute("aria-busy", "false")
        expect(tab.locator("#status:visible")).to_have_text("Not saved yet.")
        assert first(sample) == ("invalid", "")
        press(tab, "Enter")
        expect(tab.locator("#finished")).to_be_visible()
    assert first(sample) == (label, "")


@pytest.mark.parametrize(
    ("keys", "note", "label"),
    [
        (["i", "7"], "very odd", "invalid"),
        (["i", "4"], "very odd", "invalid"),
        (["i", "1", "Escape"], "visible, I think", "invalid"),
        (["i", "1", "Escape"], "unclear", "invalid"),
        ([], "but units odd", "valid"),
    ],
)
def test_typed_prose_goes_into_the_note_and_changes_no_verdict(tab, sample, keys, note, label):
    press(tab, *keys)
    tab.keyboard.type(note)
    press(tab, "Enter")
    expect(tab.locator("#finished")).to_be_visible()
    assert first(sample) == (label, note)


def test_prose_that_may_start_with_a_shortcut_saves_nothing_until_a_verdict_is_chosen(tab, sample):
    tab.keyboard.type("uvery odd")
    press(tab, "Enter")
    expect(tab.locator("#status")).to_have_text("Choose a verdict.")
    assert first(sample) == ("valid", "")


def test_a_note_that_is_too_long_is_not_cut(tab):
    tab.fill("#note", "x" * 6000)
    expect(tab.locator("#status")).to_have_text("Shorten the note to 5000 characters.")


def test_a_save_whose_reply_was_lost_is_not_taken_for_someone_elses(tab, sample):
    tab.route("**/label", lambda route: (route.fetch(), route.abort()), times=1)
    press(tab, "i", "1", "Enter")
    expect(tab.locator("#trouble")).to_contain_text("cannot be reached")
    press(tab, "u", "Enter")
    expect(tab.locator("#finished")).to_be_visible()
    assert first(sample) == ("unsure", "")


def test_in_a_short_window_the_flaw_stays_in_sight_beside_the_reasons(tab):
    tab.set_viewport_size({"width": 1024, "height": 560})
    press(tab, "i")
    assert tab.locator("#reading").bounding_box()["height"] > 150
    expect(tab.locator("#save")).to_be_in_viewport(ratio=1)


def test_on_a_low_screen_no_control_is_covered(tab):
    tab.set_viewport_size({"width": 1366, "height": 657})
    covered = """(nodes) => nodes.filter((node) => {
        const { x, y, width, height } = node.getBoundingClientRect();
        const onTop = (at) => node.contains(document.elementFromPoint(x + width / 2, at));
        return height && !(onTop(y + 2) && onTop(y + height - 2));
    }).map((node) => node.textContent)"""
    for key in "vi":
        press(tab, key)
        assert tab.locator("#labelling fieldset label, #note, #save").evaluate_all(covered) == []


def test_back_and_forward_move_between_items(tab):
    press(tab, "ArrowRight")
    at(tab, 2)
    press(tab, "h")
    expect(tab.locator("#overview")).to_be_visible()
    for move, number in ((tab.go_back, 2), (tab.go_back, 1), (tab.go_forward, 2)):
        move()
        at(tab, number)


@pytest.mark.parametrize("width", [1366, 390])
def test_going_to_the_difference_shows_one_word_at_the_end_of_a_long_paragraph(page, width):  # noqa: F811
    long = " ".join(f"word{n}" for n in range(1000))
    sample = make_sample(
        make_items(1, original=f"{long} end.", tampered=f"{long} new end."), validators=["v"]
    )
    page.set_viewport_size({"width": width, "height": 657})
    with served(sample) as address:
        page.goto(address + "#1")
        page.click("#jump")
        box = page.locator("mark").bounding_box()
        assert page.evaluate("({x, y}) => document.elementFromPoint(x + 4, y + 4).textContent", box) == "new"
