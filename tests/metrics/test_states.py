"""Zero, no data and an error are different, and each says why."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.drift.models import DriftEpisode
from apps.metrics import sharing, sources
from apps.metrics.charts import service_charts
from tests.metrics.lab import latest
from tests.metrics.scenarios import SUCCESSES, play
from tests.support.programs import free_port
from tests.support.waiting import wait_for


def states(panels):
    return {(panel["state"], panel["reason"]) for panel in panels.values()}


def test_a_scraped_service_with_no_request_shows_zero_and_no_latency(lab):
    service = lab.service()
    lab.pod(service)

    panels = lab.panels(service)

    assert latest(panels) == {"requests": {"requests": 0}, "errors": {"errors": 0}, "queue": {"in progress": 0}}
    assert (panels["latency"]["state"], panels["latency"]["reason"]) == ("no_data", "no_traffic")


def test_a_busy_service_that_lacks_one_metric_is_not_called_quiet(lab):
    service = lab.service()
    lab.pod(service).counter(SUCCESSES, 1)

    assert lab.panels(service)["latency"]["reason"] == "not_exported"


@pytest.mark.parametrize(
    ("options", "up", "reason"),
    [
        ({"monitoring": {"enabled": False}}, None, "monitoring_off"),
        ({"pods": 0}, None, "not_running"),
        ({}, None, "no_target"),
        ({}, 0, "target_down"),
        ({"runtime": "torchserve"}, 1, "no_metrics"),
        ({"runtime": "vllm"}, 1, "no_metrics"),
        ({"runtime": "custom", "monitoring": {"metrics": {"requests": "misspelt_total"}}}, 1, "no_metrics"),
    ],
)
def test_no_data_says_why(lab, options, up, reason):
    service = lab.service(**options)
    if up is not None:
        lab.pod(service, up=up)

    assert states(lab.panels(service)) == {("no_data", reason)}


def test_a_cluster_without_prometheus_says_so(lab, api, cast):
    service = lab.service()
    assert api(cast.admin).delete("clusters/staging/prometheus/").status_code == 204

    assert states(lab.panels(service)) == {("no_data", "no_prometheus")}


def test_history_stays_when_the_target_goes_down_and_the_answer_says_that_it_is_down(lab):
    service = lab.service()
    pod = lab.pod(service, up=lambda moment: int(moment < -300))
    pod.curve(SUCCESSES, lambda moment: 2 * (moment + 2000) if moment < -300 else None)

    metrics = lab.metrics(service)

    points = metrics["panels"][0]["series"][0]["points"]
    assert (points[0][1], points[-1][1]) == (pytest.approx(2), None)
    assert metrics["problem"]["reason"] == "target_down"


def test_a_total_that_misses_a_pod_says_so(lab):
    service, _, _ = play(lab, "mlserver")
    lab.pod(service, "c", up=0)

    assert "2 of 3 pods" in lab.metrics(service)["problem"]["detail"]


def test_a_dead_prometheus_is_an_error_in_every_panel(lab):
    lab.connect(f"http://127.0.0.1:{free_port()}")

    panels = lab.panels(lab.service())

    assert list(panels) == ["requests", "errors", "latency", "queue"]
    assert states(panels) == {("error", "prometheus_failed")}
    assert "refused" in panels["requests"]["detail"]


def test_a_prometheus_that_never_answers_is_given_up_on(lab, relay, monkeypatch):
    monkeypatch.setattr(sources, "QUERY_SECONDS", 0.2)
    relay.open.clear()

    assert "did not answer in time" in lab.panels(lab.service())["requests"]["detail"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((401, {}, b"private words"), "refuses the login"),
        ((500, {}, b"private words"), "status 500"),
        ((302, {"Location": "/elsewhere"}, b"private words"), "redirects"),
        ((200, {}, b"<html>private words</html>"), "not from a Prometheus"),
        ((200, {}, b'{"data": {"result": ["private words"]}}'), "not from a Prometheus"),
        ((200, {}, b" " * (2**24 + 1)), "too large"),
    ],
    ids=["login", "fault", "redirect", "page", "shape", "size"],
)
def test_a_bad_answer_is_named_and_never_shown(lab, relay, reply, said):
    relay.reply = reply

    metrics = lab.metrics(lab.service("llama.cpp"))

    assert said in metrics["panels"][0]["detail"]
    assert "private" not in str(metrics)
    assert {request.path for request in relay.seen} == {"/api/v1/query_range"}


def test_a_partial_answer_is_marked(lab, relay):
    service, _, _ = play(lab, "triton")
    relay.warnings = ["store 10.0.0.7 did not answer"]

    metrics = lab.metrics(service)

    assert {(panel["state"], panel["partial"]) for panel in metrics["panels"]} == {("ok", True)}
    assert "10.0.0.7" not in str(metrics)


def test_the_page_is_told_to_ask_again_while_prometheus_is_slow(lab, relay, client, cast):
    service, _, _ = play(lab, "triton")
    client.force_login(cast.viewer)
    relay.open.clear()

    assert client.get(f"/services/{service.pk}/charts/data/").status_code == 202
    assert client.get(f"/metrics/traffic/?services={service.pk}").json() == {}

    relay.open.set()
    charts = wait_for(lambda: client.get(f"/services/{service.pk}/charts/data/").json(), "the charts")
    assert charts["panels"][0]["state"] == "ok"


def test_queries_do_not_pile_up_on_a_slow_prometheus(lab, relay, monkeypatch):
    monkeypatch.setattr(sharing, "MOST_AT_ONCE", 1)
    service = lab.service()
    relay.open.clear()
    with suppress(sharing.StillReading):
        service_charts(service, patience=0)

    assert "too many" in lab.panels(service, range="1h")["requests"]["detail"]


def test_viewers_who_ask_at_the_same_moment_share_one_set_of_queries(transactional_db, lab, relay):
    service, _, _ = play(lab, "triton")

    def view(_):
        try:
            return service_charts(service).panels[0].state
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as viewers:
        assert set(viewers.map(view, range(24))) == {"ok"}

    asked = [request.form["query"] for request in relay.seen]
    assert len(asked) == len(set(asked)) == 12


def test_rollouts_and_drift_in_the_range_are_marked(lab):
    now, service = timezone.now(), lab.service()
    service.revisions.update(applied_at=now - timedelta(hours=1))
    lab.service()
    for began, ended in ((50, 40), (30, 10), (5, None)):
        times = {"started_at": now - timedelta(minutes=began), "ended_at": ended and now - timedelta(minutes=ended)}
        DriftEpisode.objects.create(service=service, generation=1, differences=[], **times)

    marks = lab.metrics(service)["marks"]

    assert [(mark["label"], mark["until"] and mark["until"] - mark["at"]) for mark in marks] == [
        ("drift", 1200),
        ("drift", None),
        ("r2", None),
    ]


def test_the_csv_has_the_points_with_gaps_empty_and_names_as_text(lab, api, cast):
    service = lab.service("triton")
    lab.pod(service, since=-300).counter("nv_inference_request_success", 2, model="=SUM(A1)")

    answer = api(cast.viewer).get(f"services/{service.pk}/metrics/csv/?split=model", HTTP_ACCEPT="text/csv")

    rows = list(csv.DictReader(io.StringIO(answer.text)))
    requests = [row for row in rows if row["panel"] == "requests"]
    assert (requests[0]["value"], float(requests[-1]["value"])) == ("", pytest.approx(2))
    assert requests[-1]["series"] == "'=SUM(A1)"
    assert [row["state"] for row in rows if row["panel"] == "latency"] == ["no_data"]


@pytest.mark.parametrize("query", ["range=59s", "range=31d", "range=5m]) or up", "split=namespace", "compare=x"])
def test_a_bad_choice_is_refused_and_nothing_is_asked(lab, relay, api, cast, client, query):
    service = lab.service()
    client.force_login(cast.viewer)

    answer = api(cast.viewer).get(f"services/{service.pk}/metrics/?{query}")

    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, query.partition("=")[0])
    assert client.get(f"/services/{service.pk}/charts/data/?{query}").status_code == 400
    assert not relay.seen


def test_another_teams_charts_are_not_found(lab, api, cast, places, client):
    hidden, own = lab.service(name="secret"), lab.service(namespace=places.staging.other)
    client.force_login(cast.outsider)

    for path in (f"{hidden.pk}/metrics/", f"{hidden.pk}/metrics/csv/", f"{own.pk}/metrics/?compare={hidden.pk}"):
        assert api(cast.outsider).get(f"services/{path}").status_code == 404
    for path in (
        f"{hidden.pk}/charts/data/",
        f"{hidden.pk}/charts/controls/",
        f"{own.pk}/charts/data/?compare={hidden.pk}",
    ):
        assert client.get(f"/services/{path}").status_code == 404
    assert "secret" not in client.get(f"/services/{own.pk}/charts/controls/").text
    assert api(cast.outsider).get(f"metrics/traffic/?services={hidden.pk}").json() == {"results": []}
    assert client.get(f"/metrics/traffic/?services={hidden.pk}").json() == {}


def test_only_a_few_callers_at_a_time_wait_for_a_slow_prometheus(monkeypatch):
    monkeypatch.setattr(sharing, "_SOON", 0)
    slow = sharing.SharedReading(1, lambda: "busy")
    with ThreadPoolExecutor(10) as callers:
        calls = [callers.submit(slow.result, None) for _ in range(10)]
        wait_for(lambda: sum(call.done() for call in calls) == 4, "the others to be turned away")
        slow.future.set_result("answer")
    assert sorted(call.result() for call in calls) == ["answer"] * 6 + ["busy"] * 4
