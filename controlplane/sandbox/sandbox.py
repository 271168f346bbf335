"""A set of local clusters that share one directory, one set of demo models and one lifetime."""

import fcntl
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from controlplane.domain.errors import Conflict, InvalidInput
from controlplane.sandbox.cluster import MODEL_CLAIM, SandboxCluster
from controlplane.sandbox.installation import Installation, Progress, to_standard_error
from controlplane.sandbox.process import Running
from controlplane.sandbox.tools import EXTRAS, KUBERNETES, MLSERVER, TOOLS, cache_directory


class Sandbox(Running):
    """Starting again with the same directory brings back the same clusters, with their data and credentials."""

    def __init__(
        self,
        directory: Path,
        clusters: Sequence[str],
        *,
        namespaces: Sequence[str] = ("models", "other"),
        extras: Collection[str] = (),
        progress: Progress = to_standard_error,
    ) -> None:
        if unknown := sorted(set(extras) - set(EXTRAS)):
            raise InvalidInput(f"The sandbox cannot install {', '.join(unknown)}. Choose from: {', '.join(EXTRAS)}.")
        super().__init__()
        self.directory = directory.resolve()
        self.clusters: dict[str, SandboxCluster] = {}
        self._names = clusters
        self._namespaces = namespaces
        self._servers = [MLSERVER, *(TOOLS[name] for name in EXTRAS if name in extras)]
        self._progress = progress
        self._installation = Installation(cache_directory(), progress)
        self._volumes = self.directory / "volumes"

    def _start(self) -> None:
        """Returns when pods can run in every namespace."""
        self._lock_directory()
        self._cleanup.callback(self.clusters.clear)
        self._cleanup.callback(self._installation.cancel)
        self._installation.begin([KUBERNETES, *self._servers])
        self._start_clusters(self._names)

    def add_cluster(self, name: str) -> SandboxCluster:
        """Starts one more cluster in a running sandbox, unless it has one of that name."""
        if name not in self.clusters:
            self._start_clusters([name])
        return self.clusters[name]

    def start_traffic(self, namespace: str) -> None:
        """Sends steady, valid requests to the ready pods of every real server in the namespace, on all clusters."""
        for cluster in self.clusters.values():
            cluster.start_traffic(namespace)

    def stop_traffic(self, namespace: str) -> None:
        for cluster in self.clusters.values():
            cluster.stop_traffic(namespace)

    def _lock_directory(self) -> None:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = self._cleanup.enter_context((self.directory / "lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                f"A sandbox is already running in {self.directory}. Stop it, or use another directory."
            ) from None

    def _start_clusters(self, names: Sequence[str]) -> None:
        programs = self._installation.finish(KUBERNETES) / "bin"
        clusters = []
        for name in names:
            self._progress(f"Starting cluster {name}")
            cluster = SandboxCluster(name, self.directory / "clusters" / name, programs, self._volumes)
            self._cleanup.callback(cluster.stop)
            cluster.launch_storage()
            clusters.append(cluster)
        servers = self._install_servers()
        for cluster in clusters:
            cluster.launch_controllers(servers)
        for cluster in clusters:
            cluster.wait_until_ready()
            for namespace in self._namespaces:
                cluster.create_namespace(namespace)
            self.clusters[cluster.name] = cluster
            self._progress(f"Cluster {cluster.name} is ready")

    def _install_servers(self) -> dict[str, Path]:
        prefixes = {tool.name: self._installation.finish(tool) for tool in self._servers}
        # Once a cluster runs, its servers may be reading these files.
        if not self.clusters:
            for tool in self._servers:
                shutil.copytree(tool.models(self._installation.cache), self._volumes / MODEL_CLAIM, dirs_exist_ok=True)
        return prefixes
