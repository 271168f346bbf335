"""The `spec` of a service or preset, apart from its roles."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from controlplane.domain.model_sources import check_uri
from controlplane.domain.paths import format_path, parse_path
from controlplane.domain.runtimes import RUNTIME_ALIASES, RUNTIMES
from controlplane.domain.spec.free_form import PatchBody, Settings
from controlplane.domain.spec.identity import touches_identity
from controlplane.domain.spec.imported import Imported
from controlplane.domain.spec.role import Role
from controlplane.domain.spec.scalars import (
    FieldError,
    Host,
    Line,
    MetricName,
    Name,
    ObjectName,
    OwnKey,
    PortNumber,
    PortOrName,
    Section,
    Text,
    UrlPath,
    choice,
    optional,
    required,
)
from controlplane.domain.spec.verification import Verification

MAX_OVERRIDES = 100
MAX_PATCHES = 50
_MOVE_THEIR_PATH = ", ".join(name for name, runtime in RUNTIMES.items() if runtime.metrics_path_movable)

RenderedKind = Annotated[
    str,
    *choice(
        "ConfigMap",
        "Service",
        "Deployment",
        "LeaderWorkerSet",
        "HorizontalPodAutoscaler",
        "ScaledObject",
        "PodDisruptionBudget",
        "PodMonitor",
        "Ingress",
        "InferencePool",
        "HTTPRoute",
        "InferenceService",
        "LLMInferenceService",
        aliases={"hpa": "HorizontalPodAutoscaler", "pdb": "PodDisruptionBudget"},
    ),
]


def _drift_path(text: str) -> str:
    path = parse_path(text)
    if touches_identity(path):
        raise ValueError("covers an object's identity or selector, which cannot be ignored; name a narrower path")
    return format_path(path)


def _model_id(text: str) -> str:
    if text.startswith("-") or len(text) > 256:
        raise ValueError("must not start with a hyphen, and has at most 256 characters")
    return text


class Metrics(Section):
    """The names of a custom server's own metrics, for its charts and its autoscaler."""

    requests: MetricName | None = optional("A counter of requests, failures included.")
    errors: MetricName | None = optional("A counter of failed requests.")
    latency: MetricName | None = optional("A histogram of request durations, without `_bucket`.")
    latency_unit: Annotated[str, *choice("seconds", "milliseconds", "microseconds")] | None = optional(
        "Default: seconds."
    )
    queue: MetricName | None = optional("A gauge of waiting requests.")


class Monitoring(Section):
    """Switches the runtime's metrics on and has them scraped."""

    enabled: bool | None = optional("Default: true.")
    path: UrlPath | None = optional(f"Default: the runtime's own. It can be moved for {_MOVE_THEIR_PATH}.")
    port: PortOrName | None = optional("Default: the runtime's own. For custom: the port `metrics`, or the first.")
    metrics: Metrics | None = optional("For the custom runtime.")


class IgnoreRule(Section):
    """A part of the live objects that others may change."""

    kind: RenderedKind | None = optional("Default: every kind.")
    name: ObjectName | None = optional("Default: every object.")
    path: Annotated[Line, AfterValidator(_drift_path)] = required(
        "Such as `spec.template.spec.containers[server].env[DEBUG]`."
    )


class Drift(Section):
    """What happens when the cluster stops matching the document."""

    policy: Annotated[str, *choice("report", "heal")] | None = optional("Default: report. heal reverts by itself.")
    ignore: list[IgnoreRule] | None = optional("Added to inherited rules.")


class Ingress(Section):
    """An Ingress in front of the Service."""

    host: Host | None = optional("Required in one of the layers.")
    path: UrlPath | None = optional("A prefix, passed on unchanged. Default: /.")
    ingress_class_name: ObjectName | None = optional("Default: the cluster's.")
    tls_secret_name: ObjectName | None = optional("A Secret with the host's certificate.")
    annotations: dict[OwnKey, Text] | None = optional("For the ingress controller.")


class Gateway(Section):
    """An HTTPRoute from an existing Gateway."""

    name: ObjectName | None = optional("The Gateway. Required in one of the layers.")
    namespace: Name | None = optional("The Gateway's. Default: the service's.")
    section_name: ObjectName | None = optional("One listener. Default: all.")
    hostnames: list[Host] | None = optional("Default: the listener's.")
    path: UrlPath | None = optional("A prefix, passed on unchanged. Default: /.")


