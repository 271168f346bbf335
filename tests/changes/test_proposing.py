"""From a request to a change."""

import json

import pytest

from apps.audit.models import AuditEvent
from apps.changes.models import Change, PlanJob
from apps.configs.models import Rendering, Service
from apps.releases import plan_jobs
from tests.support.documents import answer, approve, gpus, propose, service

pytestmark = pytest.mark.usefixtures("places")


def test_a_change_has_an_item_and_a_gate_for_each_place(editor):
    change = propose(editor, service(namespace="models"), ["staging", "production"])

    assert (change["state"], change["outcome"], change["approvals_required"], change["approvals"]) == (
        "pending",
        None,
        1,
        [],
    )
    assert [(gate["environment"], gate["open"], gate["waiting_for"]) for gate in change["gates"]] == [
        ("staging", True, []),
        ("production", False, ["approver", "owner", "second_approver"]),
    ]
    staging, production = change["items"]
    assert (staging["state"], staging["service"], staging["revision"]) == ("applying", Service.objects.get().pk, 1)
    assert (production["state"], production["service"], production["action"]) == ("pending", None, "create")
    assert [body["kind"] for body in production["objects"]] == ["ConfigMap", "Deployment", "Service"]
    assert "+++ b/Deployment/resnet\n" in production["diff"]


def test_an_update_shows_its_diffs_and_a_summary_in_words(editor):
    propose(editor, service(deployment=gpus(1)), ["staging"])
    edited = service(deployment=gpus(2, replicas=2, image="tensorflow/serving:2.19.0"))

    (item,) = propose(editor, edited, ["staging"])["items"]

    assert item["summary"] == [
        "Replicas: 1 → 2",
        "Image: tensorflow/serving:2.20.0-gpu → tensorflow/serving:2.19.0",
        "GPUs: 1 → 4",
        "Extra GPUs during the rollout: up to 2",
        "Pods restart",
    ]
    assert "-  replicas: 1\n+  replicas: 2\n" in item["diff"]
    assert "+    replicas: 2\n" in item["document_diff"]
    assert (item["base_revision"], item["restarts"]) == (1, True)


@pytest.mark.parametrize("content_type", ["application/yaml", "text/plain", "application/x-www-form-urlencoded"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_raw_body_gives_the_same_plan_as_an_envelope(editor, content_type, encoding):
    expected = answer(
        editor.post("changes/?dry_run=true", {"manifest": service(), "clusters": ["staging", "production"]})
    )
    body = service().replace("\n", "\r\n").encode(encoding)
    plan = answer(
        editor.post("changes/?dry_run=true&cluster=staging&cluster=production", body, content_type=content_type)
    )
    assert plan["digest"] == expected["digest"]


def test_a_dry_run_gives_the_plan_of_the_real_change_and_stores_nothing(editor):
    events = AuditEvent.objects.count()
    plan = answer(editor.post("changes/?dry_run=true", {"manifest": service(), "clusters": ["production"]}))
    assert (Change.objects.count(), Rendering.objects.count(), AuditEvent.objects.count()) == (0, 0, events)

    change = propose(editor, service())
    assert plan == change | {"id": None, "created_at": None}


def test_a_bad_document_gets_every_fault_with_its_line_and_field_and_nothing_is_stored(editor):
    manifest = service("good") + service("bad", deployment={"replcas": 2}) + service("worse", runtime="nonesuch")
    lines = manifest.splitlines()

    refusal = propose(editor, manifest, ["staging"], 400)

    assert set(refusal) == {"code", "detail", "errors"}
    assert [(each["document"], each["field"], lines[each["line"] - 1].strip()) for each in refusal["errors"]] == [
        (2, "spec.deployment.replcas", "replcas: 2"),
        (3, "spec.runtime", "runtime: nonesuch"),
    ]
    assert (Change.objects.count(), Service.objects.count()) == (0, 0)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "manifest"),
        ({"manifest": service()}, "clusters"),
        ({"manifest": service(), "clusters": "staging"}, "clusters"),
    ],
)
def test_a_bad_envelope_names_its_field(editor, body, field):
    assert answer(editor.post("changes/", body), 400)["errors"][0]["field"] == field


