"""What the pods of a namespace may use, checked on the final objects, after presets, overrides and patches.

A patch can put any JSON anywhere. So nothing here assumes a shape, and a value of the wrong type is never a pass.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path, format_path
from controlplane.domain.targets import kserve, with_children
from controlplane.domain.targets.kserve import blind_spots
from controlplane.domain.targets.kserve.scraping import only_moves_the_port

_Patterns = Annotated[
    list[Annotated[str, StringConstraints(pattern=r"^[!-~]+$", max_length=253)]], Field(max_length=200)
]


class PodPolicy(BaseModel):
    """What the pods of one namespace may use. Lists hold names or glob patterns."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    gpu_quota: int | None = Field(
        default=None, ge=0, le=1_000_000, title="GPU quota", description="For all services together. Empty: no limit."
    )
    service_accounts: _Patterns = Field(
        default=["default"], title="Service accounts", description="A pod that names none runs as default."
    )
    secrets: _Patterns = Field(
        default=["*"], title="Secrets", description="In variables, volumes, image pulls, TLS and scraping."
    )
    claims: _Patterns = Field(default=["*"], title="Volume claims", description="Names of PersistentVolumeClaims.")
    registries: _Patterns = Field(
        default=["*"], title="Image registries", description="Such as ghcr.io, docker.io/vllm or *.example.com."
    )
    capabilities: _Patterns = Field(default=[], title="Added capabilities", description="Such as IPC_LOCK, for RDMA.")
    host_paths: _Patterns = Field(default=[], title="Host paths", description="Such as /mnt/models/*.")
    volume_types: _Patterns = Field(
        default=[], title="Other volume types", description="Types that the node itself mounts, such as nfs."
    )
    serving_runtimes: _Patterns = Field(
        default=["*"],
        title="Serving runtimes",
        description="KServe's, trusted with what they add to pods. Beside a quota or a narrowed list, * is not enough.",
    )
    allow_host_access: bool = Field(
        default=False,
        title="Allow host access",
        description="The node's network, processes, IPC and ports; nodeName; a chosen volume; external IPs.",
    )
    allow_privileged: bool = Field(
        default=False,
        title="Allow privileged pods",
        description="Privileges, unconfined profiles, system priority and relabelling. This gives the team the node.",
    )


