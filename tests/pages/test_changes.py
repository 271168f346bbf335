"""Reading and deciding on changes in the browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import review
from tests.support.documents import answer, propose, service

pytestmark = pytest.mark.usefixtures("transactional_db", "places")
MARKUP = '<img src=x onerror="window.broken=1">'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_live_updates_keep_a_readers_place_and_never_let_them_approve_what_they_have_not_read(
    live_server, visit, api, cast
):
    editor = api(cast.editor)
    change = propose(editor, service())
    page = visit(live_server.url, "approver")
    page.goto(f"/changes/{change['id']}/")
    page.get_by_text("Kubernetes objects").click()
    fold, comment = page.locator("details.fold").last, page.get_by_label("Comment")
    fold.locator("summary").click()
    comment.fill(MARKUP)
    page.evaluate("() => scrollTo(0, 900)")

    answer(editor.post(f"changes/{change['id']}/comments/", {"text": "One more edit is coming"}), 201)
    expect(page.locator(".comment")).to_contain_text("One more edit is coming")
    expect(comment).to_be_focused()
    expect(fold.get_by_text("modelward.dev/service")).to_be_visible()
    assert abs(page.evaluate("() => scrollY") - 900) < 5
    review(page, "review")

    answer(editor.patch(f"changes/{change['id']}/", {"manifest": service(deployment={"replicas": 3})}))
    expect(page.get_by_text("amended since you opened it")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    press(page, "Read it again")
    expect(page.get_by_text("Replicas: 3", exact=True)).to_be_visible()
    expect(comment).to_have_value(MARKUP)
    press(page, "Approve")
    expect(page.locator(".comment").last).to_contain_text(MARKUP)
    expect(page.locator("#state")).to_contain_text("Applying")
    assert page.evaluate("() => window.broken") is None


def test_an_emergency_is_flagged_until_reviewed_and_its_rival_is_planned_again_in_one_click(
    live_server, visit, api, cast, places
):
    places.production.environment.emergency_role = "editor"
    places.production.environment.save()
    rival, urgent = (propose(api(cast.editor), service(deployment={"replicas": count})) for count in (1, 2))
    editor = visit(live_server.url, "editor")
    editor.on("dialog", lambda dialog: dialog.accept())
    editor.goto(f"/changes/{urgent['id']}/")
    editor.get_by_label("Comment").fill("The shop is down")
    press(editor, "Release as an emergency")
    expect(editor.locator("#progress")).to_contain_text("Not reviewed yet")
    review(editor, "review-emergency")

    editor.goto(f"/changes/{rival['id']}/")
    editor.get_by_label("Comment", exact=True).fill("Still wanted")
    press(editor, "Plan again")
    expect(editor.get_by_text("Replicas: 2 → 1")).to_be_visible()
    expect(editor.locator(".comment")).to_contain_text("Still wanted")

    approver = visit(live_server.url, "approver")
    approver.goto("/changes/?view=inbox")
    approver.get_by_role("row").filter(has_text="Emergency").get_by_role("link").click()
    press(approver, "Mark as reviewed")
    expect(approver.locator("#progress")).to_contain_text("Reviewed by approver")
