"""What each runtime renders, and how its probes, Service and scraping follow what the user moves."""

import json

import pytest

from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.targets import restarts
from tests.language.writing import MINIMAL, env, files, kinds, one, pod, refusal, rendered, server, spec_for, warned

SCRAPED_AT = {
    "tensorflow-serving": ("8501", "/monitoring/prometheus/metrics"),
    "torchserve": ("8082", "/metrics"),
    "vllm": ("8000", "/metrics"),
    "triton": ("8002", "/metrics"),
    "mlserver": ("8082", "/metrics"),
    "sglang": ("30000", "/metrics"),
    "tgi": ("8080", "/metrics"),
    "llama.cpp": ("8080", "/metrics"),
    "custom": ("9000", "/metrics"),
}
# How each is told to serve on 9999, and what must then be in its arguments, variables or file.
MOVES = {
    "tensorflow-serving": ({"deployment": {"args": ["--rest_api_port=9999"]}}, "--rest_api_port=9999"),
    "torchserve": (
        {"runtimeConfig": {"inference_address": "http://0.0.0.0:9999"}},
        "inference_address=http://0.0.0.0:9999",
    ),
    "vllm": ({"deployment": {"args": ["--port", "9999"]}}, "--port=9999"),
    "triton": ({"runtimeConfig": {"http_port": 9999}}, "--http-port=9999"),
    "mlserver": ({"deployment": {"env": [{"name": "MLSERVER_HTTP_PORT", "value": 9999}]}}, "'9999'"),
    "sglang": ({"deployment": {"command": ["sglang", "serve", "--port=9999"]}}, "--port=9999"),
    "tgi": ({"deployment": {"args": ["-p", "9999"]}}, "--port=9999"),
    "llama.cpp": ({"deployment": {"args": ["--port=9999"]}}, "'--port', '9999'"),
}


def scraped_at(result):
    annotations = pod(result)["metadata"]["annotations"]
    assert annotations["prometheus.io/scrape"] == "true"
    return annotations["prometheus.io/port"], annotations["prometheus.io/path"]


def told(result):
    """All that the program is given."""
    container = server(result)
    return str([container.get("args"), container.get("env"), files(result) if "ConfigMap" in kinds(result) else None])


def assert_serves_on(result, number, usual):
    container = server(result)
    checks = [container[name] for name in ("startupProbe", "readinessProbe", "livenessProbe")]
    assert {(check.get("httpGet") or check["tcpSocket"])["port"] for check in checks} == {number}
    assert container["ports"][0]["containerPort"] == one(result, "Service")["spec"]["ports"][0]["targetPort"] == number
    assert str(usual) not in str(result.objects)


def test_every_runtime_is_covered_here():
    assert MINIMAL.keys() == SCRAPED_AT.keys() == RUNTIMES.keys()


@pytest.mark.parametrize("runtime", MINIMAL)
def test_the_least_document_gives_a_monitored_server(runtime):
    result = rendered(spec_for(runtime))
    assert scraped_at(result) == SCRAPED_AT[runtime]
    assert (pod(result)["spec"]["enableServiceLinks"], pod(result)["spec"]["automountServiceAccountToken"]) == (
        False,
        False,
    )
    probe = server(result)["startupProbe"]
    assert (
        600
        <= probe["periodSeconds"] * probe["failureThreshold"]
        < one(result, "Deployment")["spec"]["progressDeadlineSeconds"]
    )
    assert all("namespace" not in each["metadata"] for each in result.objects)


@pytest.mark.parametrize("scrape", ["annotations", "podmonitor"])
@pytest.mark.parametrize("runtime", MINIMAL)
def test_switching_monitoring_off_removes_all_of_it(runtime, scrape):
    text = str(rendered(spec_for(runtime, monitoring={"enabled": False}), scrape=scrape).objects).lower()
    for trace in ("prometheus", "monitor", "'metrics'", "--metrics", "--enable-metrics", "/metrics", "8082", "8002"):
        assert trace not in text


