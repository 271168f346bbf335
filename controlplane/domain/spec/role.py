"""A role: one group of identical pods. `deployment`, `prefillDeployment` and `decodeDeployment` all have this shape."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.spec.free_form import FreeForm
from controlplane.domain.spec.kubernetes import (
    Affinity,
    EnvFrom,
    EnvVar,
    Port,
    Probe,
    Reference,
    Resources,
    Strategy,
    Toleration,
    Volume,
    VolumeMount,
    exactly_one,
)
from controlplane.domain.spec.scalars import (
    Bytes,
    Count,
    CountOrPercentage,
    FieldError,
    Key,
    LabelValue,
    Line,
    ObjectName,
    OwnKey,
    Positive,
    Section,
    Text,
    between,
    choice,
    matching,
    optional,
)

MAX_REPLICAS = 10_000
_PARALLEL_RUNTIMES = ", ".join(name for name, runtime in RUNTIMES.items() if runtime.parallelism)

Replicas = Annotated[int, *between(0, MAX_REPLICAS)]
SomeReplicas = Annotated[int, *between(1, MAX_REPLICAS)]
Degree = Annotated[int, *between(1, 1024)]
Image = Annotated[str, matching(r"[A-Za-z0-9][A-Za-z0-9_.:/@-]*", "write an image such as registry/name:tag")]
Url = Annotated[str, matching(r"https?://[^\s@]+", "write an http:// or https:// address with no credentials")]


def _unique(field: str) -> AfterValidator:
    def check(members: list[Any]) -> list[Any]:
        seen = set()
        for index, member in enumerate(members):
            name = member[field] if isinstance(member, dict) else getattr(member, field)
            if name is not None and name in seen:
                raise FieldError(f"{name} is listed twice; keep one", index)
            seen.add(name)
        return members

    return AfterValidator(check)


def _shorthand(field: str) -> BeforeValidator:
    """Takes a bare value in place of a mapping whose only required field is `field`."""
    return BeforeValidator(lambda value: {field: value} if isinstance(value, str) else value)


class Autoscaling(Section):
    """Scales on CPU with a HorizontalPodAutoscaler, or on the runtime's queue with a KEDA ScaledObject."""

    min_replicas: SomeReplicas | None = optional("Default: 1.")
    max_replicas: SomeReplicas | None = optional("Required in one of the layers.")
    target_cpu: Positive | None = optional(
        "CPU use, as a percentage of the request. Default: 80.", "targetCPUUtilizationPercentage"
    )
    target_queue_length: Positive | None = optional("Waiting requests for each replica. Needs KEDA.")
    prometheus_url: Url | None = optional("Where KEDA reaches Prometheus, from inside the cluster.")

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        exactly_one(self, "target_cpu", "target_queue_length", or_none=True)
        return self


class Parallelism(Section):
    """How one replica spreads over GPUs. It needs tensor x pipeline x data of them, shared evenly among its nodes."""

    tensor: Degree | None = optional("GPUs that share each layer.")
    pipeline: Degree | None = optional("Stages that each hold some layers.")
    data: Degree | None = optional("Copies of the model inside one replica.")
    nodes: Degree | None = optional("Pods in one replica. More than 1 renders a LeaderWorkerSet.")


class DisruptionBudget(Section):
    """Limits evictions of a role that can have several replicas."""

    enabled: bool | None = optional("Default: true.")
    max_unavailable: CountOrPercentage | None = optional("Default: 1.")


class Removals(Section):
    """Drops entries that earlier layers set. `*` drops them all."""

    args: list[Line] | None = optional("Flags, by name.")
    env: list[Annotated[Line, BeforeValidator(lambda v: v.get("name") if isinstance(v, dict) else v)]] | None = (
        optional("Variables, by name.")
    )
    tolerations: list[Annotated[Line, BeforeValidator(lambda v: v.get("key") if isinstance(v, dict) else v)]] | None = (
        optional("Tolerations, by key.")
    )


class Role(Section):
    """One group of identical pods."""

    replicas: Replicas | None = optional("Default: 1. With 0 the service is stopped.")
    autoscaling: Autoscaling | None = optional("In place of `replicas`.")
    image: Image | None = optional("Default: the runtime's pinned image.")
    image_pull_policy: Annotated[str, *choice("Always", "IfNotPresent", "Never")] | None = optional("As in a pod.")
    image_pull_secrets: list[Annotated[Reference, _shorthand("name")]] | None = optional("Secrets for registries.")
    command: list[Text] | None = optional("Replaces the runtime's program. Its flags are still passed.")
    args: list[Text] | None = optional("Added to the runtime's flags. A flag replaces an inherited one.")
    env: Annotated[list[EnvVar], _unique("name")] | None = optional("Merged by name.")
    env_from: list[EnvFrom] | None = optional("Added to inherited ones.")
    ports: Annotated[list[Annotated[Port, _shorthand("containerPort")]], _unique("name")] | None = optional(
        "Merged by name. Flags, probes, the Service and scraping follow."
    )
    resources: Resources | None = optional("Default: none, except the GPUs that `parallelism` needs.")
    parallelism: Parallelism | None = optional(f"For {_PARALLEL_RUNTIMES}.")
    shared_memory: Bytes | None = optional("The size of /dev/shm. Default: unlimited, for runtimes that need it.")
    tolerations: list[Toleration] | None = optional("Added to inherited ones.")
    node_selector: dict[Key, LabelValue] | None = optional("Labels that a node must have.")
    affinity: Affinity | None = optional("As in a pod.")
    topology_spread_constraints: list[FreeForm] | None = optional("As in a pod.")
    priority_class_name: ObjectName | None = optional("As in a pod.")
    runtime_class_name: ObjectName | None = optional("As in a pod.")
    scheduler_name: ObjectName | None = optional("As in a pod.")
    service_account_name: ObjectName | None = optional("As in a pod.")
    automount_service_account_token: bool | None = optional("Default: false.")
    security_context: FreeForm | None = optional("The server container's. Default: no privileges.")
    pod_security_context: FreeForm | None = optional("The pod's. Default: not root, where the image allows it.")
    volumes: Annotated[list[Volume], _unique("name")] | None = optional("As in a pod. Merged by name.")
    volume_mounts: Annotated[list[VolumeMount], _unique("mount_path")] | None = optional("Merged by path.")
    startup_probe: Probe | None = optional("Default: allows 10 minutes for loading, and 60 for an LLM.")
    readiness_probe: Probe | None = optional("Default: the runtime's own check.")
    liveness_probe: Probe | None = optional("Default: the runtime's own check.")
    lifecycle: FreeForm | None = optional("As in a container.")
    termination_grace_period_seconds: Count | None = optional("As in a pod.")
    pod_labels: dict[OwnKey, LabelValue] | None = optional("Extra labels on the pods.")
    pod_annotations: dict[OwnKey, Text] | None = optional("Extra annotations on the pods.")
    strategy: Strategy | None = optional("Default: start a new pod before stopping an old one.")
    min_ready_seconds: Count | None = optional("As in a Deployment.")
    progress_deadline_seconds: Positive | None = optional("Default: the startup probe's allowance plus 20 minutes.")
    disruption_budget: DisruptionBudget | None = optional("Default: one pod at a time.")
    remove: Removals | None = optional("Drops inherited entries.")

    @model_validator(mode="after")
    def _has_one_scale(self) -> Self:
        exactly_one(self, "autoscaling", "replicas", or_none=True)
        return self
