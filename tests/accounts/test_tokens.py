from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from apps.accounts.access import has_role
from apps.accounts.models import ApiToken, Membership, Role, User
from apps.accounts.tokens import find_token
from apps.audit.models import AuditEvent
from tests.support.cast import PASSWORD


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


@pytest.fixture
def mint(api, bearer):
    """A client with a new token of the user's. Its `made` is the answer that made it."""

    def client_for(user, path="tokens/", **body):
        made = api(user).post(path, {"name": "laptop", **body}).data
        client = bearer(made["secret"])
        client.made = made
        return client

    return client_for


@pytest.fixture
def robot(api, cast, mint):
    api(cast.owner).put("teams/ml/robots/ci/", {"role": "editor"})
    return mint(cast.owner, "teams/ml/robots/ci/tokens/")


def test_a_secret_is_shown_once_and_lasts_90_days_by_default(cast, mint):
    client = mint(cast.editor)
    kept = [client.get("tokens/").data, list(ApiToken.objects.values()), list(AuditEvent.objects.values())]
    assert "laptop" in str(kept[0])
    assert client.made["secret"] not in str(kept)
    assert (datetime.fromisoformat(client.made["expires_at"]) - timezone.now()).days == 89


def test_a_read_token_changes_nothing(cast, mint):
    client = mint(cast.admin, scope="read")
    assert client.get("users/").status_code == 200
    for answer in (client.post("tokens/", {"name": "x"}), client.delete("teams/other/"), client.patch("me/", {})):
        assert (answer.status_code, answer.data["code"]) == (403, "read_only_token")


def test_an_expired_token_is_refused(api, cast, mint):
    client = mint(cast.editor)
    ApiToken.objects.filter(name="laptop").update(expires_at=timezone.now())
    assert client.get("me/").status_code == 401
    assert api(cast.editor).post("tokens/", {"name": "x", "expires_at": in_days(-1)}).status_code == 400


def test_last_use_is_written_at_most_once_a_minute(cast, mint, django_assert_num_queries):
    client, row = mint(cast.editor), ApiToken.objects.filter(name="laptop")
    client.get("me/")
    first = row.get().last_used_at
    with django_assert_num_queries(1):
        find_token(client.made["secret"])
    row.update(last_used_at=first - timedelta(seconds=61))
    client.get("me/")
    assert row.get().last_used_at >= first


def test_an_admins_narrowed_token_owns_one_team_and_nothing_more(cast, places, mint):
    client = mint(cast.admin, team="ml")
    assert [team["name"] for team in client.get("teams/").data["results"]] == ["ml"]
    assert client.put("teams/ml/members/viewer/", {"role": "editor"}).status_code == 200
    assert client.get("teams/other/").status_code == 404
    assert client.get("users/").status_code == 403
    assert client.get("me/").data["is_admin"] is False
    assert {event["team"] for event in client.get("audit/").data["results"]} == {"ml"}
    assert [token["name"] for token in client.get("tokens/").data["results"]] == ["laptop"]
    assert User.objects.get(username="admin").is_superuser


def test_a_narrowed_token_hides_its_holders_other_teams_and_account(cast, mint):
    Membership.objects.create(user=cast.editor, team=cast.other, role="owner")
    client = mint(cast.editor, team="ml")
    assert [each["team"] for each in client.get("me/").data["teams"]] == ["ml"]
    assert client.patch("me/", {"email": "x@example.com"}).status_code == 403
    assert client.post("me/password/", {"current_password": PASSWORD, "new_password": "x"}).status_code == 403


def test_a_token_cannot_name_a_team_that_is_hidden(api, cast):
    hidden, missing = (api(cast.editor).post("tokens/", {"name": "x", "team": team}) for team in ("other", "none"))
    assert (hidden.status_code, hidden.content) == (400, missing.content)


def test_a_token_mints_none_that_is_broader_or_lives_longer(cast, mint):
    client = mint(cast.admin, team="ml", expires_at=in_days(2))
    client.put("teams/ml/robots/ci/", {"role": "editor"})
    for path, body in [
        ("tokens/", {}),
        ("tokens/", {"team": "ml", "expires_at": None}),
        ("tokens/", {"team": "ml", "expires_at": in_days(3)}),
        ("teams/ml/robots/ci/tokens/", {"expires_at": in_days(3)}),
    ]:
        assert client.post(path, {"name": "child", **body}).status_code == 403
    assert client.post("tokens/", {"name": "child", "team": "ml"}).data["expires_at"] == client.made["expires_at"]


def test_revoking_a_token_revokes_what_it_made(api, cast, mint, bearer):
    parent = mint(cast.editor)
    child = bearer(parent.post("tokens/", {"name": "child"}).data["secret"])
    assert api(cast.editor).delete(f"tokens/{parent.made['id']}/").status_code == 204
    assert (parent.get("me/").status_code, child.get("me/").status_code) == (401, 401)
    assert AuditEvent.objects.filter(action="token.revoked").count() == 2


def test_only_its_holder_or_an_admin_revokes_a_personal_token(api, cast, mint):
    path = f"tokens/{mint(cast.editor, team='ml').made['id']}/"
    assert api(cast.owner).delete(path).status_code == 404
    assert api(cast.admin).delete(f"tokens/{10**30}/").status_code == 404
    assert api(cast.admin).delete(path).status_code == 204


def test_a_robot_acts_in_its_team_under_its_own_name(robot):
    me = robot.get("me/").data
    assert (me["username"], me["is_robot"], me["token"]["created_by"]) == ("ml/ci", True, "owner")
    assert robot.get("teams/other/").status_code == 404
    assert robot.post("tokens/", {"name": "more", "team": "ml"}).status_code == 403


def test_a_robot_is_never_more_than_an_editor(api, cast, robot):
    assert api(cast.owner).put("teams/ml/robots/ci/", {"role": "approver"}).status_code == 400
    user = User.objects.get(username="ml/ci")
    user.memberships.update(role="owner")
    assert has_role(user, cast.ml, Role.EDITOR)
    assert not has_role(user, cast.ml, Role.APPROVER)


def test_a_robot_cannot_log_in_even_with_a_password(robot, log_in):
    user = User.objects.get(username="ml/ci")
    user.set_password(PASSWORD)
    user.save()
    assert log_in(user).status_code == 400


def test_only_owners_manage_robots(api, cast, robot):
    approver = api(cast.approver)
    assert approver.get("teams/ml/robots/").data["results"] == [{"name": "ci", "username": "ml/ci", "role": "editor"}]
    assert approver.post("teams/ml/robots/ci/tokens/", {"name": "x"}).status_code == 403
    assert approver.get("teams/ml/robots/ci/tokens/").status_code == 403
    assert approver.delete(f"tokens/{robot.made['id']}/").status_code == 404
    assert approver.delete("teams/ml/robots/ci/").status_code == 403


def test_a_removed_robots_tokens_stay_dead_when_its_name_returns(api, cast, robot):
    assert api(cast.owner).delete("teams/ml/robots/ci/").status_code == 204
    assert api(cast.owner).put("teams/ml/robots/ci/", {"role": "viewer"}).status_code == 200
    assert robot.get("me/").status_code == 401


def test_the_form_for_a_new_robot_leaves_an_existing_one_alone(client, cast, robot):
    client.force_login(cast.owner)
    assert "already" in client.post("/teams/ml/robots/_new/", {"name": "ci", "role": "viewer"}).text
    assert robot.get("me/").data["teams"][0]["role"] == "editor"
