"""What every page has: the keyboard, themes, local times, live parts, an expired login and the error pages."""

from datetime import UTC, datetime

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from playwright.sync_api import expect

from apps.changes.models import Change, Comment
from tests.support.browser import PHONE, log_in, review
from tests.support.documents import propose, service

HOSTILE = '"><img src=x onerror=alert(1)> שלום 模型\nsecond line'


def test_the_keyboard_reaches_anything_and_the_look_follows_the_reader(live_server, visit, api, cast, places):
    change = propose(api(cast.editor), service(), ["production"], title="<i>Bigger</i> resnet")
    propose(api(cast.editor), service("iris"), ["staging"])
    Change.objects.update(created_at=datetime(2030, 1, 1, 20, 0, tzinfo=UTC))
    page = visit(live_server.url, "viewer", timezone_id="Asia/Tokyo", locale="en-GB", color_scheme="dark")

    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("bigger")
    expect(page.get_by_role("option", selected=True)).to_contain_text("<i>Bigger</i> resnet")
    review(page, "jump")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"/changes/{change['id']}/")
    expect(page.locator("time[datetime^='2030']").first).to_have_text("2 Jan 2030, 05:00")

    page.keyboard.press("Control+k")
    page.keyboard.type("c")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Changes")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Discovery")
    page.keyboard.press("Escape")

    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("button", name="Theme: system").click()
    assert page.goto("/no/such/page/").status == 404
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    review(page, "not-found")

    page.set_viewport_size(PHONE)
    assert page.goto("/users/").status == 403
    expect(page.get_by_role("link", name="Fleet")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    review(page, "forbidden")
    page.get_by_role("link", name="Fleet").click()
    expect(page.get_by_role("link", name="iris")).to_be_visible()


def test_a_live_update_keeps_focus_scroll_text_ticks_and_folds(live_server, visit, db):
    page = visit(live_server.url)
    page.goto("/login/")
    row = '<li id="{0}"><input type="checkbox" value="{0}"><a href="#{0}">{0} {1}</a></li>'

    def part(names, state, notice=""):
        rows = "".join(row.format(name, state) for name in names)
        return f"""{notice}<details><summary>More {state}</summary>Inside</details><textarea></textarea>
            <ul style="height: 40px; overflow: auto">{rows}</ul><b data-keep>{state}</b>
            <button value="{state}">{state}</button>"""

    def show(html):
        script = """async (html) => {
            const { morph } = await import("/static/js/morph.js");
            morph(document.querySelector("main"), document.createRange().createContextualFragment(html));
        }"""
        page.evaluate(script, html)

    show(part("abcdef", "old"))
    page.get_by_text("More old").click()
    page.locator("textarea").fill("typed")
    page.locator("#e input").check()
    page.locator("#e a").focus()
    scrolled = page.locator("ul").evaluate("(list) => list.scrollTop")
    assert scrolled > 0

    show(part("abcdef", "new", notice="<p>Something happened</p>"))
    assert page.locator("ul").evaluate("(list) => list.scrollTop") == scrolled
    show(part("efgab", "newer"))
    expect(page.get_by_role("listitem")).to_have_text([f"{name} newer" for name in "efgab"])
    expect(page.locator("#e a")).to_be_focused()
    assert [each.get_attribute("value") for each in page.locator(":checked").all()] == ["e"]
    expect(page.get_by_text("Inside")).to_have_attribute("open", "")
    expect(page.locator("textarea")).to_have_value("typed")
    expect(page.locator("b")).to_have_text("old")

    page.get_by_role("button").focus()
    show(part("a", "another"))
    expect(page.get_by_role("button", name="another")).not_to_be_focused()


def test_back_returns_to_a_page_whose_last_poll_had_nothing_new(live_server, visit, cast):
    page = visit(live_server.url, "viewer")
    with page.expect_response(lambda response: response.status == 204):
        page.goto("/services/")
    page.get_by_role("link", name="Presets").click()
    expect(page).to_have_url("/presets/")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Fleet")


def test_a_live_page_says_so_when_its_reader_may_no_longer_see_it(live_server, visit, cast):
    page = visit(live_server.url, "admin")
    page.goto("/restore/")
    cast.admin.is_superuser = False
    cast.admin.save()
    expect(page.get_by_role("heading", level=1)).to_have_text("Not allowed")


def test_an_expired_login_loses_nothing_that_was_typed(live_server, visit, api, cast, places):
    change = propose(api(cast.editor), service(), ["production"])
    page = visit(live_server.url, "approver")
    page.goto(f"/changes/{change['id']}/")
    page.locator("textarea[name=comment]").fill(HOSTILE)
    Session.objects.all().delete()
    expect(page.locator("#login-expired")).to_be_visible()
    expect(page.locator("textarea[name=comment]")).to_have_value(HOSTILE)

    page.locator("button[name=decision][value=comment]").click()
    expect(page.get_by_role("heading", name="Your login has expired")).to_be_visible()
    review(page, "login-expired")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Log in in a new tab").click()
    review(opened.value, "login")
    log_in(opened.value, "approver")
    page.get_by_role("button", name="Send it again").click()
    expect(page.locator(".comment")).to_be_visible()
    assert Comment.objects.get().text.splitlines() == HOSTILE.splitlines()


@pytest.mark.parametrize(("origin", "is_offered"), [("http://testserver", True), ("https://elsewhere.example", False)])
def test_a_form_with_no_token_is_offered_again_only_if_it_came_from_this_site(cast, origin, is_offered):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.admin)
    response = client.post("/teams/new/", {"name": "typed-text"}, headers={"Origin": origin})
    assert response.status_code == 403
    assert (b'value="typed-text"' in response.content) is is_offered


def test_a_fault_gets_a_plain_page_that_tells_nothing_of_its_cause(cast, monkeypatch):
    def fail(user, text):
        raise RuntimeError("inner detail")

    monkeypatch.setattr("apps.dashboard.pages.search.search", fail)
    client = Client(raise_request_exception=False)
    client.force_login(cast.viewer)
    response = client.get("/jump/")
    assert response.status_code == 500
    assert b"Your models are not affected" in response.content
    assert b"inner detail" not in response.content
    assert b"Log out" not in response.content
