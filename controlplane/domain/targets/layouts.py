"""Where each kind of workload keeps what a role's typed fields say."""

from dataclasses import dataclass, field

from controlplane.domain.paths import Member, Path
from controlplane.domain.targets.resolved import PROBES

CONTAINER_FIELDS = (
    "image",
    "imagePullPolicy",
    "command",
    "args",
    "envFrom",
    "resources",
    "securityContext",
    "lifecycle",
)
POD_FIELDS = (
    "tolerations",
    "nodeSelector",
    "affinity",
    "topologySpreadConstraints",
    "priorityClassName",
    "runtimeClassName",
    "schedulerName",
    "serviceAccountName",
    "automountServiceAccountToken",
    "terminationGracePeriodSeconds",
)
SERVING_FIELDS = ("ports", *PROBES)
GROUP: Path = ("spec", "leaderWorkerTemplate")
PREDICTOR: Path = ("spec", "predictor")


@dataclass(frozen=True)
class Layout:
    pod: Path
    server: Path
    pod_metadata: Path
    others: dict[str, Path] = field(default_factory=dict)

    @property
    def fields(self) -> dict[str, Path]:
        return {
            **{name: (*self.server, name) for name in (*CONTAINER_FIELDS, *SERVING_FIELDS, "env", "volumeMounts")},
            **{name: (*self.pod, name) for name in (*POD_FIELDS, "volumes", "imagePullSecrets")},
            "podSecurityContext": (*self.pod, "securityContext"),
            "podLabels": (*self.pod_metadata, "labels"),
            "podAnnotations": (*self.pod_metadata, "annotations"),
            **self.others,
        }


def of_deployment(container: str) -> Layout:
    own = ("replicas", "strategy", "minReadySeconds", "progressDeadlineSeconds")
    return _of_template(("spec", "template"), container, {name: ("spec", name) for name in own})


def of_group(template: str, container: str) -> Layout:
    """`template` is leaderTemplate or workerTemplate."""
    return _of_template((*GROUP, template), container, {"replicas": ("spec", "replicas")})


def of_predictor(container: str | None) -> Layout:
    """With no container of its own, a serving runtime runs `model`. Its replicas are a range, so they are not here."""
    server = ("containers", Member(container)) if container else ("model",)
    return Layout(PREDICTOR, (*PREDICTOR, *server), PREDICTOR)


def of_llm_service(role: str, container: str) -> Layout:
    holder: Path = ("spec", "prefill") if role == "prefill" else ("spec",)
    pod = (*holder, "template")
    return Layout(pod, (*pod, "containers", Member(container)), holder, {"replicas": (*holder, "replicas")})


def _of_template(template: Path, container: str, others: dict[str, Path]) -> Layout:
    pod = (*template, "spec")
    return Layout(pod, (*pod, "containers", Member(container)), (*template, "metadata"), others)
