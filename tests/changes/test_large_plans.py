"""Plans of many services: their progress, the death of their worker, and their number of queries."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.changes.models import Change, PlanJob
from apps.changes.planning import planner
from apps.releases import actions, plan_jobs
from tests.support.documents import answer, preset, service

pytestmark = pytest.mark.usefixtures("places")


class Killed(BaseException):
    """No handler runs, as when a process is killed."""


def fleet(count, prefix="model", **spec):
    return "".join(service(f"{prefix}-{number}", **spec) for number in range(count))


def send(client, manifest, status=202, prefer="respond-async", clusters=("production",), **fields):
    body = {"manifest": manifest, "clusters": clusters, **fields}
    return answer(client.post("changes/", body, HTTP_PREFER=prefer), status)


def before_each(monkeypatch, module, name, action):
    real = getattr(module, name)

    def hooked(*arguments, **options):
        action()
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, hooked)


def let_the_lease_run_out():
    PlanJob.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))


def die():
    raise Killed


def test_a_plan_reports_each_step_and_renews_its_lease(editor, monkeypatch):
    job, seen = send(editor, fleet(3)), []

    def look():
        seen.append(tuple(answer(editor.get(job["url"]))["progress"].values()))
        assert PlanJob.objects.get().due_at > timezone.now()
        let_the_lease_run_out()

    monkeypatch.setattr(plan_jobs, "_REPORT_SECONDS", 0)
    before_each(monkeypatch, planner, "item_for", look)
    before_each(monkeypatch, planner, "gates_for", look)
    before_each(monkeypatch, actions, "workflow_lock", look)
    plan_jobs.plan(job["id"])

    assert job["progress"] == {"step": "queued", "done": 0, "total": 0}
    assert seen == [*(("rendering", done, 3) for done in range(3)), ("dry_run", 3, 3), ("storing", 0, 0)]
    done = answer(editor.get(job["url"]))
    assert (done["state"], done["status"], done["progress"], len(done["change"]["items"])) == ("done", 201, None, 3)


@pytest.mark.parametrize(("module", "name"), [(planner, "item_for"), (actions, "advance")])
def test_a_killed_workers_plan_is_made_by_the_next_once_its_lease_has_run_out(
    editor, monkeypatch, django_capture_on_commit_callbacks, module, name
):
    job = send(editor, fleet(2), clusters=["staging"])
    with monkeypatch.context() as patch:
        before_each(patch, module, name, die)
        with pytest.raises(Killed):
            plan_jobs.plan(job["id"])

    plan_jobs.plan(job["id"])
    assert not Change.objects.exists()
    let_the_lease_run_out()
    with django_capture_on_commit_callbacks() as messages:
        plan_jobs.sweep()
    assert len(messages) == 1
    plan_jobs.plan(job["id"])

    done = answer(editor.get(job["url"]))
    assert (done["status"], done["change"]["id"]) == (201, Change.objects.get().pk)


def test_a_worker_that_wakes_after_its_job_was_taken_over_stores_nothing(editor, monkeypatch):
    job = send(editor, fleet(2))
    before_each(monkeypatch, actions, "workflow_lock", lambda: PlanJob.objects.update(attempt=2))
    plan_jobs.plan(job["id"])
    assert not Change.objects.exists()
    assert answer(editor.get(job["url"]))["state"] == "planning"


def test_a_plan_that_keeps_killing_its_worker_is_given_up(editor, monkeypatch):
    job = send(editor, fleet(1))
    before_each(monkeypatch, planner, "item_for", die)
    for _ in range(plan_jobs.MAX_ATTEMPTS):
        with pytest.raises(Killed):
            plan_jobs.plan(job["id"])
        let_the_lease_run_out()
    plan_jobs.plan(job["id"])
    assert "smaller parts" in answer(editor.get(job["url"]))["error"]["detail"]


def test_a_finished_plan_has_the_status_that_waiting_would_have_given(editor):
    def status_of(manifest, **options):
        job = send(editor, manifest, **options)
        plan_jobs.plan(job["id"])
        return answer(editor.get(job["url"]))["status"]

    assert [status_of(service()), status_of(service()), status_of(service(), dry_run=True)] == [201, 200, 200]
    assert [status_of(service(), clusters=["nowhere"]), status_of(service(), base_revision=7)] == [400, 409]


def test_a_caller_who_would_wait_is_sent_away_only_for_many_services(editor, monkeypatch):
    monkeypatch.setattr(plan_jobs, "LARGE_ABOVE", 3)
    wait = {"prefer": "respond-async, wait=10"}
    send(editor, preset() + fleet(3, preset="shared"), 201, clusters=["staging"], **wait)
    send(editor, fleet(2), 202, clusters=["staging", "production"], **wait)
    send(editor, preset(deployment={"replicas": 2}) + service(), 202, **wait)


def test_planning_more_services_takes_no_more_queries(editor, run):
    def queries_for(manifest, action, count):
        with CaptureQueriesContext(connection) as queries:
            job = send(editor, manifest)
            plan_jobs.plan(job["id"])
            change = answer(editor.get(job["url"]))["change"]
        assert [item["action"] for item in change["items"]] == [action] * count
        # A report of progress goes by the clock.
        found = sum("changes_planjob" not in query["sql"] for query in queries)
        if change["rollout"]["wave_size"] is None:
            run(change)
        return found

    def life_of(name, count):
        run(preset(name) + service(f"{name}-first", preset=name, deployment={"replicas": 1}))
        return [
            queries_for(fleet(count, name, preset=name), "create", count),
            queries_for(fleet(count, name, preset=name, deployment={"replicas": 2}), "update", count),
            queries_for(preset(name, deployment={"image": "serving:2"}), "update", count + 1),
        ]

    assert life_of("many", 16) == life_of("few", 7)
