"""Which objects of a namespace are model servers that nobody in Modelward manages, and what goes with each."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from controlplane.domain.convert.companions import Neighbourhood
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import service_name
from controlplane.domain.convert.workloads import paired
from controlplane.domain.errors import InvalidInput
from controlplane.domain.importing.takeover import obstacle_to
from controlplane.domain.importing.tools import Claim, Step, claim_on, steps_to_let_go
from controlplane.domain.invocation import server_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, Key, key_of, title_of
from controlplane.domain.ownership import Owner, controller_of, marked_service
from controlplane.domain.paths import value_at
from controlplane.domain.quantities import count_gpus
from controlplane.domain.redaction import redact_text
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.domain.spec.identity import templates_in
from controlplane.domain.spec.imported import WORKLOAD_KINDS
from controlplane.domain.targets.imported.workloads import GROUP_LABEL

# A paused ScaledObject has no HorizontalPodAutoscaler to give it away.
SURROUNDING_KINDS = ("Service", *AUTOSCALER_KINDS, "ConfigMap", "Pod")


@dataclass(frozen=True)
class Discovered:
    """`objects` are the live ones that an import would take, the workload first. They may hold secrets: show none."""

    objects: tuple[JsonObject, ...]
    surroundings: tuple[JsonObject, ...]
    service: str  # the name that the service would get
    runtime: str | None
    image: str | None
    is_model_server: bool
    claim: Claim | None
    steps: list[Step]
    obstacle: str | None

    @property
    def kind(self) -> str:
        return key_of(self.objects[0])[0]

    @property
    def name(self) -> str:
        return key_of(self.objects[0])[1]

    @property
    def namespace(self) -> str:
        return str(self.objects[0]["metadata"]["namespace"])

    @property
    def workloads(self) -> list[Key]:
        return [key_of(body) for body in self.objects if body["kind"] in WORKLOAD_KINDS]

    @property
    def titles(self) -> list[str]:
        return [title_of(body) for body in self.objects]


@dataclass(frozen=True)
class Inventory:
    """What Modelward holds in one namespace: the service and the uid of each object."""

    installation: str
    entries: Mapping[Key, tuple[str, str]]

    def holds(self, live: JsonObject) -> bool:
        """An import that has failed, or is on its way, has entries but not yet the objects."""
        service, uid = self.entries.get(key_of(live), (None, ""))
        return service is not None and Owner(self.installation, service).rival_for(live, uid) is None


def unmanaged(objects: Sequence[JsonObject], inventory: Inventory) -> list[JsonObject]:
    """The workloads among one namespace's objects that neither Modelward nor a controller has made."""
    workloads = (body for body in objects if body["kind"] in WORKLOAD_KINDS)
    found = (body for body in workloads if not controller_of(body) and not inventory.holds(body))
    return sorted(found, key=lambda body: key_of(body)[::-1])


def survey(objects: Sequence[JsonObject], inventory: Inventory) -> list[Discovered]:
    """`objects` are one namespace's, of WORKLOAD_KINDS and SURROUNDING_KINDS."""
    near = tuple(_surroundings(objects, inventory))
    manifests = {key_of(body): Manifest(body) for body in near}
    neighbourhood = Neighbourhood(list(manifests.values()))
    found = []
    for workloads in _services_among([manifests[key_of(body)] for body in unmanaged(objects, inventory)]):
        # KServe makes its own Service and autoscaler.
        taken = [each for one in workloads if _templates(one.tree) for each in neighbourhood.companions_of(one).taken]
        found.append(_describe(tuple(each.tree for each in (*workloads, *taken)), near, inventory.installation))
    return sorted(found, key=lambda each: (each.name, each.kind))


def _services_among(workloads: Sequence[Manifest]) -> list[list[Manifest]]:
    """A decode workload and its prefill workload are one service."""
    plain = [each for each in workloads if _templates(each.tree)]
    with suppress(InvalidInput):
        pairs = [list(roles.values())[::-1] for roles in paired(plain)]
        return [*pairs, *([each] for each in workloads if not _templates(each.tree))]
    return [[each] for each in workloads]


def _surroundings(objects: Sequence[JsonObject], inventory: Inventory) -> Iterator[JsonObject]:
    """What an import could take, and all that could share it."""
    listed = set(map(key_of, objects))
    for body in objects:
        if body["kind"] != "Pod":
            if body["kind"] in WORKLOAD_KINDS or not inventory.holds(body):
                yield body
        elif _workload_of(body) not in listed:
            # It stands for its StatefulSet, Job or Argo Rollout, which Modelward has no right to read.
            metadata = {key: body["metadata"][key] for key in ("name", "namespace")}
            yield {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": body}}


def _workload_of(pod: JsonObject) -> Key | None:
    labels, maker = _labels(pod), controller_of(pod)
    if GROUP_LABEL in labels:
        return "LeaderWorkerSet", labels[GROUP_LABEL]
    if maker.get("kind") == "ReplicaSet" and "pod-template-hash" in labels:
        return "Deployment", maker["name"].rpartition("-")[0]
    return None


def _describe(objects: tuple[JsonObject, ...], near: tuple[JsonObject, ...], installation: str) -> Discovered:
    workload = objects[0]
    on_pods = (value_at(each, ("metadata", "labels", SERVICE_LABEL)) for each in _templates(workload))
    known_as = next(filter(None, on_pods), None) or marked_service(workload) or _labels(workload).get(SERVICE_LABEL)
    names = [key_of(body)[1] for body in objects if body["kind"] in WORKLOAD_KINDS]
    name = service_name(known_as or posixpath.commonprefix(names) or names[0])
    claim = next(filter(None, map(claim_on, objects)), None)
    claimed = [body for body in objects if str(claim_on(body)) == str(claim)]
    runtime, image, gpus = _server_facts(workload)
    return Discovered(
        objects=objects,
        surroundings=near,
        service=name,
        runtime=runtime,
        image=image and redact_text(image),
        is_model_server=bool(runtime or gpus or SERVICE_LABEL in _labels(workload) or workload["kind"] != "Deployment"),
        claim=claim,
        steps=steps_to_let_go(claim, claimed) if claim else [],
        obstacle=obstacle_to(workload, Owner(installation, name)),
    )


def _labels(body: JsonObject) -> JsonObject:
    return body["metadata"].get("labels") or {}


def _templates(workload: JsonObject) -> list[JsonObject]:
    return [] if workload["kind"].endswith("InferenceService") else templates_in(workload)


def _server_facts(workload: JsonObject) -> tuple[str | None, str | None, int]:
    """The runtime if it is a known one, the image and the GPUs of one pod. KServe fills in what a resource omits."""
    spec = workload.get("spec") or {}
    if workload["kind"] == "InferenceService":
        predictor = spec.get("predictor") or {}
        containers = predictor.get("containers") or [predictor.get("model") or {}]
    elif workload["kind"] == "LLMInferenceService":
        return "vllm", None, 0
    else:
        containers = [each for body in _templates(workload) for each in value_at(body, ("spec", "containers")) or []]
    containers = [{"name": "", **each} for each in containers if each.get("image")]
    if not containers:
        return None, None, 0
    server, runtime = server_of({"containers": containers})
    gpus = 0
    # The API server checks no quantity in a custom resource.
    with suppress(ValueError):
        gpus = sum(count_gpus(each.get("resources") or {}) for each in containers)
    return None if runtime == "custom" else runtime, server["image"], gpus
