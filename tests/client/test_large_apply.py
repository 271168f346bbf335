"""`apply`, for a folder that the server plans in the background."""

from apps.changes.models import Change, PlanJob
from apps.releases import plan_jobs
from controlplane.clients import modelward
from tests.support.documents import service


def test_apply_shows_the_progress_of_a_large_plan_and_then_its_faults_or_its_change(run, write, sign_in, monkeypatch):
    get = modelward.Api.get

    def work_and_get(api, route):
        plan_jobs.plan(PlanJob.objects.get(state="planning").pk)
        return get(api, route)

    monkeypatch.setattr(modelward.Api, "get", work_and_get)
    monkeypatch.setattr(plan_jobs, "enqueue", lambda *message: None)
    monkeypatch.setattr(plan_jobs, "LARGE_ABOVE", 1)
    write("models/a.yaml", service("a"))
    write("models/b.yaml", service("b", preset="nowhere"))

    refused = run("apply -f models -c staging")
    assert refused.code == 2
    assert "b.yaml:9: spec.preset" in refused.err

    write("models/b.yaml", service("b"))
    applied = run("apply -f models -c staging")
    assert (applied.code, Change.objects.get().items.count()) == (0, 2)
    assert "Planning: queued" in applied.err
