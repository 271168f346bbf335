"""How defaults, preset, document, overrides and patches combine, and where each value is said to come from."""

from dataclasses import asdict

import pytest

from controlplane.domain.documents import read_documents
from controlplane.domain.preset_overrides import overridden
from controlplane.domain.render import render
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.targets import restarts
from tests.language.writing import (
    env,
    files,
    kinds,
    one,
    pod,
    problems_of,
    refusal,
    rendered,
    server,
    spec_for,
    text_of,
    warned,
)

GPU = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}
SPOT = {"key": "spot", "operator": "Exists"}


def role(**fields):
    return {"deployment": fields}


def vllm(**fields):
    return spec_for("vllm", deployment=fields)


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def patched(patch, kind="Deployment", runtime="triton", **fields):
    return spec_for(runtime, patches=[{"kind": kind, "patch": patch}], **fields)


def in_pod(**fields):
    return {"spec": {"template": {"spec": fields}}}


def test_each_effective_value_names_the_last_layer_that_set_it():
    spec = patched(
        {"spec": {"type": "NodePort"}},
        "Service",
        deployment={"replicas": 2, "env": variables(A="document"), "args": ["--log-verbose=1"]},
        overrides=[{"environment": "production", "spec": role(replicas=6)}],
    )
    preset = role(replicas=3, env=variables(A="preset", B="preset"), tolerations=[GPU])
    result = rendered(spec, preset, environment="production")
    assert {
        "deployment.replicas": (6, "override"),
        "deployment.env[A].value": ("document", "document"),
        "deployment.env[B].value": ("preset", "preset"),
        "deployment.args[--log-verbose]": ("--log-verbose=1", "document"),
        "deployment.args[--http-port]": ("--http-port=8000", "defaults"),
        "deployment.tolerations[nvidia.com/gpu:NoSchedule].operator": ("Exists", "preset"),
        "monitoring.enabled": (True, "defaults"),
        "patches[Service].spec.type": ("NodePort", "patch"),
    }.items() <= {each.path: (each.value, each.layer) for each in result.values}.items()
    assert "overrides" not in result.effective_spec


@pytest.mark.parametrize(
    ("place", "replicas"),
    [
        ({}, 1),
        ({"environment": "production"}, 2),
        ({"cluster": "east"}, 1),
        ({"environment": "production", "cluster": "east"}, 3),
    ],
)
def test_an_override_applies_only_where_all_of_it_matches(place, replicas):
    overrides = [
        {"environment": "production", "spec": role(replicas=2)},
        {"environment": "production", "cluster": "east", "spec": role(replicas=3)},
    ]
    assert one(rendered(spec_for("vllm", overrides=overrides), **place), "Deployment")["spec"]["replicas"] == replicas


def test_the_document_wins_over_its_presets_override():
    preset = {"overrides": [{"cluster": "east", "spec": role(replicas=5, tolerations=[SPOT])}]}
    spec = one(rendered(vllm(replicas=2), preset, cluster="east"), "Deployment")["spec"]
    assert (spec["replicas"], spec["template"]["spec"]["tolerations"]) == (2, [SPOT])


def test_tolerations_add_up_without_repeats():
    assert pod(rendered(vllm(tolerations=[SPOT, GPU]), role(tolerations=[GPU])))["spec"]["tolerations"] == [GPU, SPOT]


@pytest.mark.parametrize(
    "later",
    [
        ["--max-model-len=2"],
        ["--max-model-len", "2"],
        ["--max_model_len", "2"],
        ["--max-model-len=2", "--max-model-len=3"],
    ],
)
def test_a_layers_flag_replaces_the_inherited_one_however_it_is_spelt(later):
    args = server(rendered(vllm(args=later), role(args=["--max_model_len", "1", "--seed", "-1"])))["args"]
    assert args[-len(later) - 2 :] == ["--seed", "-1", *later]
    assert "1" not in args


def test_a_negated_flag_a_setting_and_a_model_flag_each_replace_what_they_contradict():
    preset = role(args=["--enable-prefix-caching", "--dtype=half"])
    spec = vllm(args=["--no-enable-prefix-caching", "--model", "other"]) | {"runtimeConfig": {"dtype": "auto"}}
    assert server(rendered(spec, preset))["args"] == [
        "--served-model-name=org/model",
        "--port=8000",
        "--dtype=auto",
        "--no-enable-prefix-caching",
        "--model",
        "other",
    ]


def test_remove_drops_inherited_entries_but_not_the_layers_own():
    preset = role(args=["--seed", "1", "--dtype=half"], env=variables(A="1", B="1"), tolerations=[GPU, SPOT])
    removals = {"args": ["--seed"], "env": ["A", "B", "USER"], "tolerations": ["spot"]}
    result = rendered(vllm(remove=removals, env=variables(B="2")), preset)
    assert server(result)["args"][-2:] == ["--port=8000", "--dtype=half"]
    assert {name: env(server(result)).get(name) for name in removals["env"]} == {"A": None, "B": "2", "USER": None}
    assert pod(result)["spec"]["tolerations"] == [GPU]


