"""The kinds of object that Modelward reads or writes. A fixed table needs no discovery, and is the allow-list."""

from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject


@dataclass(frozen=True)
class Kind:
    name: str
    api_version: str
    plural: str
    managed: bool = True
    installed_by: str | None = None  # for a custom resource, the project that brings its definition

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]


KINDS = {
    kind.name: kind
    for kind in (
        Kind("ConfigMap", "v1", "configmaps"),
        Kind("Service", "v1", "services"),
        Kind("Deployment", "apps/v1", "deployments"),
        Kind("HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers"),
        Kind("PodDisruptionBudget", "policy/v1", "poddisruptionbudgets"),
        Kind("Ingress", "networking.k8s.io/v1", "ingresses"),
        Kind("PodMonitor", "monitoring.coreos.com/v1", "podmonitors", installed_by="the Prometheus Operator"),
        Kind("ScaledObject", "keda.sh/v1alpha1", "scaledobjects", installed_by="KEDA"),
        Kind("LeaderWorkerSet", "leaderworkerset.x-k8s.io/v1", "leaderworkersets", installed_by="LeaderWorkerSet"),
        Kind("HTTPRoute", "gateway.networking.k8s.io/v1", "httproutes", installed_by="the Gateway API"),
        Kind(
            "InferencePool",
            "inference.networking.k8s.io/v1",
            "inferencepools",
            installed_by="the Gateway API Inference Extension",
        ),
        Kind(
            "ModelServiceConfig",
            "modelward.dev/v1",
            "modelserviceconfigs",
            installed_by="Modelward's operator (modelward crd, then modelward operator)",
        ),
        Kind("InferenceService", "serving.kserve.io/v1beta1", "inferenceservices", installed_by="KServe"),
        Kind(
            "LLMInferenceService",
            "serving.kserve.io/v1alpha2",
            "llminferenceservices",
            installed_by="KServe 0.17 or later with its LLM controller",
        ),
        Kind("Lease", "coordination.k8s.io/v1", "leases", managed=False),
        Kind("Pod", "v1", "pods", managed=False),
        Kind("ReplicaSet", "apps/v1", "replicasets", managed=False),
        Kind("Event", "v1", "events", managed=False),
        Kind("Node", "v1", "nodes", managed=False),
    )
}

AUTOSCALER_KINDS = ("HorizontalPodAutoscaler", "ScaledObject")

Key = tuple[str, str]


def key_of(body: JsonObject) -> Key:
    """An object's kind and name, which identify it within a namespace."""
    return body["kind"], body["metadata"]["name"]


def title_of(body: JsonObject) -> str:
    return "/".join(key_of(body))
