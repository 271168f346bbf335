"""Sign-in against a real OpenID Connect provider on a loopback port."""

import base64
import hashlib
import threading
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import flask
import jwt
import oidc_provider_mock
import pytest
import requests
from django.test import Client
from werkzeug.serving import make_server

from apps.accounts.models import Identity, Membership, User
from apps.audit.models import AuditEvent
from controlplane.domain.claims import read_claims
from controlplane.login_settings import oidc_providers


@pytest.fixture(scope="module")
def server():
    """`faults` overrides claims of the ID token, as a wrongly set-up provider would."""
    app, state = oidc_provider_mock.app(), SimpleNamespace(faults={}, token_request={})

    @app.after_request
    def watch_tokens(response):
        if flask.request.path == "/oauth2/token" and response.status_code == 200:
            state.token_request = flask.request.form.to_dict()
            if state.faults:
                claims = jwt.decode(response.json["id_token"], options={"verify_signature": False})
                id_token = jwt.encode({**claims, **state.faults}, "k" * 32)
                return flask.jsonify({**response.json, "id_token": id_token})
        return response

    http = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
    state.url = f"http://127.0.0.1:{http.server_port}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield state
    http.shutdown()
    http.server_close()


def configure(settings, issuer):
    settings.OIDC_ISSUER = issuer
    settings.SOCIALACCOUNT_PROVIDERS = oidc_providers(issuer, "modelward", "client-secret", ["profile", "email"])


@pytest.fixture
def provider(server, settings, api, cast):
    server.faults = {}
    configure(settings, server.url)
    api(cast.admin).post("group-mappings/", {"group": "science", "team": "ml", "role": "editor"})
    return server


def authorize(provider, browser, form=None, subject="s-1", **claims):
    """Returns the address to which the provider sends the browser back."""
    claims = {"preferred_username": "Pat", "email": "pat@example.com", "groups": ["science"], **claims}
    requests.put(f"{provider.url}/users/{subject}", json=claims, timeout=10).raise_for_status()
    provider.asked = browser.post("/login/oidc/", form or {"next": "/account/"}).url
    return requests.post(provider.asked, {"sub": subject}, allow_redirects=False, timeout=10).headers["Location"]


def sign_in(provider, **options):
    browser = Client()
    return browser.get(authorize(provider, browser, **options), follow=True)


def me(answer):
    return answer.client.get("/api/v1/me/").json()


def roles(name="pat"):
    return dict(Membership.objects.filter(user__username=name).values_list("team__name", "role"))


def test_a_member_of_a_mapped_group_signs_in_and_gets_its_role(provider):
    answer = sign_in(provider)
    assert answer.redirect_chain == [("/account/", 302)]
    assert (me(answer)["email"], me(answer)["uses_oidc"], roles()) == ("pat@example.com", True, {"ml": "editor"})
    assert AuditEvent.objects.get(action="login.succeeded").detail["method"] == "oidc"


def test_the_code_is_bound_with_pkce(provider):
    sign_in(provider)
    asked = parse_qs(urlsplit(provider.asked).query)
    digest = hashlib.sha256(provider.token_request["code_verifier"].encode()).digest()
    assert asked["code_challenge_method"] == ["S256"]
    assert asked["code_challenge"] == [base64.urlsafe_b64encode(digest).decode().rstrip("=")]


@pytest.mark.parametrize(
    "fault", [{"iss": "https://another.invalid"}, {"aud": "another-client"}, {"exp": 1}, {"sub": "someone-else"}]
)
def test_a_token_of_another_issuer_audience_time_or_subject_is_refused(provider, fault):
    provider.faults = {"harmless": True}
    assert me(sign_in(provider))["username"] == "pat"
    provider.faults = fault
    answer = sign_in(provider)
    assert "no valid" in answer.text
    assert me(answer)["code"] == "not_authenticated"
    assert AuditEvent.objects.first().action == "login.failed"


def test_an_answer_meant_for_another_browser_is_refused(provider):
    answer = Client().get(authorize(provider, Client()), follow=True)
    assert me(answer)["code"] == "not_authenticated"


def test_a_name_or_address_never_leads_into_an_existing_account(provider, cast):
    User.objects.filter(username="admin").update(email="admin@example.com")
    who = me(sign_in(provider, preferred_username="admin", email="admin@example.com", email_verified=True))
    assert who["username"].startswith("admin-")
    assert not who["is_admin"]


def test_the_issuer_and_subject_are_the_identity(provider):
    sign_in(provider)
    assert me(sign_in(provider, preferred_username="renamed", email="new@example.com"))["username"] == "pat"
    Identity.objects.update(issuer="https://former.invalid")
    assert me(sign_in(provider))["username"] != "pat"


def test_roles_follow_groups_at_each_login_and_spare_those_made_by_hand(provider, api, cast):
    api(cast.admin).post("group-mappings/", {"group": "leads", "team": "ml", "role": "approver"})
    sign_in(provider, groups=["leads", "science"])
    api(cast.admin).put("teams/other/members/pat/", {"role": "viewer"})
    api(cast.admin).post("group-mappings/", {"group": "science", "team": "other", "role": "owner"})
    assert roles() == {"ml": "approver", "other": "viewer"}
    sign_in(provider, groups=["science"])
    assert roles() == {"ml": "editor", "other": "viewer"}
    sign_in(provider, groups=[])
    assert roles() == {"other": "viewer"}


def test_removing_a_mapping_takes_its_roles_at_once(provider, api, cast):
    sign_in(provider)
    path = f"group-mappings/{api(cast.admin).get('group-mappings/').data['results'][0]['id']}/"
    assert api(cast.owner).delete(path).status_code == 403
    assert api(cast.owner).post("group-mappings/", {"group": "x", "team": "ml", "role": "owner"}).status_code == 403
    assert api(cast.admin).delete(path).status_code == 204
    assert roles() == {}


def test_a_stranger_needs_an_invitation_which_works_once(provider, api, cast):
    assert "None of your groups" in sign_in(provider, groups=[]).text
    form = {"invitation": api(cast.owner).post("teams/ml/invitations/", {"role": "viewer"}).data["secret"]}
    sign_in(provider, form=form, groups=[])
    assert roles() == {"ml": "viewer"}
    assert "This link was used" in sign_in(provider, form=form, subject="s-2", groups=[]).text
    assert Identity.objects.count() == 1


def test_such_a_user_gets_no_password_and_can_be_deactivated(provider, api, cast):
    sign_in(provider)
    assert api(cast.admin).post("users/pat/password-link/").status_code == 409
    api(cast.admin).patch("users/pat/", {"is_active": False})
    assert "deactivated" in sign_in(provider).text


def test_a_wrong_issuer_setting_gives_a_message_and_leaves_passwords_working(provider, settings, client, log_in):
    configure(settings, f"{provider.url}/no-such-realm")
    assert "no valid answer" in client.post("/login/oidc/", follow=True).text
    assert log_in("admin").status_code == 302


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("groups", {"groups": "a"}),
        ("groups", {"groups": ["a", 7, {"b": 1}, "c\0"]}),
        ("realm_access.roles", {"realm_access": {"roles": ["a"]}}),
        ("https://example.com/groups", {"https://example.com/groups": ["a"]}),
    ],
)
def test_groups_are_found_in_the_shapes_that_providers_use(name, claims):
    assert read_claims({"iss": "i", "sub": "s"}, claims, name).groups == {"a"}


def test_an_unverified_address_gets_no_mail():
    assert read_claims({"iss": "i", "sub": "s", "email": "a@example.com", "email_verified": False}, {}, "g").email == ""
