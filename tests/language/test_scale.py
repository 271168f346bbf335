"""GPUs, groups of nodes, autoscaling, rollouts, and prefill and decode."""

import pytest

from controlplane.domain.health.pods import Surroundings, pod_fault
from controlplane.domain.targets import pod_templates, restarts
from tests.language.catalogue import PICKED, QUEUE
from tests.language.writing import env, kinds, one, pod, refusal, rendered, server, spec_for, warned

TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists"}


def vllm(gpus=None, **fields):
    return spec_for("vllm", deployment=fields | ({"resources": {"limits": {"nvidia.com/gpu": gpus}}} if gpus else {}))


def split(**fields):
    return {"modelId": "org/model", **fields}


def sizes(result):
    return [(each.pods, each.surge, each.gpus) for each in pod_templates(result.objects)]


@pytest.mark.parametrize(
    ("runtime", "flag"), [("vllm", "--tensor-parallel-size=2"), ("sglang", "--tp-size=2"), ("tgi", "--num-shard=2")]
)
def test_parallelism_reaches_the_engine_and_asks_for_its_gpus(runtime, flag):
    container = server(rendered(spec_for(runtime, deployment={"parallelism": {"tensor": 2}})))
    assert (flag in container["args"], container["resources"]) == (True, {"limits": {"nvidia.com/gpu": "2"}})


@pytest.mark.parametrize(
    "fields",
    [
        {"parallelism": {"tensor": 2, "data": 2}},
        {"parallelism": {"tensor": 2}, "args": ["--data-parallel-size-local=2"]},
        {"args": ["-tp", "4"]},
    ],
)
def test_the_gpu_count_is_kept_when_it_fits_and_refused_when_it_does_not(fields):
    result = rendered(vllm(4, **fields))
    assert (sizes(result), warned(result, "the engine will use")) == ([(1, 1, 4)], False)
    assert "needs 4 GPUs, but each pod has 2" in refusal(vllm(2, **fields)).message


def test_a_service_with_no_runtime_in_any_layer_is_refused():
    assert refusal({"modelId": "org/model"}).field == "spec.runtime"


def test_idle_gpus_get_a_warning():
    assert warned(rendered(vllm(4, parallelism={"tensor": 2})), "the engine will use 2")


def test_a_requested_gpu_gets_its_limit_and_the_gpu_image():
    container = server(rendered(spec_for("torchserve", deployment={"resources": {"requests": {"nvidia.com/gpu": 1}}})))
    assert (container["resources"]["limits"], container["image"][-4:]) == ({"nvidia.com/gpu": "1"}, "-gpu")


def test_a_model_that_spans_nodes_has_a_serving_leader_and_silent_workers():
    result = rendered(vllm(replicas=2, parallelism={"tensor": 8, "pipeline": 3, "nodes": 3}))
    group = one(result, "LeaderWorkerSet")
    leader, worker = (each.template for each in pod_templates(result.objects))
    assert sizes(result) == [(2, 1, 8), (4, 2, 8)]
    assert {"--nnodes=3", "--node-rank=0"} <= set(leader["spec"]["containers"][0]["args"])
    assert {"--nnodes=3", "--node-rank=$(LWS_WORKER_INDEX)", "--headless"} <= set(
        worker["spec"]["containers"][0]["args"]
    )
    assert ("annotations" in worker["metadata"], "readinessProbe" in worker["spec"]["containers"][0]) == (False, False)
    selector = one(result, "Service")["spec"]["selector"].items()
    assert [selector <= each["metadata"]["labels"].items() for each in (leader, worker)] == [True, False]
    assert group["metadata"]["name"] == result.workloads[0].name != one(result, "Service")["metadata"]["name"]


def test_gpus_that_hold_one_pipeline_stage_mean_a_node_for_each_stage():
    assert sizes(rendered(vllm(8, parallelism={"tensor": 8, "pipeline": 2}))) == [(1, 1, 8), (1, 1, 8)]


def test_another_group_size_restarts_the_pods():
    two, three = (rendered(spec_for("custom", deployment={"parallelism": {"nodes": n}})).objects for n in (2, 3))
    assert restarts(two, three)


@pytest.mark.parametrize("strategy", [{"type": "Recreate"}, {"rollingUpdate": {"maxSurge": 0}}])
def test_a_gpu_rollout_warns_of_the_spare_gpu_unless_it_stops_first(strategy):
    assert warned(rendered(vllm(1)), "1 spare GPU")
    assert warned(rendered(vllm(1)), "downtime")
    result = rendered(vllm(1, strategy=strategy))
    assert (sizes(result), result.warnings) == ([(1, 0, 1)], ())


