"""Local Kubernetes clusters, PostgreSQL and Redis: real programs, with no Docker and no root."""

from controlplane.sandbox.admin import Admin, ApiError
from controlplane.sandbox.broker import Redis
from controlplane.sandbox.cluster import SandboxCluster
from controlplane.sandbox.postgres import Postgres
from controlplane.sandbox.sandbox import Sandbox
from controlplane.sandbox.tools import EXTRAS

__all__ = ["EXTRAS", "Admin", "ApiError", "Postgres", "Redis", "Sandbox", "SandboxCluster"]
