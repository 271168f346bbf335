"""What the same objects cost without Modelward."""

import http.client
import json
import ssl
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.figures import seconds_of
from benchmarks.fleet import NAMESPACE, fresh_cluster, kubectl_apply, manifest_of, objects_of
from controlplane.domain.json_types import JsonObject
from controlplane.sandbox import SandboxCluster

_THREADS = 8


@dataclass(frozen=True)
class Baselines:
    kubectl: float
    bare_threads: float


def measure(directory: Path, services: int) -> Baselines:
    objects = objects_of(manifest_of(services))
    with fresh_cluster(directory / "kubectl") as local:
        kubectl_apply(local, objects_of(manifest_of(1), "default"))
        kubectl = seconds_of(kubectl_apply, local, objects)
    with fresh_cluster(directory / "threads") as local, ThreadPoolExecutor(_THREADS) as pool:
        shares = [objects[start::_THREADS] for start in range(_THREADS)]
        bare = seconds_of(lambda: list(pool.map(lambda share: _apply_each(local, share), shares)))
    return Baselines(kubectl, bare)


def _apply_each(local: SandboxCluster, objects: Sequence[JsonObject]) -> None:
    context = ssl.create_default_context(cadata=local.ca)
    connection = http.client.HTTPSConnection(urlsplit(local.server).netloc, timeout=60, context=context)
    headers = {"Authorization": f"Bearer {local.admin_token}", "Content-Type": "application/apply-patch+yaml"}
    for body in objects:
        path = local.admin.path(body["apiVersion"], body["kind"], NAMESPACE, body["metadata"]["name"])
        connection.request("PATCH", f"{path}?fieldManager=bare", json.dumps(body).encode(), headers)
        response = connection.getresponse()
        if response.status >= 300:
            raise RuntimeError(response.read().decode())
        response.read()
