"""The product against a real cluster: the real worker, with only the rights of the offered RBAC manifest."""

import os
import subprocess
import uuid
from contextlib import ExitStack, contextmanager

import pytest

from controlplane.domain.kinds import KINDS
from controlplane.domain.rbac import manifest
from tests.support.documents import answer, propose, reread
from tests.support.waiting import wait_for


class Site:
    """A fresh namespace of team `ml` on a sandbox cluster, in an environment that needs no approval."""

    def __init__(self, local, cast, client, *, cluster_wide=False):
        from apps.clusters.actions import create_environment, grant_namespace, register_cluster

        self.local, self.admin, self.client = local, local.admin, client
        self.name = f"t-{uuid.uuid4().hex[:8]}"
        local.create_namespace(self.name)
        for body in manifest(None if cluster_wide else [self.name], name=self.name, list_nodes=True):
            local.admin.apply(body)
        token = local.service_account_token("modelward", self.name)
        self.cluster = register_cluster(
            actor=cast.admin, name=local.name, server=local.server, ca=local.ca, token=token
        )
        self.environment = create_environment(actor=cast.admin, name=local.name, approvals_required=0)
        self.namespace = grant_namespace(
            actor=cast.admin, cluster=self.cluster, name=self.name, team=cast.ml, environment=self.environment
        )

    def close(self):
        self.admin.delete(self.path("Deployment"))
        self.admin.delete(f"/api/v1/namespaces/{self.name}")

    def propose(self, documents, status=201, **fields):
        __tracebackhide__ = True
        return propose(self.client, documents, [self.cluster.name], status, namespace=self.name, **fields)

    def deploy(self, documents, **fields):
        """Returns the change once it is applied."""
        return self.wait_for_change(self.propose(documents, **fields))

    def wait_for_change(self, change, **wanted):
        wanted = wanted or {"state": "applied"}
        return wait_for(lambda: _having(reread(self.client, change), wanted), f"the change to be {wanted}")

    def services(self):
        rows = answer(self.client.get("services/", {"cluster": self.cluster.name, "page_size": 1000}))["results"]
        return {row["name"]: row for row in rows}

    def wait_for(self, name="resnet", **wanted):
        wanted = wanted or {"sync": "in_sync", "health": "healthy"}
        return wait_for(lambda: _having(self.services()[name], wanted), f"{name} to be {wanted}")

    def route(self, tail="", name="resnet"):
        return f"services/{self.services()[name]['id']}/{tail}"

    def drift(self, name="resnet"):
        return answer(self.client.get(self.route("drift/", name)))

    def check_again(self):
        """Returns once every service has been checked after this call began."""
        from django.db.models import Q
        from django.utils import timezone

        from apps.drift.checks import mark_due, statuses_in

        now, statuses = timezone.now(), statuses_in(self.cluster.pk)
        mark_due(self.cluster.pk, Q())
        wait_for(lambda: not statuses.exclude(checked_at__gte=now).exists(), "a fresh check of every service")

    def path(self, kind, name=None):
        return self.admin.path(KINDS[kind].api_version, kind, self.name, name)

    def live(self, kind="Deployment", name="resnet"):
        return self.admin.find(self.path(kind, name))

    def all(self, kind):
        return self.admin.list(self.path(kind))

    def edit(self, patch, kind="Deployment", name="resnet", manager="kubectl-edit"):
        return self.admin.patch(self.path(kind, name), patch, type="strategic", manager=manager)


@contextmanager
def frozen(local):
    local.freeze()
    try:
        yield
    finally:
        local.thaw()


def server_patch(**fields):
    return {"spec": {"template": {"spec": {"containers": [{"name": "server", **fields}]}}}}


def server_of(deployment):
    return next(each for each in deployment["spec"]["template"]["spec"]["containers"] if each["name"] == "server")


def _having(row, wanted):
    assert {key: row[key] for key in wanted} == wanted, str(row)[:1500]
    return row


@pytest.fixture
def open_site(transactional_db, cast, api):
    with ExitStack() as stack:

        def open_one(local, **options):
            site = Site(local, cast, api(cast.editor), **options)
            stack.callback(site.close)
            return site

        yield open_one


@pytest.fixture
def idle_site(open_site, staging):
    """With no worker running."""
    return open_site(staging)


@pytest.fixture
def site(idle_site, worker):
    return idle_site


@pytest.fixture
def shell(idle_site, kubectl_program, tmp_path):
    """Runs a line in which `kubectl` is the real one, as the cluster's admin, in the site's namespace."""
    kubectl = f'kubectl() {{ "{kubectl_program}" --cache-dir "{tmp_path}" -n {idle_site.name} "$@"; }}'
    environment = {**os.environ, "KUBECONFIG": str(idle_site.local.kubeconfig)}

    def run(line):
        command = ["bash", "-eo", "pipefail", "-c", f"{kubectl}\n{line}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        return done.stdout

    return run
