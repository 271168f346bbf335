"""What the converters of one input share."""

from dataclasses import dataclass, field

from controlplane.domain.convert.companions import Neighbourhood
from controlplane.domain.convert.credentials import move_credentials, refuse_credentials
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject


@dataclass
class Job:
    neighbourhood: Neighbourhood
    name: str | None = None  # for the service, in place of its workload's
    is_running: bool = False  # the objects must come back unchanged
    notes: list[Problem] = field(default_factory=list)
    used: set[Manifest] = field(default_factory=set)  # converted, or left out with a note
    altered: set[Manifest] = field(default_factory=set)

    def take_credentials_from(self, manifest: Manifest, body: JsonObject, service: str) -> None:
        if not self.is_running and (notes := move_credentials(manifest, body, f"{service}-credentials")):
            self.notes += notes
            self.altered.add(manifest)
        refuse_credentials(manifest, body)

    def leave_out(self, manifest: Manifest, why: str, *location: str | int) -> None:
        self.notes.append(manifest.problem(f"is left out: {why}", location))
