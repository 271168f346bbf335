"""Verdicts from a real Prometheus that holds series with known rates."""

from datetime import datetime

import pytest

from apps.changes.models import Verification
from apps.configs.models import Service
from apps.metrics.models import Source
from apps.releases.verification import looks
from tests.metrics.series import FAST, SLOW
from tests.support.documents import service
from tests.support.programs import free_port
from tests.verification.releases import told

pytestmark = pytest.mark.on_sqlite

INFER = {"path": "/v2/models/{model_name}/infer"}


def release(bench, runtime="mlserver", **verification):
    """A first revision, whose soak has just begun."""
    return bench.deploy(service(runtime=runtime, verification=verification))


def update(bench, **rules_by_name):
    """The same for second revisions."""
    bench.deploy("".join(service(name, runtime="mlserver") for name in rules_by_name))
    edit = {"runtime": "mlserver", "deployment": {"env": [{"name": "EDITION", "value": "2"}]}}
    return bench.deploy("".join(service(name, verification=rules, **edit) for name, rules in rules_by_name.items()))


def serve(lab, template="t1", *, name="resnet", good=10, bad=0, times=FAST, **when):
    pod = lab.pod(Service.objects.get(name=name), template, template=template, **when)
    pod.counter("model_infer_request_success_total", good).counter("model_infer_request_failure_total", bad)
    return pod.histogram("rest_server_request_duration_seconds", times, **INFER) if times else pod


def test_only_the_new_pods_are_judged_and_the_stored_queries_give_the_stored_values(bench, lab):
    change = release(bench, errorRate={"max": "2%"}, latency={"max": "600ms"})
    serve(lab, "older", good=0, bad=50, times=SLOW)
    serve(lab, good=9.9, bad=0.1)
    bench.soak(200)
    assert (bench.item(change)["verification"]["state"], bench.read(change)["outcome"]) == ("soaking", None)
    assert not bench.read(change)["settled"]
    bench.soak(100)

    found = bench.evidence(change)
    assert (found["state"], bench.read(change)["outcome"], bench.read(change)["settled"]) == ("passed", "healthy", True)
    moment = datetime.fromisoformat(found["measured_at"]).timestamp()
    for metric, value in {"requests": 3000, "error_rate": 0.01, "latency": 0.4}.items():
        assert found[metric]["value"] == pytest.approx(value, rel=0.01)
        again = lab.prometheus.get("query", query=found[metric]["query"], time=moment)["result"]
        assert [float(each["value"][1]) for each in again] == [pytest.approx(value, rel=0.01)]
    assert [value for _, value in found["error_rate"]["points"]] == [pytest.approx(0.01)] * 20
    assert not told("verdict")


# The rules, the traffic, the verdict and words of its reason.
CASES = [
    ({}, {"bad": 1}, "failed", "Error rate is 9.09%, above the limit of 5%."),
    ({"errorRate": {"max": "0%"}}, {}, "passed", "Error rate is 0%, within"),
    ({"latency": {"max": "500ms"}}, {"times": SLOW}, "failed", "Latency (p95) is 875ms, above the limit of 500ms."),
    ({}, {"good": 0, "bad": 0.02}, "inconclusive", "Too little traffic: 6 of the 20"),
    ({}, {"template": "older"}, "inconclusive", "no data on the new pods"),
    ({}, {"until": -200}, "inconclusive", "has data for only"),
    ({"latency": {"max": "1s"}}, {"times": None}, "inconclusive", "no data on latency"),
    ({"firstToken": {"max": "1s"}}, {}, "inconclusive", "no metric for time to first token"),
    ({"firstToken": {"max": "1s"}, "errorRate": {"max": "1%"}}, {"bad": 1}, "failed", "Error rate is"),
]


def test_each_verdict_has_its_reason_and_outcome_and_only_the_first_inconclusive_one_is_told(bench, lab):
    cases = {f"case-{number}": case for number, case in enumerate(CASES)}
    change = bench.deploy("".join(service(name, runtime="mlserver", verification=cases[name][0]) for name in cases))
    for name, (_, traffic, _, _) in cases.items():
        serve(lab, name=name, **traffic)
    bench.soak()
    for item, (_, _, verdict, words) in zip(bench.read(change)["items"], CASES, strict=True):
        outcome = {"passed": "healthy", "failed": "unhealthy"}.get(verdict, verdict)
        assert words in item["verification"]["reason"]
        assert (item["verification"]["state"], item["outcome"]) == (verdict, outcome), words
    assert sorted(each.title.split()[-1] for each in told("verdict")) == [*["failed"] * 3, "inconclusive"]


