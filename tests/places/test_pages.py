"""The pages for places, with no browser. The trial morning walks through them in one."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.sealing import unseal
from apps.audit.models import AuditEvent
from apps.clusters.models import Cluster, Environment, Freeze, Namespace
from tests.places.kubeconfigs import kubeconfig


@pytest.fixture
def pages(client, cast):
    client.force_login(cast.admin)
    return client


def untouched(form):
    """What a browser sends when nothing is typed."""
    return {field.name: field.value() for field in form if field.value() not in (None, False)}


def test_a_kubeconfig_with_several_contexts_is_kept_while_one_is_chosen(pages):
    config = kubeconfig(server="https://east.invalid", user={"token": "the-secret"}, contexts=["a", "b"])
    upload = SimpleUploadedFile("config", json.dumps(config).encode("utf-16"))
    asked = pages.post("/clusters/-/register/?way=kubeconfig", {"name": "east", "kubeconfig": upload})
    assert "has several contexts" in asked.text
    assert "the-secret" not in asked.text

    chosen = {"name": "east", "held": asked.context["form"]["held"].value(), "context": "b"}
    assert pages.post("/clusters/-/register/?way=kubeconfig", chosen).url == "/clusters/east/check/"
    assert Cluster.objects.get().has_credentials


def test_a_refused_registration_keeps_its_token_unseen_but_takes_no_stored_one(pages):
    url, typed = "/clusters/-/register/", {"server": "https://east.invalid"}
    refused = pages.post(url, {**typed, "name": "East!", "token": "the-secret"})
    assert "the-secret" not in refused.text
    pages.post(url, {**typed, "name": "east", "held": refused.context["form"]["held"].value()})
    stored = Cluster.objects.get().credentials
    assert unseal(stored)["token"] == "the-secret"

    assert pages.post(url, {"name": "west", "server": "https://west.invalid", "held": stored}).status_code == 400


def test_a_pod_policy_is_refused_beside_its_field_and_then_saved(pages, places):
    url = "/clusters/staging/namespaces/models/policy/"
    typed = {**untouched(pages.get(url).context["form"]), "gpu_quota": "8", "secrets": "team-*, hub"}
    refused = pages.post(url, {**typed, "registries": "ghcr.io/ü"})
    assert "ASCII" in refused.context["form"].errors["registries"][0]
    assert "team-*, hub" in refused.text

    pages.post(url, {**typed, "registries": "ghcr.io/acme"})
    policy = Namespace.objects.get(pk=places.staging.models.pk).pod_policy
    assert policy == {"gpu_quota": 8, "secrets": ["team-*", "hub"], "registries": ["ghcr.io/acme"]}


def test_freezes_are_added_edited_in_their_own_zone_and_removed(pages, places):
    url = "/environments/production/"
    weekly = {"reason": "Weekend", "time_zone": "UTC", "weekdays": ["fri"], "start_time": "18:00", "end_time": "09:00"}
    once = {"reason": "Launch", "time_zone": "Asia/Tokyo", "starts_at": "2020-01-01T09:00"}
    pages.post(f"{url}freezes/weekly/", weekly)
    pages.post(f"{url}freezes/once/", {**once, "ends_at": "2100-01-01T09:00"})
    launch = Freeze.objects.get(reason="Launch")
    assert launch.ends_at.hour == 0
    assert 'value="2100-01-01T09:00"' in pages.get(f"{url}freezes/{launch.pk}/edit/").text

    pages.post(f"{url}freezes/{launch.pk}/edit/", {**once, "ends_at": "2100-02-01T09:00"})
    assert "1 Jan 2020, 09:00 to 1 Feb 2100, 09:00" in pages.get(url).text
    assert AuditEvent.objects.get(action="freeze.updated").detail.keys() == {"id", "ends_at"}
    pages.post(f"{url}freezes/{launch.pk}/remove/")
    assert [freeze.reason for freeze in Freeze.objects.all()] == ["Weekend"]


def test_a_freeze_is_changed_in_part_over_rest(admin, places):
    weekly = {"reason": "Weekend", "weekdays": ["fri"], "start_time": "18:00", "end_time": "09:00"}
    made = admin.post("environments/production/freezes/", weekly).json()
    url = f"environments/production/freezes/{made['id']}/"
    assert admin.patch(url, {"weekdays": ["sat", "fri"]}).json() == {**made, "weekdays": ["fri", "sat"]}
    assert admin.patch(url, {"ends_at": "2100-01-01T09:00"}).status_code == 400
    assert admin.get(url).json()["ends_at"] is None


def test_verification_is_given_in_fields_and_survives_an_edit_of_something_else(pages, places):
    url, staging = "/environments/staging/edit/", Environment.objects.filter(name="staging")
    typed = {
        "approvals_required": 0,
        "error_rate": "1%",
        "latency_increase": "20%",
        "min_requests": 5,
        "rollback": "on",
    }
    refused = pages.post(url, {**typed, "soak": "soon"})
    assert list(refused.context["form"].errors) == ["soak"]
    assert [fold.is_open for fold in refused.context["form"].folds()] == [False, False, False, True]

    pages.post(url, typed)
    demand = {"errorRate": {"max": "1%"}, "latency": {"maxIncrease": "20%"}, "minRequests": 5, "rollback": True}
    for stored, kept in [(None, demand), ({"enabled": True}, {"soak": "5m"})]:
        if stored:
            staging.update(verification=stored)
        assert (
            pages.post(url, {**untouched(pages.get(url).context["form"]), "approvals_required": 2}).status_code == 302
        )
        assert staging.get().verification == kept
    pages.post(url, {"approvals_required": 2})
    assert staging.get().verification is None


def test_writes_are_paused_and_resumed(pages, places):
    assert "are paused" in pages.post("/clusters/staging/pause/", follow=True).text
    assert "are resumed" in pages.post("/clusters/staging/resume/", follow=True).text
    assert not Cluster.objects.get(name="staging").writes_paused


def test_the_rights_of_an_in_cluster_login_are_given_as_values_of_the_chart(pages, places):
    Cluster.objects.filter(name="staging").update(login=Cluster.Login.IN_CLUSTER)
    assert 'namespaces: ["models", "other"]' in pages.get("/clusters/staging/rbac/").text
    assert "namespaces: [" not in pages.get("/clusters/production/rbac/").text


def test_a_read_only_manifest_has_no_verb_that_writes(admin, places):
    objects = admin.get("clusters/staging/rbac/", {"read_only": "true"}).json()["items"]
    verbs = {verb for body in objects for rule in body.get("rules", []) for verb in rule["verbs"]}
    assert verbs == {"get", "list", "watch"}


def test_the_other_forms_save_what_was_typed(pages, cast, places):
    pages.post("/clusters/staging/scraping/", {"scrape": "podmonitor", "monitor_labels": "release = prom\r\nitems=b"})
    pages.post("/clusters/staging/login/", {"server": "https://staging.invalid", "token": "t"})
    pages.post("/environments/staging/edit/", {"approvals_required": 3, "second_team": cast.other.pk})
    moved = {"team": cast.other.pk, "environment": places.production.environment.pk}
    pages.post("/clusters/staging/namespaces/models/edit/", moved)

    assert "release=prom" in pages.get("/clusters/staging/").text
    assert Cluster.objects.get(name="staging").has_credentials
    assert Environment.objects.get(name="staging").second_team == cast.other
    assert Namespace.objects.get(pk=places.staging.models.pk).team == cast.other


def test_an_upload_that_is_no_kubeconfig_is_refused_beside_its_field(pages, cast):
    for typed, cause in [
        ({"kubeconfig": SimpleUploadedFile("a", b"hello")}, "not a kubeconfig"),
        ({"held": "é"}, "Choose"),
    ]:
        answer = pages.post("/clusters/-/register/?way=kubeconfig", {"name": "east", **typed})
        assert cause in answer.context["form"].errors["kubeconfig"][0]


def test_removing_takes_the_name_and_shows_why_it_is_refused(pages, cast, places):
    assert "Revoke them first" in pages.post("/clusters/staging/remove/", {"name": "staging"}).text
    assert "This is not models" in pages.post("/clusters/staging/namespaces/models/revoke/", {"name": "x"}).text
    for name in ("models", "other"):
        pages.post(f"/clusters/staging/namespaces/{name}/revoke/", {"name": name})
    assert pages.post("/clusters/staging/remove/", {"name": "staging"}).url == "/clusters/"
    assert pages.post("/environments/staging/remove/", {"name": "staging"}).url == "/environments/"
    assert [str(each) for each in (*Cluster.objects.all(), *Environment.objects.all())] == ["production"] * 2