def test_replicas_and_autoscaling_each_replace_the_inherited_other():
    scaling = {"maxReplicas": 3}
    assert "HorizontalPodAutoscaler" not in kinds(rendered(vllm(replicas=2), role(autoscaling=scaling)))
    assert "replicas" not in one(rendered(vllm(autoscaling=scaling), role(replicas=2)), "Deployment")["spec"]


def test_going_back_to_a_rolling_update_declares_both_of_its_values():
    result = rendered(vllm(strategy={"type": "RollingUpdate"}), role(strategy={"type": "Recreate"}))
    assert one(result, "Deployment")["spec"]["strategy"]["rollingUpdate"] == {"maxSurge": "25%", "maxUnavailable": 0}


def test_a_replaced_variable_still_comes_after_the_one_it_refers_to():
    assert list(env(server(rendered(vllm(env=variables(ROOT="/data", HF_HOME="$(ROOT)/hub"))))))[-2:] == [
        "ROOT",
        "HF_HOME",
    ]


def test_a_probe_keeps_the_defaults_that_it_does_not_set():
    container = server(
        rendered(vllm(startupProbe={"periodSeconds": 30}, livenessProbe={"exec": {"command": ["true"]}}))
    )
    assert (container["startupProbe"]["periodSeconds"], container["startupProbe"]["httpGet"]["path"]) == (30, "/health")
    assert "httpGet" not in container["livenessProbe"]


def test_one_monitoring_setting_in_a_preset_writes_a_file_in_each_namespace():
    for namespace in ("team-a", "team-b"):
        result = rendered(spec_for("tensorflow-serving"), {"monitoring": {"path": "/stats"}}, namespace=namespace)
        assert {each["metadata"]["namespace"] for each in result.objects} == {namespace}
        assert '"/stats"' in files(result)["monitoring.config"]


def test_a_presets_metrics_path_is_only_a_warning_for_a_runtime_that_cannot_move_it():
    result = rendered(spec_for("triton"), {"monitoring": {"path": "/stats"}})
    assert pod(result)["metadata"]["annotations"]["prometheus.io/path"] == "/metrics"
    assert warned(result, "from the preset shared")


def test_a_fault_in_a_preset_is_reported_at_the_line_that_names_it():
    problem = refusal(vllm(), role(autoscaling={"minReplicas": 5, "maxReplicas": 2}))
    assert (problem.field, problem.line) == ("spec.preset", 8)
    assert "spec.deployment.autoscaling.minReplicas, from the preset shared" in problem.message


def test_a_fault_in_an_override_is_reported_there_and_only_where_it_applies():
    spec = spec_for("vllm", overrides=[{"cluster": "east", "spec": role(autoscaling={"minReplicas": 2})}])
    assert rendered(spec, cluster="west").objects
    assert refusal(spec, cluster="east").field == "spec.overrides[0].spec.deployment.autoscaling"


def test_too_many_overrides_or_arguments_are_refused():
    override = {"cluster": "east", "spec": role(args=[f"--flag-{number}" for number in range(20)])}
    assert "at most 100 entries" in refusal(spec_for("vllm", overrides=[override] * 101)).message
    assert "at most 1000 arguments" in refusal(spec_for("vllm", overrides=[override] * 51), cluster="east").message


def test_a_missing_preset_and_unknown_defaults_are_refused():
    (document,) = read_documents(text_of(spec_for("vllm", preset="gone")))
    assert "no preset gone" in problems_of(render, document)[0].message
    assert "version 99" in problems_of(render, document, preset=PresetLayer("gone", {}), defaults_version=99)[0].message


def test_a_documents_labels_reach_its_objects_and_restart_nothing():
    text = text_of(vllm())
    plain, labelled = (
        render(read_documents(each)[0]) for each in (text, text.replace("metadata:", "metadata:\n  labels: {tier: 1}"))
    )
    assert {each["metadata"]["labels"]["tier"] for each in labelled.objects} == {"1"}
    assert not restarts(plain.objects, labelled.objects)


def test_a_presets_version_number_reaches_nothing():
    (document,) = read_documents(text_of(spec_for("vllm", preset="shared")))
    assert render(document, preset=PresetLayer("shared", {}, 1)) == render(
        document, preset=PresetLayer("shared", {}, 2)
    )


def test_a_patch_merges_named_lists_by_name_and_null_removes():
    containers = [
        {"name": "server", "livenessProbe": None, "env": [*variables(B="2"), {"name": "C", "$patch": "delete"}]},
        {"name": "agent", "image": "agent:1", "ports": [{"containerPort": 1}], "resources": {"limits": {"cpu": 0.5}}},
    ]
    spec = patched(
        in_pod(containers=containers, tolerations=[SPOT]), deployment={"env": variables(A="1", B="1", C="1")}
    )
    result = rendered(spec, role(tolerations=[GPU]))
    first, agent = pod(result)["spec"]["containers"]
    assert (env(first), "livenessProbe" in first, "readinessProbe" in first) == ({"A": "1", "B": "2"}, False, True)
    assert (agent["ports"], agent["resources"]) == (
        [{"containerPort": 1, "protocol": "TCP"}],
        {"limits": {"cpu": "500m"}},
    )
    assert pod(result)["spec"]["tolerations"] == [GPU, SPOT]