class EndpointPicker(Section):
    """An existing endpoint picker. The route then leads to an InferencePool named after the service."""

    name: Name | None = optional("The picker's Service. Required in one of the layers.")
    port: PortNumber | None = optional("Its gRPC port. Default: 9002.")
    failure_mode: Annotated[str, *choice("FailClose", "FailOpen")] | None = optional("Default: FailClose.")


class Routing(Section):
    """How requests from outside the cluster arrive."""

    ingress: Ingress | None = optional("Renders an Ingress.")
    gateway: Gateway | None = optional("Renders an HTTPRoute.")
    endpoint_picker: EndpointPicker | None = optional("Renders an InferencePool. Needs `gateway`.")


class KServe(Section):
    """For `target: kserve`. With `servingRuntime` or `modelFormat`, a serving runtime says how the server starts."""

    mode: (
        Annotated[str, *choice("Standard", "Knative", aliases={"rawdeployment": "Standard", "serverless": "Knative"})]
        | None
    ) = optional("Default: Standard.")
    serving_runtime: ObjectName | None = optional("An existing ServingRuntime or ClusterServingRuntime.")
    model_format: Line | None = optional("Such as sklearn. Default: the runtime's. Alone, it lets KServe choose one.")


class Patch(Section):
    """Changes any part of a rendered object, except its identity and selector."""

    kind: RenderedKind = required("The kind of object.")
    name: ObjectName | None = optional("Default: every object of that kind.")
    patch: PatchBody = required("Merged in. Named lists merge by name, and null removes.")


class OverridableSpec(Section):
    """What an override may set."""

    model_id: Annotated[Line, AfterValidator(_model_id)] | None = optional(
        "The name that clients ask for. Default: `metadata.name`."
    )
    model_uri: Annotated[Line, AfterValidator(check_uri)] | None = optional(
        "pvc://, hf://, s3://, gs://, http(s)://, oci:// or file://. An LLM's default is `modelId` on Hugging Face."
    )
    model_secret: ObjectName | None = optional("A Secret with the credentials for `modelUri`.")
    target: Annotated[str, *choice("deployment", "operator", "kserve")] | None = optional(
        "Who makes the pods: plain objects, Modelward's operator or KServe. Default: deployment."
    )
    kserve: KServe | None = optional("For that target.")
    monitoring: Monitoring | None = optional("On by default.")
    runtime_config: Settings | None = optional("The runtime's own settings.")
    drift: Drift | None = optional("Default: report every difference.")
    verification: Verification | None = optional("Default: none, unless the environment demands it.")
    routing: Routing | None = optional("Default: a Service inside the cluster only.")
    deployment: Role | None = optional("The pods. In a preset or an override it applies to every role.")
    prefill_deployment: Role | None = optional("A disaggregated LLM's prefill pods, in place of `deployment`.")
    decode_deployment: Role | None = optional("A disaggregated LLM's decode pods, in place of `deployment`.")
    patches: Annotated[list[Patch], Field(max_length=MAX_PATCHES)] | None = optional(
        "Applied last, in order, after inherited ones."
    )


class Override(Section):
    """Settings for some places only. With both an environment and a cluster, both must match."""

    environment: Line | None = optional("The environment's name.")
    cluster: Line | None = optional("The cluster's name.")
    spec: OverridableSpec = required("Merged over the rest.")

    @model_validator(mode="after")
    def _names_a_place(self) -> Self:
        if not self.environment and not self.cluster:
            raise FieldError("needs an environment or a cluster to match")
        return self


class _Choices(Section):
    runtime: Annotated[str, *choice(*RUNTIMES, aliases=RUNTIME_ALIASES)] | None = optional(
        "The model server. Only a disaggregated LLM may leave it out of every layer; it is then vllm."
    )
    preset: Name | None = optional("A preset to take defaults from.")


class Spec(OverridableSpec, _Choices):
    """A model service, or a preset's defaults for many."""

    imported: Imported | None = optional("For a workload that ran before Modelward. Not in a preset.")
    overrides: Annotated[list[Override], Field(max_length=MAX_OVERRIDES)] | None = optional(
        "Applied in order, where they match."
    )
