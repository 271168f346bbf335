"""Reads how someone else's container starts its server."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.runtimes.base import Runtime

_KNOWN = {name: runtime.recognition for name, runtime in RUNTIMES.items() if runtime.recognition}
_HELPER = re.compile(r"router|routing|sidecar|proxy|exporter|operator|controller|gateway|benchmark|client")


def repository_of(image: str) -> str:
    return re.sub(r":[^/]*$", "", image.partition("@")[0]).lower()


def recognise_runtime(container: JsonObject) -> str | None:
    """By its program, or else by its image."""
    programs = [posixpath.basename(word) for word in _programs(container)]
    repository = repository_of(container.get("image", ""))
    by_program = (name for name, known in _KNOWN.items() if any(re.fullmatch(known.program, each) for each in programs))
    is_helper = _HELPER.search(posixpath.basename(repository))
    by_image = (name for name, known in _KNOWN.items() if re.search(known.image, repository) and not is_helper)
    return next(by_program, None) or next(by_image, None)


def server_of(pod: JsonObject) -> tuple[JsonObject, str]:
    """The container that serves the model, and its runtime."""
    containers: list[JsonObject] = pod["containers"]
    for container in containers:
        if runtime := recognise_runtime(container):
            return container, runtime
    return next((each for each in containers if not _HELPER.search(each.get("name", ""))), containers[0]), "custom"


@dataclass(frozen=True)
class Invocation:
    """A container, or a role, which has the same fields."""

    runtime: Runtime
    words: tuple[str, ...]
    env: Mapping[str, str | None]
    is_script: bool

    @classmethod
    def of(cls, runtime: str, container: JsonObject) -> "Invocation":
        env = {variable["name"]: variable.get("value") for variable in container.get("env", ())}
        words = [re.sub(r"\$\((\w+)\)", lambda m: env.get(m[1]) or m[0], word) for word in _words(container)]
        return cls(RUNTIMES[runtime], tuple(words), env, runs_a_shell(container))

    def has(self, flag: str) -> bool:
        found = self.runtime.style.find(self.words, flag)
        return found is not None and not found.positional

    def value(self, flag: str) -> str | None:
        found = self.runtime.style.find(self.words, flag)
        return found.value if found and not found.positional else None

    def port(self, name: str) -> int | None:
        """One of the runtime's ports, where a flag or a variable moves it."""
        setting = self.runtime.ports[name].setting
        given = [self.value(setting.name) if setting.where == "args" else self.env.get(setting.name)]
        if known := self.runtime.recognition:
            given += [self.env.get(variable) for variable in known.port_variables]
        return next((int(text) for text in given if text and re.fullmatch(r"[0-9]{1,5}", text)), None)

    def model_id(self) -> str | None:
        names = known.model_names if (known := self.runtime.recognition) else ()
        found = [self.env.get(name) if name.isupper() else self.value(name) for name in names]
        if self.runtime.name == "vllm":
            found += self.words[self.words.index("serve") + 1 :][:1] if "serve" in self.words else ()
        text = next(filter(None, found), "")
        return text if re.fullmatch(r"\w[\w./:@-]{0,255}", text, re.ASCII) else None

    def usual_port(self, name: str) -> int:
        known = self.runtime.recognition
        return known.image_port if known and known.image_port else self.runtime.ports[name].number


def _words(container: JsonObject) -> list[str]:
    words = [*container.get("command", ()), *container.get("args", ())]
    if not runs_a_shell(container):
        return words
    script = " ".join(words[1:]).replace("\\\n", " ")
    try:
        return [word.rstrip(";") for word in shlex.split(script)]
    except ValueError:
        return script.split()


def _programs(container: JsonObject) -> list[str]:
    """The words that may name a program: none that is a long flag or its value."""
    words = _words(container)
    return [word for before, word in zip(["", *words], words, strict=False) if "--" not in (before[:2], word[:2])]
