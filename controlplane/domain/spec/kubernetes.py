"""The parts of a pod that a role sets under their Kubernetes names."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.quantities import canonical_resource
from controlplane.domain.spec.free_form import FreeForm
from controlplane.domain.spec.scalars import (
    NAME_PATTERN,
    NAME_REMEDY,
    Count,
    CountOrPercentage,
    FieldError,
    Key,
    LabelValue,
    Line,
    Name,
    ObjectName,
    PortName,
    PortNumber,
    PortOrName,
    Positive,
    Section,
    Text,
    choice,
    matching,
    nearest,
    optional,
    required,
)

_STANDARD_RESOURCES = ("cpu", "memory", "ephemeral-storage")


def exactly_one(section: Section, *fields: str, or_none: bool = False) -> None:
    names = {field: type(section).model_fields[field].alias or field for field in fields}
    given = [name for field, name in names.items() if getattr(section, field) is not None]
    if len(given) > 1:
        raise FieldError(f"cannot be set together with {given[0]}; keep one", given[1])
    if not given and not or_none:
        raise ValueError(f"needs one of {', '.join(names.values())}")


class Reference(Section):
    """Another object in the same namespace."""

    name: ObjectName = required("The object's name.")


class OptionalReference(Reference):
    """A Secret or ConfigMap in the same namespace."""

    is_optional: bool | None = optional("Whether the pod may start without it.", "optional")


class KeyReference(OptionalReference):
    """One key of a Secret or ConfigMap in the same namespace."""

    key: Line = required("The key.")


class EnvSource(Section):
    """Where a variable's value comes from."""

    secret_key_ref: KeyReference | None = optional("A key of a Secret. Modelward never reads the value.")
    config_map_key_ref: KeyReference | None = optional("A key of a ConfigMap.")
    field_ref: FreeForm | None = optional("A field of the pod.")
    resource_field_ref: FreeForm | None = optional("A request or limit of the container.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        exactly_one(self, *type(self).model_fields)
        return self


class EnvVar(Section):
    """An environment variable."""

    name: Annotated[str, matching(r"[-._A-Za-z][-._A-Za-z0-9]*", "use letters, digits and underscores")] = required(
        "The variable's name."
    )
    value: Text | None = optional("Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.")
    value_from: EnvSource | None = optional("In place of `value`.")

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        exactly_one(self, "value", "value_from", or_none=True)
        return self


class EnvFrom(Section):
    """Variables from every key of a Secret or ConfigMap."""

    secret_ref: OptionalReference | None = optional("The Secret.")
    config_map_ref: OptionalReference | None = optional("The ConfigMap.")
    prefix: Line | None = optional("Put before each name.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        exactly_one(self, "secret_ref", "config_map_ref")
        return self


class Port(Section):
    """A port of the server."""

    name: PortName | None = optional("`http`, `grpc` and `metrics` move the runtime's own ports.")
    container_port: PortNumber = required("The number.")
    protocol: Annotated[str, *choice("TCP", "UDP", "SCTP")] | None = optional("Default: TCP.")


def _amounts(amounts: dict[str, str]) -> dict[str, str]:
    canonical, faults = {}, []
    for name, text in amounts.items():
        try:
            if "/" not in name and name not in _STANDARD_RESOURCES and not name.startswith("hugepages-"):
                guess = "nvidia.com/gpu" if "gpu" in name.lower() else nearest(name, _STANDARD_RESOURCES, 0.4)
                raise ValueError(f"unknown resource; did you mean {guess or 'cpu or memory'}?")
            canonical[name] = canonical_resource(name, text.strip())
        except ValueError as error:
            faults.append(FieldError(str(error), name))
    if faults:
        raise FieldError.all_of(faults)
    return canonical


Amounts = Annotated[dict[Key, Text], AfterValidator(_amounts)]


class Resources(Section):
    """What each pod's server asks for and may use."""

    requests: Amounts | None = optional("Such as `{cpu: 500m, memory: 1Gi}`.")
    limits: Amounts | None = optional("Such as `{nvidia.com/gpu: 1}`.")


class Toleration(Section):
    """Lets pods onto nodes with a taint."""

    key: Annotated[str, matching(r"[-\w./]*", "write the taint's key, such as nvidia.com/gpu")] | None = optional(
        "The taint's key. None, with `Exists`, matches every taint."
    )
    operator: Annotated[str, *choice("Equal", "Exists")] | None = optional("Default: Equal.")
    value: LabelValue | None = optional("The taint's value, for `Equal`.")
    effect: Annotated[str, *choice("NoSchedule", "PreferNoSchedule", "NoExecute", "")] | None = optional(
        "Default: any."
    )
    toleration_seconds: Count | None = optional("How long a pod stays after a `NoExecute` taint appears.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.operator == "Exists" and self.value:
            raise FieldError("Exists matches any value; remove the value, or use operator Equal", "value")
        if not self.key and self.operator != "Exists":
            raise ValueError("needs a key, or operator Exists to match every taint")
        if self.toleration_seconds is not None and self.effect != "NoExecute":
            raise FieldError("works only with effect NoExecute; set that, or remove this", "tolerationSeconds")
        return self


class Affinity(Section):
    """Rules for choosing nodes, as in a pod."""

    node_affinity: FreeForm | None = optional("By the node's labels.")
    pod_affinity: FreeForm | None = optional("Near other pods.")
    pod_anti_affinity: FreeForm | None = optional("Away from other pods.")


def _named(volume: JsonObject) -> JsonObject:
    if not isinstance(volume.get("name"), str) or len(volume) != 2:
        raise ValueError("needs a name and one source, such as {name: cache, emptyDir: {}}")
    if not re.fullmatch(NAME_PATTERN, volume["name"]):
        raise FieldError(f"is not valid; {NAME_REMEDY}", "name")
    return volume


Volume = Annotated[FreeForm, AfterValidator(_named)]


class VolumeMount(Section):
    """Where the server sees a volume."""

    name: Name = required("The volume.")
    mount_path: Line = required("The path in the container.")
    sub_path: Line | None = optional("A path inside the volume.")
    read_only: bool | None = optional("Default: false.")


class HttpHeader(Section):
    """A header of an HTTP check."""

    name: Annotated[str, matching(r"[-A-Za-z0-9]+", "use letters, digits and hyphens")] = required("Its name.")
    value: Text = required("Its value.")


class HttpGet(Section):
    """An HTTP check."""

    path: Line | None = optional("The path.")
    port: PortOrName | None = optional("Default: the serving port.")
    scheme: Annotated[str, *choice("HTTP", "HTTPS")] | None = optional("Default: HTTP.")
    http_headers: list[HttpHeader] | None = optional("Sent with each check.")


class TcpSocket(Section):
    """A check that a port is open."""

    port: PortOrName = required("The port.")


class Grpc(Section):
    """A gRPC health check."""

    port: PortNumber = required("The port.")
    service: Text | None = optional("The service to ask about.")


class Exec(Section):
    """A check that runs a command."""

    command: list[Text] = required("The program and its arguments.")


class Probe(Section):
    """A health check. What is left out keeps the runtime's default."""

    http_get: HttpGet | None = optional("One of four kinds of check.")
    tcp_socket: TcpSocket | None = optional("One of four kinds of check.")
    grpc: Grpc | None = optional("One of four kinds of check.")
    exec: Exec | None = optional("One of four kinds of check.")
    initial_delay_seconds: Count | None = optional("Wait before the first check.")
    period_seconds: Positive | None = optional("Time between checks.")
    timeout_seconds: Positive | None = optional("Time allowed for an answer.")
    success_threshold: Positive | None = optional("Passes in a row that count as healthy.")
    failure_threshold: Positive | None = optional("Failures in a row that count as unhealthy.")

    @model_validator(mode="after")
    def _has_one_check(self) -> Self:
        exactly_one(self, "http_get", "tcp_socket", "grpc", "exec", or_none=True)
        return self


class RollingUpdate(Section):
    """How many pods a rollout replaces at once."""

    max_surge: CountOrPercentage | None = optional("Extra pods. Default: 25%. With 0, no spare GPU is needed.")
    max_unavailable: CountOrPercentage | None = optional("Missing pods. Default: 0, or 1 when `maxSurge` is 0.")


class Strategy(Section):
    """How new pods replace old ones."""

    type: Annotated[str, *choice("RollingUpdate", "Recreate")] | None = optional(
        "Default: RollingUpdate. Recreate stops every pod first."
    )
    rolling_update: RollingUpdate | None = optional("For RollingUpdate.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.type == "Recreate" and self.rolling_update:
            raise FieldError("has no meaning with type Recreate; remove one of them", "rollingUpdate")
        return self
