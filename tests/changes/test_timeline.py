"""A service's timeline and its part of the audit trail. The night incident has its drift, on a cluster."""

import pytest

from apps.audit.actions import WORKER, record
from apps.configs.models import Service
from tests.support.documents import answer, approve, propose, service


def timeline(client, stored, query=""):
    return answer(client.get(f"services/{stored.pk}/timeline/?{query}"))["results"]


def kinds(client, stored, query=""):
    return [each["kind"] for each in timeline(client, stored, query)]


@pytest.fixture
def resnet(places, run):
    run(service())
    return Service.objects.get()


def test_it_tells_only_what_happened_at_this_services_gate(places, editor, approver):
    change = propose(editor, service() + service("resnet-2"), ["staging", "production"])
    approve(approver, change)
    later = propose(editor, service(deployment={"replicas": 2}), ["staging", "production"])
    answer(approver.post(f"changes/{later['id']}/reject/", {}))
    staged, produced = (Service.objects.get(name="resnet", namespace=each.models) for each in vars(places).values())

    assert kinds(editor, staged) == ["proposed", "proposed"]
    assert [(each["kind"], each["actor"], each["change"]) for each in timeline(editor, produced)] == [
        ("rejected", "approver", later["id"]),
        ("proposed", "editor", later["id"]),
        ("approved", "approver", change["id"]),
        ("proposed", "editor", change["id"]),
    ]
    assert kinds(editor, Service.objects.get(name="resnet-2", namespace=places.production.models)) == [
        "approved",
        "proposed",
    ]


def test_failures_and_verdicts_give_their_reasons_and_can_be_chosen_by_topic(resnet, editor, cast):
    change = resnet.items.get().change_id
    record(WORKER, "service.failed", resnet, team=cast.ml, revision=1, error="The quota is used up.")
    record(WORKER, "verification.failed", resnet, team=cast.ml, change=change, reason="Error rate is 9%.")

    told = [(each["headline"], each["detail"], each["revision"], each["change"]) for each in timeline(editor, resnet)]

    assert told[:2] == [
        ("Verification failed", "Error rate is 9%.", 1, change),
        ("Could not be applied", "The quota is used up.", 1, change),
    ]
    assert kinds(editor, resnet, "topic=verdicts") == ["verification_failed"]
    assert kinds(editor, resnet, "topic=drift") == []
    assert kinds(editor, resnet, "page_size=1&page=2") == ["failed"]
    answer(editor.get(f"services/{resnet.pk}/timeline/?topic=weather"), 400)


@pytest.mark.parametrize("address", ["/api/v1/services/{}/timeline/", "/services/{}/timeline/"])
def test_more_entries_take_no_more_queries(resnet, run, client, cast, django_assert_max_num_queries, address):
    def release(number):
        run(service(deployment={"replicas": number}), title=f"Edition {number}")
        record(WORKER, "service.applied", resnet, team=cast.ml, revision=number)

    client.force_login(cast.editor)
    release(2)
    with django_assert_max_num_queries(30) as few:
        assert client.get(address.format(resnet.pk)).status_code == 200
    count = len(few)
    for number in range(3, 7):
        release(number)
    with django_assert_max_num_queries(count):
        assert "Revision 6 applied" in client.get(address.format(resnet.pk)).text


def test_the_audit_trail_of_a_service_has_its_changes_and_is_kept_from_outsiders(resnet, run, editor, api, cast):
    run(service("other"))

    events = answer(editor.get(f"audit/?service={resnet.pk}"))["results"]

    assert [each["action"] for each in events] == [
        "service.released",
        "gate.opened",
        "change.approved",
        "change.proposed",
    ]
    assert answer(api(cast.outsider).get(f"audit/?service={resnet.pk}"))["count"] == 0
    assert answer(editor.get("audit/?service=999999"))["count"] == 0
    answer(editor.get(f"audit/?service={resnet.pk}.5"), 400)


def test_the_endpoint_is_that_of_the_revision_that_runs(resnet, editor, approver):
    approve(approver, propose(editor, service(deployment={"args": ["--rest_api_port=9000"]})))

    found = answer(editor.get(f"services/{resnet.pk}/endpoint/"))

    assert found["url"] == "http://resnet.models.svc:8501"
    assert [each["to_adapt"] is None for each in found["requests"]] == [True, False]
