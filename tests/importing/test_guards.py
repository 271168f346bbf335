"""What discovery shows, and what an import must leave alone. On a real cluster, with delivery run by hand."""

from datetime import timedelta

import pytest
import yaml
from django.utils import timezone

from apps.delivery.models import Delivery
from controlplane.domain.convert import convert_file
from controlplane.domain.ownership import OWNER_ANNOTATION
from controlplane.domain.rbac import MANAGE
from controlplane.sandbox.installation import program
from controlplane.sandbox.tools import HELM
from tests.importing.workloads import (
    autoscaler,
    config_map,
    create,
    deliver,
    deployment,
    discovered,
    front,
    managers,
    mounting,
    propose_import,
    route,
    text_of,
)
from tests.support.documents import answer, preset, reread, service
from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_postgres
TOKEN = "hf_" + "q7" * 15


@pytest.fixture
def site(idle_site):
    return idle_site


def child_of(parent):
    reference = {key: parent[key] for key in ("apiVersion", "kind")} | {"controller": True}
    return {"ownerReferences": [reference | {key: parent["metadata"][key] for key in ("name", "uid")}]}


def is_untouched(site, *keys):
    return all(OWNER_ANNOTATION not in site.live(*key)["metadata"].get("annotations", {}) for key in keys)


def allow(site, *verbs):
    role = site.admin.get(site.admin.path("rbac.authorization.k8s.io/v1", "Role", site.name, site.name))
    site.admin.replace(role | {"rules": [rule | {"verbs": verbs} for rule in role["rules"]]})


def test_discovery_needs_only_reading_rights_and_shows_no_secret_no_child_and_no_other_team(site, cast, api):
    from apps.clusters.actions import grant_namespace

    site.propose(service("ours"))
    deliver(site)
    (parent,) = create(site, config_map())
    job = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}}
    create(
        site,
        deployment(pod=mounting()),
        job | {"spec": deployment(pod=mounting())["spec"]["template"]["spec"]},
        deployment("web", "nginx:1"),
        deployment("child", metadata=child_of(parent)),
        deployment("leaky", env=[{"name": "HF_TOKEN", "value": TOKEN}]),
        deployment("theirs", metadata={"annotations": {OWNER_ANNOTATION: "elsewhere/theirs/Deployment/theirs"}}),
    )
    grant_namespace(
        actor=cast.admin, cluster=site.cluster, name="closed", team=cast.other, environment=site.environment
    )
    allow(site, "get", "list")

    found = discovered(site)

    assert list(found) == ["leaky", "legacy", "theirs"]
    assert (found["legacy"]["runtime"], found["legacy"]["objects"]) == ("tensorflow-serving", ["Deployment/legacy"])
    assert "another Modelward installation" in found["theirs"]["obstacle"]
    assert list(discovered(site, all="true")) == ["leaky", "legacy", "theirs", "web"]
    assert "imported:" in answer(site.client.get(route(site)))["document"]
    leaky = answer(site.client.get(route(site, "leaky")))
    assert (leaky["document"], "credential" in leaky["obstacle"]) == (None, True)
    assert TOKEN not in str([found, leaky, propose_import(site, "leaky", 409)])
    assert propose_import(site, "theirs", 409)["code"] == "not_importable"
    assert propose_import(site, "child", 404)
    outside = answer(api(cast.outsider).get(f"clusters/{site.cluster.name}/discovered/"))
    assert (outside["results"], {each["namespace"] for each in outside["problems"]}) == ([], {"closed"})
    assert answer(api(cast.outsider).get(f"clusters/{site.cluster.name}/discovered/?namespace={site.name}"), 404)


