"""A real browser. Any console error, or request to another host, fails the test."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.cast import PASSWORD

# The first takes about a third less processor time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
LAPTOP, PHONE = {"width": 1360, "height": 900}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("MODELWARD_TEST_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        remedy = "Chromium is missing: install it (apt-get install chromium) or set MODELWARD_TEST_CHROMIUM."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)
    expect.set_options(timeout=60_000)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """`visit(base_url, "editor")` gives a page on which that user has logged in; with no user, nobody has."""
    contexts, faults = [], []

    def note_console(message):
        # A refused form is a 4xx, which Chromium logs by itself.
        if message.type == "error" and "the server responded with a status of 4" not in message.text:
            faults.append(message.text)

    def note_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            faults.append(f"request to {request.url}")

    def open_page(base_url, user=None, password=PASSWORD, **options):
        options.setdefault("viewport", LAPTOP)
        contexts.append(browser.new_context(base_url=base_url, **options))
        contexts[-1].on("console", note_console)
        contexts[-1].on("weberror", lambda error: faults.append(str(error.error)))
        contexts[-1].on("request", note_request)
        page = contexts[-1].new_page()
        if user:
            page.goto("/login/")
            log_in(page, user, password)
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert not seen


def log_in(page, user, password=PASSWORD):
    page.get_by_label("Username").fill(str(user))
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in", exact=True).click()
    expect(page.locator("#main")).to_be_visible()


def review(page, name):
    """Fails on a serious accessibility finding, or on a page that is wider than its window."""
    page.wait_for_load_state()
    screenshot(page, name)
    options = {"resultTypes": ["violations"], "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]}
    found = Axe().run(page, options=options).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]], name
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"


def screenshot(page, name):
    """Saves pictures to look at, in both themes and widths, if MODELWARD_TEST_SCREENSHOTS names a folder."""
    if not (folder := os.environ.get("MODELWARD_TEST_SCREENSHOTS")):
        return
    own_size, own_theme = page.viewport_size, page.locator("html").get_attribute("data-theme")
    for width, size in [("laptop", LAPTOP), ("phone", PHONE)]:
        page.set_viewport_size(size)
        for theme in ("light", "dark"):
            _wear(page, theme)
            page.screenshot(path=Path(folder) / f"{name}-{width}-{theme}.png", full_page=True)
    page.set_viewport_size(own_size)
    _wear(page, own_theme)


def _wear(page, theme):
    page.emulate_media(color_scheme=theme)
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
