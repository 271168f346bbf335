"""The steps by which a new pod comes to serve. The reason of a service's health names the one that it is at."""

from collections.abc import Iterable

from controlplane.domain.health.pods import condition, is_leaving
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at

STEPS = ("scheduling", "download", "load", "ready")
_SENTENCES = {
    "scheduling": "A pod waits for a node.",
    "download": "A pod downloads its image or model.",
    "load": "A pod loads the model.",
}
# Parts of the sentences of `pod_fault`, and of those for pods that the cluster refuses.
_FAULTS = {
    "scheduling": ("No node can take the pod", "refuses the pods", "refuses to create the pods"),
    "download": ("cannot be pulled", "Init container", "is missing from the namespace"),
    "load": ("keeps crashing", "ran out of memory", "cannot be created"),
}


def describe_startup(pods: Iterable[JsonObject]) -> str:
    """What the pod that is furthest behind is doing, or nothing if none is starting."""
    steps = {_step_of(pod) for pod in pods if not is_leaving(pod) and value_at(pod, ("status", "phase")) != "Failed"}
    return next((sentence for step, sentence in _SENTENCES.items() if step in steps), "")


def step_in(health: str, reason: str) -> str | None:
    """The step that a stored health stands for, or None where it does not say."""
    if health == "healthy":
        return "ready"
    # Log lines follow the first, and may say anything.
    first = reason.partition("\n")[0]
    return next(
        (step for step in _SENTENCES if any(part in first for part in (_SENTENCES[step], *_FAULTS[step]))), None
    )


def _step_of(pod: JsonObject) -> str:
    if condition(pod, "Ready").get("status") == "True":
        return "ready"
    if not value_at(pod, ("spec", "nodeName")):
        return "scheduling"
    # A pod stays pending until its images are pulled and its init containers, which fetch the model, have ended.
    return "load" if value_at(pod, ("status", "phase")) == "Running" else "download"
