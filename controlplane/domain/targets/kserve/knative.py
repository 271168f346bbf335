"""What Knative refuses in a pod. KServe accepts all of it, so no dry run would tell."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path, value_at
from controlplane.domain.targets.kserve.children import members_at
from controlplane.domain.targets.resolved import PROBES, ResolvedRole

Fault = tuple[Path, str]

_OTHER_MODE = "remove it, or set kserve.mode to Standard"
_NEVER = ("strategy", "lifecycle", "terminationGracePeriodSeconds", "automountServiceAccountToken")
_PROXY_PORTS = (8008, 8012, 8013, 8022, 8112, 9090, 9091)
_OWN_VARIABLES = ("PORT", "K_SERVICE", "K_CONFIGURATION", "K_REVISION")
_FIELD_FLAGS = {
    **{name: name.lower() for name in ("tolerations", "nodeSelector", "affinity", "topologySpreadConstraints")},
    **{name: name.lower() for name in ("priorityClassName", "runtimeClassName", "schedulerName", "securityContext")},
    **{name: name.lower() for name in ("hostAliases", "dnsPolicy", "dnsConfig", "shareProcessNamespace")},
    **{name: name.lower() for name in ("hostIPC", "hostPID", "hostNetwork")},
    "initContainers": "init-containers",
}
_VOLUME_FLAGS = {
    "persistentVolumeClaim": "persistent-volume-claim",
    "hostPath": "volumes-hostpath",
    "csi": "volumes-csi",
    "image": "volumes-image",
}
_VOLUME_KEYS = {"name", "configMap", "secret", "projected", "emptyDir", *_VOLUME_FLAGS}


def role_faults(role: ResolvedRole, written: JsonObject) -> Iterator[Fault]:
    for name in _NEVER:
        if written.get(name, False) is not False:
            yield (name,), f"Knative does not allow this; {_OTHER_MODE}"
    numbers = {port["name"]: port["containerPort"] for port in role.values["ports"]}
    for port in written.get("ports", ()):
        if port["containerPort"] not in (role.port, numbers.get(role.metrics_port)):
            yield ("ports",), f"Knative serves one port, and not {port['containerPort']}; {_OTHER_MODE}"
    for number in sorted(set(numbers.values()) & set(_PROXY_PORTS)):
        yield ("ports",), f"Knative's proxy takes port {number}; give the server another"
    for name in PROBES:
        ports = {value_at(role.values, (name, check, "port")) for check in ("httpGet", "tcpSocket", "grpc")} - {None}
        if {numbers.get(port, port) for port in ports} - {role.port}:
            yield (name,), f"Knative probes only the serving port; use {role.port}"
    for name in _OWN_VARIABLES:
        if value_at(written, ("env", Member(name))):
            yield ("env", Member(name)), f"Knative sets this variable itself; {_OTHER_MODE}"


def volume_faults(predictor: JsonObject) -> Iterator[Fault]:
    """Of the patched predictor, since a patch may add the container that mounts a volume."""
    mounted = {mount.get("name") for each in _containers(predictor) for mount in members_at(each, "volumeMounts")}
    for volume in members_at(predictor, "volumes"):
        path = ("volumes", Member(volume["name"]))
        for key in sorted(volume.keys() - _VOLUME_KEYS):
            yield path, f"Knative has no {key} volumes; {_OTHER_MODE}"
        # A serving runtime may mount it.
        if volume["name"] not in mounted and "model" not in predictor:
            yield path, "Knative refuses a volume that nothing mounts; add it to volumeMounts, or remove it"


def needed_features(predictor: JsonObject) -> list[str]:
    """The flags of Knative's config-features that these pods need, and that are off as it ships."""
    volumes, containers = members_at(predictor, "volumes"), _containers(predictor)
    claims = [volume["persistentVolumeClaim"] for volume in volumes if "persistentVolumeClaim" in volume]
    variables = [variable for each in containers for variable in members_at(each, "env")]
    flags = [flag for name, flag in _FIELD_FLAGS.items() if name in predictor]
    flags += [flag for key, flag in _VOLUME_FLAGS.items() if any(key in volume for volume in volumes)]
    if not all(value_at(claim, ("readOnly",)) for claim in claims):
        flags.append("persistent-volume-write")
    if any(value_at(each, ("valueFrom", key)) for each in variables for key in ("fieldRef", "resourceFieldRef")):
        flags.append("fieldref")
    features = [f"kubernetes.podspec-{flag}" for flag in flags]
    if any(value_at(each, ("securityContext", "capabilities", "add")) for each in containers):
        features.append("kubernetes.containerspec-addcapabilities")
    return features


def _containers(predictor: JsonObject) -> list[JsonObject]:
    found = [predictor.get("model"), *members_at(predictor, "containers"), *members_at(predictor, "initContainers")]
    return [each for each in found if isinstance(each, dict)]
