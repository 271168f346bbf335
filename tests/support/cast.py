"""The standing cast of people, teams and places."""

from types import SimpleNamespace

import pytest
from rest_framework.test import APIClient

PASSWORD = "correct horse battery staple"


@pytest.fixture
def cast(db):
    """Team `ml` with one person in each role and a second approver; `outsider`, an editor in `other`; `admin`."""
    from apps.accounts.models import Membership, Team, User

    ml, other = Team.objects.create(name="ml"), Team.objects.create(name="other")
    people = {"admin": User.objects.create_superuser("admin", password=PASSWORD)}
    for name, team, role in [
        ("viewer", ml, "viewer"),
        ("editor", ml, "editor"),
        ("approver", ml, "approver"),
        ("second_approver", ml, "approver"),
        ("owner", ml, "owner"),
        ("outsider", other, "editor"),
    ]:
        people[name] = User.objects.create_user(name, password=PASSWORD)
        Membership.objects.create(user=people[name], team=team, role=role)
    return SimpleNamespace(ml=ml, other=other, **people)


@pytest.fixture
def places(cast):
    """Clusters `staging` (no approval) and `production` (one) that are never called, since they count as unreachable.

    On each, `ml` has the namespace `models` and `other` has `other`: `places.staging.models`.
    """
    from apps.clusters.models import Cluster, Environment, Namespace

    found = {}
    for name, approvals in [("staging", 0), ("production", 1)]:
        environment = Environment.objects.create(name=name, approvals_required=approvals)
        cluster = Cluster.objects.create(name=name, server=f"https://{name}.invalid", reachable=False)
        grants = {
            namespace: Namespace.objects.create(cluster=cluster, name=namespace, team=team, environment=environment)
            for namespace, team in [("models", cast.ml), ("other", cast.other)]
        }
        found[name] = SimpleNamespace(cluster=cluster, environment=environment, **grants)
    return SimpleNamespace(**found)


class Api(APIClient):
    """Sends JSON, and takes paths from /api/v1/: `api(cast.editor).get("services/")`."""

    default_format = "json"

    def generic(self, method, path, *arguments, **options):
        return super().generic(method, path if path.startswith("/") else f"/api/v1/{path}", *arguments, **options)


@pytest.fixture
def api(db):
    """Makes a client that holds a real token of the given user, or none."""
    from apps.accounts.tokens import create_token

    clients = {None: Api()}

    def client_for(user=None):
        if user not in clients:
            clients[user] = Api()
            clients[user].credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(actor=user, name='tests')[1]}")
        return clients[user]

    return client_for
