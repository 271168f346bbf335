"""The pages for people, the audit trail and notifications. Only the last test needs a browser."""

from html import escape

import pytest
from django.test import Client
from playwright.sync_api import expect

from apps.accounts.models import GroupMapping, User
from apps.notifications.actions import notify
from apps.notifications.models import Channel, Delivery
from tests.support.browser import review

NEW = "a quite different passphrase"
MARKUP = "<b>the new hire</b> موظف"


@pytest.fixture
def pages_of(cast):
    def client_for(name):
        client = Client()
        client.force_login(getattr(cast, name))
        return client

    return client_for


def submit(client, url, /, **typed):
    __tracebackhide__ = True
    answer = client.post(url, typed, follow=True)
    assert answer.status_code == 200, answer.context["form"].errors
    return answer


def test_an_owner_invites_a_newcomer_who_makes_a_token(pages_of, client, bearer):
    owner = pages_of("owner")
    link = submit(owner, "/teams/ml/invitations/new/", role="editor", note=MARKUP).context["secret"]
    assert escape(MARKUP) in owner.get("/teams/ml/").text

    refused = client.post(link, {"username": "newcomer", "new_password": "short", "repeated": "short"})
    assert "too short" in refused.text
    assert 'value="newcomer"' in refused.text
    assert "You are now in team ml." in submit(client, link, username="newcomer", new_password=NEW, repeated=NEW).text

    made = submit(client, "/account/tokens/new/", name="laptop", scope="write", expires_at="30", team="ml")
    program = bearer(made.context["secret"])
    assert made.headers["Cache-Control"] == "no-store"
    assert program.get("me/").data["token"]["team"] == "ml"
    token = User.objects.get(username="newcomer").tokens.get()
    assert "The token is revoked." in submit(client, f"/tokens/{token.pk}/revoke/", next="/account/").text
    assert program.get("me/").status_code == 401


def test_an_admin_sets_up_a_user_a_team_and_a_robot_and_the_trail_shows_it(pages_of, client, log_in):
    admin = pages_of("admin")
    link = submit(admin, "/users/_new/", username="analyst").context["secret"]
    assert "The password of analyst is set." in submit(client, link, new_password=NEW, repeated=NEW).text
    assert log_in("analyst", NEW).status_code == 302

    submit(admin, "/teams/_new/", name="vision")
    assert "Nobody has this name" in admin.post("/teams/vision/members/_new/", {"username": "x", "role": "editor"}).text
    submit(admin, "/teams/vision/members/_new/", username="analyst", role="editor")
    submit(admin, "/teams/vision/members/analyst/", role="owner")
    submit(admin, "/teams/vision/robots/_new/", name="ci", role="editor")
    submit(admin, "/teams/vision/robots/ci/tokens/new/", name="pipeline", scope="write", expires_at="never")
    robot = submit(admin, "/teams/vision/robots/ci/", role="viewer").text
    assert "Viewer in team" in robot
    assert "pipeline" in robot
    assert "(owner)" in submit(admin, "/users/analyst/").text
    assert not User.objects.get(username="analyst").is_active

    for role in ("editor", "approver"):
        submit(admin, "/users/_groups/", group="science", team="vision", role=role)
    assert GroupMapping.objects.get().role == "approver"
    assert len(admin.get("/audit/", {"action": "robot", "since": "2020-01-01T00:00"}).context["page"]) == 2


def test_the_trail_shows_what_changed_in_words(pages_of, places):
    admin = pages_of("admin")
    submit(admin, "/environments/staging/edit/", approvals_required=2, rollback_without_approval="on")
    ((_, details),) = admin.get("/audit/", {"action": "environment"}).context["rows"]
    assert details == [("approvals required", "0 → 2"), ("rollback without approval", "no → yes")]


def test_channels_are_added_tested_and_deleted(pages_of, settings):
    settings.EMAIL_HOST = "mail.invalid"
    admin, typed = pages_of("admin"), {"events": ["drift"], "enabled": "on"}
    made = submit(admin, "/notifications/channels/new/webhook/", name="Bot", url="https://receiver.invalid/", **typed)
    assert made.context["secret"].startswith("mw_")
    recipients = "first@example.com, second@example.com"
    submit(admin, "/notifications/channels/new/email/", name="On call", team="ml", recipients=recipients, **typed)
    by_mail = Channel.objects.get(name="On call")

    assert "The test is on its way" in submit(admin, f"/notifications/channels/{by_mail.pk}/test/").text
    assert Delivery.objects.count() == 2
    assert "The channel is deleted." in submit(admin, f"/notifications/channels/{by_mail.pk}/delete/").text


def test_a_secret_is_copied_the_log_is_live_and_the_pages_are_accessible(visit, live_server, cast, places):
    Channel.objects.create(name=MARKUP, team=cast.ml, kind="email", recipients=["a@example.com"], events=["drift"])
    page = visit(live_server.url, "admin", permissions=["clipboard-read", "clipboard-write"])
    page.goto("/account/tokens/new/")
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_role("button", name="Make token").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("#secret").inner_text()

    page.goto("/notifications/")
    notify("drift", [cast.ml], title="iris has drifted on production", text="", path="/services/")
    Delivery.objects.update(state="failed", attempts=1, error="The mail server refused it.")
    review(page, "notifications")
    page.get_by_role("button", name="Send again").click()
    expect(page.get_by_role("button", name="Send again")).to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("account", "teams/ml", "users", "audit", "environments/production", "system"):
        page.goto(f"/{path}/")
        review(page, path.partition("/")[0])