def test_a_patched_config_file_gets_a_new_name_and_rolls_the_pods():
    plain = rendered(spec_for("torchserve"))
    result = rendered(patched({"data": {"extra": "1"}}, "ConfigMap", "torchserve"))
    assert {"name": one(result, "ConfigMap")["metadata"]["name"]} in [
        each.get("configMap") for each in pod(result)["spec"]["volumes"]
    ]
    assert restarts(plain.objects, result.objects)


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ({"metadata": {"name": "other"}}, "metadata.name"),
        ({"metadata": {"namespace": "other"}}, "metadata.namespace"),
        ({"kind": "Secret"}, "changes kind"),
        ({"metadata": {"labels": None}}, "modelward.dev/service"),
        ({"spec": {"selector": {"matchLabels": {"a": "b"}}}}, "spec.selector"),
        ({"spec": {"template": {"metadata": {"labels": {"modelward.dev/role": "x"}}}}}, "modelward.dev/role"),
        ({"spec": None}, "bad spec"),
        ({"spec": {"replicas": "two"}}, "bad spec.replicas"),
        (in_pod(containers=[{"name": "server", "$patch": "delete"}]), "removes the container server"),
        (in_pod(containers=[{"name": "sever", "tty": True}]), "the server's container is server"),
    ],
)
def test_a_patch_may_not_break_what_the_rest_relies_on(patch, words):
    problem = refusal(patched(patch))
    assert (problem.field, words in problem.message) == ("spec.patches[0].patch", True), problem


def test_a_patch_may_not_fight_the_autoscaler():
    spec = patched({"spec": {"replicas": 2}}, deployment={"autoscaling": {"maxReplicas": 3}})
    assert "autoscaler owns" in refusal(spec).message


def test_a_patch_never_creates_an_object():
    assert refusal(patched({}, "Secret")).field == "spec.patches[0].kind"
    assert "use demo" in refusal(spec_for("triton", patches=[{"kind": "Service", "name": "x", "patch": {}}])).message
    result = rendered(patched({"spec": {}}, "Ingress"))
    assert (kinds(result), warned(result, "does nothing")) == (["Deployment", "Service"], True)


def test_a_patch_of_the_servers_flags_warns_that_nothing_follows():
    assert warned(rendered(patched(in_pod(containers=[{"name": "server", "args": ["--x"]}]))), "do not follow")


def test_labels_add_up_even_where_their_keys_read_like_alternatives():
    result = rendered(
        spec_for("triton", deployment={"nodeSelector": {"grpc": "a"}}), {"deployment": {"nodeSelector": {"exec": "b"}}}
    )
    assert pod(result)["spec"]["nodeSelector"] == {"exec": "b", "grpc": "a"}


@pytest.mark.parametrize(
    ("shared", "own", "paths"),
    [
        ({"args": ["--max_model_len=1"]}, {"args": ["--max-model-len", "2"]}, ["args[--max-model-len]"]),
        ({"args": ["-q", "awq"]}, {"args": ["--quantization=fp8"]}, ["args[--quantization]"]),
        (
            {"env": [{"name": "A", "value": "1"}]},
            {"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}, {"name": "B"}]},
            ["env[A].valueFrom.fieldRef.fieldPath"],
        ),
        ({"envFrom": [{"secretRef": {"name": "a"}}]}, {"envFrom": [{"secretRef": {"name": "b"}}]}, []),
        ({}, {"replicas": 2}, []),
    ],
)
def test_what_a_document_keeps_against_its_preset_is_found_however_it_is_spelt(shared, own, paths):
    preset = {"deployment": shared, "runtimeConfig": {"args": [1]}}
    values = [asdict(value) for value in rendered(spec_for("vllm", deployment=own), preset).values]
    assert overridden(preset, values) == [f"deployment.{path}" for path in paths]


@pytest.mark.parametrize(
    ("role", "field"),
    [
        ({"podLabels": {"a..b/tier": "1"}}, "podLabels.a..b/tier"),
        ({"volumes": [{"name": "My_Cache", "emptyDir": {}}]}, "volumes[0].name"),
        (
            {"livenessProbe": {"httpGet": {"httpHeaders": [{"name": "A"}]}}},
            "livenessProbe.httpGet.httpHeaders[0].value",
        ),
    ],
)
def test_what_no_cluster_would_take_is_refused_at_its_field(role, field):
    assert refusal(spec_for("triton", deployment=role)).field == f"spec.deployment.{field}"