def test_a_range_alone_scales_on_cpu_and_leaves_replicas_to_the_autoscaler():
    result = rendered(spec_for("triton", deployment={"autoscaling": {"minReplicas": 2, "maxReplicas": 10}}))
    autoscaler = one(result, "HorizontalPodAutoscaler")["spec"]
    assert (autoscaler["minReplicas"], autoscaler["metrics"][0]["resource"]["name"]) == (2, "cpu")
    assert ("replicas" in one(result, "Deployment")["spec"], result.workloads[0].autoscaled) == (False, True)
    assert (sizes(result), server(result)["resources"]) == ([(10, 3, 0)], {"requests": {"cpu": "250m"}})


def test_the_queue_query_selects_by_scrape_labels():
    spec = spec_for("custom", monitoring={"metrics": {"queue": "jobs_waiting"}}, deployment={"autoscaling": QUEUE})
    (trigger,) = one(rendered(spec, namespace="models"), "ScaledObject")["spec"]["triggers"]
    assert trigger["metadata"] == {
        "serverAddress": QUEUE["prometheusUrl"],
        "query": 'sum(jobs_waiting{namespace="models",modelward_dev_service="demo",modelward_dev_role="server"})',
        "threshold": "5",
    }


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, False), ({"replicas": 2}, True), ({"replicas": 2, "disruptionBudget": {"enabled": False}}, False)],
)
def test_several_replicas_get_a_disruption_budget(fields, expected):
    assert ("PodDisruptionBudget" in kinds(rendered(vllm(**fields)))) == expected


def test_prefill_and_decode_are_wired_as_llm_d_does():
    result = rendered(split(prefillDeployment={}, decodeDeployment={}))
    for role, port, part in (("prefill", "8000", "kv_producer"), ("decode", "8200", "kv_consumer")):
        metadata, container = pod(result, f"demo-{role}")["metadata"], server(result, f"demo-{role}")
        assert (metadata["labels"]["llm-d.ai/role"], metadata["labels"]["llm-d.ai/model"]) == (role, "org-model")
        assert metadata["annotations"]["prometheus.io/port"] == port
        transfer = f'--kv-transfer-config={{"kv_connector":"NixlConnector","kv_role":"{part}"}}'
        assert {f"--port={port}", transfer} <= set(container["args"])
        assert env(container)["VLLM_NIXL_SIDE_CHANNEL_HOST"] == {"fieldRef": {"fieldPath": "status.podIP"}}
        assert one(result, "Service", f"demo-{role}")["spec"]["ports"][0]["targetPort"] == 8000
    assert "initContainers" not in pod(result, "demo-prefill")["spec"]


def test_the_sidecar_and_the_pool_follow_both_roles_ports():
    roles = {"prefillDeployment": {"args": ["--port=9000"]}, "decodeDeployment": {"args": ["--port=9200"]}}
    result = rendered(split(**roles, routing=PICKED))
    (sidecar,) = pod(result, "demo-decode")["spec"]["initContainers"]
    assert (sidecar["args"][:2], sidecar["restartPolicy"]) == (["--port=9000", "--model-server-port=9200"], "Always")
    pool = one(result, "InferencePool")["spec"]
    assert (pool["targetPorts"], pool["endpointPickerRef"]["name"]) == ([{"number": 9000}], "picker")
    assert one(result, "HTTPRoute")["spec"]["rules"][0]["backendRefs"][0]["kind"] == "InferencePool"


def test_an_omitted_role_borrows_only_the_others_scheduling_and_says_so():
    given = {"replicas": 2, "tolerations": [TOLERATION], "nodeSelector": {"pool": "gpu"}, "args": ["--seed=1"]}
    result = rendered(split(prefillDeployment=given))
    decode = result.effective_spec["decodeDeployment"]
    assert (decode["tolerations"], decode["nodeSelector"], decode["replicas"]) == ([TOLERATION], {"pool": "gpu"}, 1)
    assert "--seed=1" not in decode["args"]
    assert warned(result, "is left out")
    assert (
        "tolerations"
        not in rendered(split(prefillDeployment=given, decodeDeployment={})).effective_spec["decodeDeployment"]
    )


def test_a_presets_deployment_reaches_every_role_and_its_roles_only_their_own():
    preset = {"deployment": {"tolerations": [TOLERATION], "replicas": 2}, "decodeDeployment": {"replicas": 3}}
    spec = rendered(split(prefillDeployment={}), preset).effective_spec
    roles = [spec["prefillDeployment"], spec["decodeDeployment"]]
    assert [(each["replicas"], each["tolerations"]) for each in roles] == [(2, [TOLERATION]), (3, [TOLERATION])]
    assert [each.role for each in rendered(vllm(replicas=1), preset).workloads] == ["server"]


