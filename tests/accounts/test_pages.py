"""The pages for people, the audit trail and notifications, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from apps.accounts.models import User
from apps.notifications.actions import notify
from apps.notifications.models import Delivery
from tests.support.browser import screenshot

NEW = "a quite different passphrase"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).last.click()
    page.wait_for_load_state()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(value)


def check(page, name, *, accessibility=True):
    screenshot(page, f"accounts-{name}")
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
    if accessibility:
        assert [each["id"] for each in Axe().run(page).response["violations"]] == []


@pytest.fixture
def open_as(visit, live_server, cast, settings):
    settings.LOGIN_REDIRECT_URL = "account"

    def open_page(user, path, **options):
        page = visit(live_server.url, user, **options)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(path)
        return page

    return open_page


def test_an_owner_invites_a_newcomer_who_makes_a_token(open_as, bearer, settings):
    owner = open_as("owner", "/teams/")
    check(owner, "teams", accessibility=False)
    press(owner, "ml")
    press(owner, "Invite")
    fill(owner, note="<b>the new hire</b>")
    press(owner, "Make link")
    link = owner.locator("#secret").inner_text()
    press(owner, "Copy")
    assert owner.evaluate("String(getSelection())") == link
    check(owner, "secret")
    press(owner, "Done")
    expect(owner.get_by_text("<b>the new hire</b>")).to_be_visible()
    check(owner, "team")

    settings.OIDC_ISSUER = "https://provider.invalid"
    page = open_as(None, link, viewport={"width": 390, "height": 800}, color_scheme="dark")
    fill(page, username="newcomer", new_password="short", repeated="short")
    press(page, "Make my account")
    expect(page.get_by_role("alert")).to_contain_text("too short")
    check(page, "join")
    fill(page, new_password=NEW, repeated=NEW)
    press(page, "Make my account")
    expect(page.get_by_text("You are now in team ml.")).to_be_visible()

    page.goto("/account/")
    press(page, "New token")
    fill(page, name="laptop")
    page.get_by_label("Team").select_option("ml")
    check(page, "token-form", accessibility=False)
    press(page, "Make token")
    program = bearer(page.locator("#secret").inner_text())
    assert program.get("me/").data["token"]["team"] == "ml"
    press(page, "Done")
    check(page, "account")
    press(page, "Revoke laptop")
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert program.get("me/").status_code == 401


def test_an_admin_sets_up_a_user_a_team_and_a_robot_and_the_trail_shows_it(open_as, log_in):
    page = open_as("admin", "/users/")
    press(page, "New user")
    fill(page, username="pat", email="pat@example.com")
    press(page, "Add user")
    person = open_as(None, page.locator("#secret").inner_text())
    fill(person, new_password=NEW, repeated=NEW)
    check(person, "reset", accessibility=False)
    press(person, "Set password")
    expect(person.get_by_text("The password of pat is set.")).to_be_visible()
    check(person, "login")
    assert log_in("pat", NEW).status_code == 302

    page.goto("/teams/")
    press(page, "New team")
    fill(page, name="vision")
    press(page, "Add team")
    press(page, "Add a user")
    fill(page, username="pat")
    press(page, "Add")
    press(page, "Change role of pat")
    page.get_by_label("Role").select_option("owner")
    press(page, "Save")
    press(page, "New robot")
    fill(page, name="ci")
    press(page, "Add robot")
    press(page, "New token")
    fill(page, name="pipeline")
    press(page, "Make token")
    press(page, "Done")
    press(page, "Make it a viewer")
    expect(page.get_by_text("Viewer in team vision")).to_be_visible()
    check(page, "robot", accessibility=False)

    page.goto("/users/pat/")
    page.get_by_label("Active").uncheck()
    press(page, "Save")
    expect(page.get_by_text("vision (owner)")).to_be_visible()
    assert not User.objects.get(username="pat").is_active
    check(page, "user", accessibility=False)
    page.goto("/users/")
    check(page, "users")
    press(page, "Group mappings")
    fill(page, group="science")
    page.get_by_label("Team").select_option("vision")
    press(page, "Save mapping")
    check(page, "groups", accessibility=False)

    page.goto("/audit/")
    check(page, "audit")
    fill(page, action="robot", since="2020-01-01T00:00")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(2)
    with page.expect_download() as download:
        press(page, "CSV")
    assert download.value.path().read_text().count('"vision/ci"') == 2


def test_channels_are_added_and_the_log_follows_a_delivery(open_as, cast, settings):
    settings.EMAIL_HOST = "mail.invalid"
    page = open_as("admin", "/notifications/")
    press(page, "Signed webhook")
    fill(page, name="Release bot", url="https://receiver.invalid/hook")
    check(page, "channel-form")
    press(page, "Add channel")
    expect(page.locator("#secret")).to_contain_text("mw_")
    press(page, "Done")
    press(page, "E-mail")
    fill(page, name="On call", recipients="first@example.com, second@example.com")
    page.get_by_label("Team", exact=True).select_option("ml")
    press(page, "Add channel")
    notify("drift", [cast.ml], title="iris has drifted on production", text="", path="/services/")
    press(page, "Test Release bot")
    Delivery.objects.filter(event="test").update(state="failed", attempts=1, error="The receiver answered HTTP 500.")
    expect(page.get_by_text("HTTP 500")).to_be_visible()
    check(page, "notifications")
    press(page, "Send again")
    expect(page.get_by_role("button", name="Send again")).to_have_count(0)
    press(page, "Delete On call")
    expect(page.get_by_text("The channel is deleted.")).to_be_visible()
