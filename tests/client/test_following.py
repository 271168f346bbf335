"""Waiting for an outcome, and printing what other people wrote. tests/deployment waits on a real cluster."""

import json
import re
from types import SimpleNamespace

import pytest

from controlplane.cli.remote import following
from tests.support.documents import propose, service


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    slept = []
    monkeypatch.setattr(following, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept)))
    return slept


@pytest.fixture
def change(api, cast, places):
    """Makes later stages of a real answer."""
    real = propose(api(cast.editor), service())

    def stage(state="pending", outcome=None, *, settled=False, rollout="rolling", **item):
        standing = {"state": state, "outcome": outcome}
        return {
            **real,
            **standing,
            "settled": settled,
            "rollout": {**real["rollout"], "state": rollout},
            "gates": [{**real["gates"][0], "state": state}],
            "items": [{**real["items"][0], **standing, **item}],
        }

    return stage


def test_each_step_is_told_once_and_a_restart_of_the_server_is_outlasted(run, scripted, change):
    soaking = change("applied", verification={"reason": "It soaks."})
    outage = [(503, "")] * 12
    scripted(
        change(), change(), change("applying"), *outage, soaking, soaking, change("applied", "healthy", settled=True)
    )
    done = run("get change 1 --wait -o json")
    assert (done.code, json.loads(done.out)["outcome"]) == (0, "healthy")
    assert [re.sub(r"http://\S+", "URL", line) for line in done.err.splitlines()] == [
        "Following URL",
        "ml in production has 0 of 1 approvals. Ask approver, owner, second_approver.",
        "production/models/resnet: pending",
        "production/models/resnet: applying",
        "URL answered HTTP 503. Still waiting.",
        "production/models/resnet: applied: It soaks.",
        "production/models/resnet: applied, healthy",
    ]


def test_a_slow_answer_is_followed_by_a_long_pause(run, scripted, change, clock, monkeypatch):
    def get_slowly(*arguments, get=following.Api.get):
        clock.append(2)
        return get(*arguments)

    monkeypatch.setattr(following.Api, "get", get_slowly)
    scripted(change(), change("applying"), change("applied", "healthy", settled=True))
    assert run("get change 1 --wait").code == 0
    assert clock == [2, 0.25, 2, 18, 2]


def test_the_exit_code_tells_what_came_of_it(run, scripted, change):
    for last, code in [
        (change("applied", "healthy", settled=True), 0),
        *((change(state, settled=True), 4) for state in ("failed", "rejected", "superseded", "aborted", "unheard-of")),
        (change("approved", rollout="stopped"), 4),
        (change("approved", "unhealthy", rollout="stopped"), 5),
        *((change("applied", outcome, settled=True), 5) for outcome in ("unhealthy", "rolled_back", "unheard-of")),
        (change("applied", "inconclusive", settled=True), 6),
        (change("applied", "healthy"), 7),
        (change("approved", rollout="paused"), 7),
        (change(), 7),
    ]:
        scripted(change(), last)
        assert run("get change 1 --timeout 3s").code == code, (last["state"], last["outcome"])


def test_other_peoples_text_cannot_steer_the_terminal(run, write, scripted, change):
    text = "a\x1b]0;title\x07\x9b2J\r\u202e\x7f\n::error::b"
    item = dict.fromkeys(("name", "error"), text) | {"diff": f"+{text}".replace("\n", "\n+")}
    stage = {**change("failed", settled=True, summary=[text], warnings=[text], **item), "title": text}
    write("a.yaml", service())
    for line, answers in [
        ("get change 1", [stage]),
        ("get change 1 --wait", [change(), stage]),
        ("get change 1 -o json", [stage]),
        ("diff -f a.yaml", [stage]),
        ("get presets", [{"next": None, "results": [{"name": text, "team": None, "version": 1}]}]),
        ("get presets", [(403, {"code": "x", "detail": text, "errors": []})]),
        ("export", [(200, "# \x1b]0;title\x07\x9b", ("Content-Type", "application/yaml"))]),
    ]:
        scripted(*answers)
        done = run(line)
        assert "0;title" in done.out + done.err
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^::", done.out + done.err, re.MULTILINE), line