def test_a_preset_may_prepare_a_route_that_only_some_services_complete():
    preset = {"routing": {"ingress": {"ingressClassName": "edge"}}}
    assert "Ingress" not in kinds(rendered(vllm(), preset))
    spec = one(rendered(vllm() | {"routing": {"ingress": {"host": "a.example.com"}}}, preset), "Ingress")["spec"]
    assert (spec["ingressClassName"], spec["rules"][0]["host"]) == ("edge", "a.example.com")


@pytest.mark.parametrize(
    ("spec", "longest"),
    [
        (vllm(), 63),
        (split(prefillDeployment={}), 55),
        (vllm(autoscaling=QUEUE), 54),
        (vllm(parallelism={"tensor": 2, "nodes": 2}), 41),
    ],
)
def test_a_name_is_refused_only_when_a_derived_one_would_be_too_long(spec, longest):
    assert rendered(spec, name="a" * longest).objects
    problem = refusal(spec, name="a" * (longest + 1))
    assert (problem.field, str(longest) in problem.message) == ("metadata.name", True)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (spec_for("triton", deployment={"parallelism": {"tensor": 2}}), "triton has no parallelism"),
        (spec_for("tgi", deployment={"parallelism": {"pipeline": 2}}), "only tensor"),
        (vllm(parallelism={"tensor": 2}, args=["--tensor-parallel-size=4"]), "says 4, but"),
        (vllm(parallelism={"tensor": 4, "nodes": 3}), "does not divide"),
        (vllm(resources={"requests": {"cpu": 2}, "limits": {"cpu": 1}}), "above the limit"),
        (vllm(resources={"requests": {"nvidia.com/gpu": 2}, "limits": {"nvidia.com/gpu": 1}}), "must be equal"),
        (vllm(strategy={"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 0}}), "both be 0"),
        (vllm(autoscaling={"maxReplicas": 2, "targetQueueLength": 5}), "prometheusUrl"),
        (vllm(autoscaling=QUEUE) | {"monitoring": {"enabled": False}}, "needs metrics"),
        (spec_for("torchserve", deployment={"autoscaling": QUEUE}), "no metric of its queue"),
        (spec_for("triton", prefillDeployment={}), "cannot be split"),
        (split(decodeDeployment={"args": ["--port=8000"]}), "sidecar takes port 8000"),
        (vllm() | {"overrides": [{"cluster": "a", "spec": {"decodeDeployment": {}}}]}, "no such role"),
        (vllm() | {"routing": {"endpointPicker": {"name": "picker"}}}, "behind a gateway"),
        (vllm() | {"routing": {"ingress": {"path": "/a"}}}, "needs a host"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(spec, words):
    assert words in refusal(spec).message


@pytest.mark.parametrize("device", ["google.com/tpu", "habana.ai/gaudi", "aws.amazon.com/neuroncore"])
def test_parallelism_on_another_accelerator_asks_for_no_gpu(device):
    role = {"parallelism": {"tensor": 4}, "resources": {"limits": {device: 4}}}
    container = server(rendered(spec_for("vllm", deployment=role)))
    assert (container["resources"], "--tensor-parallel-size=4" in container["args"]) == (
        {"limits": {device: "4"}},
        True,
    )


def test_parallelism_on_processors_takes_an_image_for_them_and_a_count_of_zero():
    role = {"parallelism": {"tensor": 2}, "resources": {"limits": {"nvidia.com/gpu": 0}}}
    result = rendered(spec_for("vllm", deployment=role | {"image": "example.com/vllm-cpu:1"}))
    assert (sizes(result), result.warnings) == ([(1, 1, 0)], ())
    assert "--tensor-parallel-size=2" in server(result)["args"]
    assert "needs 2 GPUs, but each pod has 0" in refusal(spec_for("vllm", deployment=role)).message


def test_parallelism_beside_a_network_device_still_asks_for_its_gpus():
    role = {"parallelism": {"tensor": 4}, "resources": {"limits": {"rdma/ib": 1}}}
    assert sizes(rendered(spec_for("vllm", deployment=role))) == [(1, 1, 4)]


def test_a_share_of_an_intel_gpu_is_no_further_gpu():
    limits = {"gpu.intel.com/i915": 1, "gpu.intel.com/millicores": 500, "gpu.intel.com/memory.max": "4G"}
    assert sizes(rendered(spec_for("triton", deployment={"resources": {"limits": limits}}))) == [(1, 1, 1)]


def test_a_pending_pod_is_explained_however_kubernetes_spells_its_gpu_count():
    template = pod_templates(rendered(vllm(1000)).objects)[0].template
    refused = {"type": "PodScheduled", "reason": "Unschedulable", "message": "1 Insufficient nvidia.com/gpu."}
    fault = pod_fault(template | {"status": {"conditions": [refused]}}, Surroundings(None, list, None))
    assert "It needs 1000 GPUs" in fault
