"""Whether a service's pods serve, and if not, why and what to do next."""

from controlplane.domain.health.pods import Surroundings
from controlplane.domain.health.sight import Sight, assess_workloads, workload_hashes
from controlplane.domain.health.workloads import Assessment, Observed, assess, current_template_hash, pods_of

__all__ = [
    "Assessment",
    "Observed",
    "Sight",
    "Surroundings",
    "assess",
    "assess_workloads",
    "current_template_hash",
    "pods_of",
    "workload_hashes",
]
