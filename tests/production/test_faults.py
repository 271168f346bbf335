"""200 changes through PostgreSQL, Redis and two workers, while each of them fails in turn."""

import itertools
import json
import os
import random
import signal
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from benchmarks.rig import Production
from tests.support.documents import answer, service
from tests.support.live import server_of
from tests.support.waiting import wait_for

SEED = int(os.environ.get("MODELWARD_TEST_SEED", "1"))
NAMES = [f"model-{number}" for number in range(25)]
STEPS = 8
PATIENCE = 240


class Stack(Production):
    def ask(self, user, method, route, body=None, **query):
        """Asks again while Modelward cannot answer, as a pipeline would."""

        def attempt():
            try:
                response = self.send(user, method, route, json=body, params=query)
            except requests.ConnectionError as error:
                raise AssertionError(error) from None
            assert response.status_code < 500, response.text
            return [response]

        return wait_for(attempt, f"an answer to {method} {route}", PATIENCE, longest_pause=1)[0]


class Underway:
    """The changes that have yet to land. One list serves all who wait, which spares the server thousands of polls."""

    def __init__(self, stack):
        self._stack, self._lock = stack, threading.Lock()
        self._ids, self._asked_at, self._answered_at = set(), 0, 0

    def may_hold(self, change, approved_at):
        with self._lock:
            if time.monotonic() > self._answered_at + 0.25:
                self._asked_at = time.monotonic()
                rows = answer(self._stack.ask("editor", "GET", "changes/", view="open", page_size=200))["results"]
                self._ids = {row["id"] for row in rows if row["state"] != "pending"}
                self._answered_at = time.monotonic()
            return self._asked_at < approved_at or change["id"] in self._ids


class Pipelines:
    """One thread for each service, which takes it through its steps as far as they have been allowed."""

    def __init__(self, stack, local, namespace):
        self._stack, self._local, self._namespace = stack, local, namespace
        self._allowed = {(name, step): threading.Event() for name in NAMES for step in range(1, STEPS + 1)}
        self._underway, self._given_up = Underway(stack), False
        self.approved, self.unapproved = {}, []
        self.landed = dict.fromkeys(NAMES, 0)

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(NAMES))
        self._runs = [self._pool.submit(self._run, name) for name in NAMES]
        return self

    def __exit__(self, *_):
        self._given_up = True
        self.allow(STEPS)
        self._pool.shutdown()

    def allow(self, last, names=NAMES):
        for name, step in itertools.product(names, range(1, last + 1)):
            self._allowed[name, step].set()

    def approved_at(self, step):
        return sum((name, step) in self.approved for name in NAMES)

    def wait_for(self, condition, what):
        """A pipeline's failure ends the wait at once."""
        wait_for(lambda: condition() or any(run.done() and run.exception() for run in self._runs), what, PATIENCE)
        for run in self._runs:
            if run.done():
                run.result()

    def live(self, name):
        """The API server counts every write to the spec, so equal numbers show that no other write ever came."""
        admin = self._local.admin
        wait_for(admin.is_ready, "the API server", PATIENCE)
        try:
            deployment = admin.get(admin.path("apps/v1", "Deployment", self._namespace, name))
        except OSError:
            return self.live(name)
        step = next(each["value"] for each in server_of(deployment)["env"] if each["name"] == "STEP")
        return step, deployment["metadata"]["generation"]

    def _run(self, name):
        chance = random.Random(f"{SEED}{name}")
        for step in range(1, STEPS + 1):
            self._allowed[name, step].wait()
            if self._given_up:
                return
            if chance.random() < 0.15:
                self.unapproved.append(self._propose(name, f"unapproved-{step}")["id"])
            change = self._propose(name, step)
            self._stack.ask("approver", "POST", f"changes/{change['id']}/approve/", {"digest": change["digest"]})
            self.approved[name, step] = change["id"]
            self._wait_to_land(change)
            assert self.live(name) == (str(step), step)
            self.landed[name] = step

    def _propose(self, name, step):
        role = {"replicas": 0, "env": [{"name": "STEP", "value": str(step)}]}
        body = {"manifest": service(name, self._namespace, deployment=role), "clusters": [self._local.name]}
        response = self._stack.ask("editor", "POST", "changes/", body)
        assert response.ok, response.text
        return response.json()

    def _wait_to_land(self, change):
        approved_at = time.monotonic()

        def settled():
            if not self._given_up and self._underway.may_hold(change, approved_at):
                return None
            # The list is only a hint: a change that is made while it is read can push the oldest off its page.
            now = answer(self._stack.ask("editor", "GET", f"changes/{change['id']}/"))
            return (self._given_up or now["state"] not in ("approved", "applying")) and now

        now = wait_for(settled, f"change {change['id']} to land", PATIENCE)
        assert now["state"] == "applied", now


