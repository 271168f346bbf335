"""The charted values, on a real Prometheus."""

import time

import pytest

from controlplane.domain.panels.catalogue import CATALOGUES
from tests.metrics.lab import events, latest
from tests.metrics.scenarios import FAILURES, SUCCESSES, exporters, play
from tests.metrics.series import FAST, PERCENTILES, SLOW
from tests.support.documents import gpus


@pytest.mark.parametrize("runtime", CATALOGUES)
def test_every_panel_of_a_runtime_shows_the_value_worked_out_by_hand(lab, runtime):
    service, pods, expected = play(lab, runtime)
    expected |= exporters(lab, *pods)

    panels = lab.panels(service)

    assert set(panels) == set(expected)
    assert latest(panels) == {panel: pytest.approx(lines) for panel, lines in expected.items()}


@pytest.mark.parametrize("runtime", CATALOGUES)
def test_every_split_of_every_panel_runs_and_its_rates_add_up(lab, runtime):
    service, pods, expected = play(lab, runtime)
    expected |= exporters(lab, *pods)

    for split in ("pod", "role", "revision", "model"):
        lines = latest(lab.panels(service, split=split))
        assert set(lines) == set(expected)
        for panel in {"requests", "errors", "tokens", "cpu", "gpu_memory"} & set(expected):
            assert sum(lines[panel].values()) == pytest.approx(sum(expected[panel].values())), (split, panel)


def test_the_autoscaler_counts_a_queue_once_however_many_ranks_report_it(lab):
    scaling = {"maxReplicas": 4, "targetQueueLength": 5, "prometheusUrl": lab.prometheus.url}
    service = lab.service("sglang", "ranked", deployment={"autoscaling": scaling})
    for name, waiting in (("a", 2), ("b", 5)):
        pod = lab.pod(service, name)
        for rank in "012":
            pod.gauge("sglang:num_queue_reqs", waiting, tp_rank=rank)

    (scaler,) = (each for each in service.rendering.objects_to_apply if each["kind"] == "ScaledObject")

    assert lab.prometheus.values(scaler["spec"]["triggers"][0]["metadata"]["query"]) == [7]


def test_a_custom_runtime_is_charted_from_the_metrics_that_it_names(lab):
    names = {"requests": "hits", "errors": "oops_total", "latency": "took", "queue": "offset"}
    service = lab.service("custom", monitoring={"metrics": {**names, "latencyUnit": "milliseconds"}})
    lab.pod(service, "a").counter("hits", 3).histogram("took", FAST, 1000).gauge("offset", 2)
    lab.pod(service, "b").counter("hits", 4).counter("oops_total", 1).histogram("took", SLOW, 1000)

    assert latest(lab.panels(service)) == {
        "requests": pytest.approx({"requests": 7}),
        "errors": pytest.approx({"errors": 1}),
        "latency": pytest.approx(PERCENTILES),
        "queue": {"waiting": 2},
    }


def test_a_request_that_passes_prefill_and_decode_counts_once(lab):
    service = lab.service("vllm", prefillDeployment=gpus(1), decodeDeployment=gpus(1))
    for role, waiting in (("prefill", 3), ("decode", 1)):
        pod = lab.pod(service, role, role).counter("vllm:request_success_total", 5, finished_reason="stop")
        pod.counter("vllm:prompt_tokens_total", 800).gauge("vllm:num_requests_waiting", waiting)

    whole, by_role = latest(lab.panels(service)), latest(lab.panels(service, split="role"))

    assert whole["requests"] == pytest.approx({"requests": 5})
    assert whole["tokens"] == pytest.approx({"prompt": 800})
    assert whole["queue"] == {"waiting": 4}
    assert by_role["requests"] == pytest.approx({"prefill": 5, "decode": 5})


def test_namesakes_in_other_namespaces_and_clusters_are_kept_apart(lab, places, cast, api):
    services = [
        lab.service(),
        lab.service(name="iris-2", modelId="iris"),
        lab.service(namespace=places.production.models),
        lab.service(namespace=places.staging.other),
    ]
    for rate, service in enumerate(services, 1):
        lab.pod(service).counter(SUCCESSES, rate, model="iris")

    for rate, service in enumerate(services, 1):
        requests = api(cast.admin).get(f"services/{service.pk}/metrics/").json()["panels"][0]
        assert requests["series"][0]["points"][-1][1] == pytest.approx(rate)


@pytest.mark.parametrize("before", [None, 0], ids=["absent", "zero"])
def test_a_counters_first_burst_counts_in_full(lab, before):
    service = lab.service()
    # Scrapes that fall between the chart's points, as real ones do.
    pod = lab.pod(service, since=-1500 - int(time.time()) % 15 + 7)
    pod.curve(FAILURES, lambda moment: 60 if moment >= -400 else before, model="iris")

    panels = lab.panels(service)

    assert events(panels["errors"]) == pytest.approx(60, rel=0.01)
    assert events(panels["requests"]) == pytest.approx(60, rel=0.01)


def test_a_burst_in_a_pods_first_moments_counts_once(lab):
    service, born = lab.service(), -600 - int(time.time()) % 15 + 7
    lab.pod(service, since=born).curve(SUCCESSES, lambda moment: 60 if moment > born else 0, model="iris")

    assert events(lab.panels(service)["requests"]) == pytest.approx(60, rel=0.01)