@pytest.mark.parametrize("runtime", MOVES)
def test_probes_service_and_scraping_follow_the_runtimes_own_port_setting(runtime):
    result = rendered(spec_for(runtime, **MOVES[runtime][0]))
    assert_serves_on(result, 9999, RUNTIMES[runtime].ports["http"].number)
    assert told(result).count("9999") == 1


@pytest.mark.parametrize("runtime", MOVES)
def test_the_runtimes_own_setting_follows_the_typed_port_even_over_a_preset(runtime):
    preset = json.loads(json.dumps(MOVES[runtime][0]).replace("9999", "7777"))
    result = rendered(spec_for(runtime, deployment={"ports": [{"name": "http", "containerPort": 9999}]}), preset)
    assert_serves_on(result, 9999, 7777)
    assert MOVES[runtime][1] in told(result)


def test_tensorflow_serving_gets_its_monitoring_file_mounted_and_named():
    result = rendered(spec_for("tensorflow-serving", monitoring={"path": "/metrics"}), namespace="team-a")
    config_map = result.objects[0]
    assert config_map["data"] == {"monitoring.config": 'prometheus_config {\n  enable: true\n  path: "/metrics"\n}\n'}
    assert config_map["metadata"]["namespace"] == "team-a"
    (volume,) = [each for each in pod(result)["spec"]["volumes"] if "configMap" in each]
    (mount,) = [each for each in server(result)["volumeMounts"] if each["name"] == volume["name"]]
    assert volume["configMap"]["name"] == config_map["metadata"]["name"]
    assert f"--monitoring_config_file={mount['mountPath']}/monitoring.config" in server(result)["args"]
    assert scraped_at(result) == ("8501", "/metrics")


def test_tensorflow_servings_probe_asks_about_the_model_that_is_served():
    def probed(**fields):
        return server(rendered(spec_for("tensorflow-serving", **fields)))["readinessProbe"]["httpGet"]["path"]

    assert probed(deployment={"args": ["--model_name=other"]}) == "/v1/models/other"
    assert probed(runtimeConfig={"models": ["first", "second"]}) == "/v1/models/first"


@pytest.mark.parametrize(
    ("runtime", "change"),
    [("tensorflow-serving", {"monitoring": {"path": "/m"}}), ("torchserve", {"runtimeConfig": {"job_queue_size": 5}})],
)
def test_a_changed_file_rolls_the_pods_and_scaling_does_not(runtime, change):
    before = rendered(spec_for(runtime)).objects
    assert restarts(before, rendered(spec_for(runtime, **change)).objects)
    assert not restarts(before, rendered(spec_for(runtime, deployment={"replicas": 4})).objects)


def test_torchserve_is_set_to_export_metrics_and_takes_flat_properties():
    config = {
        "default_workers_per_model": 2,
        "load_models": ["a.mar", "b.mar"],
        "models": {"a": {"1.0": {"batchSize": 4}}},
    }
    assert {
        "metrics_mode=prometheus",
        "metrics_address=http://0.0.0.0:8082",
        "management_address=http://127.0.0.1:8081",
        "default_workers_per_model=2",
        "load_models=a.mar,b.mar",
        'models={"a":{"1.0":{"batchSize":4}}}',
    } <= set(files(rendered(spec_for("torchserve", runtimeConfig=config)))["config.properties"].splitlines())


def test_text_in_torchserves_file_stays_one_value():
    result = rendered(spec_for("torchserve", runtimeConfig={"vmargs": " a\nmetrics_mode=log é😀\\"}))
    assert "vmargs=\\u0020a\\nmetrics_mode=log \\u00e9\\ud83d\\ude00\\\\\n" in files(result)["config.properties"]


def test_torchserve_may_read_only_a_variable_that_the_role_sets():
    spec = spec_for("torchserve", runtimeConfig={"keystore_pass": "$$PASS$$"})
    assert refusal(spec).field == "spec.runtimeConfig.keystore_pass"
    secret = {"name": "PASS", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "pass"}}}
    assert "keystore_pass=$$PASS$$" in told(rendered(spec | {"deployment": {"env": [secret]}}))


