"""Real Chromium for tests of pages. Use: `from tests.support.browser import browser, page`."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no `chromium` on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with api.sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=path, args=OFFLINE)
        try:
            yield started
        finally:
            started.close()


@contextmanager
def watched_page(browser, **options):
    """A page in a profile of its own. A script error or a request beyond this machine fails the test."""
    faults = []

    def check(request):
        url = urlsplit(request.url)
        if url.scheme not in ("file", "data", "blob", "about") and url.hostname != "127.0.0.1":
            faults.append(f"asked for {request.url}")

    with browser.new_context(**options) as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("request", check)
        yield opened
    assert not faults


# Playwright keeps an event loop running in this thread, which other modules' tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
