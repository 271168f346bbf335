"""An admin's way through the pages, in a real browser, against the real API server."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from apps.clusters.models import Cluster, Environment, Freeze, Namespace
from tests.places.kubeconfigs import kubeconfig
from tests.support.browser import screenshot


@pytest.fixture
def page(visit, live_server, client, cast, settings):
    client.force_login(cast.admin)
    opened, name = visit(live_server.url), settings.SESSION_COOKIE_NAME
    opened.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
    return opened


def press(page, name, role="button"):
    page.get_by_role("main").get_by_role(role, name=name, exact=True).click()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"#id_{name}").fill(value)


def test_an_admin_is_led_from_an_empty_install_to_a_working_namespace(page, staging, account):
    page.goto("/clusters/")
    screenshot(page, "places-empty")
    press(page, "Register a cluster", "link")
    screenshot(page, "places-register-token")
    press(page, "Kubeconfig", "link")
    config = kubeconfig(server=staging.server, ca=staging.ca, user={"token": account.token}, contexts=["a", "b"])
    upload = {"name": "config", "mimeType": "text/plain", "buffer": json.dumps(config).encode("utf-16")}
    page.get_by_label("Kubeconfig").set_input_files(upload)
    fill(page, name="east", prometheus_url=staging.prometheus_url)
    press(page, "Register")
    expect(page.get_by_text("has several contexts")).to_be_visible()
    assert account.token not in page.content()
    screenshot(page, "places-register-context")
    page.get_by_label("Context").select_option("b")
    press(page, "Register")

    press(page, "go on with the set-up", "link")
    press(page, "Create an environment", "link")
    fill(page, name="live")
    screenshot(page, "places-environment-form")
    press(page, "Create")
    screenshot(page, "places-last-step")
    press(page, "Grant a namespace", "link")
    fill(page, name=account.granted)
    page.get_by_label("Team").select_option("ml")
    page.get_by_label("Environment").select_option("live")
    screenshot(page, "places-grant")
    press(page, "Grant")

    press(page, "Check rights", "link")
    expect(page.get_by_text("Modelward has all the rights that it needs.")).to_be_visible()
    expect(page.get_by_text("Prometheus answers.")).to_be_visible()
    screenshot(page, "places-check")
    press(page, "RBAC manifest", "link")
    with page.expect_navigation():
        page.get_by_label("Nodes").select_option("true")
    screenshot(page, "places-rbac")
    with page.expect_download() as download:
        press(page, "Download", "link")
    assert "modelward-nodes" in download.value.path().read_text()


def test_an_admin_sets_a_policy_freezes_and_pauses(page, places):
    Cluster.objects.filter(name="staging").update(reachable=True, last_seen_at=timezone.now())
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/clusters/staging/namespaces/models/policy/")
    fill(page, gpu_quota="8", secrets="team-*, hub", registries="ghcr.io/ü")
    press(page, "Save")
    expect(page.locator("#id_registries_error")).to_contain_text("ASCII")
    screenshot(page, "places-policy-form")
    fill(page, registries="ghcr.io/acme")
    press(page, "Save")
    expect(page.get_by_text("The pod policy is saved.")).to_be_visible()
    policy = Namespace.objects.get(pk=places.staging.models.pk).pod_policy
    assert policy == {"gpu_quota": 8, "secrets": ["team-*", "hub"], "registries": ["ghcr.io/acme"]}
    screenshot(page, "places-namespace")

    page.goto("/environments/production/")
    press(page, "Freeze every week", "link")
    fill(page, reason="Weekend", start_time="18:00", end_time="09:00")
    page.get_by_label("Fri").check()
    screenshot(page, "places-freeze-weekly")
    press(page, "Add the freeze")
    press(page, "Freeze once", "link")
    fill(page, reason="Launch", starts_at="2020-01-01T09:00", ends_at="2100-01-01T09:00")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    screenshot(page, "places-freeze-once")
    press(page, "Add the freeze")
    expect(page.get_by_text("1 Jan 2020, 09:00 to 1 Jan 2100, 09:00")).to_be_visible()
    assert Freeze.objects.get(reason="Launch").ends_at.hour == 0
    screenshot(page, "places-environment")
    page.get_by_role("row", name="Launch").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Launch")).to_have_count(0)

    page.goto("/clusters/staging/")
    press(page, "Pause writes")
    expect(page.get_by_text("are paused")).to_be_visible()
    screenshot(page, "places-cluster")
    press(page, "Resume writes")
    expect(page.get_by_text("Writes to staging are resumed.")).to_be_visible()
    assert not Cluster.objects.get(name="staging").writes_paused


def test_the_other_forms_save_what_was_typed(client, cast, places):
    client.force_login(cast.admin)
    client.post("/clusters/staging/scraping/", {"scrape": "podmonitor", "monitor_labels": "release = prom\r\nitems=b"})
    client.post("/clusters/staging/login/", {"server": "https://staging.invalid", "token": "t"})
    client.post("/environments/staging/edit/", {"approvals_required": 3, "second_team": cast.other.pk})
    moved = {"team": cast.other.pk, "environment": places.production.environment.pk}
    client.post("/clusters/staging/namespaces/models/edit/", moved)

    assert "release=prom" in client.get("/clusters/staging/").text
    assert Cluster.objects.get(name="staging").has_credentials
    assert Environment.objects.get(name="staging").second_team == cast.other
    assert Namespace.objects.get(pk=places.staging.models.pk).team == cast.other


def test_an_upload_that_is_no_kubeconfig_is_refused_beside_its_field(client, cast):
    client.force_login(cast.admin)
    for typed, cause in [
        ({"kubeconfig": SimpleUploadedFile("a", b"hello")}, "not a kubeconfig"),
        ({"held": "é"}, "Choose"),
    ]:
        answer = client.post("/clusters/-/register/?way=kubeconfig", {"name": "east", **typed})
        assert cause in answer.context["form"].errors["kubeconfig"][0]


def test_removing_takes_the_name_and_shows_why_it_is_refused(client, cast, places):
    client.force_login(cast.admin)
    assert "Revoke them first" in client.post("/clusters/staging/remove/", {"name": "staging"}).text
    assert "This is not models" in client.post("/clusters/staging/namespaces/models/revoke/", {"name": "x"}).text
    for name in ("models", "other"):
        client.post(f"/clusters/staging/namespaces/{name}/revoke/", {"name": name})
    assert client.post("/clusters/staging/remove/", {"name": "staging"}).url == "/clusters/"
    assert client.post("/environments/staging/remove/", {"name": "staging"}).url == "/environments/"
    assert [str(each) for each in (*Cluster.objects.all(), *Environment.objects.all())] == ["production"] * 2