def test_kubernetes_expands_variables_only_in_the_users_raw_args_and_env():
    spec = spec_for("vllm", modelId="$(A) $$", modelUri="file:///$(B)", runtimeConfig={"chat-template": "$(C)"})
    assert server(rendered(spec | {"deployment": {"args": ["--api-key=$(D)"]}}))["args"] == [
        "/$$(B)",
        "--served-model-name=$$(A) $$$",
        "--port=8000",
        "--chat-template=$$(C)",
        "--api-key=$(D)",
    ]


def test_mlserver_settings_become_its_variables():
    config = {"implementation": "xgboost", "max_batch_size": 8, "parallel_workers": 2, "debug": False}
    assert {
        "MLSERVER_MODEL_IMPLEMENTATION": "mlserver_xgboost.XGBoostModel",
        "MLSERVER_MODEL_MAX_BATCH_SIZE": "8",
        "MLSERVER_PARALLEL_WORKERS": "2",
        "MLSERVER_DEBUG": "false",
    }.items() <= env(server(rendered(spec_for("mlserver", runtimeConfig=config)))).items()


def test_a_custom_server_is_scraped_where_monitoring_says_and_keeps_its_args():
    args = ["serve", "-v", "-v", "--", "a b"]
    result = rendered(spec_for("custom", monitoring={"port": 9100, "path": "/stats"}, deployment={"args": args}))
    assert (scraped_at(result), server(result)["args"]) == (("9100", "/stats"), args)
    assert [port["containerPort"] for port in server(result)["ports"]] == [9000, 9100]


def test_a_shell_script_gets_none_of_the_runtimes_flags():
    result = rendered(spec_for("vllm", deployment={"command": ["bash"], "args": ["-c", "vllm serve a"]}))
    assert (server(result)["args"], warned(result, "listen on port 8000")) == (["-c", "vllm serve a"], True)


def test_a_pod_monitor_replaces_the_annotations_and_gives_the_same_labels():
    result = rendered(spec_for("torchserve"), scrape="podmonitor", monitor_labels={"release": "metrics"})
    monitor = one(result, "PodMonitor")
    assert "annotations" not in pod(result)["metadata"]
    assert monitor["metadata"]["labels"]["release"] == "metrics"
    assert monitor["spec"]["podMetricsEndpoints"] == [{"port": "metrics", "path": "/metrics"}]
    assert set(monitor["spec"]["podTargetLabels"]) == {*pod(result)["metadata"]["labels"], "pod-template-hash"}


@pytest.mark.parametrize(
    ("runtime", "fields", "field", "words"),
    [
        ("torchserve", {"monitoring": {"path": "/m"}}, "monitoring.path", "always serves"),
        ("vllm", {"monitoring": {"port": 9100}}, "monitoring.port", "on its http port"),
        ("vllm", {"monitoring": {"metrics": {"queue": "q"}}}, "monitoring.metrics", "are known"),
        ("torchserve", {"runtimeConfig": {"metrics_mode": "log"}}, "runtimeConfig.metrics_mode", "switches off"),
        ("torchserve", {"runtimeConfig": {"a\nb": 1}}, "runtimeConfig.a\nb", "not the name"),
        ("torchserve", {"deployment": {"args": ["--ts-config", "x"]}}, "deployment.args[0]", "runtimeConfig"),
        ("vllm", {"deployment": {"args": ["--disable-log-stats"]}}, "deployment.args[0]", "switches off"),
        ("triton", {"runtimeConfig": {"allow_metrics": False}}, "runtimeConfig", "switches off"),
        ("sglang", {"deployment": {"remove": {"args": ["enable-metrics"]}}}, "deployment.remove.args", "needs"),
        ("vllm", {"deployment": {"args": ["--port=1"], "ports": [2]}}, "deployment.args[0]", "says 1, but"),
        ("vllm", {"deployment": {"args": ["--port=1", "--port=2"]}}, "deployment.args[1]", "says 2, but"),
        ("vllm", {"deployment": {"args": ["--port=$(PORT)"]}}, "deployment.args[0]", "plain number"),
        ("vllm", {"deployment": {"args": ["--seed 1"]}}, "deployment.args[0]", "one word"),
        ("triton", {"deployment": {"args": ["--http-port=8002"]}}, "deployment.args[0]", "would both be 8002"),
        (
            "vllm",
            {"deployment": {"readinessProbe": {"tcpSocket": {"port": 1}}}},
            "deployment.readinessProbe.tcpSocket.port",
            "8000",
        ),
        (
            "vllm",
            {"deployment": {"podAnnotations": {"prometheus.io/port": 1}}},
            "deployment.podAnnotations.prometheus.io/port",
            "contradicts",
        ),
        (
            "vllm",
            {"deployment": {"volumeMounts": [{"name": "a", "mountPath": "/a"}]}},
            "deployment.volumeMounts[0]",
            "no volume",
        ),
        ("vllm", {"modelId": "not an id"}, "modelId", "Hugging Face"),
        ("triton", {"modelUri": None}, "modelUri", "is required"),
        ("custom", {"deployment": {"image": None}}, "deployment.image", "is required"),
        ("custom", {"runtimeConfig": {"a": 1}}, "runtimeConfig", "args or env"),
        (
            "tensorflow-serving",
            {"runtimeConfig": {"batching": {"allowed_batch_sizes": [4]}}},
            "runtimeConfig.batching.allowed_batch_sizes",
            "must rise",
        ),
        ("tensorflow-serving", {"runtimeConfig": {"models": "a"}}, "runtimeConfig.models", "must list"),
        (
            "tensorflow-serving",
            {"runtimeConfig": {"batching": {"size": 1}}},
            "runtimeConfig.batching.size",
            "max_batch_size",
        ),
    ],
)
def test_a_contradiction_is_refused_where_it_was_written(runtime, fields, field, words):
    problem = refusal(spec_for(runtime, **fields))
    assert (problem.field, words in problem.message) == (f"spec.{field}", True), problem


