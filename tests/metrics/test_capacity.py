"""GPU time, cost and idle services."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.configs.models import Service, ServiceStatus
from apps.metrics import metering, surveys, tasks
from apps.metrics.models import GpuDay, Usage
from tests.metrics.scenarios import FAILURES, SUCCESSES
from tests.support.documents import gpus
from tests.support.programs import free_port

DAY = 86400
PRICES = {"currency": "eur", "gpu_hour_price": 2, "cluster_prices": {"production": 3.5}, "idle_days": 7}


def rows(client, query=""):
    return {row["name"]: row for row in client.get(f"capacity/?{query}").json()["results"]}


def count_hours(hours):
    now = timezone.now()
    metering.count_gpu_time(now - timedelta(hours=hours))
    metering.count_gpu_time(now)


@pytest.fixture
def fleet(lab, places):
    """Ten hours of 4 GPUs in staging and 1 in production for `ml`, and of 8 for `other`."""
    lab.service("vllm", "chat", deployment=gpus(2, replicas=2), pods=2)
    lab.service("triton", "vision", places.production.models, deployment=gpus(1))
    lab.service("vllm", "secret", places.staging.other, deployment=gpus(8))
    lab.service()
    count_hours(10)


def test_gpu_hours_and_cost_add_up_by_service_and_team(fleet, api, cast):
    assert rows(api(cast.admin))["chat"]["cost"] is None
    assert api(cast.admin).put("capacity/settings/", PRICES).json() == PRICES | {"currency": "EUR"}

    listed, teams = rows(api(cast.admin), "ordering=-cost"), api(cast.admin).get("capacity/teams/").json()["results"]

    assert list(listed) == ["secret", "chat", "vision", "iris"]
    figures = [row[name] for row in listed.values() for name in ("gpus", "gpu_hours", "cost")]
    assert figures == pytest.approx([8, 80, 160, 4, 40, 80, 1, 10, 35, 0, 0, 0])
    assert [(team["team"], team["gpus"], round(team["cost"])) for team in teams] == [("other", 8, 160), ("ml", 5, 115)]
    assert AuditEvent.objects.get(action="capacity.settings_changed").actor == "admin"


def test_a_cost_that_leaves_out_a_cluster_says_so(fleet, api, cast):
    api(cast.admin).put("capacity/settings/", PRICES | {"gpu_hour_price": None})

    (team,) = api(cast.viewer).get("capacity/teams/").json()["results"]

    assert (team["cost"], team["unpriced_gpu_hours"]) == pytest.approx((35, 40))


def test_a_team_sees_only_its_own_in_the_list_the_totals_the_csv_and_the_page(fleet, api, cast, client):
    client.force_login(cast.viewer)

    table = list(csv.DictReader(io.StringIO(api(cast.viewer).get("capacity/csv/").text)))

    assert [(row["name"], row["gpu_hours"], row["requests"]) for row in table] == [
        ("chat", "40.0", ""),
        ("vision", "10.0", ""),
        ("iris", "0.0", ""),
    ]
    assert not rows(api(cast.viewer), "team=other")
    assert list(rows(api(cast.viewer), "cluster=production")) == ["vision"]
    page = client.get("/capacity/")
    assert page.context["overall"].gpus == 5
    assert "secret" not in page.text


def test_a_deleted_service_keeps_its_hours_and_gains_no_more(fleet, api, cast):
    Service.objects.filter(name__in=["chat", "iris"]).update(deleted_at=timezone.now())
    for hours in (0.1, 5):
        metering.count_gpu_time(timezone.now() + timedelta(hours=hours))

    listed = rows(api(cast.viewer))

    assert (listed["chat"]["gpus"], listed["chat"]["gpu_hours"]) == pytest.approx((0, 40.4), rel=0.01)
    assert "iris" not in listed


def test_an_autoscaled_role_counts_the_pods_that_it_has_now(lab):
    decode = gpus(4, autoscaling={"minReplicas": 1, "maxReplicas": 10})
    service = lab.service("vllm", prefillDeployment=gpus(1, replicas=2), decodeDeployment=decode)
    held = []

    for minutes, pods in enumerate((3, 5, 0)):
        ServiceStatus.objects.update(wanted_pods=pods)
        metering.count_gpu_time(timezone.now() + timedelta(minutes=minutes))
        held.append(Usage.objects.get(service=service).gpus)

    assert held == [2 + 4, 2 + 3 * 4, 0]


def test_time_is_counted_once_and_on_the_right_day(lab, api, cast):
    lab.service("triton", deployment=gpus(1))
    evening = datetime(2020, 1, 1, 23, tzinfo=UTC)

    for hours in (0, 3, 3, 2):
        metering.count_gpu_time(evening + timedelta(hours=hours))

    assert list(GpuDay.objects.order_by("day").values_list("gpu_seconds", flat=True)) == [3600, 7200]
    assert rows(api(cast.viewer))["iris"]["gpu_hours"] == 0


@pytest.fixture
def week(lab):
    """Makes a service whose pod was scraped every five minutes for eight days."""
    lab.connect(lab.prometheus.url, scrape_interval=300)

    def scraped(name, runtime="mlserver", **options):
        return lab.pod(lab.service(runtime, name), **{"since": -8 * DAY, "every": 300, **options})

    return scraped


def test_only_a_service_that_was_scraped_well_and_had_no_request_is_idle(lab, week, api, cast, places):
    week("never-used")
    week("used-long-ago").curve(SUCCESSES, lambda moment: 5 if moment > -7.5 * DAY else None)
    week("silent-llm", "llama.cpp").gauge("llamacpp:tokens_predicted_total", 48)
    week("busy").counter(SUCCESSES, 2)
    week("busy-llm", "llama.cpp").counter("llamacpp:tokens_predicted_total", 1)
    week("one-failure").curve(FAILURES, lambda moment: 1 if moment > -3 * DAY else None)
    week("used-in-a-gap", gap=(-DAY, -DAY + 9000)).curve(SUCCESSES, lambda moment: 5 + (moment > -DAY))
    week("young", since=-int(6.9 * DAY))
    week("broken", up=0)
    week("flaky", up=lambda moment: int(moment % 900 > 0))
    week("empty", "torchserve")
    week("half-broken")
    lab.pod(Service.objects.get(name="half-broken"), "b", up=0, since=-8 * DAY, every=300)
    lab.service(name="unscraped")

    tasks.survey_cluster(places.staging.cluster.pk)

    listed = rows(api(cast.viewer))
    assert set(rows(api(cast.viewer), "idle=true")) == {"never-used", "used-long-ago", "silent-llm"}
    assert listed["busy"]["requests"] == pytest.approx(2 * 7 * DAY, rel=0.001)
    assert listed["busy-llm"]["tokens"] == pytest.approx(7 * DAY, rel=0.001)
    assert [listed[name]["requests"] for name in ("never-used", "broken", "empty")] == [0, None, None]


@pytest.mark.parametrize("doubt", ["prometheus died", "partial answer", "longer period", "old survey", "stopped"])
def test_a_service_is_no_longer_called_idle_when_there_is_doubt(lab, relay, week, api, cast, places, doubt):
    week("iris")
    lab.connect(relay.url, scrape_interval=300)
    tasks.survey_cluster(places.staging.cluster.pk)
    assert rows(api(cast.viewer), "idle=true")

    match doubt:
        case "prometheus died":
            lab.connect(f"http://127.0.0.1:{free_port()}")
            tasks.survey_cluster(places.staging.cluster.pk)
        case "partial answer":
            relay.warnings = ["a store is missing"]
            tasks.survey_cluster(places.staging.cluster.pk)
        case "longer period":
            api(cast.admin).put("capacity/settings/", PRICES | {"idle_days": 14})
        case "old survey":
            Usage.objects.update(surveyed_at=timezone.now() - timedelta(days=1))
        case "stopped":
            ServiceStatus.objects.update(wanted_pods=0)

    assert not rows(api(cast.viewer), "idle=true")


def test_only_an_editor_is_offered_to_stop_an_idle_service(week, client, cast, places):
    week("iris")
    tasks.survey_cluster(places.staging.cluster.pk)

    for user, offered in ((cast.editor, True), (cast.viewer, False)):
        client.force_login(user)
        assert ('name="services"' in client.get("/capacity/").text) == offered


def test_the_sweep_asks_for_each_survey_once_and_is_then_cheap(
    lab, django_capture_on_commit_callbacks, django_assert_num_queries
):
    with django_capture_on_commit_callbacks() as messages:
        tasks.sweep()
        with django_assert_num_queries(2):
            tasks.sweep()

    assert len(messages) == 2
    assert len(surveys.claim_due_surveys(timezone.now() + timedelta(hours=1))) == 2


@pytest.mark.parametrize(
    "bad", [{"gpu_hour_price": -1}, {"cluster_prices": {"mars": 1}}, {"idle_days": 0}, {"currency": "=1+1"}], ids=str
)
def test_bad_settings_are_refused(api, cast, places, bad):
    answer = api(cast.admin).put("capacity/settings/", PRICES | bad)

    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, *bad)


def test_only_an_admin_sets_prices_and_others_see_those_of_their_own_clusters(api, cast, places, client):
    form = {"currency": "EUR", "idle_days": 3, "in-staging": "1.5", "in-production": "9"}
    places.production.other.delete()

    client.force_login(cast.owner)
    assert client.post("/capacity/settings/", form).status_code == 403
    assert api(cast.owner).put("capacity/settings/", PRICES).status_code == 403
    client.force_login(cast.admin)
    assert client.post("/capacity/settings/", form).status_code == 302

    assert api(cast.outsider).get("capacity/settings/").json()["cluster_prices"] == {"staging": 1.5}
