"""What a cluster tells its node process."""

from pathlib import Path

from pydantic import BaseModel


class NodeSettings(BaseModel, frozen=True):
    directory: Path
    credentials: Path
    # The node's root folder, as far as the hostPath of a persistent volume is concerned.
    volumes: Path
    server: str
    port: int
    address_block: int
    # Where each installed model server is, by the name of its tool.
    prefixes: dict[str, Path]

    @property
    def ready_file(self) -> Path:
        """Appears once no pod has a status left over from an earlier run."""
        return self.directory / "ready"

    @property
    def traffic(self) -> Path:
        """Holds an empty file for each namespace that gets requests."""
        return self.directory / "traffic"