def test_with_reading_rights_an_import_has_a_plan_and_waits_for_more(site, cast, api):
    before = create(site, deployment(pod=mounting()), config_map(), front(), autoscaler())[0]["spec"]
    allow(site, "get", "list")
    wait_for(lambda: propose_import(site, status=200, dry_run=True)["items"][0]["dry_run"] == "skipped", "less rights")
    document = answer(site.client.get(route(site)))["document"]
    assert "containers[main].image" in site.propose(document.replace("2.20.0", "2.19.0"), 400)["detail"]
    create(site, deployment("twice", env=[{"name": "LEVEL", "value": value} for value in "12"]))

    change, unfit = propose_import(site), propose_import(site, "twice")
    deliver(site)

    (item,) = reread(site.client, change)["items"]
    assert (item["state"], item["restarts"], item["diff"]) == ("applying", False, "")
    assert "no change, no restart" in item["summary"][0]
    assert ["may only read" in each for each in item["warnings"]].count(True) == 1
    allow(site, *MANAGE)

    def has_settled():
        # A check that finds the rights complete ends even the longest wait.
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now() + timedelta(minutes=5))
        api(cast.admin).post(f"clusters/{site.cluster.name}/check/")
        deliver(site)
        return [reread(site.client, each)["state"] for each in (change, unfit)] == ["applied", "failed"]

    wait_for(has_settled, "the imports")
    assert is_untouched(site, ("Deployment", "twice"))
    assert (site.live(name="legacy")["spec"], managers(site.live(name="legacy"))) == (before, {"modelward"})


def test_an_imported_config_map_outlives_an_edit_that_drops_it_and_the_service_too(site):
    create(site, deployment(envFrom=[{"configMapRef": {"name": "settings"}}]), config_map())
    whole = answer(site.client.get(route(site)))["document"]
    without = yaml.safe_load(whole)
    del without["spec"]["imported"]["configMaps"]
    without["spec"]["patches"] = [each for each in without["spec"]["patches"] if each["kind"] != "ConfigMap"]
    summaries = []

    for text in (whole, yaml.safe_dump(without), whole, None):
        change = site.propose(text) if text else answer(site.client.delete(site.route(name="legacy")), 202)
        deliver(site)
        assert reread(site.client, change)["state"] == "applied"
        assert site.live("ConfigMap", "settings")["data"] == {"batch": "8"}
        summaries.append(change["items"][0]["summary"])

    assert ["Leaves ConfigMap/settings in place" in each for each in summaries] == [False, True, False, True]
    assert is_untouched(site, ("ConfigMap", "settings"))
    assert site.all("Deployment") == []


def test_an_edit_or_a_namesake_after_the_plan_fails_the_import_and_touches_nothing(site):
    _, original = create(site, front(), deployment())
    edit = {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "tensorflow/serving:2.19.0"}]}}}}

    def replace():
        site.admin.delete(original)
        create(site, deployment(image="tensorflow/serving:2.19.0"))

    for meddle in (lambda: site.edit(edit, name="legacy"), replace):
        change = propose_import(site)
        meddle()
        deliver(site)
        (item,) = reread(site.client, change)["items"]
        assert item["state"] == "failed"
        assert "after this import was planned" in item["error"]
        assert is_untouched(site, ("Deployment", "legacy"), ("Service", "legacy"))

    change = propose_import(site)
    deliver(site)
    assert reread(site.client, change)["state"] == "applied"
    assert site.live(name="legacy")["spec"]["template"]["spec"]["containers"][0]["image"].endswith("2.19.0")


def test_an_approval_names_the_very_objects_but_an_autoscaler_may_go_on_scaling(site):
    (parent,) = create(site, config_map())
    first, _ = create(site, deployment(), autoscaler(**child_of(parent)))
    digests = [propose_import(site, status=200, dry_run=True)["digest"] for _ in range(2)]
    site.admin.delete(first)
    create(site, deployment())

    change = propose_import(site)
    site.edit({"spec": {"replicas": 4}}, name="legacy")
    deliver(site)

    assert digests[0] == digests[1] != change["digest"]
    assert reread(site.client, change)["state"] == "applied"
    assert site.live(name="legacy")["spec"]["replicas"] == 4


