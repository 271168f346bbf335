"""The model servers that the node can really run: how to start each, and how to send it a valid request."""

import os
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.tools import LLAMA_CPP, MLSERVER, TORCHSERVE

# Takes a method and a URL, and returns the JSON answer.
Ask = Callable[[str, str], object]
# A path, and the JSON to post to it.
Request = tuple[str, JsonObject]


class Server(ABC):
    tool: str
    repository: str
    program: str
    port: int
    # What the image sets or the server assumes, where that is a path or an address and so must be made local.
    image_env: Mapping[str, str] = {}
    seconds_between_requests = 0.2

    def arguments(self, container: JsonObject) -> list[str] | None:
        """The arguments after the program's name, or None if the container would run anything but this server."""
        line: list[str] = self._command_line(container.get("command", []), container.get("args", []))
        return line[1:] if line and PurePosixPath(line[0]).name == self.program else None

    def prepare(
        self, prefix: Path, arguments: list[str], env: dict[str, str], home: Path, localize: Callable[[str], str]
    ) -> list[str | Path]:
        """Returns the local command line. It may add to `env`, and write below `home`."""
        return [prefix / "bin" / self.program, *arguments]

    def _command_line(self, command: list[str], args: list[str]) -> list[str]:
        return command + args

    @abstractmethod
    def models(self, ask: Ask, url: str, home: Path) -> list[str]:
        """The names of the models that the server at `url` holds."""

    @abstractmethod
    def request(self, model: str) -> Request: ...


class MLServer(Server):
    tool = MLSERVER.name
    repository = "seldonio/mlserver"
    program = "mlserver"
    port = 8080
    image_env = {"MLSERVER_HOST": "0.0.0.0", "MLSERVER_MODELS_DIR": "/mnt/models"}

    def arguments(self, container: JsonObject) -> list[str] | None:
        arguments = super().arguments(container)
        return arguments if arguments and arguments[0] == "start" else None

    def prepare(
        self, prefix: Path, arguments: list[str], env: dict[str, str], home: Path, localize: Callable[[str], str]
    ) -> list[str | Path]:
        folder = arguments[1:] or [env["MLSERVER_MODELS_DIR"]]
        return super().prepare(prefix, ["start", *folder], env, home, localize)

    def _command_line(self, command: list[str], args: list[str]) -> list[str]:
        return command + args or ["mlserver", "start"]

    def models(self, ask: Ask, url: str, home: Path) -> list[str]:
        return _names(ask("POST", f"{url}/v2/repository/index"), "name")

    def request(self, model: str) -> Request:
        tensor = {"name": "flower", "shape": [1, 4], "datatype": "FP64", "data": _flower()}
        return f"/v2/models/{quote(model, safe='')}/infer", {"inputs": [tensor]}


class LlamaCpp(Server):
    tool = LLAMA_CPP.name
    repository = "ghcr.io/ggml-org/llama.cpp"
    program = "llama-server"
    port = 8080
    # With a thread for each core, the tiny model spends its time waiting for them.
    image_env = {"LLAMA_ARG_HOST": "0.0.0.0", "LLAMA_ARG_THREADS": "1"}
    seconds_between_requests = 1.0

    def _command_line(self, command: list[str], args: list[str]) -> list[str]:
        return (command or [self.program]) + args

    def models(self, ask: Ask, url: str, home: Path) -> list[str]:
        return _names(ask("GET", f"{url}/v1/models"), "id", within="data")

    def request(self, model: str) -> Request:
        # Without a grammar, random weights give bytes that are not text, and the server answers with an error.
        length = random.randint(8, 32)
        body = {"model": model, "prompt": f"Flower {_flower()}", "max_tokens": length, "grammar": "root ::= [a-z ]+"}
        return "/v1/completions", body


class TorchServe(Server):
    tool = TORCHSERVE.name
    repository = "pytorch/torchserve"
    program = "torchserve"
    port = 8080
    _CONFIG = "sandbox.properties"
    # TorchServe's own addresses, spelt out so that they can be made local, and one worker instead of one for each core.
    _DEFAULTS = (
        "inference_address=http://127.0.0.1:8080\n"
        "management_address=http://127.0.0.1:8081\n"
        "metrics_address=http://127.0.0.1:8082\n"
        "grpc_inference_address=127.0.0.1\n"
        "grpc_management_address=127.0.0.1\n"
        "default_workers_per_model=1\n"
    )

    def prepare(
        self, prefix: Path, arguments: list[str], env: dict[str, str], home: Path, localize: Callable[[str], str]
    ) -> list[str | Path]:
        flag = "--ts-config"
        named = env.get("TS_CONFIG_FILE") or dict(pairwise(arguments)).get(flag, "")
        own = (home / named).read_bytes() if (home / named).is_file() else b""
        config = home / self._CONFIG
        config.write_bytes(localize(self._DEFAULTS).encode() + own)
        # Workers listen on Unix sockets in the temporary folder, and the path of a socket has to be short.
        temporary = f"/proc/{os.getpid()}/cwd/{os.path.relpath(home / 'tmp')}"
        env |= {"TS_CONFIG_FILE": str(config), "TEMP": temporary, "JAVA_HOME": str(prefix / "lib/jvm")}
        return super().prepare(prefix, [*arguments, "--foreground"], env, home, localize)

    def models(self, ask: Ask, url: str, home: Path) -> list[str]:
        address = re.findall(rb"(?m)^management_address=http://(127[.\d]+:\d+)", (home / self._CONFIG).read_bytes())[-1]
        return _names(ask("GET", f"http://{address.decode()}/models"), "modelName", within="models")

    def request(self, model: str) -> Request:
        return f"/predictions/{quote(model, safe='')}", {"flower": _flower()}


_SERVERS = {server.repository: server for server in (MLServer(), LlamaCpp(), TorchServe())}


def server_for(image: str) -> Server | None:
    """Any tag or digest of a known repository is that server."""
    folder, _, last = image.partition("@")[0].removeprefix("docker.io/").rpartition("/")
    return _SERVERS.get(f"{folder}/{last.partition(':')[0]}")


def _flower() -> list[float]:
    """Sepal and petal sizes in centimetres, within the ranges of the iris data."""
    return [round(random.uniform(low, high), 1) for low, high in ((4.3, 7.9), (2.0, 4.4), (1.0, 6.9), (0.1, 2.5))]


def _names(answer: object, key: str, within: str | None = None) -> list[str]:
    entries = answer.get(within) if isinstance(answer, dict) else answer
    return [entry[key] for entry in entries] if isinstance(entries, list) else []