def test_an_oversized_body_is_refused(editor, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert (
        answer(editor.post("changes/?cluster=staging", "#" * 101, content_type="text/yaml"), 400)["code"] == "too_large"
    )


def test_another_teams_namespace_reads_like_a_missing_one(editor):
    hidden, missing = (propose(editor, service(namespace=name), status=400) for name in ("other", "nowhere"))
    assert json.dumps(hidden).replace("other", "nowhere") == json.dumps(missing)
    assert hidden["errors"][0]["field"] == "metadata.namespace"


def test_a_viewer_cannot_propose(api, cast):
    propose(api(cast.viewer), service(), status=403)


@pytest.mark.parametrize(
    "role",
    [
        {"env": [{"name": "HF_TOKEN", "value": "open-sesame"}]},
        {"args": ["--api-key=open-sesame"]},
        {"args": ["--api-key", "open-sesame"]},
        {"env": [{"name": "DB", "value": "postgres://me:open-sesame@db/x"}]},
    ],
)
@pytest.mark.parametrize("prefer", ["", "respond-async"])
def test_a_document_that_holds_a_credential_is_refused_without_repeating_it(editor, role, prefer):
    body = {"manifest": service(deployment=role), "clusters": ["staging"]}
    refusal = answer(editor.post("changes/", body, HTTP_PREFER=prefer), 400)
    assert "secretKeyRef" in refusal["detail"]
    assert "open-sesame" not in json.dumps(refusal)
    assert not PlanJob.objects.exists()


def test_references_to_secrets_and_lookalike_names_are_no_credentials(editor):
    env = [
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "token"}}},
        {"name": "MAX_TOKENS", "value": "9"},
    ]
    role = {"env": env, "args": ["--api-key=$(KEY)"], "imagePullSecrets": [{"name": "registry"}]}
    propose(editor, service(modelUri="s3://bucket/model", modelSecret="s3", deployment=role))


def test_posting_again_gives_the_open_change_with_its_approvals(editor, api, cast, places):
    places.production.environment.approvals_required = 2
    places.production.environment.save()
    change = propose(editor, service(), ["staging", "production"])
    approve(api(cast.approver), change)

    again = propose(editor, "# only a comment more\n" + service(), ["staging", "production"], 200)

    assert (again["id"], len(again["approvals"]), Change.objects.count()) == (change["id"], 1, 1)


def test_posting_what_is_on_its_way_gives_its_change_and_what_has_landed_gives_none(editor, land):
    change = propose(editor, service(), ["staging"])
    assert propose(editor, service(), ["staging"], 200)["id"] == change["id"]
    land()

    nothing = propose(editor, service(), ["staging"], 200)

    assert (nothing["id"], nothing["state"], nothing["items"][0]["action"]) == (None, "applied", "none")


def test_a_withdrawn_change_can_be_proposed_anew(editor):
    change = propose(editor, service())
    answer(editor.post(f"changes/{change['id']}/withdraw/"))
    assert propose(editor, service())["id"] != change["id"]


def test_an_idempotency_key_repeats_its_change_even_after_the_service_has_moved_on(editor):
    def post(manifest, status):
        return answer(
            editor.post("changes/", {"manifest": manifest, "clusters": ["staging"]}, HTTP_IDEMPOTENCY_KEY="k"), status
        )

    first = post(service(), 201)
    propose(editor, service(deployment={"replicas": 2}), ["staging"])

    assert post(service(), 200)["id"] == first["id"]
    assert post(service("another"), 409)["code"] == "key_reused"
    assert Service.objects.get().generation == 2


def test_an_edit_from_an_outdated_revision_is_a_conflict(editor):
    propose(editor, service(), ["staging"], base_revision=0)
    propose(editor, service(deployment={"replicas": 2}), ["staging"], base_revision=1)
    assert (
        propose(editor, service(deployment={"replicas": 3}), ["staging"], 409, base_revision=1)["code"]
        == "outdated_base"
    )


