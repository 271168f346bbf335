"""The envelope around a spec, and the rules that differ between a service and a preset."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import model_validator

from controlplane.domain.spec.imported import foreign_selectors
from controlplane.domain.spec.scalars import (
    FieldError,
    LabelValue,
    Line,
    Name,
    OwnKey,
    Section,
    Text,
    choice,
    optional,
    required,
)
from controlplane.domain.spec.service import Spec

SERVICE_KIND = "ModelServiceConfig"
PRESET_KIND = "ModelServicePreset"
KINDS = (SERVICE_KIND, PRESET_KIND)


class Metadata(Section):
    """Names the service or preset."""

    name: Name = required("Also the name of a service's Deployment and Service.")
    namespace: Name | None = optional("Default: the request's; offline, none. A preset with no `team` joins its team.")
    team: Line | None = optional("Presets only: the team that owns it.")
    labels: dict[OwnKey, LabelValue] | None = optional("Copied to a service's objects, but not to its pods.")
    annotations: dict[OwnKey, Text] | None = optional("Copied to a service's objects, but not to its pods.")


class DocumentModel(Section):
    """A Modelward document: a model service or a preset."""

    api_version: Annotated[str, *choice("modelward.dev/v1", "llmd.ai/v1alpha1")] = required(
        "Write modelward.dev/v1. The other, from llm-d's proposal, means the same."
    )
    kind: Annotated[str, *choice(*KINDS)] = required("A service, or shared defaults.")
    metadata: Metadata = required("Its name.")
    spec: Spec | None = optional("Its settings.")

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if faults := list(self._service_faults() if self.kind == SERVICE_KIND else self._preset_faults()):
            raise FieldError.all_of(faults)
        return self

    def _service_faults(self) -> Iterator[FieldError]:
        if self.metadata.name[0].isdigit():
            yield FieldError("a Service's name cannot start with a digit; put a letter first", "metadata", "name")
        if self.metadata.team:
            yield FieldError("a service belongs to its namespace's team; remove this", "metadata", "team")
        if self.spec and self.spec.deployment and (self.spec.prefill_deployment or self.spec.decode_deployment):
            message = (
                "cannot be set beside prefillDeployment or decodeDeployment; move its fields there, or to a preset"
            )
            yield FieldError(message, "spec", "deployment")
        if self.spec and self.spec.imported:
            imported = self.spec.imported.model_dump(by_alias=True, exclude_none=True)
            for path in foreign_selectors(imported, self.metadata.name):
                message = f"would select another service's pods; set modelward.dev/service to {self.metadata.name}"
                yield FieldError(message, "spec", "imported", *path)

    def _preset_faults(self) -> Iterator[FieldError]:
        if self.spec and self.spec.preset:
            yield FieldError("a preset cannot build on another; copy the settings in", "spec", "preset")
        if self.spec and self.spec.imported:
            yield FieldError("names one workload, so a preset cannot hold it; remove it", "spec", "imported")