def test_against_the_previous_revision_with_no_rollback_unless_it_is_asked_for_and_fails(bench, lab):
    def rules(allowed, **more):
        return {"latency": {"maxIncrease": allowed}, "errorRate": {"maxIncrease": "1%"}, **more}

    change = update(bench, strict=rules("100%"), loose=rules("150%"), new=rules("150%", rollback=True))
    for name in ("strict", "loose"):
        serve(lab, name=name, good=9, bad=1, until=-280)
    for name in ("strict", "loose", "new"):
        serve(lab, "t2", name=name, good=8.95, bad=1.05, times=SLOW, since=-320)
    bench.soak()
    strict, loose, new = (item["verification"] for item in bench.read(change)["items"])
    assert [each["state"] for each in (strict, loose, new)] == ["failed", "passed", "inconclusive"]
    assert "too little data to compare" in new["reason"]
    assert set(Service.objects.values_list("generation", flat=True)) == {2}
    found = bench.evidence(change)
    assert (found["name"], found["error_rate"]["result"]) == ("strict", "passed")
    assert (found["latency"]["previous"], found["error_rate"]["limit"]) == pytest.approx((0.4, 0.11))
    assert '"|t1"' in found["latency"]["previous_query"]


def test_a_slow_first_token_fails_an_llm(bench, lab):
    change = release(bench, "vllm", firstToken={"max": "500ms"})
    pod = lab.pod(Service.objects.get()).counter("vllm:request_success_total", 5, finished_reason="stop")
    pod.histogram("vllm:time_to_first_token_seconds", SLOW)
    bench.soak()
    assert bench.evidence(change)["reason"] == "Time to first token (p95) is 875ms, above the limit of 500ms."


def test_only_a_clear_breach_by_warm_pods_fails_early(bench, lab):
    change = bench.deploy("".join(service(name, runtime="mlserver", verification={}) for name in ("clear", "slight")))
    serve(lab, name="clear", bad=10)
    serve(lab, name="slight", bad=0.8)
    for seconds, clear in [(60, "soaking"), (50, "failed"), (140, "failed")]:
        bench.soak(seconds)
        assert [item["verification"]["state"] for item in bench.read(change)["items"]] == [clear, "soaking"]
    bench.soak(50)
    assert [item["verification"]["state"] for item in bench.read(change)["items"]] == ["failed", "failed"]


@pytest.mark.parametrize(("returns", "verdict"), [(True, "passed"), (False, "inconclusive")])
def test_a_dead_prometheus_is_asked_again_and_never_passes(bench, lab, returns, verdict):
    change = release(bench)
    serve(lab)
    lab.connect(f"http://127.0.0.1:{free_port()}")
    bench.wait(300)
    for _ in range(4):
        looks.look(Verification.objects.get().pk)
    assert bench.evidence(change)["state"] == "soaking"
    if returns:
        lab.connect(lab.prometheus.url)
    bench.look()
    assert bench.evidence(change)["state"] == verdict
    assert returns or "cannot be reached" in bench.evidence(change)["reason"]


def test_a_late_look_judges_the_soak_and_not_the_time_after_it(bench, lab):
    change = release(bench)
    pod = lab.pod(Service.objects.get()).counter("model_infer_request_success_total", 10)
    pod.curve("model_infer_request_failure_total", lambda moment: max(0, moment + 500) * 100)
    bench.soak(900)
    assert bench.evidence(change)["state"] == "passed"


def test_good_numbers_do_not_pass_pods_that_are_degraded(bench, lab):
    change = release(bench)
    serve(lab)
    bench.observe("degraded")
    bench.soak()
    assert bench.evidence(change)["state"] == "soaking"
    bench.observe("healthy")
    bench.look()
    assert bench.evidence(change)["state"] == "passed"


def test_a_look_that_another_worker_overtakes_changes_nothing(bench, lab, monkeypatch):
    change = update(bench, resnet={"rollback": True})
    serve(lab, "t2", bad=10)
    measure = looks._measure

    def overtaken(item, *arguments, **options):
        monkeypatch.undo()
        looks.look(item.pk)
        return measure(item, *arguments, **options)

    monkeypatch.setattr(looks, "_measure", overtaken)
    bench.soak()
    assert (bench.evidence(change)["state"], Service.objects.get().generation, len(told("verdict"))) == ("failed", 3, 1)


def test_a_soak_lasts_at_least_four_scrapes_and_a_lost_look_is_sent_again(bench, lab, monkeypatch):
    sent = []
    monkeypatch.setattr(looks, "enqueue", lambda task, item_id: sent.append(item_id))
    Source.objects.update(scrape_interval=60)
    release(bench, soak="10s")
    watch = Verification.objects.get()
    assert (watch.soak_until - watch.soak_from).seconds == 240
    for count in (1, 2):
        Verification.objects.update(due_at=watch.soak_from, claimed_until=watch.soak_from)
        bench.sweep()
        assert sent == [watch.pk] * count