def test_under_a_quota_a_workload_with_an_autoscaler_of_its_own_counts_at_a_stated_maximum(site):
    (parent,) = create(site, config_map())
    create(site, deployment(resources={"limits": {"nvidia.com/gpu": "1"}}), autoscaler(**child_of(parent)))
    assert "Replicas: left to the cluster" in propose_import(site, status=200, dry_run=True)["items"][0]["summary"]
    site.namespace.pod_policy = {"gpu_quota": 8}
    site.namespace.save()
    assert "quota cannot count its pods" in propose_import(site, status=400)["detail"]
    document = yaml.safe_load(answer(site.client.get(route(site)))["document"])
    document["spec"]["deployment"]["replicas"] = 5
    document["spec"]["drift"] = {"ignore": [{"path": "spec.replicas"}]}

    change = site.propose(yaml.safe_dump(document))
    deliver(site)

    assert (reread(site.client, change)["state"], change["items"][0]["gpus_after"]) == ("applied", 5)
    assert site.live(name="legacy")["spec"]["replicas"] == 2


def test_a_document_gets_only_objects_that_it_asks_for_describes_exactly_and_no_service_has(site):
    create(site, deployment())
    site.propose(preset("pool", deployment={"nodeSelector": {"pool": "gpu"}}))
    site.namespace.default_preset = "pool"
    site.namespace.save()

    def refusal(document):
        return site.propose(document, 400)["detail"]

    stale, moved = deployment(image="tensorflow/serving:2.1.0"), deployment("other")
    moved["metadata"]["name"] = "legacy"
    assert "belongs to someone else" in refusal(service("legacy"))
    assert "in spec.template.spec.containers[main].image" in refusal(convert_file(text_of(stale)).text)
    assert "in spec.selector" in refusal(convert_file(text_of(moved)).text)
    create(site, deployment("twice", env=[{"name": "LEVEL", "value": value} for value in "12"]))
    assert "duplicate entries" in propose_import(site, "twice", 400)["detail"]
    site.propose(service("taken"))
    assert propose_import(site, status=400, service="taken")["errors"][0]["field"] == "service"
    assert propose_import(site, status=400, dryrun=True)["errors"][0]["field"] == "dryrun"

    document = answer(site.client.get(route(site)))["document"]
    propose_import(site, service="first")
    deliver(site)
    assert "the service first" in refusal(document)
    site.edit({"metadata": {"annotations": {OWNER_ANNOTATION: None}}}, name="legacy")
    assert "the service first" in refusal(document)


def test_a_helm_release_is_imported_after_the_offered_steps(site, shell, tmp_path):
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: model, version: 1.0.0}")
    (tmp_path / "chart/templates/all.yaml").write_text(text_of(deployment(), front()))
    helm = f"HOME={tmp_path} {program(HELM, 'helm')} -n {site.name}"
    shell(f"{helm} install shop {tmp_path}/chart")
    before = site.live(name="legacy")["spec"]
    found = discovered(site)["legacy"]
    assert found["claimed_by"] == {"tool": "helm", "kind": "release", "name": "shop"}
    assert "Helm (release shop)" in propose_import(site, status=400, take_from="flux")["detail"]

    shell("\n".join(step["command"] for step in found["steps"]))
    propose_import(site)
    deliver(site)

    assert shell(f"{helm} list --short") == ""
    assert (site.live(name="legacy")["spec"], managers(site.live(name="legacy"))) == (before, {"modelward"})


def test_taking_it_from_argo_cd_knowingly_removes_the_mark_by_which_it_prunes(site):
    mark = {"argocd.argoproj.io/tracking-id": f"shop:apps/Deployment:{site.name}/legacy"}
    create(site, deployment(metadata={"annotations": mark}), manager="argocd-controller")
    assert "Argo CD (Application shop)" in site.propose(convert_file(text_of(deployment())).text, 400)["detail"]

    change = propose_import(site, take_from="argocd")
    deliver(site)

    assert "taken from Argo CD" in str(change["items"][0]["warnings"])
    live = site.live(name="legacy")
    assert (mark.keys() & live["metadata"]["annotations"].keys(), managers(live)) == (set(), {"modelward"})