def test_two_services_cannot_make_the_same_object(editor):
    split = service("llm", runtime="vllm", modelUri="hf://a/b", prefillDeployment={}, decodeDeployment={})
    assert "makes Deployment/llm-decode too" in propose(editor, split + service("llm-decode"), status=400)["detail"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_background_plan_is_polled_until_it_holds_the_answer(editor, api, cast, dry_run):
    body = {"manifest": service(), "clusters": ["production"]}
    response = editor.post(f"changes/?dry_run={dry_run}", body, HTTP_PREFER="respond-async")
    job = answer(response, 202)
    assert (job["state"], job["change"], response["Location"]) == ("planning", None, job["url"])

    for _ in range(2):
        plan_jobs.plan(job["id"])

    done = answer(editor.get(job["url"]))
    assert (done["state"], done["change"]["state"], done["change"]["id"] is None) == ("done", "pending", dry_run)
    assert Change.objects.count() == (not dry_run)
    assert api(cast.approver).get(job["url"]).status_code == 404


def test_a_background_plan_that_fails_holds_the_error(editor):
    job = answer(
        editor.post("changes/", {"manifest": service(), "clusters": ["nowhere"]}, HTTP_PREFER="respond-async"), 202
    )
    plan_jobs.plan(job["id"])
    done = answer(editor.get(job["url"]))
    assert (done["state"], done["error"]["errors"][0]["field"]) == ("failed", "clusters")


def test_a_safeguard_in_an_unexpected_place_is_honoured_or_refused_but_never_passed_over(editor):
    assert propose(editor, service(), ["staging"], 200, dry_run=True)["id"] is None
    assert propose(editor, service(), ["staging"], 400, base_revison=1)["errors"][0]["field"] == "base_revison"
    assert not Service.objects.exists()
    route = f"services/{propose(editor, service(), ['staging'])['items'][0]['service']}/"

    answer(editor.delete(f"{route}?dry_run=true"), 400)
    first = answer(editor.delete(route, {"keep_objects": True}), 202)

    assert answer(editor.delete(route), 202)["id"] == first["id"]
    assert Service.objects.get().removal == "keep_objects"


def test_a_credential_beside_the_document_is_not_stored_either(editor):
    assert propose(editor, service(), status=400, source_url="https://ci:open-sesame@git.example.com/x")["errors"]
    assert "comment on line" in propose(editor, service() + "# --api-key=open-sesame\n", status=400)["detail"]
    propose(editor, service() + "# token: ask the platform team\n", title="Use HF_TOKEN=open-sesame")
    assert "open-sesame" not in json.dumps(list(Change.objects.values_list("title", "request")))


def test_an_override_for_a_place_that_does_not_exist_is_warned_of(editor):
    overrides = [{"environment": name, "spec": {"deployment": {"replicas": 2}}} for name in ("staging", "prod")]
    warning, _no_dry_run = propose(editor, service(overrides=overrides))["items"][0]["warnings"]
    assert "no environment prod; they have production, staging" in warning


def test_a_deletion_that_has_not_landed_can_still_be_turned_into_leaving_the_objects(editor):
    route = f"services/{propose(editor, service(), ['staging'])['items'][0]['service']}/"
    answer(editor.delete(route), 202)
    answer(editor.delete(f"{route}?keep_objects=true"), 202)
    assert Service.objects.get().removal == "keep_objects"


def test_planning_an_old_deletion_again_spares_the_service_that_was_made_since(editor):
    route = f"services/{propose(editor, service(), ['staging'])['items'][0]['service']}/"
    deletion = answer(editor.delete(route), 202)
    propose(editor, service(), ["staging"])
    answer(editor.post(f"changes/{deletion['id']}/replan/"), 409)


def test_the_summary_of_an_update_begins_with_the_model(editor):
    propose(editor, service(), ["staging"])
    (item,) = propose(editor, service(modelUri="pvc://demo-models/other"), ["staging"])["items"]
    assert item["summary"][0] == "Model location: pvc://demo-models/iris → pvc://demo-models/other"
