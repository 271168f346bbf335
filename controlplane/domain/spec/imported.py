"""`spec.imported`: what a workload that was running before Modelward is called, and how its pods are found."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.domain.spec.scalars import (
    FieldError,
    Key,
    LabelValue,
    Line,
    Name,
    ObjectName,
    Section,
    choice,
    optional,
    required,
)

WORKLOAD_KINDS = ("Deployment", "LeaderWorkerSet", "InferenceService", "LLMInferenceService")
Labels = Annotated[dict[Key, LabelValue], Field(min_length=1)]
_ROLES = ("prefill", "decode")
_RESERVED = "modelward.dev/"
_SELECTING = ("selector", "selectorExpressions")


class Requirement(Section):
    """One of a selector's `matchExpressions`."""

    key: Key = required("The label.")
    operator: Annotated[str, *choice("In", "NotIn", "Exists", "DoesNotExist")] = required("As in a selector.")
    values: list[LabelValue] | None = optional("For In and NotIn.")


class ImportedService(Section):
    """The Service in front of an imported workload. A patch holds its ports and type."""

    name: Name = required("Its name.")
    selector: Labels | None = optional("Default: the workload's. The workload's pods must carry these labels.")


class ImportedConfigMap(Section):
    """A ConfigMap of an imported workload. A patch holds its data."""

    name: ObjectName = required("Its name.")
    digest: Line | None = optional("Of the data that the pods were imported with. Other data rolls them.")


class ImportedWorkload(Section):
    """One workload's own names."""

    kind: Annotated[str, *choice(*WORKLOAD_KINDS)] | None = optional("Default: the target's usual one.")
    name: ObjectName | None = optional("The workload's name. Default: `metadata.name`.")
    selector: Labels | None = optional("A Deployment's `matchLabels`. It can never change.")
    selector_expressions: list[Requirement] | None = optional("A Deployment's `matchExpressions`, likewise.")
    container: Name | None = optional("The server's container. Default: server.")
    worker_container: Name | None = optional("The workers' container, in a LeaderWorkerSet with a leader template.")
    service: ImportedService | None = optional("Default: no Service is rendered.")
    autoscaler: ObjectName | None = optional("The autoscaler's name. Default: the workload's.")
    config_maps: list[ImportedConfigMap] | None = optional("Those that no other workload uses.")
    exports_metrics: bool | None = optional(
        "The server's own settings have its metrics on, so monitoring only scrapes."
    )


class Imported(ImportedWorkload):
    """Keeps a workload's own names, and switches off runtime defaults and added labels. `convert` writes it."""

    prefill: ImportedWorkload | None = optional("For a disaggregated LLM, in place of the other fields.")
    decode: ImportedWorkload | None = optional("For a disaggregated LLM, in place of the other fields.")

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        given = self.model_dump(by_alias=True, exclude_none=True).keys()
        if given & set(_ROLES) and (others := sorted(given - set(_ROLES))):
            raise FieldError("cannot be set beside prefill or decode; move it under them", others[0])
        return self


def names_of(imported: JsonObject, role: str) -> JsonObject:
    """The part of `imported` for one role: server, prefill or decode."""
    names: JsonObject = imported if role == "server" else imported.get(role, {})
    return names


def foreign_selectors(imported: JsonObject, service: str) -> Iterator[tuple[str, ...]]:
    """The selectors that use Modelward's labels without naming this service, and so reach the pods of others."""
    for prefix, names in [((), imported), *(((role,), imported.get(role, {})) for role in _ROLES)]:
        expressions = [each["key"] for each in names.get("selectorExpressions", ())]
        for path, holder, more in (((), names, expressions), (("service",), names.get("service", {}), [])):
            labels = holder.get("selector", {})
            if labels.get(SERVICE_LABEL) != service and any(key.startswith(_RESERVED) for key in (*labels, *more)):
                yield (*prefix, *path, "selector")


def imported_fault(before: JsonObject, after: JsonObject) -> str | None:
    """Why a running service cannot go from one effective spec to the other, if it cannot."""
    if "imported" not in before or "imported" not in after:
        return None
    for role in ("server", *_ROLES):
        old, new = (names_of(spec["imported"], role) for spec in (before, after))
        if old and new and any(old.get(field) != new.get(field) for field in _SELECTING):
            return "the selector of an imported workload can never change; put it back, or make a new service"
    return None
