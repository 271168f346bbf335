"""The fleet list's request rate, errors and latency."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.metrics.scenarios import SCENARIOS, SUCCESSES, play
from tests.support.programs import free_port


def traffic(client, services):
    answer = client.get("metrics/traffic/", {"services": ",".join(str(service.pk) for service in services)})
    return {row.pop("service"): row for row in answer.json()["results"]}


def test_every_runtimes_row_comes_from_the_same_three_queries(lab, relay, api, cast):
    played = [play(lab, runtime, f"model-{number}") for number, runtime in enumerate(SCENARIOS)]

    rows = traffic(api(cast.viewer), [service for service, _, _ in played])

    assert len(relay.seen) == 3
    for service, _, expected in played:
        for column, cell in rows[service.pk].items():
            if column in expected:
                name = next(name for name in (column, "p95", "mean") if name in expected[column])
                assert (cell["name"], cell["value"]) == (name, pytest.approx(expected[column][name]))
            else:
                assert cell["state"] == "unsupported"


def test_more_rows_need_no_more_queries(lab, relay, api, cast):
    services, client, counts = [lab.service(name=f"iris-{number}") for number in range(12)], api(cast.viewer), []
    traffic(client, services[:1])

    for shown in (services[:2], services):
        relay.seen.clear()
        with CaptureQueriesContext(connection) as database:
            assert len(traffic(client, shown)) == len(shown)
        counts.append((len(database), len(relay.seen)))

    assert counts[0] == counts[1]


def test_zero_no_data_and_an_error_differ(lab, api, cast, places):
    quiet, unscraped, cut_off = lab.service(), lab.service(name="b"), lab.service(namespace=places.production.models)
    lab.pod(quiet)
    lab.connect(f"http://127.0.0.1:{free_port()}", places.production.cluster)

    rows = traffic(api(cast.viewer), [quiet, unscraped, cut_off])

    seen = [(row["requests"]["state"], row["requests"]["value"]) for row in rows.values()]
    assert seen == [("ok", 0), ("no_data", None), ("error", None)]


def test_a_namesake_with_another_runtime_keeps_its_own_numbers(lab, api, cast, places):
    services = [lab.service(name="a"), lab.service(name="b", namespace=places.staging.other)]
    for service in services:
        lab.pod(service).counter(SUCCESSES, 1)
    namesake, _, _ = play(lab, "triton", "b")

    rows = traffic(api(cast.admin), [*services, namesake])

    assert [row["requests"]["value"] for row in rows.values()] == pytest.approx([1, 1, 11])


@pytest.mark.parametrize("ids", ["", "1,x", "9" * 30, "1," * 200 + "1"], ids=["none", "word", "huge", "many"])
def test_bad_ids_are_refused(api, cast, ids):
    assert api(cast.viewer).get(f"metrics/traffic/?services={ids}").status_code == 400
