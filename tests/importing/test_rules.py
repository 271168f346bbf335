"""The pure rules of discovery and import."""

import shlex

import pytest

from controlplane.domain.importing.discovery import Inventory, survey
from controlplane.domain.importing.documents import preview_of
from controlplane.domain.importing.tools import claim_on, steps_to_let_go, without_claim
from controlplane.domain.importing.watching import ImportedWorkloads
from controlplane.domain.ownership import Owner, generation_of
from controlplane.domain.rendering import SERVICE_LABEL, Workload
from tests.importing.workloads import autoscaler, config_map, deployment, front, mounting

HELM = {
    "labels": {"app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": "shop"},
    "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "models"},
}
BY_ARGO = {"managedFields": [{"manager": "argocd-controller"}]}
CLAIMS = {
    "Helm (release shop)": HELM,
    "Flux (HelmRelease shop)": HELM | {"labels": HELM["labels"] | {"helm.toolkit.fluxcd.io/name": "shop"}},
    "Flux (Kustomization apps)": {"labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}},
    "Argo CD (Application a)": {"annotations": {"argocd.argoproj.io/tracking-id": "a:apps/Deployment:models/legacy"}},
    "Argo CD (Application b)": {"labels": {"argocd.argoproj.io/instance": "b"}},
    "Argo CD (Application shop)": {"labels": HELM["labels"], **BY_ARGO},
}


def live(body, **metadata):
    return {**body, "metadata": {"namespace": "models", "uid": "u", **body["metadata"], **metadata}}


def found_among(*objects, entries=None):
    return survey([live(body) for body in objects], Inventory("here", entries or {}))


@pytest.mark.parametrize(("owner", "marks"), CLAIMS.items())
def test_a_tools_marks_are_recognised_and_the_last_step_removes_just_them(owner, marks):
    body = live(deployment(), **marks)
    claim = claim_on(body)

    removed = {word[:-1] for word in shlex.split(steps_to_let_go(claim, [body])[-1].command) if word.endswith("-")}

    assert str(claim) == owner
    assert removed == {*claim.labels, *claim.annotations} != set()
    assert claim_on(without_claim(body)) is None


def test_a_charts_instance_label_stays_if_argo_cd_tracks_by_annotation():
    body = live(deployment(), labels=HELM["labels"], **CLAIMS["Argo CD (Application a)"])
    assert without_claim(body)["metadata"]["labels"] == HELM["labels"]


def test_a_chart_applied_with_kubectl_has_no_owner():
    assert claim_on(live(deployment(), labels=HELM["labels"])) is None


@pytest.mark.parametrize("marks", CLAIMS.values())
def test_no_step_edits_an_inference_service_since_that_would_restart_it(marks):
    body = live({"kind": "InferenceService", "metadata": {"name": "iris"}}, **marks)
    steps = steps_to_let_go(claim_on(body), [body])
    assert not [step for step in steps if "inferenceservices" in (step.command or "")]
    assert "take_from" in steps[-1].text
    assert without_claim(body) == body


def test_a_name_from_the_cluster_stays_one_word_in_a_command():
    body = live(deployment(), annotations={"argocd.argoproj.io/tracking-id": "a b; 'c' $(d)"})
    command = steps_to_let_go(claim_on(body), [body])[1].command
    assert shlex.split(command) == ["argocd", "app", "get", "a b; 'c' $(d)", "--hard-refresh"]


def test_the_marks_of_an_inference_service_are_read_back():
    owner, body = Owner("here", "iris"), live({"kind": "InferenceService", "metadata": {"name": "iris"}})
    stamped = owner.stamp(body, 7)
    assert (owner.rival_for(stamped), generation_of(stamped)) == (None, 7)
    assert Owner("there", "iris").rival_for(stamped) == "another Modelward installation"
    stamped["metadata"]["annotations"] = dict.fromkeys(stamped["metadata"]["annotations"], "{no json")
    assert owner.rival_for(stamped) == "someone else"


def test_what_a_managed_workload_shares_or_modelward_holds_is_not_taken():
    canary = deployment("canary")
    canary["spec"]["template"]["metadata"]["labels"] = {"app": "legacy", "track": "canary"}
    entries = {("Deployment", "canary"): ("canary", "u"), ("HorizontalPodAutoscaler", "legacy"): ("other", "u")}
    (found,) = found_among(deployment(), canary, front(), autoscaler(), entries=entries)
    assert found.titles == ["Deployment/legacy"]


@pytest.mark.parametrize(
    ("replica_set", "hash_label", "taken"),
    [("legacy-5d", "pod-template-hash", 3), ("canary-5d", "rollouts-pod-template-hash", 1)],
)
def test_what_the_pods_of_an_argo_rollout_share_is_not_taken(replica_set, hash_label, taken):
    owner = {"kind": "ReplicaSet", "name": replica_set, "controller": True}
    metadata = {"name": "p", "labels": {"app": "legacy", hash_label: "5d"}, "ownerReferences": [owner]}
    pod = {"kind": "Pod", "metadata": metadata, "spec": mounting()}
    (found,) = found_among(deployment(pod=mounting()), front(), config_map(), pod)
    assert len(found.titles) == taken


def test_a_paused_keda_keeps_the_count():
    scaled = {"kind": "ScaledObject", "metadata": {"name": "keda"}, "spec": {"scaleTargetRef": {"name": "legacy"}}}
    (found,) = found_among(deployment(), scaled)
    assert (found.titles, "replicas" in preview_of(found).document) == (["Deployment/legacy"], False)


@pytest.mark.parametrize(
    ("labels", "predictor", "remedy"),
    [
        ({}, {"sklearn": {"storageUri": "gs://b/iris"}}, "with modelFormat.name sklearn, in the cluster first"),
        ({SERVICE_LABEL: "iris"}, {"model": {"modelFormat": {"name": "sklearn"}}}, "post the document"),
    ],
)
def test_an_inference_service_that_an_import_would_alter_is_told_what_to_do(labels, predictor, remedy):
    body = {"apiVersion": "serving.kserve.io/v1beta1", "kind": "InferenceService", "spec": {"predictor": predictor}}
    (found,) = found_among(body | {"metadata": {"name": "iris", "labels": labels}})
    preview = preview_of(found)
    assert preview.document is None
    assert remedy in " ".join([preview.obstacle, *preview.notes])


def test_a_gpu_makes_an_unknown_image_a_model_server():
    gpu = {"limits": {"nvidia.com/gpu": "1"}}
    found = found_among(deployment("a", "own:1", resources=gpu), deployment("b", "own:1"))
    assert [(each.runtime, each.is_model_server) for each in found] == [(None, True), (None, False)]


def test_prefill_and_decode_are_one_service():
    pair = [deployment(f"qwen-{role}", "vllm/vllm-openai:v0.11.0", args=["org/q"]) for role in ("prefill", "decode")]
    for body, role in zip(pair, ("prefill", "decode"), strict=True):
        body["spec"]["template"]["metadata"]["labels"] |= {"llm-d.ai/role": role, "llm-d.ai/model": "q"}
    (found,) = found_among(*pair)
    assert (found.service, found.titles) == ("qwen", ["Deployment/qwen-decode", "Deployment/qwen-prefill"])
    assert "prefillDeployment" in preview_of(found).document


def test_imported_pods_share_few_watches_and_wake_only_their_own_service():
    def workload(name, **selector):
        return "models", name, Workload("server", "Deployment", name, selector, "main", autoscaled=False)

    imported = ImportedWorkloads(
        [workload("a", app="a", tier="x"), workload("b", app="b"), workload("c", **{SERVICE_LABEL: "c"})]
    )

    def woken(namespace, **labels):
        return imported.services_of(
            {"kind": "Pod", "metadata": {"name": "p", "namespace": namespace, "labels": labels}}
        )

    assert imported.pod_selectors() == {("models", "app in (a,b)")}
    assert (woken("models", app="a", tier="x"), woken("models", app="a"), woken("other", app="b")) == (
        {"a"},
        set(),
        set(),
    )