_TEMPLATES = {
    "Deployment": ("spec.template",),
    "LeaderWorkerSet": ("spec.leaderWorkerTemplate.leaderTemplate", "spec.leaderWorkerTemplate.workerTemplate"),
}
_SECRETS_OUTSIDE_PODS = {
    "Ingress": ("spec.tls.*.secretName",),
    "PodMonitor": tuple(
        f"spec.podMetricsEndpoints.*.{route}.name"
        for route in (
            *("bearerTokenSecret", "authorization.credentials", "basicAuth.username", "basicAuth.password"),
            *("oauth2.clientId.secret", "oauth2.clientSecret"),
            *(
                f"{holder}{reference}"
                for holder in ("", "oauth2.")
                for reference in (
                    *("tlsConfig.ca.secret", "tlsConfig.cert.secret", "tlsConfig.keySecret"),
                    "proxyConnectHeader.*.*",
                )
            ),
        )
    ),
}
_SECRETS_OF_PODS = (
    "imagePullSecrets.*.name",
    "volumes.*.secret.secretName",
    "volumes.*.projected.sources.*.secret.name",
    "volumes.*.csi.nodePublishSecretRef.name",
    "volumes.*.azureFile.secretName",
    "volumes.*.*.secretRef.name",
)
_CLAIMS = (
    "volumes.*.persistentVolumeClaim.claimName",
    # A clone reads its source as well as a mount does.
    "volumes.*.ephemeral.volumeClaimTemplate.spec.dataSource.name",
    "volumes.*.ephemeral.volumeClaimTemplate.spec.dataSourceRef.name",
)
_CONTAINERS = ("containers.*", "initContainers.*", "ephemeralContainers.*")
_HOST_ACCESS_OF_CONTAINERS = (
    "ports.*.hostPort",
    *(f"{holder}.{call}.host" for holder in ("*", "lifecycle.*") for call in ("httpGet", "tcpSocket")),
)
_PRIVILEGES = (
    *("privileged", "allowPrivilegeEscalation", "windowsOptions.hostProcess"),
    *("seLinuxOptions.user", "seLinuxOptions.role"),
)
# As in the baseline level of the Pod Security Standards.
_CONFINED = {
    "seccompProfile.type": ("RuntimeDefault", "Localhost"),
    "appArmorProfile.type": ("RuntimeDefault", "Localhost"),
    "procMount": ("Default",),
    "seLinuxOptions.type": ("container_t", "container_init_t", "container_kvm_t", "container_engine_t"),
}
_KEDA_PINNED_REPLICAS = "autoscaling.keda.sh/paused-replicas"
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
# KServe's webhook acts on these in any pod that has KServe's label.
_KSERVE_SECRET_ANNOTATIONS = ("serving.kserve.io/storageSecretName", "serving.kserve.io/secretName")
_KSERVE_INTERNAL_ANNOTATION = "internal.serving.kserve.io/"
_HARMLESS_VOLUME_KEYS = (
    *("name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
)


@dataclass(frozen=True)
class _Spot:
    """A value inside an object, and where it is."""

    value: Any
    path: Path = ()

    def find(self, *routes: str) -> list["_Spot"]:
        """The values that are set at these dotted routes. `*` is every member of a list or map."""
        found = []
        for route in routes:
            spots = [self]
            for step in route.split("."):
                spots = [child for spot in spots for child in spot._children(step)]
            found += [spot for spot in spots if spot.value not in (None, "")]
        return found

    def _children(self, step: str) -> Iterator["_Spot"]:
        if isinstance(self.value, dict):
            keys = self.value if step == "*" else self.value.keys() & {step}
            yield from (_Spot(self.value[key], (*self.path, str(key))) for key in keys)
        elif isinstance(self.value, list) and step == "*":
            for index, member in enumerate(self.value):
                name = member.get("name") if isinstance(member, dict) else None
                yield _Spot(member, (*self.path, Member(name if isinstance(name, str) else str(index))))


@dataclass(frozen=True)
class _Use:
    """Something that an object uses, and the setting of the policy that decides on it."""

    setting: str
    spot: _Spot
    what: str
    name: object = None


def violations(objects: Iterable[JsonObject], policy: PodPolicy, whose: str = "the namespace's") -> list[Problem]:
    """Everything that the policy forbids. The GPU quota spans services, so it is not checked here."""
    problems = []
    for body in with_children(list(objects)):
        problems += [_problem(body, use, policy, whose) for use in _uses(body) if not _allowed(use, policy)]
        if policy.gpu_quota is not None:
            reason = "could take GPUs that the namespace's quota does not count. Remove it."
            problems += [Problem(f"{_where(body, spot)}: this {reason}") for spot in _uncounted(body)]
            missing = [_Spot(None, path) for path in blind_spots.unbounded(body)] if _is_kserve(body) else []
            problems += [
                Problem(f"{_where(body, spot)}: the namespace's GPU quota needs this. Set it.") for spot in missing
            ]
    return problems


def _uncounted(body: JsonObject) -> list[_Spot]:
    root = _Spot(body)
    claims = root.find(*(f"{template}.spec.resourceClaims" for template in _TEMPLATES.get(str(body.get("kind")), ())))
    pinned = [spot for spot in root.find("metadata.annotations.*") if spot.path[-1] == _KEDA_PINNED_REPLICAS]
    pinned += [_Spot(None, path) for path in blind_spots.uncounted(body)] if _is_kserve(body) else []
    return [*claims, *pinned, *(root.find("spec.fallback") if body.get("kind") == "ScaledObject" else [])]


def _uses(body: JsonObject) -> Iterator[_Use]:
    root, kind = _Spot(body), str(body.get("kind"))
    yield from _named("secrets", "the Secret", root.find(*_SECRETS_OUTSIDE_PODS.get(kind, ())))
    if kind == "Service":
        yield from _switched_on("allow_host_access", "taking over an external IP", root.find("spec.externalIPs"))
    if kind == "PodMonitor":
        yield from _switched_on("allow_privileged", "rewriting targets or labels", _rewritings(root))
    if _is_kserve(body):
        yield from _kserve_uses(body)
    for template in root.find(*_TEMPLATES.get(kind, ())):
        for annotation in template.find("metadata.annotations.*"):
            yield from _annotation_uses(annotation)
        for pod in template.find("spec"):
            yield from _pod_uses(pod)


def _is_kserve(body: JsonObject) -> bool:
    return body.get("kind") in kserve.TARGET.kinds


def _kserve_uses(body: JsonObject) -> Iterator[_Use]:
    for path, name in blind_spots.borrowed_templates(body):
        what = f"the serving runtime {name}" if name else "a serving runtime of KServe's choice"
        yield _Use("serving_runtimes", _Spot(name, path), what, name)
    yield from _named("secrets", "the Secret", (_Spot(name, path) for path, name in blind_spots.storage_secrets(body)))
    accounts = _Spot(body).find("spec.*.logger.storage.serviceAccountName")
    yield from _named("service_accounts", "the service account", accounts)


def _annotation_uses(annotation: _Spot) -> Iterator[_Use]:
    key = str(annotation.path[-1])
    if key.startswith(_APPARMOR_ANNOTATION) and annotation.value == "unconfined":
        yield _Use("allow_privileged", annotation, "an unconfined profile")
    elif key.startswith(_KSERVE_INTERNAL_ANNOTATION):
        yield _Use("allow_privileged", annotation, "instructing KServe's webhook")
    elif key in _KSERVE_SECRET_ANNOTATIONS:
        yield from _named("secrets", "the Secret", [annotation])


def _rewritings(monitor: _Spot) -> Iterator[_Spot]:
    """They could put series under another team's labels, or point the scrape at another team's pod."""
    for endpoint in monitor.find("spec.podMetricsEndpoints.*"):
        yield from endpoint.find("honorLabels", "proxyUrl")
        yield from (rules for rules in endpoint.find("relabelings") if not only_moves_the_port(rules.value))
        for rule in endpoint.find("metricRelabelings.*"):
            if not any(str(action.value).lower() in ("keep", "drop") for action in rule.find("action")):
                yield rule


def _pod_uses(pod: _Spot) -> Iterator[_Use]:
    # Kubernetes still honours the old spelling.
    accounts = pod.find("serviceAccountName", "serviceAccount") or [_Spot("default", (*pod.path, "serviceAccountName"))]
    yield from _named("service_accounts", "the service account", accounts)
    yield from _named("secrets", "the Secret", pod.find(*_SECRETS_OF_PODS))
    yield from _named("claims", "the claim", pod.find(*_CLAIMS))
    yield from _named("registries", "the image", pod.find("volumes.*.image.reference"))
    yield from _switched_on("allow_host_access", "host access", pod.find("hostNetwork", "hostPID", "hostIPC"))
    yield from _switched_on("allow_host_access", "passing over the scheduler", pod.find("nodeName"))
    volumes = pod.find(*(f"volumes.*.ephemeral.volumeClaimTemplate.spec.{key}" for key in ("volumeName", "selector")))
    yield from _switched_on("allow_host_access", "choosing one of the cluster's volumes", volumes)
    system_classes = (spot for spot in pod.find("priorityClassName") if str(spot.value).startswith("system-"))
    yield from _switched_on("allow_privileged", "a priority that evicts every other pod", system_classes)
    for source in pod.find("volumes.*.*"):
        key = source.path[-1]
        if key == "hostPath":
            yield from _named("host_paths", "the host path", source.find("path") or [source])
        elif key not in _HARMLESS_VOLUME_KEYS:
            yield _Use("volume_types", source, f"the volume type {key}", key)
    yield from _privileges(pod)
    for container in pod.find(*_CONTAINERS):
        secrets = container.find("env.*.valueFrom.secretKeyRef.name", "envFrom.*.secretRef.name")
        yield from _named("secrets", "the Secret", secrets)
        yield from _named("registries", "the image", container.find("image"))
        yield from _named("capabilities", "the capability", container.find("securityContext.capabilities.add.*"))
        yield from _switched_on("allow_host_access", "host access", container.find(*_HOST_ACCESS_OF_CONTAINERS))
        yield from _privileges(container)


def _privileges(holder: _Spot) -> Iterator[_Use]:
    for context in holder.find("securityContext"):
        yield from _switched_on("allow_privileged", "extra privilege", context.find(*_PRIVILEGES))
        for route, confined in _CONFINED.items():
            loose = [spot for spot in context.find(route) if spot.value not in confined]
            yield from (_Use("allow_privileged", spot, "an unconfined profile") for spot in loose)


def _named(setting: str, noun: str, spots: Iterable[_Spot]) -> Iterator[_Use]:
    for spot in spots:
        shown = spot.value[:253] if isinstance(spot.value, str) else "given here"
        yield _Use(setting, spot, f"{noun} {shown}", spot.value)


def _switched_on(setting: str, what: str, spots: Iterable[_Spot]) -> Iterator[_Use]:
    return (_Use(setting, spot, what) for spot in spots if spot.value)


def _rule(policy: PodPolicy, setting: str) -> bool | Sequence[str]:
    rule: bool | Sequence[str] = getattr(policy, setting)
    narrowed = any("*" not in names for names in (policy.secrets, policy.claims, policy.registries))
    if setting == "serving_runtimes" and (narrowed or policy.gpu_quota is not None):
        # What a serving runtime adds is out of sight, so any at all would be a way round those limits.
        return [pattern for pattern in policy.serving_runtimes if pattern != "*"]
    return rule


def _allowed(use: _Use, policy: PodPolicy) -> bool:
    rule = _rule(policy, use.setting)
    if isinstance(rule, bool):
        return rule
    if "*" in rule:
        return True
    if not isinstance(use.name, str) or (use.setting == "host_paths" and ".." in use.name.split("/")):
        return False
    matches = _is_from_registry if use.setting == "registries" else fnmatchcase
    return any(matches(use.name, pattern) for pattern in rule)


def _is_from_registry(image: str, pattern: str) -> bool:
    """Compares step by step, so that `*.example.com` does not match `elsewhere.io/a.example.com`."""
    *steps, last = image.partition("@")[0].split("/")
    if not steps:
        steps = ["docker.io", "library"]
    elif steps[0] != "localhost" and not {".", ":"} & set(steps[0]):
        steps.insert(0, "docker.io")
    steps.append(last.partition(":")[0])
    wanted = pattern.rstrip("/").split("/")
    return len(wanted) <= len(steps) and all(map(fnmatchcase, steps, wanted))


def _problem(body: JsonObject, use: _Use, policy: PodPolicy, whose: str) -> Problem:
    rule = _rule(policy, use.setting)
    if isinstance(rule, bool):
        remedy = f"Remove it, or ask a site admin to set {use.setting}"
    elif rule:
        remedy = f"Use one that is allowed ({', '.join(rule)}), or ask a site admin to add it to {use.setting}"
    else:
        remedy = f"Remove it, or ask a site admin to add it to {use.setting}"
    return Problem(f"{_where(body, use.spot)}: {use.what} is not allowed. {remedy} in {whose} pod policy.")


def _where(body: JsonObject, spot: _Spot) -> str:
    title = "/".join(str(each.value) for each in _Spot(body).find("kind", "metadata.name"))
    return f"{title} at {format_path(spot.path)}"
