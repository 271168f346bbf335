import pytest
from django.utils import timezone

from apps.accounts.models import Invitation, PasswordLink, User
from apps.audit.models import AuditEvent
from tests.support.cast import PASSWORD

NEW = "a quite different passphrase"


@pytest.fixture
def invitation(api, cast):
    return api(cast.owner).post("teams/ml/invitations/", {"role": "approver", "note": "the new hire"}).data


def sign_up(api, invitation, username="newcomer", password=NEW):
    body = {"secret": invitation["secret"], "username": username, "new_password": password}
    return api().post("invitations/sign-up/", body)


def test_an_invitation_makes_one_account(api, invitation, log_in):
    assert invitation["url"].endswith(f"/join/{invitation['secret']}/")
    assert sign_up(api, invitation).data["teams"] == [{"team": "ml", "role": "approver", "from_groups": False}]
    assert log_in("newcomer", NEW).status_code == 302
    assert sign_up(api, invitation, "another").status_code == 404


def test_a_links_secret_is_kept_nowhere(api, cast, invitation):
    kept = [
        Invitation.objects.values(),
        AuditEvent.objects.values(),
        [api(cast.owner).get("teams/ml/invitations/").data],
    ]
    assert invitation["secret"] not in str([list(rows) for rows in kept])


def test_someone_with_an_account_joins_with_it(api, cast, invitation):
    body = {"secret": invitation["secret"]}
    assert api(cast.viewer).post("invitations/accept/", body).status_code == 409
    assert api(cast.outsider).post("invitations/accept/", body).data["name"] == "ml"
    assert api(cast.outsider).get("teams/").data["count"] == 2


def test_a_refused_sign_up_keeps_the_link_and_a_tried_name_is_recorded(api, invitation):
    assert sign_up(api, invitation, "admin", "password").status_code == 400
    assert sign_up(api, invitation, "admin").status_code == 409
    assert AuditEvent.objects.get(action="invitation.name_refused").detail == {"invited_by": "owner"}
    assert sign_up(api, invitation).status_code == 201


@pytest.mark.parametrize("end", ["expired", "revoked", "maker demoted"])
def test_an_invitation_ends(api, cast, client, invitation, end):
    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "revoked":
        api(cast.owner).delete(f"teams/ml/invitations/{invitation['id']}/")
    else:
        api(cast.admin).put("teams/ml/members/owner/", {"role": "approver"})
    assert sign_up(api, invitation).status_code == 404
    assert "Ask for a new one" in client.get(invitation["url"]).text
    assert not User.objects.filter(username="newcomer").exists()


def test_only_owners_deal_with_invitations(api, cast, invitation):
    assert api(cast.approver).post("teams/ml/invitations/", {"role": "viewer"}).status_code == 403
    assert api(cast.approver).get("teams/ml/invitations/").status_code == 403
    assert api(cast.approver).delete(f"teams/ml/invitations/{invitation['id']}/").status_code == 403
    assert api(cast.admin).delete(f"teams/other/invitations/{invitation['id']}/").status_code == 404


def reset(api, link, password=NEW):
    return api().post("password-reset/", {"secret": link["secret"], "new_password": password})


def test_a_password_link_works_once_and_ends_sessions(api, cast, log_in):
    browser = log_in(cast.editor).client
    link = api(cast.admin).post("users/editor/password-link/").data
    assert reset(api, link, "123456789012345").data["errors"][0]["field"] == "new_password"
    assert reset(api, link).status_code == 204
    assert reset(api, link).status_code == 404
    assert browser.get("/account/").status_code == 302
    assert (log_in(cast.editor).status_code, log_in(cast.editor, NEW).status_code) == (400, 302)


@pytest.mark.parametrize("victim", ["approver", "outsider", "admin", "nobody"])
def test_an_owner_can_take_over_no_account(api, cast, victim):
    assert api(cast.owner).post(f"users/{victim}/password-link/").status_code == 403


def test_an_admins_token_cannot_be_turned_into_their_password(api, cast):
    assert api(cast.admin).post("users/admin/password-link/").status_code == 403


@pytest.mark.parametrize("end", ["expired", "replaced", "maker demoted"])
def test_a_password_link_ends(api, cast, end):
    link = api(cast.admin).post("users/editor/password-link/").data
    if end == "expired":
        PasswordLink.objects.update(expires_at=timezone.now())
    elif end == "replaced":
        api(cast.admin).post("users/editor/password-link/")
    else:
        User.objects.filter(username="admin").update(is_superuser=False)
    assert reset(api, link).status_code == 404


def test_changing_a_password_keeps_this_session_and_ends_the_others(cast, log_in):
    here, elsewhere = log_in(cast.editor).client, log_in(cast.editor).client
    form = {"current_password": PASSWORD, "new_password": NEW, "repeated": NEW}
    assert "differ" in here.post("/account/password/", {**form, "repeated": "x"}).text
    assert "not your current" in here.post("/account/password/", {**form, "current_password": "x"}).text
    assert here.post("/account/password/", form).url == "/account/"
    assert (here.get("/account/").status_code, elsewhere.get("/account/").status_code) == (200, 302)
    body = {"current_password": NEW, "new_password": PASSWORD}
    assert here.post("/api/v1/me/password/", body, content_type="application/json").status_code == 204
    assert here.get("/account/").status_code == 200


def test_a_token_cannot_be_used_to_guess_the_password(api, cast):
    guesses = ["wrong"] * 5 + [PASSWORD]
    answers = [
        api(cast.editor).post("me/password/", {"current_password": each, "new_password": NEW}) for each in guesses
    ]
    assert [answer.status_code for answer in answers] == [400] * 4 + [429] * 2
    assert answers[-1].json()["code"] == "locked_out"
