"""Every route of the URL table, as nobody, an outsider, a viewer and an editor."""

import re
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from apps.audit.models import AuditEvent
from tests.support.documents import service
from tests.support.populated import SECRET

pytestmark = pytest.mark.on_postgres
FILES = sorted(Path(__file__).with_name("expectations").glob("*.txt"))
LINES = [line for file in FILES for line in file.read_text().splitlines()]
EXPECTED = {(words[1], words[2]): words[0] for words in map(str.split, LINES) if words and words[0] != "#"}
# 503: the route was allowed to ask the cluster, which these tests do not have.
THROUGH = {200, 201, 202, 204, 302, 400, 409, 503}
STATUSES = {
    "signed-in": {"outsider": THROUGH, "viewer": THROUGH, "editor": THROUGH},
    "member": {"outsider": {404}, "viewer": THROUGH, "editor": THROUGH},
    "editor": {"outsider": {404}, "viewer": {403}, "editor": THROUGH},
    "proposer": {"outsider": {400}, "viewer": {403}, "editor": {201}},
    "own": {"outsider": {404}, "viewer": {404}, "editor": THROUGH},
    "higher": {"outsider": {403, 404}, "viewer": {403, 404}, "editor": {403, 404}},
    "public": dict.fromkeys(("outsider", "viewer", "editor"), THROUGH | {404}),
}


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif view := getattr(pattern.callback, "cls", None):
            yield from (
                (each.upper(), route) for each in ("get", "post", "put", "patch", "delete") if hasattr(view, each)
            )
        else:
            yield "*", route


def address(route, things):
    """Each parameter is filled by the word before it."""
    values = {
        "services": things.service,
        "changes": things.change["id"],
        "presets": things.preset,
        "plans": things.plan,
        "channels": things.channel,
        "deliveries": things.delivery,
        "tokens": things.token,
        "invitations": things.invitation,
        "group-mappings": things.mapping,
        "_groups": things.mapping,
        "freezes": things.freeze,
        "robots": things.robot,
        "revisions": 1,
        "teams": "ml",
        "users": "approver",
        "members": "approver",
        "clusters": "production",
        "environments": "production",
        "namespaces": "models",
        "grafana": "vllm",
        "new": "webhook",
    }
    return re.sub(r"([\w-]+)/<[^>]+>", lambda match: f"{match[1]}/{values.get(match[1], 'x')}", route)


def body_for(route, things):
    """Valid for every route, so that it is the permission that refuses it."""
    body = {
        "name": "new",
        "username": "new",
        "secret": "x",
        "group": "new",
        "role": "viewer",
        "team": "ml",
        "kind": "webhook",
        "events": ["drift"],
        "url": "https://new.invalid",
        "manifest": service("new", "models"),
        "clusters": ["production"],
        "digest": things.change["digest"],
        "reason": "Why",
        "text": "Hello",
        "minutes": 5,
        "decision": "withdraw",
        "answer": "revert",
    }
    if route == "/api/v1/notifications/channels/":
        body["team"] = None
    if re.fullmatch(r"/api/v1/changes/(<int:id>/)?", route):
        return {"manifest": body["manifest"], "clusters": body["clusters"]}
    return body


def visit(client, method, route, things):
    """The answer, its text, and whether anything was written. No visit outlasts itself."""
    url = address(route, things)
    query = {"search": SECRET[:2], "services": things.service} if method == "GET" else None
    options = {"content_type": "application/json"} if url.startswith("/api/") and not query else {}
    with transaction.atomic():
        events = AuditEvent.objects.count()
        response = getattr(client, method.lower())(url, query or body_for(route, things), **options)
        text = response.getvalue().decode(errors="replace")
        wrote = AuditEvent.objects.count() > events
        transaction.set_rollback(True)
    return response, text, wrote


def test_every_route_has_a_stated_expectation():
    assert set(routes()) == set(EXPECTED)


@pytest.mark.parametrize("who", ["anonymous", "outsider", "viewer", "editor"])
def test_each_route_lets_through_whom_it_should(who, cast, populated):
    faults = []
    client = Client()
    if who != "anonymous":
        client.force_login(getattr(cast, who))
    session = dict(client.cookies)
    for (methods, route), level in EXPECTED.items():
        answers = 0
        for method in ("GET", "POST") if methods == "*" else (methods,):
            client.cookies.clear()
            client.cookies.update({name: cookie.copy() for name, cookie in session.items()})
            response, text, wrote = visit(client, method, route, populated)
            status = response.status_code
            if status == 405:
                continue
            answers += 1
            if who != "anonymous":
                is_right = status in STATUSES[level][who]
            elif level == "public":
                is_right = status in THROUGH | {404}
            else:
                is_right = status == 401 or (status == 302 and response.url.startswith("/login/") and not wrote)
            # A page may repeat the address that was asked for.
            leaks = who in ("anonymous", "outsider") and SECRET in text.replace(address(route, populated), "")
            if not is_right or leaks or (wrote and status in (401, 403, 404)):
                faults.append(f"{method} {route} ({level}): {status}, leaks: {leaks}, wrote: {wrote}. {text[:120]!r}")
        assert answers, route
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("route", ["services/", "changes/", "presets/", "capacity/", "notifications/channels/"])
def test_lists_count_only_the_callers_teams(route, cast, api, populated):
    assert api(cast.viewer).get(route).json()["count"] > 0
    assert api(cast.outsider).get(route).json()["count"] == 0


@pytest.mark.parametrize("kind", ["services", "changes", "presets"])
def test_what_is_hidden_answers_like_what_is_missing(kind, cast, api, populated):
    hidden = api(cast.outsider).get(address(f"/api/v1/{kind}/<int:id>/", populated))
    assert (hidden.status_code, hidden.json()) == (404, api(cast.outsider).get(f"{kind}/{10**20}/").json())


def test_a_session_cannot_write_without_its_csrf_token(cast, populated):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.editor)
    for url in (f"/api/v1/services/{populated.service}/stop/", f"/services/{populated.service}/stop/"):
        assert client.post(url).status_code == 403
