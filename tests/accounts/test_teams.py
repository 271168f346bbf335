import pytest

from apps.accounts.models import Membership, Team
from apps.audit.models import AuditEvent


def roles(api, cast):
    return {each["username"]: each["role"] for each in api(cast.admin).get("teams/ml/members/").data["results"]}


def test_people_list_only_their_own_teams(api, cast):
    assert api(cast.viewer).get("teams/").data["results"] == [{"name": "ml", "member_count": 5}]
    assert api(cast.admin).get("teams/").data["count"] == 2


@pytest.mark.parametrize("tail", ["", "members/", "robots/", "invitations/", "robots/ci/tokens/"])
def test_a_hidden_team_looks_like_a_missing_one(api, cast, tail):
    hidden, missing, odd = (api(cast.outsider).get(f"teams/{name}/{tail}") for name in ("ml", "nothing", "a%00b"))
    assert hidden.status_code == 404
    assert hidden.content == missing.content == odd.content


def test_only_an_admin_adds_a_team_and_others_learn_nothing_of_names(api, cast):
    taken, free = (api(cast.owner).post("teams/", {"name": name}) for name in ("other", "vision"))
    assert (taken.status_code, taken.content) == (403, free.content)
    assert api(cast.admin).post("teams/", {"name": "vision"}).status_code == 201
    assert api(cast.admin).post("teams/", {"name": "vision"}).status_code == 409


@pytest.mark.parametrize("name", ["Vision", "a/b", "-a", "a b", "_new", "a" * 64])
def test_a_bad_team_name_is_refused(api, cast, name):
    assert api(cast.admin).post("teams/", {"name": name}).data["errors"][0]["field"] == "name"


def test_a_deleted_teams_name_is_never_used_again(api, cast):
    robot = api(cast.admin).put("teams/other/robots/ci/", {"role": "editor"})
    assert robot.status_code == 200
    assert api(cast.owner).delete("teams/ml/").status_code == 403
    assert api(cast.admin).delete("teams/other/").status_code == 204
    again = api(cast.admin).post("teams/", {"name": "other"})
    assert (again.status_code, again.data["code"]) == (409, "name_taken")
    assert not Team.objects.filter(name="other").exists()


def test_a_team_with_namespaces_cannot_be_deleted_and_loses_nothing(api, cast, places):
    api(cast.owner).put("teams/ml/robots/ci/", {"role": "editor"})
    api(cast.owner).post("teams/ml/robots/ci/tokens/", {"name": "deploy"})
    refusal = api(cast.admin).delete("teams/ml/")
    assert refusal.status_code == 409
    assert "namespaces" in refusal.data["detail"]
    assert api(cast.owner).get("teams/ml/robots/ci/tokens/").data["count"] == 1


def test_an_owner_changes_and_removes_members_and_the_trail_says_so(api, cast):
    assert api(cast.owner).put("teams/ml/members/viewer/", {"role": "approver"}).data["role"] == "approver"
    assert api(cast.owner).delete("teams/ml/members/editor/").status_code == 204
    assert roles(api, cast)["viewer"] == "approver"
    assert api(cast.editor).get("teams/ml/").status_code == 404
    event = AuditEvent.objects.get(action="member.role_changed")
    assert (event.actor, event.target, event.team) == ("owner", "viewer", "ml")
    assert event.detail["role"] == {"from": "viewer", "to": "approver"}


def test_an_approver_cannot_manage_members(api, cast):
    assert api(cast.approver).put("teams/ml/members/approver/", {"role": "owner"}).status_code == 403
    assert api(cast.approver).delete("teams/ml/members/viewer/").status_code == 403


def test_an_owner_cannot_add_by_name_or_tell_which_names_exist(api, cast):
    real, unreal = (api(cast.owner).put(f"teams/ml/members/{name}/", {"role": "viewer"}) for name in ("outsider", "x"))
    assert (real.status_code, real.content) == (404, unreal.content)
    assert api(cast.admin).put("teams/ml/members/outsider/", {"role": "viewer"}).status_code == 200
    assert roles(api, cast)["outsider"] == "viewer"


def test_a_role_from_a_group_is_not_changed_by_hand(api, cast):
    Membership.objects.filter(user=cast.editor).update(from_groups=True)
    assert api(cast.owner).put("teams/ml/members/editor/", {"role": "owner"}).data["code"] == "from_groups"
    assert api(cast.owner).delete("teams/ml/members/editor/").data["code"] == "from_groups"


def test_an_owner_who_leaves_on_the_page_lands_on_the_list(client, cast):
    client.force_login(cast.owner)
    assert client.post("/teams/ml/members/owner/remove/").url == "/teams/"


def test_the_team_page_shows_only_the_buttons_that_work(client, cast):
    client.force_login(cast.approver)
    page = client.get("/teams/ml/").text
    assert "second_approver" in page
    assert not [word for word in ("Invite", "Remove", "New robot", "Delete team") if word in page]


def test_options_is_refused_like_any_other_unknown_method(api, cast):
    assert api(cast.admin).options("teams/").status_code == 405
