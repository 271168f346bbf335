"""A real browser. Any console error, or request to another host, fails the test."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.cast import PASSWORD

_NAMES = ("chromium", "chromium-browser", "google-chrome")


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
        options.setdefault("viewport", {"width": 1360, "height": 900})
        contexts.append(browser.new_context(base_url=base_url, **options))
        page = contexts[-1].new_page()
        page.on("console", note_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        if user:
            page.goto("/login/")
            page.get_by_label("Username").fill(str(user))
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Log in", exact=True).click()
            expect(page.get_by_role("button", name="Log out")).to_be_visible()
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert not seen


def screenshot(page, name):
    """Saves a picture for a person to look at, when MODELWARD_TEST_SCREENSHOTS names a folder."""
    if folder := os.environ.get("MODELWARD_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
