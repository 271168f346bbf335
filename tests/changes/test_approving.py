"""Who may let a change through, and what voids an approval."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.accounts.models import Membership, Team, User
from apps.changes.models import Approval
from apps.configs.models import Service
from tests.support.documents import answer, approve, gpus, propose, reread, service

pytestmark = pytest.mark.usefixtures("places")


def inbox(client):
    return [row["id"] for row in answer(client.get("changes/?view=inbox"))["results"]]


def member(name, team, role="approver", **fields):
    user = User.objects.create_user(name, **fields)
    Membership.objects.create(user=user, team=team, role=role)
    return user


def test_a_second_person_releases_the_very_objects_that_they_read(editor, approver):
    change = propose(editor, service())
    assert (inbox(approver), inbox(editor), Service.objects.count()) == ([change["id"]], [], 0)

    approved = approve(approver, change)

    assert (approved["state"], [each["user"] for each in approved["approvals"]]) == ("applying", ["approver"])
    assert Service.objects.get().target.objects_to_apply == change["items"][0]["objects"]
    assert inbox(approver) == []
    assert approve(approver, change)["approvals"] == approved["approvals"]


@pytest.mark.parametrize(("who", "status"), [("editor", 403), ("viewer", 403), ("outsider", 404), ("approver", 403)])
def test_neither_an_author_nor_a_non_approver_approves(api, cast, approver, who, status):
    approve(api(getattr(cast, who)), propose(approver, service()), status)
    assert not Approval.objects.exists()


def test_a_site_admin_cannot_approve_their_own_change(api, cast):
    assert approve(api(cast.admin), propose(api(cast.admin), service(namespace="models")), 403)["code"] == "own_change"


def test_another_digest_is_a_conflict(editor, approver):
    assert approve(approver, propose(editor, service()) | {"digest": "0" * 64}, 409)["code"] == "digest_mismatch"


def test_a_quorum_takes_different_people(editor, approver, api, cast, rules):
    rules(approvals_required=2)
    change = propose(editor, service())
    approve(approver, change)
    twice = approve(approver, change)
    assert (twice["state"], twice["gates"][0]["waiting_for"]) == ("pending", ["owner", "second_approver"])
    assert approve(api(cast.second_approver), change)["state"] == "applying"


def test_gates_open_independently_and_each_team_sees_only_its_own(api, cast, approver):
    change = propose(api(cast.admin), service("ours", "models") + service("theirs", "other"))

    seen = approve(approver, change)

    assert [(item["name"], item["state"]) for item in seen["items"]] == [("ours", "applying")]
    assert [gate["team"] for gate in seen["gates"]] == ["ml"]
    assert [item["state"] for item in reread(api(cast.outsider), change)["items"]] == ["pending"]
    assert "theirs" not in str(seen)


def test_a_robot_never_approves_and_the_person_behind_its_change_is_an_author(api, cast, editor, approver):
    robot = api(member("ci", cast.ml, "approver", is_robot=True))
    assert approve(robot, propose(editor, service("first")), 403)["code"] == "robot"

    change = propose(robot, service(), on_behalf_of="Approver", source_url="https://git.example.com/pull/7")

    assert (change["authors"], change["source_url"]) == (["approver", "ci"], "https://git.example.com/pull/7")
    approve(approver, change, 403)
    assert propose(robot, service("b"), status=400, on_behalf_of="aprover")["errors"][0]["field"] == "on_behalf_of"
    assert (
        propose(robot, service("b"), status=400, source_url="javascript:alert(1)")["errors"][0]["field"] == "source_url"
    )


@pytest.mark.parametrize(
    "edit", [{"manifest": service(deployment={"replicas": 2})}, {"clusters": ["production", "staging"]}]
)
def test_amending_clears_approvals_and_makes_the_amender_an_author(editor, approver, api, cast, rules, edit):
    rules(approvals_required=2)
    change = propose(editor, service())
    approve(approver, change)

    amended = answer(api(cast.owner).patch(f"changes/{change['id']}/", edit))

    assert (amended["id"], amended["approvals"], amended["state"]) == (change["id"], [], "pending")
    approve(approver, change, 409)
    approve(api(cast.owner), amended, 403)
    assert approve(approver, amended)["state"] == "pending"


def test_amending_keeps_what_was_released_and_adds_to_it(editor, approver, land):
    change = propose(editor, service(), ["staging", "production"])
    land()

    amended = answer(editor.patch(f"changes/{change['id']}/", {"manifest": service(deployment={"replicas": 2})}))

    assert [(item["cluster"], item["revision"], item["state"]) for item in amended["items"]] == [
        ("staging", 1, "applied"),
        ("staging", 2, "applying"),
        ("production", None, "pending"),
    ]
    approve(approver, amended)
    assert answer(editor.patch(f"changes/{change['id']}/", {"title": "Late"}), 409)["code"] == "not_open"


def test_only_an_editor_of_every_team_in_a_change_amends_it(api, cast, editor):
    change = propose(api(cast.admin), service("ours", "models") + service("theirs", "other"))
    for client in (editor, api(cast.viewer)):
        answer(client.patch(f"changes/{change['id']}/", {"manifest": service("ours")}), 403)
        answer(client.post(f"changes/{change['id']}/replan/"), 403)


def test_a_rival_is_superseded_and_can_be_planned_again_by_anyone_but_approved_by_no_author(
    editor, approver, api, cast
):
    first, second = propose(editor, service()), propose(approver, service(deployment={"replicas": 2}))
    approve(approver, first)

    assert reread(editor, second)["state"] == "superseded"
    assert approve(api(cast.owner), second, 409)["code"] == "superseded"
    again = answer(editor.post(f"changes/{second['id']}/replan/"), 201)
    assert (again["items"][0]["action"], again["authors"]) == ("update", ["approver", "editor"])
    assert approve(api(cast.owner), again)["items"][0]["revision"] == 2


def test_a_moved_base_supersedes_that_item_alone(editor, approver):
    both = propose(editor, service("a") + service("b"))
    approve(approver, propose(editor, service("a", deployment={"replicas": 2})))
    assert [item["state"] for item in approve(approver, both)["items"]] == ["superseded", "applying"]


def test_an_expired_approval_does_not_count_until_it_is_given_again(editor, approver, api, cast, rules):
    rules(approvals_required=2, approval_expiry_hours=24)
    change = propose(editor, service())
    approve(approver, change)
    Approval.objects.update(at=timezone.now() - timedelta(hours=25))

    assert approve(api(cast.owner), change)["state"] == "pending"
    assert inbox(approver) == [change["id"]]
    assert approve(approver, change)["state"] == "applying"


@pytest.mark.parametrize("loss", ["role", "account"])
def test_an_approval_stops_counting_when_its_giver_can_no_longer_approve(editor, approver, api, cast, rules, loss):
    rules(approvals_required=2)
    change = propose(editor, service())
    approve(approver, change)
    if loss == "role":
        cast.approver.memberships.update(role="editor")
    else:
        User.objects.filter(pk=cast.approver.pk).update(is_active=False)
    assert approve(api(cast.owner), change)["state"] == "pending"


def test_stricter_rules_reach_a_waiting_change_and_looser_ones_do_not(editor, approver, api, cast, rules):
    change = propose(editor, service())
    rules(approvals_required=3)
    assert approve(approver, change)["approvals_required"] == 3
    rules(approvals_required=0)
    assert approve(api(cast.owner), change)["state"] == "pending"


def test_a_second_team_is_asked_when_gpus_grow_past_the_number(editor, approver, api, cast, rules):
    platform = Team.objects.create(name="platform")
    guard = api(member("guard", platform))
    rules(second_team=platform, second_team_above_gpus=4)
    small = propose(editor, service(deployment=gpus(4)))
    assert guard.get(f"changes/{small['id']}/").status_code == 404
    assert approve(approver, small)["state"] == "applying"

    large = propose(editor, service(deployment=gpus(4, replicas=2)))

    assert approve(approver, large)["gates"][0]["waiting_for"] == ["guard"]
    assert approve(api(cast.owner), large)["state"] == "pending"
    assert inbox(guard) == [large["id"]]
    assert approve(guard, large)["state"] == "applying"
    assert propose(editor, service(deployment=gpus(3, replicas=2)))["gates"][0]["second_team"] is None


def test_one_person_in_both_teams_is_not_enough(editor, approver, api, cast, rules):
    rules(second_team=cast.other)
    Membership.objects.create(user=cast.approver, team=cast.other, role="approver")
    change = propose(editor, service())
    assert approve(approver, change)["state"] == "pending"
    assert approve(api(cast.owner), change)["state"] == "applying"


def test_rejecting_and_withdrawing_close_a_change_for_good(editor, approver, api, cast):
    rejected, withdrawn = propose(editor, service("a")), propose(editor, service("b"))
    answer(editor.post(f"changes/{rejected['id']}/reject/"), 403)
    answer(approver.post(f"changes/{withdrawn['id']}/withdraw/"), 403)

    seen = answer(approver.post(f"changes/{rejected['id']}/reject/", {"comment": "Too big"}))

    assert (seen["state"], seen["comments"][0]["text"]) == ("rejected", "Too big")
    assert answer(editor.post(f"changes/{withdrawn['id']}/withdraw/"))["state"] == "withdrawn"
    for change in (rejected, withdrawn):
        approve(api(cast.owner), change, 409)
    assert not Service.objects.exists()


def newer_in_staging(editor, land):
    """A change that waits in production, after another has replaced what it put into staging."""
    change = propose(editor, service(), ["staging", "production"])
    land()
    propose(editor, service(deployment={"replicas": 2}), ["staging"])
    return change


def staging_generation():
    return Service.objects.get(namespace__cluster__name="staging").generation


def test_amending_never_undoes_a_later_change_in_a_place_already_reached(editor, land):
    route = f"changes/{newer_in_staging(editor, land)['id']}/"
    edit = {"manifest": service(deployment={"replicas": 3})}

    assert answer(editor.patch(route, {"title": "Renamed"}))["title"] == "Renamed"
    assert answer(editor.patch(route, edit), 409)["code"] == "outdated_base"
    answer(editor.patch(route, edit | {"clusters": ["production"]}))
    assert staging_generation() == 2


def test_planning_again_takes_up_only_what_was_left_undone(editor, land):
    change = newer_in_staging(editor, land)
    for _ in range(2):
        answer(editor.post(f"changes/{change['id']}/withdraw/"))
        change = answer(editor.post(f"changes/{change['id']}/replan/"), 201)
        assert ([item["cluster"] for item in change["items"]], staging_generation()) == (["production"], 2)


def test_the_chosen_time_is_part_of_what_is_approved(editor, approver):
    change = propose(editor, service(), not_before="2999-01-01T00:00:00Z")
    assert propose(editor, service(), not_before="2998-01-01T00:00:00Z")["id"] != change["id"]
    answer(editor.patch(f"changes/{change['id']}/", {"not_before": None}))
    approve(approver, change, 409)


def test_the_person_behind_a_repeated_request_becomes_an_author_of_the_open_change(editor, approver, rules):
    rules(approvals_required=2)
    change = approve(approver, propose(editor, service()))
    assert propose(editor, service(), status=200, on_behalf_of="approver")["approvals"] == []
    approve(approver, change, 403)
