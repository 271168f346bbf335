"""Reading a kubeconfig as data.

A kubeconfig can name programs to run and files to read, so an upload never reaches the Kubernetes library's loader.
"""

from dataclasses import dataclass

from controlplane.domain.cluster_login import Credentials, Endpoint
from controlplane.domain.documents.text import split
from controlplane.domain.documents.tree import TreeReader
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject

MAX_SIZE = 512 * 1024

_SHORTEN = "`kubectl config view --minify --flatten` prints one that holds all it needs."
_COPIED = {
    "cluster": {"server": "server", "certificate-authority-data": "ca", "tls-server-name": "tls_server_name"},
    "user": {"token": "token", "client-certificate-data": "client_certificate", "client-key-data": "client_key"},
}
_IGNORED = ("extensions", "disable-compression")
_USE_A_TOKEN = "Use the token of Modelward's service account"
_NAMES_A_FILE = f"names a file, which Modelward does not read for an upload. {_SHORTEN}"
_REFUSALS = {
    "exec": f"runs a program, which Modelward does not do for an upload. {_USE_A_TOKEN}, "
    "or have the operator put this file in MODELWARD_KUBECONFIG_DIR.",
    "auth-provider": f"may run a program, and is not supported. {_USE_A_TOKEN}.",
    "certificate-authority": _NAMES_A_FILE,
    "client-certificate": _NAMES_A_FILE,
    "client-key": _NAMES_A_FILE,
    "tokenFile": "names a file, which Modelward does not read for an upload. Put the token itself in `token`.",
    "proxy-url": "would send the credentials through another host. Remove it: Modelward connects directly.",
    "insecure-skip-tls-verify": "turns off the check of the server. Give certificate-authority-data instead.",
    **dict.fromkeys(("username", "password"), f"is a login that Kubernetes no longer takes. {_USE_A_TOKEN}."),
}


@dataclass(frozen=True)
class Kubeconfig:
    """`field` is the input that errors point at."""

    content: JsonObject
    field: str = "kubeconfig"

    @classmethod
    def read(cls, source: str | bytes, field: str = "kubeconfig") -> "Kubeconfig":
        if len(source) > MAX_SIZE:
            raise InvalidInput.at(field, f"The kubeconfig is larger than {MAX_SIZE // 1024} KiB. {_SHORTEN}")
        content = _parse(source, field)
        if not isinstance(content, dict) or not cls(content).contexts:
            raise InvalidInput.at(field, f"This is not a kubeconfig with a context. {_SHORTEN}")
        return cls(content, field)

    @property
    def contexts(self) -> list[str]:
        return list(self._entries("context"))

    def choose(self, context: str = "") -> str:
        """Of several contexts, one must be named: the current one is only where its owner last worked."""
        names = self.contexts
        if context in names or (not context and len(names) == 1):
            return context or names[0]
        cause = "has no such context" if context else "has several contexts"
        raise InvalidInput.of(
            [Problem(f"The kubeconfig {cause}. Choose one of: {', '.join(names)}.", "context")], code="choose_context"
        )

    def entry(self, part: str, context: str) -> JsonObject:
        """The settings of the `cluster` or the `user` that the context uses."""
        name, entries = _name(self._entries("context")[context].get(part)), self._entries(part)
        if name not in entries:
            raise InvalidInput.at(
                self.field, f"Context {context} uses the {part} `{name}`, which is not in the file. {_SHORTEN}"
            )
        return entries[name]

    def login(self, context: str = "") -> tuple[Endpoint, Credentials]:
        context = self.choose(context)
        return self.login_from(self.entry("cluster", context), self.entry("user", context))

    def login_from(self, cluster: JsonObject, user: JsonObject) -> tuple[Endpoint, Credentials]:
        """The few values that are safe to copy. Anything else is refused by name."""
        values: dict[str, dict[str, str]] = {"cluster": {}, "user": {}}
        problems = []
        for part, entry in (("cluster", cluster), ("user", user)):
            for key, value in entry.items():
                if key in _IGNORED or not value or value == "false":
                    continue
                if fault := _fault(key, value, key in _COPIED[part]):
                    problems.append(Problem(f"The {part}'s `{_name(key)[:30]}` {fault}", self.field))
                else:
                    values[part][_COPIED[part][key]] = str(value)
        if not problems and not values["user"]:
            problems.append(Problem(f"The user has no credentials. {_USE_A_TOKEN}.", self.field))
        if problems:
            raise InvalidInput.of(problems)
        try:
            return Endpoint(**values["cluster"]).checked(), Credentials(**values["user"]).checked()
        except InvalidInput as error:
            keys = {ours: theirs for copied in _COPIED.values() for theirs, ours in copied.items()}
            problem = error.problems[0]
            raise InvalidInput.at(self.field, f"`{keys[str(problem.field)]}`: {problem.message}") from None

    def _entries(self, part: str) -> dict[str, JsonObject]:
        entries: dict[str, JsonObject] = {}
        listed = self.content.get(f"{part}s")
        for entry in listed if isinstance(listed, list) else []:
            if isinstance(entry, dict) and (name := _name(entry.get("name"))):
                if name in entries:
                    raise InvalidInput.at(self.field, f"Two {part}s are called {name}. Remove or rename one.")
                entries[name] = entry[part] if isinstance(entry.get(part), dict) else {}
        return entries


def _name(value: object) -> str:
    return str(value) if isinstance(value, str) and value.isprintable() else ""


def _fault(key: str, value: object, copied: bool) -> str | None:
    if not copied:
        return _REFUSALS.get(key, "is not supported. Remove it.")
    if not isinstance(value, str):
        return "must be text."
    if value in ("REDACTED", "DATA+OMITTED"):
        return f"was left out by kubectl. {_SHORTEN}"
    return None


def _parse(source: str | bytes, field: str) -> object:
    reader, trees = TreeReader(), []
    try:
        for piece in split(source):
            tree, _, faults = reader.read(piece)
            if faults:
                raise InvalidInput.of(faults)
            trees.append(tree)
    except InvalidInput as error:
        fault = error.problems[0]
        raise InvalidInput.at(field, f"Line {fault.line or 1} of the kubeconfig: {fault.message}.") from None
    if len(trees) > 1:
        raise InvalidInput.at(field, f"The file holds several kubeconfigs. {_SHORTEN}")
    return trees[0] if trees else None
