from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F

from apps.audit.models import AuditEvent
from controlplane.domain.forwarding import client_address
from tests.support.cast import PASSWORD


def trail():
    return list(AuditEvent.objects.order_by("id").values_list("action", "target"))


def test_logins_failures_and_logouts_are_recorded(cast, log_in):
    log_in(cast.editor, "wrong")
    log_in(cast.editor).client.post("/logout/")
    assert trail() == [("login.failed", "editor"), ("login.succeeded", "editor"), ("login.ended", "editor")]
    assert AuditEvent.objects.last().detail == {"address": "127.0.0.1"}


def test_a_password_typed_as_the_name_stays_out_of_the_trail(cast, log_in):
    assert "username or the password is wrong" in log_in(PASSWORD, "editor").text
    assert trail() == [("login.failed", "(unknown user)")]


@pytest.mark.parametrize("name", ["editor", "nobody"])
def test_five_failures_lock_a_name_out_whether_or_not_it_exists(cast, log_in, name):
    assert [log_in(name, "wrong").status_code for _ in range(5)] == [400] * 4 + [429]
    assert "Wait 15 min" in log_in(name).text
    assert [action for action, _ in trail()] == ["login.failed"] * 5 + ["login.locked"]


def test_a_lock_out_spares_other_people_and_addresses_and_ends(cast, log_in):
    for attempt in range(5):
        log_in(cast.editor, "wrong", HTTP_USER_AGENT=f"browser {attempt}")
    assert log_in(cast.viewer).status_code == 302
    assert log_in(cast.editor, REMOTE_ADDR="192.0.2.7").status_code == 302
    assert log_in(cast.editor).status_code == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in(cast.editor).status_code == 302


def test_the_counters_hold_no_password_or_link(cast, log_in):
    log_in(cast.editor, "almost-right", path="/login/?next=/join/the-secret/")
    kept = str(list(AccessAttempt.objects.values()))
    assert "editor" in kept
    assert "almost-right" not in kept
    assert "the-secret" not in kept


@pytest.mark.parametrize("proxies", [0, 1])
def test_a_made_up_forwarded_address_does_not_escape_the_count(cast, log_in, settings, proxies):
    settings.TRUSTED_PROXIES = proxies
    answers = [log_in(cast.editor, "wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 198.51.100.1") for n in range(5)]
    assert answers[-1].status_code == 429
    assert log_in(cast.editor, HTTP_X_FORWARDED_FOR="198.51.100.2").status_code == (302 if proxies else 429)


@pytest.mark.parametrize(
    ("header", "proxies", "expected"),
    [
        ("192.0.2.1, 192.0.2.2, 192.0.2.3", 2, "192.0.2.2"),
        ("192.0.2.1", 2, "10.0.0.1"),
        ("", 1, "10.0.0.1"),
        ("unknown", 1, "10.0.0.1"),
        ("192.0.2.1:5000", 1, "192.0.2.1"),
        ("[2001:db8::1]:5000", 1, "2001:db8::1"),
    ],
)
def test_the_client_is_the_address_that_the_outermost_trusted_proxy_saw(header, proxies, expected):
    assert client_address("10.0.0.1", header, proxies) == expected


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/audit/", "/audit/"), ("//elsewhere.invalid/", "/"), ("javascript:x", "/"), ("/a%0ab", "/")],
)
def test_a_login_leads_only_to_this_site(cast, log_in, wanted, reached):
    assert log_in(cast.editor, path=f"/login/?next={wanted}").url == reached


def test_single_sign_on_is_off_by_default(client, db):
    assert "Continue with" not in client.get("/login/").text
    assert client.post("/login/oidc/").status_code == 404
    assert client.get("/login/oidc/callback/?code=x&state=y").status_code == 404
