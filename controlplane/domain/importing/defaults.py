"""What the API server has filled in on a live object, and a document need not repeat."""

from copy import deepcopy

from controlplane.domain.json_types import JsonObject

_SPEC: dict[str, JsonObject] = {
    "Deployment": {
        "progressDeadlineSeconds": 600,
        "revisionHistoryLimit": 10,
        "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}},
    },
    "Service": {"externalTrafficPolicy": "Cluster", "internalTrafficPolicy": "Cluster", "sessionAffinity": "None"},
}
_POD = {
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "securityContext": {},
    "terminationGracePeriodSeconds": 30,
}
_CONTAINER = {"resources": {}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}


def without_defaults(live: JsonObject) -> JsonObject:
    """The server fills the same values in again, which the import's dry run confirms."""
    if live["kind"] not in _SPEC:
        return live
    spec = deepcopy(live["spec"])
    _drop(spec, _SPEC[live["kind"]])
    if live["kind"] == "Deployment":
        pod = spec["template"]["spec"]
        _drop(pod, _POD)
        for container in (*pod["containers"], *pod.get("initContainers", ())):
            _drop(container, _CONTAINER)
    return {**live, "spec": spec}


def _drop(holder: JsonObject, defaults: JsonObject) -> None:
    for key in [key for key, value in defaults.items() if holder.get(key) == value]:
        del holder[key]
