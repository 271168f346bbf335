"""What an object uses that a pod policy decides on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.pod_policy.spots import Spot
from controlplane.domain.targets import kserve
from controlplane.domain.targets.kserve import blind_spots, terms
from controlplane.domain.targets.kserve.scraping import only_moves_the_port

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
_HARMLESS_VOLUME_KEYS = (
    *("name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
)


@dataclass(frozen=True)
class Use:
    """Something that an object uses, and the setting of the policy that decides on it."""

    setting: str
    spot: Spot
    what: str
    name: object = None


def unbounded(body: JsonObject) -> list[Spot]:
    """The limits that are missing, without which no quota holds."""
    return [Spot(None, path) for path in blind_spots.unbounded(body)] if _is_kserve(body) else []


def uncounted(body: JsonObject) -> list[Spot]:
    root = Spot(body)
    claims = root.find(*(f"{template}.spec.resourceClaims" for template in _TEMPLATES.get(str(body.get("kind")), ())))
    pinned = [spot for spot in root.find("metadata.annotations.*") if spot.path[-1] == _KEDA_PINNED_REPLICAS]
    pinned += [Spot(None, path) for path in blind_spots.uncounted(body)] if _is_kserve(body) else []
    return [*claims, *pinned, *(root.find("spec.fallback") if body.get("kind") == "ScaledObject" else [])]


def uses(body: JsonObject) -> Iterator[Use]:
    root, kind = Spot(body), str(body.get("kind"))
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


def _kserve_uses(body: JsonObject) -> Iterator[Use]:
    for path, name in blind_spots.borrowed_templates(body):
        what = f"the serving runtime {name}" if name else "a serving runtime of KServe's choice"
        yield Use("serving_runtimes", Spot(name, path), what, name)
    yield from _named("secrets", "the Secret", (Spot(name, path) for path, name in blind_spots.storage_secrets(body)))
    accounts = Spot(body).find("spec.*.logger.storage.serviceAccountName")
    yield from _named("service_accounts", "the service account", accounts)


def _annotation_uses(annotation: Spot) -> Iterator[Use]:
    key = str(annotation.path[-1])
    if key.startswith(_APPARMOR_ANNOTATION) and annotation.value == "unconfined":
        yield Use("allow_privileged", annotation, "an unconfined profile")
    # KServe's webhook acts on the next two in any pod that has KServe's label.
    elif key.startswith(terms.INTERNAL_PREFIX):
        yield Use("allow_privileged", annotation, "instructing KServe's webhook")
    elif key in terms.SECRET_ANNOTATIONS:
        yield from _named("secrets", "the Secret", [annotation])


def _rewritings(monitor: Spot) -> Iterator[Spot]:
    """They could put series under another team's labels, or point the scrape at another team's pod."""
    for endpoint in monitor.find("spec.podMetricsEndpoints.*"):
        yield from endpoint.find("honorLabels", "proxyUrl")
        yield from (rules for rules in endpoint.find("relabelings") if not only_moves_the_port(rules.value))
        for rule in endpoint.find("metricRelabelings.*"):
            if not any(str(action.value).lower() in ("keep", "drop") for action in rule.find("action")):
                yield rule


def _pod_uses(pod: Spot) -> Iterator[Use]:
    # Kubernetes still honours the old spelling.
    accounts = pod.find("serviceAccountName", "serviceAccount") or [Spot("default", (*pod.path, "serviceAccountName"))]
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
            yield Use("volume_types", source, f"the volume type {key}", key)
    yield from _privileges(pod)
    for container in pod.find(*_CONTAINERS):
        secrets = container.find("env.*.valueFrom.secretKeyRef.name", "envFrom.*.secretRef.name")
        yield from _named("secrets", "the Secret", secrets)
        yield from _named("registries", "the image", container.find("image"))
        yield from _named("capabilities", "the capability", container.find("securityContext.capabilities.add.*"))
        yield from _switched_on("allow_host_access", "host access", container.find(*_HOST_ACCESS_OF_CONTAINERS))
        yield from _privileges(container)


def _privileges(holder: Spot) -> Iterator[Use]:
    for context in holder.find("securityContext"):
        yield from _switched_on("allow_privileged", "extra privilege", context.find(*_PRIVILEGES))
        for route, confined in _CONFINED.items():
            loose = [spot for spot in context.find(route) if spot.value not in confined]
            yield from (Use("allow_privileged", spot, "an unconfined profile") for spot in loose)


def _named(setting: str, noun: str, spots: Iterable[Spot]) -> Iterator[Use]:
    for spot in spots:
        shown = spot.value[:253] if isinstance(spot.value, str) else "given here"
        yield Use(setting, spot, f"{noun} {shown}", spot.value)


def _switched_on(setting: str, what: str, spots: Iterable[Spot]) -> Iterator[Use]:
    return (Use(setting, spot, what) for spot in spots if spot.value)
