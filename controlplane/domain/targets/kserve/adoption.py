"""The mapping from the fields of KServe's resources to a role's typed fields, for adopting drift."""

from controlplane.domain.paths import Path, covers
from controlplane.domain.targets.kserve.terms import CONTAINER, INFERENCE_SERVICE, LLM_CONTAINER, LLM_SERVICE
from controlplane.domain.targets.layouts import PREDICTOR, of_llm_service, of_predictor

_OF_PREDICTOR = {"replicas": (*PREDICTOR, "minReplicas"), "strategy": (*PREDICTOR, "deploymentStrategy")}
_FIELDS = {
    INFERENCE_SERVICE: [("server", of_predictor(container).fields | _OF_PREDICTOR) for container in (CONTAINER, None)],
    LLM_SERVICE: [(role, of_llm_service(role, LLM_CONTAINER).fields) for role in ("prefill", "decode")],
}


def role_field(kind: str, path: Path) -> tuple[str, str, Path] | None:
    """The role, the name of its field, and that field's path in the resource."""
    places = ((role, name, place) for role, fields in _FIELDS.get(kind, ()) for name, place in fields.items())
    return next((each for each in places if covers(each[2], path)), None)
