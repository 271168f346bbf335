"""Probes, metrics, logs and the banner."""

import json
import logging
import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.clusters.models import Cluster
from apps.configs.models import ServiceStatus
from apps.delivery.models import Delivery
from apps.drift.leases import renew
from apps.drift.models import Worker
from apps.operations import counting
from controlplane import tallies
from controlplane.cli import worker_probe
from controlplane.logs import JsonFormatter, TextFormatter
from tests.metrics.series import running_prometheus
from tests.support.documents import answer
from tests.support.manual import example
from tests.support.populated import SECRET
from tests.support.waiting import wait_for


def scrape():
    text = Client().get("/metrics").content.decode()
    assert not re.search(rf'{SECRET}|"(ml|staging|models)"', text)
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {" ".join([each.name, *each.labels.values()]): each.value for each in samples}


def refuse(*_):
    raise OperationalError("The server has gone.")


@pytest.fixture
def lines():
    found, handler, logger = [], logging.Handler(), logging.getLogger("modelward.requests")
    handler.emit = lambda record: found.append(json.loads(JsonFormatter().format(record)))
    logger.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    yield found
    logging.root.removeHandler(handler)
    logger.setLevel(logging.NOTSET)


def test_probes_answer_any_host_with_no_redirect(db, settings):
    settings.SECURE_SSL_REDIRECT = True
    kubelet = Client(headers={"Host": "10.1.2.3:8000"})
    assert [kubelet.get(path).status_code for path in ("/healthz", "/readyz", "/metrics", "/")] == [200, 200, 200, 400]


def test_only_readiness_needs_the_database(transactional_db, client):
    with connection.execute_wrapper(refuse):
        assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 503, 503]


def test_an_outage_of_the_database_is_a_503_and_one_line(cast, api, client, lines):
    client.force_login(cast.viewer)
    asks = [(client, "/services/"), (api(cast.viewer), "services/")]
    with connection.execute_wrapper(refuse):
        answers = [asker.get(path) for asker, path in asks]
    for each in answers:
        assert (each.status_code, each["Retry-After"]) == (503, "5")
        assert "database is not available" in each.text
    assert [(line["level"], "exception" in line) for line in lines] == [("error", False), ("info", False)] * 2


def test_metrics_need_the_token_if_there_is_one_and_through_a_proxy(db, client, settings):
    proxied = {"X-Forwarded-For": "203.0.113.7"}
    asks = [{}, proxied, {**proxied, "Authorization": "Bearer "}, {**proxied, "Authorization": "Bearer secret"}]
    assert [client.get("/metrics", headers=each).status_code for each in asks] == [200, 401, 401, 401]
    settings.METRICS_TOKEN = "secret"
    assert [client.get("/metrics", headers=each).status_code for each in asks] == [401, 401, 401, 200]


def test_metrics_follow_the_database_and_name_nothing(populated):
    Delivery.objects.update(due_at=timezone.now() - timedelta(hours=1))
    before = scrape()
    assert (before["modelward_workers"], before["modelward_queue_age_seconds deliveries"]) == (0, 0)
    assert (before["modelward_clusters false"], before["modelward_open_changes pending"]) == (2, 1)

    renew("first")
    Cluster.objects.update(reachable=True, last_seen_at=timezone.now() - timedelta(hours=2))
    ServiceStatus.objects.update(sync="drifted")
    tallies.count_apply(0.3, failed=False)
    tallies.count_apply(40, failed=True)
    logging.getLogger("apps").error("Something broke.")
    assert Client().get("/", headers={"Host": "203.0.113.7"}).status_code == 400
    with connection.execute_wrapper(refuse):
        counting.store()
    counting.store()
    after = scrape()

    assert 3600 <= after["modelward_queue_age_seconds deliveries"] < 7200 <= after["modelward_watch_lag_seconds"]
    grown = {name.removeprefix("modelward_"): value - before[name] for name, value in after.items()}
    ones = ("workers", "services drifted", "apply_failures_total", "errors_total", "apply_seconds_bucket 0.5")
    assert [grown[name] for name in ones] == [1] * 5
    assert (grown["apply_seconds_bucket 0.25"], grown["apply_seconds_count"]) == (0, 2)
    assert grown["apply_seconds_sum"] == pytest.approx(40.3)


@pytest.mark.on_sqlite
@pytest.mark.cluster
def test_prometheus_scrapes_the_metrics_and_fires_the_manuals_alert(live_server, transactional_db, tmp_path):
    rules = example("docs/operations.md", "groups:")
    (tmp_path / "rules.yaml").write_text(rules)
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [{"job_name": "own", "static_configs": [{"targets": [live_server.url.partition("//")[2]]}]}],
    }
    with running_prometheus(tmp_path, config) as prometheus:

        def alerts():
            return [each["labels"]["alertname"] for each in prometheus.get("alerts")["alerts"]]

        wait_for(lambda: alerts() == ["ModelwardHasNoWorker"], "the one alert that holds")
    assert set(re.findall(r"modelward_\w+", rules)) <= {name.split()[0] for name in scrape()}


def test_every_page_and_the_api_say_when_no_worker_is_alive(cast, api, client):
    client.force_login(cast.viewer)

    def seen():
        status = answer(api(cast.viewer).get("status/"))
        pages = {"No worker is running" in client.get(page).text for page in ("/services/", "/account/", "/changes/")}
        return status["workers"], [each["code"] for each in status["warnings"]], pages

    renew("first")
    assert seen() == (1, [], {False})
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert seen() == (0, ["no_worker"], {True})


def test_a_request_is_logged_under_its_id_without_its_secrets(db, client, lines):
    secret = "mw_" + "s3cret" * 8
    given = client.get(f"/join/{secret}/?code=hunter2", headers={"X-Request-ID": "from-the-proxy"})
    odd = client.get("/login/", headers={"X-Request-ID": 'x" status=500'})

    assert [line["request_id"] for line in lines] == ["from-the-proxy", odd["X-Request-ID"]]
    assert re.fullmatch(r"[0-9a-f]{32}", odd["X-Request-ID"])
    assert (lines[0]["path"], lines[0]["status"]) == ("/join/[redacted]/", given.status_code)
    assert not re.search("s3cret|hunter2", str(lines))
    assert set(json.loads(example("docs/operations.md", '"request_id"'))) == set(lines[0])


@pytest.mark.parametrize("formatter", [JsonFormatter, TextFormatter])
def test_an_exception_is_logged_without_secrets(formatter, monkeypatch):
    monkeypatch.setenv("MODELWARD_ENCRYPTION_KEYS", "first-hunter2-key,second-hunter2-key")
    monkeypatch.setenv("DATABASE_URL", "postgresql://user:long%20hunter2%20words@host/name")
    error = ValueError("second-hunter2-key, long hunter2 words, redis://:hunter2@host and HF_TOKEN=hunter2")
    record = logging.LogRecord("apps", 40, "", 0, "It failed. password=%s", ("hunter2",), (ValueError, error, None))
    line = formatter().format(record)
    assert "ValueError" in line
    assert "hunter2" not in line


def test_a_worker_is_dead_only_while_it_is_stuck():
    rounds = SimpleNamespace(seconds_stuck=1)
    probe = worker_probe.WorkerProbe("first", rounds)
    assert probe.why_not_alive() == ""
    probe._kept_up_at -= worker_probe.STUCK_SECONDS + 1
    assert "takes none" in probe.why_not_alive()
    rounds.seconds_stuck = worker_probe.STUCK_SECONDS + 1
    assert "rounds are stuck" in probe.why_not_alive()
