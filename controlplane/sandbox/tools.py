"""The programs that the sandbox runs, their pinned versions, and their place in the cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_PYTHON = ("python ==3.12.15", "uv ==0.12.21")


@dataclass(frozen=True)
class Tool:
    """One environment: conda-forge packages, then pinned PyPI packages, then a script that makes its demo model."""

    name: str
    title: str
    megabytes: int
    packages: tuple[str, ...]
    pins: Path | None = None
    model_builder: Path | None = None

    def prefix(self, cache: Path) -> Path:
        """Named after all that goes into it, so that a new pin never meets an old installation."""
        recipe = [*self.packages, *(file.read_text() for file in (self.pins, self.model_builder) if file)]
        return cache / f"{self.name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"

    def stamp(self, cache: Path) -> Path:
        """Written last: a prefix without it is what an interrupted installation left."""
        return self.prefix(cache) / ".complete"

    def models(self, cache: Path) -> Path:
        return self.prefix(cache) / "demo-models"


def _server(name: str, title: str, megabytes: int, packages: tuple[str, ...], model: str) -> Tool:
    pins, builder = _HERE / "pins" / f"{name}.txt", _HERE / "model_builders" / f"{model}.py"
    return Tool(name, title, megabytes, (*_PYTHON, *packages), pins, builder)


KUBERNETES = Tool(
    "kubernetes",
    "Kubernetes, etcd and Prometheus",
    160,
    ("kubernetes-server ==1.34.3", "etcd ==3.4.16", "prometheus ==2.34.0"),
)
KUBECTL = Tool("kubectl", "kubectl", 15, ("kubernetes-client ==1.34.3",))
HELM = Tool("helm", "Helm", 15, ("kubernetes-helm ==4.2.0",))
COMPOSE = Tool("compose", "Docker Compose", 10, ("docker-compose ==5.5.1",))
REDIS = Tool("redis", "Redis", 20, ("redis-server ==8.8.0",))
POSTGRESQL = Tool("postgresql", "PostgreSQL", 40, ("postgresql ==18.6",))
PYTHONS = {
    minor: Tool(f"python{minor}", f"Python {minor}", 45, (f"python =={minor}.{patch}",))
    for minor, patch in (("3.11", 17), ("3.13", 16))
}
MLSERVER = _server("mlserver", "MLServer", 190, (), "iris")
LLAMA_CPP = _server("llama.cpp", "llama.cpp", 210, ("llama.cpp ==9222 cpu*",), "tiny_llama")
TORCHSERVE = _server(
    "torchserve", "TorchServe", 400, ("pytorch ==2.13.0 cpu_generic*", "openjdk ==17.0.18"), "torch_iris"
)

_FOR_TESTS = (KUBECTL, HELM, COMPOSE, REDIS, POSTGRESQL, *PYTHONS.values())
TOOLS = {tool.name: tool for tool in (KUBERNETES, MLSERVER, LLAMA_CPP, TORCHSERVE, *_FOR_TESTS)}
EXTRAS = (LLAMA_CPP.name, TORCHSERVE.name)


def cache_directory() -> Path:
    if chosen := os.environ.get("MODELWARD_CACHE_DIR"):
        return Path(chosen).expanduser().resolve()
    return (Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "modelward").resolve()
