"""Requests that arrive together. The run on PostgreSQL is the one that can interleave them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.changes.models import Change
from apps.configs.models import Revision
from tests.support.documents import answer, propose, reread, service

pytestmark = pytest.mark.usefixtures("transactional_db", "places")
ROUNDS = range(5)


def together(*calls):
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return [response.status_code for response in pool.map(run, calls)]


def approving(client, change):
    return lambda: client.post(f"changes/{change['id']}/approve/", {"digest": change["digest"]})


def revisions(name):
    return list(Revision.objects.filter(service__name=name))


def test_simultaneous_approvals_meet_the_quorum_and_release_once(editor, approver, api, cast, rules):
    rules(approvals_required=2)
    owner = api(cast.owner)
    for name in (f"s{number}" for number in ROUNDS):
        change = propose(editor, service(name))
        assert together(approving(approver, change), approving(owner, change)) == [200, 200]
        assert len(revisions(name)) == 1


def test_of_rival_changes_approved_together_exactly_one_is_released(editor, approver, api, cast):
    owner = api(cast.owner)
    for name in (f"s{number}" for number in ROUNDS):
        one, other = (propose(editor, service(name, deployment={"replicas": count})) for count in (1, 2))
        assert sorted(together(approving(approver, one), approving(owner, other))) == [200, 409]
        assert {reread(editor, change)["state"] for change in (one, other)} == {"applying", "superseded"}
        assert len(revisions(name)) == 1


def test_an_amendment_that_races_an_approval_never_lands_unapproved(editor, approver):
    for name in (f"s{number}" for number in ROUNDS):
        change, edit = propose(editor, service(name)), {"manifest": service(name, deployment={"replicas": 9})}
        statuses = together(approving(approver, change), lambda: editor.patch(f"changes/{change['id']}/", edit))  # noqa: B023
        released = [revision.rendering.objects_to_apply for revision in revisions(name)]
        assert (statuses, released) in [([200, 409], [change["items"][0]["objects"]]), ([409, 200], [])]


@pytest.mark.parametrize("cluster", ["staging", "production"])
def test_the_same_request_sent_twice_at_once_makes_one_change(editor, approver, cluster):
    for number in ROUNDS:
        body = {"manifest": service(f"s{number}"), "clusters": [cluster]}
        statuses = together(
            *(lambda client=client, body=body: client.post("changes/", body) for client in (editor, approver))
        )
        assert sorted(statuses) == [200, 201]
    assert Change.objects.count() == answer(editor.get("changes/"))["count"] == len(ROUNDS)
