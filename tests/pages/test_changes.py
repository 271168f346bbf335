"""Writing and deciding on changes in the browser."""

import pytest
from playwright.sync_api import expect

from apps.changes.models import Change
from tests.support.browser import screenshot
from tests.support.documents import preset, propose, service

pytestmark = pytest.mark.usefixtures("transactional_db", "places")
MARKUP = '<img src=x onerror="window.broken=1">'


def write(page, text):
    page.wait_for_function("() => document.querySelector('.editor')?.env")
    page.evaluate("(text) => document.querySelector('.editor').env.editor.setValue(text, 1)", text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_refused_document_comes_back_marked_at_its_line_and_can_then_be_previewed_and_proposed(live_server, visit):
    page = visit(live_server.url, "editor")
    page.get_by_role("link", name="New service").click()
    faulty = service(deployment={"replcas": 2})
    write(page, faulty)
    page.get_by_label("production").check()
    page.get_by_label("Title").fill(MARKUP)
    press(page, "Propose")

    expect(page.get_by_role("alert")).to_contain_text("Line 10: spec.deployment.replcas")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("10")
    assert page.locator("textarea[name=manifest]").input_value() == faulty
    screenshot(page, "editor-refused")

    write(page, service(deployment={"replicas": 2}))
    press(page, "Preview")
    expect(page.get_by_text("team ml needs 1 approval")).to_be_visible()
    assert not Change.objects.exists()
    screenshot(page, "editor-preview")

    press(page, "Propose")
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert "\r" not in Change.objects.get().request["manifest"]


def test_an_approver_is_stopped_from_approving_what_was_amended_under_them(live_server, visit, api, cast):
    change = propose(api(cast.editor), service())
    approver, editor = visit(live_server.url, "approver"), visit(live_server.url, "editor")
    for page in (approver, editor):
        page.goto(f"/changes/{change['id']}/")
    approver.get_by_label("Comment").fill(MARKUP)

    editor.get_by_role("link", name="Amend").click()
    write(editor, service(deployment={"replicas": 3}))
    press(editor, "Amend")

    expect(approver.get_by_text("amended since you opened it")).to_be_visible()
    press(approver, "Approve")
    expect(approver.get_by_text("no longer the one that you read")).to_be_visible()
    expect(approver.get_by_text("Replicas: 3", exact=True)).to_be_visible()
    press(approver, "Approve")
    expect(approver.locator(".comment")).to_contain_text(MARKUP)
    expect(approver.locator("#state")).to_contain_text("Applying")
    assert approver.evaluate("() => window.broken") is None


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
    screenshot(editor, "review-emergency")

    editor.goto(f"/changes/{rival['id']}/")
    press(editor, "Plan again")
    expect(editor.get_by_text("Replicas: 2 → 1")).to_be_visible()

    approver = visit(live_server.url, "approver")
    approver.goto("/changes/?view=inbox")
    screenshot(approver, "inbox")
    approver.get_by_role("row").filter(has_text="Emergency").get_by_role("link").click()
    press(approver, "Mark as reviewed")
    expect(approver.locator("#progress")).to_contain_text("Reviewed by approver")


def test_editing_a_preset_shows_its_impact_first(live_server, visit, api, cast):
    own = service("own", preset="shared", deployment={"image": "mine:1"})
    propose(api(cast.editor), preset(deployment={"image": "ours:1"}) + service(preset="shared") + own, ["staging"])
    page = visit(live_server.url, "editor")
    page.goto("/presets/")
    screenshot(page, "presets")
    page.get_by_role("link", name="shared").click()
    expect(page.get_by_role("row").filter(has_text="own")).to_contain_text("deployment.image")
    screenshot(page, "preset")
    page.get_by_role("link", name="Edit").click()

    write(page, preset(deployment={"image": "ours:2"}))
    press(page, "Preview")

    expect(page.get_by_text("It changes 1 service and restarts 1. 1 overrides some of its values.")).to_be_visible()
    screenshot(page, "preset-preview")