@pytest.mark.parametrize(
    ("runtime", "config", "words"),
    [
        (
            "vllm",
            {"enforce_eager": "true", "enable-prefix-caching": False},
            ["--no-enable-prefix-caching", "--enforce-eager"],
        ),
        ("vllm", {"disable-log-stats": False}, ["--port=8000"]),
        ("vllm", {"lora-modules": ["a=/a", "b=/b"]}, ["--lora-modules", "a=/a", "b=/b"]),
        ("vllm", {"hf-overrides": {"layers": 2}}, ['--hf-overrides={"layers":2}']),
        (
            "triton",
            {"load_model": ["a", "b"], "strict-readiness": False},
            ["--load-model=a", "--load-model=b", "--strict-readiness=false"],
        ),
        ("tensorflow-serving", {"num-load-threads": 2}, ["--num_load_threads=2"]),
        ("llama.cpp", {"ctx_size": 512}, ["--ctx-size", "512"]),
    ],
)
def test_settings_become_flags_as_each_program_spells_them(runtime, config, words):
    assert server(rendered(spec_for(runtime, runtimeConfig=config)))["args"][-len(words) :] == words


@pytest.mark.parametrize(
    ("runtime", "config"),
    [("torchserve", {"metrics_address": "http://127.0.0.1:8082"}), ("sglang", {"host": "localhost"})],
)
def test_listening_on_loopback_gets_a_warning(runtime, config):
    assert warned(rendered(spec_for(runtime, runtimeConfig=config)), "use 0.0.0.0")


def test_args_that_start_with_the_program_as_some_images_need_do_not_repeat_it():
    container = server(rendered(spec_for("torchserve", deployment={"args": ["torchserve", "--start", "--foreground"]})))
    assert [*container["command"], *container["args"]].count("torchserve") == 1


@pytest.mark.parametrize(
    ("runtime", "fields", "words"),
    [
        ("llama.cpp", {"modelUri": "pvc://store/folder"}, ".gguf"),
        ("tgi", {"deployment": {"env": [{"name": "PORT", "value": "9000"}]}}, "use ports"),
    ],
)
def test_what_may_not_work_as_written_is_warned_of(runtime, fields, words):
    assert warned(rendered(spec_for(runtime, **fields)), words)


def test_a_pod_field_that_a_role_lacks_points_to_patches():
    assert "spec.patches" in refusal(spec_for("vllm", deployment={"initContainers": []})).message
