"""The services that the benchmarks use: TF Serving at zero replicas, which is three objects and no pod."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from controlplane.domain.documents import read_documents
from controlplane.domain.json_types import JsonObject
from controlplane.domain.render import render
from controlplane.domain.rendering import Place
from controlplane.sandbox import Sandbox, SandboxCluster
from controlplane.sandbox.installation import program
from controlplane.sandbox.tools import KUBECTL

NAMESPACE = "fleet"
# The first ones heal by themselves.
HEALING = 20

_DOCUMENT = """\
---
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: {name}
spec:
  runtime: tensorflow-serving
  modelUri: pvc://demo-models/iris
  drift: {{policy: {policy}}}
  deployment:
    replicas: 0
    env: [{{name: EDITION, value: "{edition}"}}]
"""
_WRITES = re.compile(
    r'^apiserver_request_total\{.*dry_run="",.*resource="(?:configmaps|services|deployments)",.*subresource="",'
    r'verb="(?:APPLY|PATCH|PUT|POST|DELETE)".*\} (\S+)$',
    re.MULTILINE,
)


def name_of(number: int) -> str:
    return f"model-{number:05}"


def document(number: int, edition: int = 1) -> str:
    return _DOCUMENT.format(name=name_of(number), policy="heal" if number < HEALING else "report", edition=edition)


def manifest_of(count: int) -> str:
    return "".join(map(document, range(count)))


def objects_of(manifest: str, namespace: str = NAMESPACE) -> list[JsonObject]:
    return [body for each in read_documents(manifest) for body in render(each, Place(namespace=namespace)).objects]


@contextmanager
def fresh_cluster(directory: Path) -> Iterator[SandboxCluster]:
    """Each rollout gets its own, so that none pays for the objects of another."""
    with Sandbox(directory, ["bench"], namespaces=[NAMESPACE], progress=_only_downloads) as sandbox:
        yield sandbox.clusters["bench"]


def kubectl_apply(local: SandboxCluster, objects: Sequence[JsonObject]) -> None:
    options = ["--kubeconfig", local.kubeconfig, "--cache-dir", local.directory / "kubectl"]
    subprocess.run(
        [program(KUBECTL, "kubectl"), *map(str, options), "apply", "--server-side", "-f", "-"],
        input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}).encode(),
        stdout=subprocess.DEVNULL,
        check=True,
        timeout=3600,
    )


def writes_to(local: SandboxCluster) -> int:
    """As the API server counts them, for the kinds that these services have."""
    return round(sum(map(float, _WRITES.findall(local.admin.request("GET", "/metrics").text))))


def _only_downloads(line: str) -> None:
    if "luster" not in line:
        print(line, flush=True)
