"""The pod policy and the GPU quota, on the pods that KServe would run."""

import pytest

from controlplane.domain.pod_policy import PodPolicy, violations
from controlplane.domain.summary import gpus_of
from tests.kserve.stand_in import SPLIT, kserve
from tests.language.writing import rendered
from tests.support.documents import gpus

NARROW = PodPolicy(
    gpu_quota=8, secrets=[], claims=["store"], registries=["docker.io"], serving_runtimes=["*", "trusted-*"]
)
PRIVILEGED = {"name": "x", "image": "x:1", "securityContext": {"privileged": True}}
HOST_PATH = {"volumes": [{"name": "x", "hostPath": {"path": "/"}}]}


def refusals(spec, policy=NARROW, **place):
    return " ".join(each.message for each in violations(rendered(spec, **place).objects, policy))


def patched(base, **spec):
    kind = "LLMInferenceService" if "prefillDeployment" in base else "InferenceService"
    return base | {"patches": [{"kind": kind, "patch": {"spec": spec}}]}


@pytest.mark.parametrize("spec", [kserve(), SPLIT, kserve(settings={"servingRuntime": "trusted-tf"})])
def test_what_keeps_to_the_policy_passes(spec):
    assert refusals(spec) == ""


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (kserve(modelUri="pvc://theirs/a"), "the claim theirs"),
        (kserve(settings={"servingRuntime": "trusted-tf"}, modelUri="pvc://theirs/a"), "the claim theirs"),
        (SPLIT | {"modelUri": "pvc://theirs/a"}, "the claim theirs"),
        (kserve(modelUri="oci://evil.example.com/m:1"), "the image evil.example.com"),
        (kserve(modelUri="s3://a/b", modelSecret="keys"), "the Secret keys"),
        (kserve(deployment={"serviceAccountName": "root"}), "the service account root"),
        (kserve(deployment={"podAnnotations": {"serving.kserve.io/storageSecretName": "keys"}}), "the Secret keys"),
        (kserve(deployment={"podAnnotations": {"internal.serving.kserve.io/agent": "true"}}), "KServe's webhook"),
        (kserve(settings={"servingRuntime": "other"}), "the serving runtime other"),
        (kserve(settings={"modelFormat": "tensorflow"}), "a serving runtime of KServe's choice"),
        (patched(kserve(), predictor=HOST_PATH), "the host path /"),
        (patched(kserve(), predictor={"storageUris": [{"uri": "pvc://theirs"}]}), "the claim theirs"),
        (patched(kserve(), predictor={"sklearn": {"image": "evil.example.com/a"}}), "the image evil.example.com"),
        (patched(kserve(), predictor={"model": {"storage": {"key": "a"}}}), "the Secret storage-config"),
        (patched(kserve(), predictor={"workerSpec": {"containers": [PRIVILEGED]}}), "extra privilege"),
        (patched(kserve(), transformer={"containers": [PRIVILEGED]}), "extra privilege"),
        (patched(kserve(), explainer={"art": PRIVILEGED}), "extra privilege"),
        (patched(kserve(), canary=[{"predictor": {"containers": [PRIVILEGED]}}]), "extra privilege"),
        (patched(SPLIT, worker={"containers": [PRIVILEGED]}), "extra privilege"),
        (patched(SPLIT, prefill={"template": HOST_PATH}), "the host path /"),
        (patched(SPLIT, router={"scheduler": {"template": HOST_PATH}}), "the host path /"),
        (patched(SPLIT, baseRefs=[{"name": "other"}]), "the serving runtime other"),
        (patched(SPLIT, model={"lora": {"adapters": [{"uri": "pvc://theirs"}]}}), "the claim theirs"),
        (patched(SPLIT, kvCacheOffloading={"secondary": [{"fileSystem": {"pvc": {"ref": {"name": "x"}}}}]}), "claim x"),
        (patched(kserve(), predictor={"workerSpec": {"pipelineParallelSize": 8}}), "quota does not count"),
        (patched(kserve(), predictor={"canaryTrafficPercent": 10}), "quota does not count"),
        (kserve(deployment={"podAnnotations": {"autoscaling.knative.dev/maxScale": "99"}}), "quota does not count"),
        (
            patched(kserve(settings={"mode": "Knative"}, deployment=gpus(1)), predictor={"maxReplicas": 0}),
            "quota needs",
        ),
    ],
)
def test_nothing_gets_past_it(spec, words):
    assert words in refusals(spec)


def test_a_secret_named_on_an_llm_service_itself_counts():
    patch = {"metadata": {"annotations": {"serving.kserve.io/storageSecretName": "keys"}}}
    assert "the Secret keys" in refusals(SPLIT | {"patches": [{"kind": "LLMInferenceService", "patch": patch}]})


def test_any_serving_runtime_will_do_only_while_nothing_else_is_limited():
    spec = kserve(settings={"servingRuntime": "other"})
    assert refusals(spec, PodPolicy()) == ""
    for policy in (PodPolicy(gpu_quota=1), PodPolicy(registries=["docker.io"]), PodPolicy(serving_runtimes=[])):
        assert "add it to serving_runtimes" in refusals(spec, policy)


def test_a_monitor_may_move_to_another_port_of_its_pod_and_nowhere_else():
    spec = kserve("torchserve", {"mode": "Knative"})
    assert refusals(spec, scrape="podmonitor") == ""
    (endpoint,) = rendered(spec, scrape="podmonitor").objects[1]["spec"]["podMetricsEndpoints"]
    endpoint["relabelings"][0]["replacement"] = "elsewhere.example.com:8082"
    patch = {"kind": "PodMonitor", "patch": {"spec": {"podMetricsEndpoints": [endpoint]}}}
    assert "rewriting targets" in refusals(spec | {"patches": [patch]}, scrape="podmonitor")


def test_the_quota_counts_every_component_at_its_most():
    transformer = {"maxReplicas": 3, "containers": [{"name": "t", "image": "t:1", **gpus(1)}]}
    spec = patched(kserve(deployment=gpus(2, autoscaling={"maxReplicas": 4})), transformer=transformer)
    assert gpus_of(rendered(spec).objects) == 11
