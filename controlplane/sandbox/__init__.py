"""Local Kubernetes clusters and PostgreSQL for the demo and the tests: real programs, with no Docker and no root."""

from controlplane.sandbox.admin import Admin, ApiError
from controlplane.sandbox.cluster import SandboxCluster
from controlplane.sandbox.postgres import Postgres
from controlplane.sandbox.sandbox import Sandbox
from controlplane.sandbox.tools import EXTRAS

__all__ = ["EXTRAS", "Admin", "ApiError", "Postgres", "Sandbox", "SandboxCluster"]
