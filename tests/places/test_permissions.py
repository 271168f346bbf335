"""Only site admins write. A team reads the places that it holds, and nothing of another team's."""

import re

import pytest

from apps.api.routes import places as routes
from apps.audit.models import AuditEvent
from apps.clusters.models import Cluster, Environment, Freeze, Namespace
from apps.dashboard.pages import places as pages

READABLE = {
    *("clusters", "cluster", "namespaces", "cluster-namespaces", "namespace"),
    *("environments", "environment", "freezes", "freeze"),
}


@pytest.fixture
def addresses(admin, cast, places):
    """Every address of a list of URL patterns, on a cluster and in an environment where only `ml` is at home."""
    cluster = Cluster.objects.create(name="private", server="https://private.invalid", reachable=False, problem="why")
    environment = Environment.objects.create(name="private")
    Namespace.objects.create(cluster=cluster, name="private", team=cast.ml, environment=environment)
    weekly = {"reason": "Weekend", "weekdays": ["sat"], "start_time": "00:00", "end_time": "00:00"}
    freeze = admin.post("environments/private/freezes/", weekly).json()["id"]

    def of(module):
        spelt = {each.name: re.sub("<int:.*?>", str(freeze), str(each.pattern)) for each in module.urlpatterns}
        return {name: re.sub("<slug:.*?>", "private", address) for name, address in spelt.items()}

    return of


def writes():
    return AuditEvent.objects.exclude(action__startswith="token.").count(), Freeze.objects.count()


def test_no_route_lets_an_owner_write_or_an_outsider_look(api, cast, addresses):
    found, before = addresses(routes), writes()
    for name, address in found.items():
        assert api().get(address).status_code == 401
        assert api(cast.owner).get(address).status_code in ((200,) if name in READABLE else (403, 405)), name
        for method in ("post", "patch", "delete"):
            assert getattr(api(cast.owner), method)(address, {}).status_code in (403, 405), (name, method)
        for method in ("get", "post", "patch", "delete"):
            answer = getattr(api(cast.outsider), method)(address)
            assert "private" not in answer.text
            assert "private" not in address or answer.status_code in (404, 405), (name, method)
    assert writes() == before


def test_no_page_lets_an_owner_write_or_an_outsider_look(client, cast, addresses):
    found = addresses(pages)
    for address in found.values():
        assert client.get(f"/{address}").url.startswith("/login/")
    client.force_login(cast.owner)
    before = writes()
    for name in found.keys() - READABLE:
        assert client.get(f"/{found[name]}").status_code in (403, 405), name
        assert client.post(f"/{found[name]}", {"name": "private"}).status_code == 403, name
    assert writes() == before
    client.force_login(cast.outsider)
    for name, address in found.items():
        for answer in (client.get(f"/{address}"), client.post(f"/{address}")):
            assert "private" not in answer.text
            assert "private" not in address or answer.status_code in (404, 405), name


def test_a_member_sees_neither_the_login_nor_the_buttons(api, client, cast, addresses):
    cluster = api(cast.owner).get("clusters/private/").json()
    assert (cluster["reachable"], cluster["server"], cluster["problem"]) == (False, None, None)
    client.force_login(cast.owner)
    found = addresses(pages)
    for name in found.keys() & READABLE:
        text = client.get(f"/{found[name]}").text
        assert "private.invalid" not in text
        assert not [other for other in found.keys() - READABLE if f'"/{found[other]}' in text], name


def test_on_a_shared_cluster_each_team_sees_only_its_own_namespaces(api, client, cast, places):
    for address in ("namespaces/?cluster=staging", "clusters/staging/namespaces/"):
        assert [each["name"] for each in api(cast.outsider).get(address).json()["results"]] == ["other"]
    assert api(cast.outsider).get("clusters/staging/namespaces/models/").status_code == 404
    client.force_login(cast.outsider)
    for page in ("/clusters/", "/clusters/staging/", "/environments/staging/"):
        assert "namespaces/other/" in client.get(page).text
        assert "models" not in client.get(page).text


def test_a_second_team_sees_the_environment_in_which_it_approves(admin, api, cast, addresses):
    admin.patch("environments/private/", {"second_team": "other"})
    assert api(cast.outsider).get("environments/private/").status_code == 200
    assert api(cast.outsider).get("namespaces/?environment=private").json()["count"] == 0
