"""Every exported query, on a real Prometheus."""

import pytest
import yaml

from controlplane.domain.panels.catalogue import CATALOGUES
from tests.metrics.scenarios import exporters, play
from tests.metrics.series import running_prometheus
from tests.support.waiting import wait_for


@pytest.fixture
def export(api, cast):
    return lambda path: yaml.safe_load(api(cast.viewer).get(f"metrics/exports/{path}/?cluster=staging").text)


def firing(lab, rules):
    """Each alert's service and value. An alert that fires twice for one service is listed twice."""
    found = [
        (each["metric"]["modelward_dev_service"], rule["alert"].removeprefix("ModelService"), float(each["value"][1]))
        for group in rules["groups"]
        for rule in group["rules"]
        for each in lab.prometheus.get("query", query=rule["expr"])["result"]
    ]
    return sorted((service, alert, round(value, 6)) for service, alert, value in found)


@pytest.mark.parametrize("runtime", CATALOGUES)
def test_every_query_of_a_dashboard_gives_the_value_worked_out_by_hand(lab, export, places, runtime):
    _, pods, expected = play(lab, runtime)
    expected |= exporters(lab, *pods)
    lab.pod(lab.service(runtime, namespace=places.production.models)).counter("tgi_request_count", 99)
    if runtime == "mlserver":
        expected["latency"] = {**expected["latency"], "mean": 2 / 10}

    def value(target):
        query = target["expr"].replace("$namespace", "models").replace("$service", "iris")
        (found,) = lab.prometheus.values(query.replace("$__rate_interval", "1m"))
        return found

    panels = export(f"grafana/{runtime}")["panels"]

    lines = [{target["legendFormat"]: value(target) for target in panel["targets"]} for panel in panels]
    assert lines == [pytest.approx(each) for each in expected.values()]


def test_a_dashboards_variables_list_the_services(lab, export):
    lab.pod(lab.service())

    _, *variables = export("grafana/vllm")["templating"]["list"]

    for variable, wanted in zip(variables, ("models", "iris"), strict=True):
        series, label = variable["query"].removeprefix("label_values(").removesuffix(")").rsplit(", ", 1)
        found = lab.prometheus.get("query", query=series.replace("$namespace", "models"))["result"]
        assert [each["metric"][label] for each in found] == [wanted]


def test_each_runtime_has_one_alert_for_its_share_of_failures(lab, export):
    wanted = []
    for runtime in CATALOGUES:
        service, _, lines = play(lab, runtime, runtime.replace(".", "-"))
        if "errors" in lines:
            wanted.append(
                (service.name, "Failing", round(lines["errors"]["errors"] / lines["requests"]["requests"], 6))
            )

    assert firing(lab, export("alerts")) == sorted(wanted)


def test_the_other_alerts_fire_past_their_limits_and_not_for_a_healthy_service(lab, export):
    queues = {
        "triton": "nv_inference_pending_request_count",
        "mlserver": "rest_server_requests_in_progress",
        "vllm": "vllm:num_requests_waiting",
        "sglang": "sglang:num_queue_reqs",
        "tgi": "tgi_queue_size",
        "llama.cpp": "llamacpp:requests_deferred",
    }
    pods = {runtime: lab.pod(lab.service(runtime, runtime.replace(".", "-"))) for runtime in queues}
    wanted = [("down", "Down", 0)]
    for runtime, pod in pods.items():
        pod.gauge(queues[runtime], 21, method="POST")
        wanted.append((runtime.replace(".", "-"), "QueueLong", 21))
    for runtime, cache in (("vllm", "kv_cache_usage_perc"), ("sglang", "token_usage")):
        pods[runtime].gauge(f"{runtime}:{cache}", 0.97).histogram(
            f"{runtime}:time_to_first_token_seconds", (5, 9, 10), 10
        )
        wanted += [(runtime, "KvCacheFull", 0.97), (runtime, "FirstTokenSlow", 7.5)]
    lab.pod(lab.service(name="down"), up=0)
    lab.pod(lab.service("tgi", "healthy")).counter("tgi_request_count", 100).counter("tgi_request_failure", 1)

    assert firing(lab, export("alerts")) == sorted(wanted)


def test_prometheus_loads_the_rules_and_labels_a_real_pod_by_the_scrape_config(lab, export, staging, tmp_path):
    config, rules = export("scrape"), export("alerts")
    config["scrape_configs"][0]["kubernetes_sd_configs"][0]["kubeconfig_file"] = str(staging.kubeconfig)
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules))
    service = lab.service("tensorflow-serving", "exported")
    objects = service.applied_revision.rendering.objects_to_apply
    for body in objects:
        staging.admin.apply(body)

    def targets():
        active = second.get("targets")["activeTargets"]
        return [each for each in active if each["labels"].get("modelward_dev_service") == "exported"]

    try:
        with running_prometheus(tmp_path, config | {"rule_files": ["rules.yaml"]}) as second:
            (target,) = wait_for(targets, "the pod to be found")
            assert len(second.get("rules")["groups"]) == len(rules["groups"])
    finally:
        for body in objects:
            staging.admin.delete(body)

    assert target["scrapeUrl"].endswith(":8501/monitoring/prometheus/metrics")
    assert target["labels"].keys() >= lab.pod(service).labels.keys()
    assert target["labels"]["cluster"] == lab.exporter().labels["cluster"]


def test_an_unknown_runtime_or_a_hidden_cluster_is_not_found(api, cast, places):
    places.production.other.delete()

    assert api(cast.outsider).get("metrics/exports/grafana/custom/").status_code == 404
    assert api(cast.outsider).get("metrics/exports/scrape/?cluster=production").status_code == 404