class Faults:
    """Each public method is one fault, caused while the changes of `step` are on their way."""

    def __init__(self, stack, local, pipelines):
        self._stack, self._local, self._pipelines = stack, local, pipelines

    def kill_the_watching_worker(self, step):
        self._stack.end(wait_for(self._stack.watching_worker, "a worker to watch the cluster", PATIENCE))
        self._stack.start_worker()
        self._pipelines.wait_for(self._stack.watching_worker, "another worker to watch the cluster")

    def kill_both_workers(self, step):
        for worker in self._stack.workers:
            self._stack.end(worker)
            self._stack.start_worker()

    def pause_a_worker_past_its_lease(self, step):
        """It is stopped with a batch in its hands, and wakes when that batch's services have moved on by a revision."""
        other, sleeper = self._stack.workers
        self._stack.end(other)
        stale = self._batches()
        self._pipelines.allow(step + 1, NAMES[:5])

        def caught():
            sleeper.send(signal.SIGSTOP)
            if names := [name for name, lease in self._batches().items() if lease not in stale.values()]:
                return names
            sleeper.send(signal.SIGCONT)
            return None

        names = wait_for(caught, "the worker to hold a batch", PATIENCE, longest_pause=0.02)[:3]
        before = dict(self._pipelines.landed)
        self._stack.start_worker()
        self._pipelines.allow(step + 2, names)
        self._pipelines.wait_for(
            lambda: all(self._pipelines.landed[name] >= before[name] + 2 for name in names), "later revisions"
        )
        sleeper.send(signal.SIGCONT)
        self._pipelines.wait_for(lambda: sleeper.pid in self._live_workers(), "the worker to be back")

    def flush_redis(self, step):
        self._stack.redis.flush()

    def restart_redis(self, step):
        self._stack.redis.stop()
        self._pipelines.wait_for(lambda: self._pipelines.approved_at(step) > len(NAMES) - 5, "approvals without Redis")
        self._stack.redis.start()

    def restart_postgresql(self, step):
        self._stack.postgres.stop()
        self._stack.postgres.start()

    def restart_the_api_server(self, step):
        self._local.stop_api_server()
        self._local.start_api_server()

    def _live_workers(self):
        names = self._stack.column("SELECT name FROM drift_worker WHERE seen_at > now() - interval '5 seconds'")
        return {int(name.rpartition(":")[2]) for name in names}

    def _batches(self):
        query = "SELECT ARRAY[name, lease] FROM delivery_delivery JOIN configs_service ON id = service_id"
        return {name: lease for name, lease in self._stack.column(query) if lease}


def order_of_faults():
    names = [name for name in vars(Faults) if not name.startswith("_")]
    chance = random.Random(SEED)
    chance.shuffle(names)
    # The pause needs the steps that follow it.
    names.remove("pause_a_worker_past_its_lease")
    names.insert(chance.randrange(len(names) - 2), "pause_a_worker_past_its_lease")
    return [(name, chance.randrange(9, 16)) for name in names]


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path) as started:
        yield started


@pytest.fixture
def namespace(stack, staging):
    name = f"t-{uuid.uuid4().hex[:8]}"
    stack.register(staging, name)
    yield name
    staging.admin.delete(f"/api/v1/namespaces/{name}")


def test_nothing_is_lost_and_nothing_steps_back(stack, staging, namespace):
    with Pipelines(stack, staging, namespace) as pipelines:
        faults = Faults(stack, staging, pipelines)
        for step, (fault, after) in enumerate(order_of_faults(), start=2):
            pipelines.allow(step)
            pipelines.wait_for(lambda at=step, after=after: pipelines.approved_at(at) >= after, f"the turn of {fault}")
            print(f"{fault}, after {len(pipelines.approved)} approvals")
            getattr(faults, fault)(step)
        pipelines.wait_for(lambda: set(pipelines.landed.values()) == {STEPS}, "every change to land")

    def in_sync():
        rows = answer(stack.ask("editor", "GET", "services/", page_size=100))["results"]
        return Counter((row["sync"], row["revision"]) for row in rows) == {("in_sync", STEPS): len(NAMES)}

    wait_for(in_sync, "every service to be in sync", PATIENCE)
    assert len(set(pipelines.approved.values())) == 200
    assert {pipelines.live(name) for name in NAMES} == {(str(STEPS), STEPS)}
    assert {answer(stack.ask("editor", "GET", f"changes/{id}/"))["state"] for id in pipelines.unapproved} == {
        "superseded"
    }
    assert all(worker.exit_code is None for worker in stack.workers)
    assert_the_trail_is_whole(stack, pipelines, f"{staging.name}/{namespace}")


def assert_the_trail_is_whole(stack, pipelines, place):
    lines = stack.ask("admin", "GET", "audit/export/jsonl/").text.splitlines()
    events = sorted(map(json.loads, lines), key=lambda event: event["id"])

    def found(action, *keys):
        return [(each["target"], *map(each["detail"].get, keys)) for each in events if each["action"] == action]

    approved = pipelines.approved
    assert sorted(found("change.proposed")) == sorted(
        (f"change {id}",) for id in [*approved.values(), *pipelines.unapproved]
    )
    assert sorted(found("change.approved")) == sorted((f"change {id}",) for id in approved.values())
    for name in NAMES:
        target, steps = f"{place}/{name}", range(1, STEPS + 1)
        released = [each[1:] for each in found("service.released", "revision", "change") if each[0] == target]
        assert released == [(step, approved[name, step]) for step in steps]
        assert [each[1] for each in found("service.applied", "revision") if each[0] == target] == list(steps)