def test_an_old_counter_is_no_burst_when_scraping_begins_or_resumes(lab):
    service = lab.service()
    lab.pod(service, "new", since=-600).gauge(SUCCESSES, 1_000_000)
    lab.pod(service, "back", gap=(-800, -300)).gauge(SUCCESSES, 1_000_000)

    assert events(lab.panels(service)["requests"]) == 0


def test_a_restart_does_not_disturb_the_rate(lab):
    service = lab.service()
    lab.pod(service).curve(SUCCESSES, lambda moment: 2 * (moment + (450 if moment > -450 else 9000)))

    assert [value for _, value in lab.panels(service)["requests"]["series"][0]["points"]] == pytest.approx([2] * 61)


def test_time_without_scrapes_is_a_gap_and_not_zero(lab):
    service = lab.service()
    pod = lab.pod(service, gap=(-600, -300)).counter(SUCCESSES, 2)

    for panel, usual in (("requests", 2), ("errors", 0)):
        points = lab.panels(service)[panel]["series"][0]["points"]
        assert {value for moment, value in points if -530 < moment - pod.now < -300} == {None}
        assert (points[0][1], points[-1][1]) == pytest.approx((usual, usual))
        drawn = [value for _, value in points if value is not None]
        assert drawn == pytest.approx([usual] * len(drawn))


@pytest.mark.parametrize(("text", "seconds"), [("5m", 300), ("1h", 3600), ("24h", 86400), ("30d", 2592000)])
def test_each_range_ends_now_and_has_a_few_hundred_points_at_most(lab, text, seconds):
    service = lab.service()
    every = max(15, seconds // 8640)
    lab.connect(lab.prometheus.url, scrape_interval=every)
    pod = lab.pod(service, since=-seconds - 9000, until=900, every=every).counter(SUCCESSES, 2)

    points = lab.panels(service, range=text)["requests"]["series"][0]["points"]

    assert points[-1][0] - points[0][0] == seconds
    assert points[-1][0] >= pod.now - 10
    assert 20 < len(points) <= 361
    assert [value for _, value in points] == pytest.approx([2] * len(points))


def test_revisions_that_share_their_pods_share_a_line(lab):
    for hashes in (["old"], ["new", "twin"], ["new", "twin"]):
        service = lab.service()
        service.revisions.filter(pk=service.applied_revision_id).update(template_hashes=hashes)
    for template, rate in (("old", 1), ("new", 2), ("twin", 3), ("stray", 4)):
        lab.pod(service, template, template=template).counter(SUCCESSES, rate)

    assert latest(lab.panels(service, split="revision"))["requests"] == pytest.approx(
        {"r1": 1, "r2, r3": 5, "stray": 4}
    )


def test_a_split_by_model_uses_the_mean_where_percentiles_know_no_model(lab):
    service, (pod, _), _ = play(lab, "mlserver")
    pod.counter(SUCCESSES, 1, model="second")

    panels = lab.panels(service, split="model")

    assert latest(panels)["errors"] == pytest.approx({"m": 2, "second": 0, "unlabelled": 0.5})
    assert latest(panels)["latency"] == pytest.approx({"m mean": 2 / 10})
    assert "all models together" in panels["queue"]["detail"]


def test_a_split_shows_the_busiest_lines_and_says_so(lab):
    service = lab.service()
    for rate in range(1, 24):
        lab.pod(service, str(rate), since=-400).counter(SUCCESSES, rate)

    panels = lab.panels(service, split="pod", range="5m")

    assert sorted(latest(panels)["requests"].values()) == pytest.approx(list(range(4, 24)))
    assert panels["requests"]["detail"] == "The 20 highest of 23 lines."


def test_two_services_are_compared_on_the_same_panels(lab, places):
    service, _, _ = play(lab, "triton")
    other, _, _ = play(lab, "tgi", namespace=places.production.models)

    panels = lab.panels(service, compare=other.pk)

    assert latest(panels)["requests"] == pytest.approx({"staging/iris requests": 11, "production/iris requests": 12})
    assert [series["compared"] for series in panels["requests"]["series"]] == [False, True]
    assert panels["tokens"]["detail"] == "staging/iris: It has no such panel."


@pytest.mark.parametrize("kind", ["Deployment", "LeaderWorkerSet"])
def test_an_imported_workload_is_found_by_its_pods_names_or_its_own_labels(kind, lab, cast, api):
    service = lab.service()
    rendering = service.applied_revision.rendering
    rendering.effective_spec["imported"] = {"selector": {"app": "old.iris"}}
    rendering.workload_facts[0] |= {"kind": kind, "name": "old.iris", "selector": {"app": "old.iris"}}
    rendering.save()
    for rate, name in enumerate(("old.iris", "old-iris", "old.iris-canary"), 3):
        own = {"pod": f"{name}-7d9c5b6f48-x2k4q"} if kind == "Deployment" else {"pod": f"{name}-0", "app": name}
        labels = {"namespace": "models", **own}
        lab.exporter(labels).gauge("up", 1).counter(SUCCESSES, rate)

    row = api(cast.viewer).get(f"metrics/traffic/?services={service.pk}").json()["results"][0]

    assert latest(lab.panels(service))["requests"] == pytest.approx({"requests": 3})
    assert row["requests"]["value"] == pytest.approx(3)
