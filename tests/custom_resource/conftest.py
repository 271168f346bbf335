"""A cluster with the CRD, and the real `modelward operator` with only the rights that it prints."""

import subprocess
import uuid
from contextlib import ExitStack

import pytest

from controlplane.cli.demo.operators import sign_up
from controlplane.domain.custom_resource.rights import manifest
from controlplane.domain.documents import dump_yaml
from controlplane.domain.health.pods import condition
from controlplane.domain.kinds import KINDS
from tests.product.conftest import Command
from tests.support.waiting import wait_for


class Space:
    """One namespace, as somebody with nothing but kubectl sees it."""

    def __init__(self, local, kubectl_program, folder, name=None):
        self.local, self.admin, self.folder = local, local.admin, folder
        self.name = name or f"t-{uuid.uuid4().hex[:8]}"
        self._kubectl = [kubectl_program, "--kubeconfig", local.kubeconfig, "--cache-dir", folder, "-n", self.name]
        self.operators = []
        local.create_namespace(self.name)

    def start_operator(self, *words, everywhere=False):
        kubeconfig = self.folder / f"{self.name}.kubeconfig"
        rights = manifest(None if everywhere else [self.name], account_namespace=self.name)
        sign_up(self.local, rights, kubeconfig)
        scope = ["--lease-namespace", self.name] if everywhere else ["-n", self.name]
        log = self.folder / f"{self.name}-{len(self.operators)}.log"
        self.operators.append(Command(log, "operator", "--kubeconfig", kubeconfig, *scope, *words))
        return self.operators[-1]

    def close(self):
        for operator in self.operators:
            operator.stop()
        assert not [each.output for each in self.operators if "Traceback" in each.output]

    def kubectl(self, *words, text=None, succeeds=True):
        done = subprocess.run([*self._kubectl, *words], input=text, capture_output=True, text=True, timeout=90)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    def apply(self, resource, *words, succeeds=True):
        return self.kubectl("apply", "-f", "-", *words, text=dump_yaml(resource), succeeds=succeeds)

    def path(self, kind, name=None):
        return self.admin.path(KINDS[kind].api_version, kind, self.name, name)

    def live(self, kind, name):
        return self.admin.find(self.path(kind, name))

    def of(self, kind, name):
        return self.admin.list(self.path(kind), labelSelector=f"modelward.dev/service={name}")

    def put(self, resource):
        return self.admin.apply(resource | {"metadata": resource["metadata"] | {"namespace": self.name}})

    def wait_for(self, name, reason="Healthy"):
        """Returns the Ready condition's message once it gives this reason for the present generation."""

        def has_reason():
            resource = self.live("ModelServiceConfig", name)
            ready = condition(resource, "Ready")
            wanted = (reason, resource["metadata"]["generation"])
            assert (ready.get("reason"), ready.get("observedGeneration")) == wanted, ready
            return ready["message"]

        return wait_for(has_reason, f"{name} to be {reason}")

    def events(self, name):
        selector = f"involvedObject.kind=ModelServiceConfig,involvedObject.name={name}"
        return [
            (each["reason"], each["message"]) for each in self.admin.list(self.path("Event"), fieldSelector=selector)
        ]


@pytest.fixture(scope="module")
def open_space(own_cluster, kubectl_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spaces")
    with ExitStack() as stack:

        def open_one(name=None):
            space = Space(own_cluster, kubectl_program, folder, name)
            stack.callback(space.close)
            return space

        yield open_one
