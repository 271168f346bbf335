"""What a target is shown of a cluster, in order to judge a service's health."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from controlplane.domain.health.pods import Surroundings
from controlplane.domain.health.workloads import Assessment, Observed, assess, current_template_hash
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.rendering import Workload


@dataclass(frozen=True)
class Sight:
    workloads: Sequence[Workload]
    live: Mapping[Key, JsonObject | None]  # each applied object as the cluster has it
    # The namespace's objects of a kind that carry a service's label, by name. Other services' may be among them.
    listed: Callable[[str], Mapping[str, JsonObject]]
    caused_by: Callable[[str, Workload], Sequence[JsonObject]]  # a workload's pods or ReplicaSets
    surroundings: Surroundings
    now: datetime

    @cached_property
    def observations(self) -> list[Observed]:
        return [self._observe(workload) for workload in self.workloads]

    def _observe(self, workload: Workload) -> Observed:
        key = workload.kind, workload.name
        found = self.live[key] if key in self.live else self.listed(workload.kind).get(workload.name)
        template_hash = None
        if found and workload.kind == "Deployment":
            template_hash = current_template_hash(found, self.caused_by("ReplicaSet", workload))
        return Observed(workload, found, self.caused_by("Pod", workload), template_hash)


def assess_workloads(sight: Sight) -> Assessment:
    return assess(sight.observations, sight.surroundings)


def workload_hashes(sight: Sight) -> set[str]:
    return {each.template_hash for each in sight.observations if each.template_hash}
