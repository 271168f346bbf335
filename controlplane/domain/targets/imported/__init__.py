"""Builds an imported workload: its own names, what its document says, and nothing else."""

from controlplane.domain.targets.imported.building import build_imported

__all__ = ["build_imported"]
