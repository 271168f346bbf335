"""What a pod gives its containers: environment variables and files, with the pod's paths turned into local ones."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.admin import Admin
from controlplane.sandbox.node.addresses import PodAddress
from controlplane.sandbox.reservations import LOOPBACK

# Variables through which a loader, shell or interpreter would run other code, or write outside the pod's folder.
_WITHHELD = re.compile(
    r"(LD_|PYTHON|_?JAVA_|JDK_|BASH|GCONV_|GLIBC_|OPENSSL_|GGML_BACKEND_|CONDA_).*"
    r"|PATH|CLASSPATH|LOCPATH|ENV|SHELLOPTS|PS4|HOME|TMPDIR|TEMP|TMP"
)
_REFERENCE = re.compile(r"\$\$|\$\(([^)]+)\)")
_ANY_ADDRESS = re.compile(r"(?<![\w.])0\.0\.0\.0(?![\w.])|\[::\]|(?:^|(?<==))::$", re.MULTILINE)
_OWN_LOOPBACK = re.compile(r"(?<![\w.])(?:127\.0\.0\.1|localhost)(?![\w.-])")
_SOURCES = {"configMap": "configmaps", "secret": "secrets"}


class Missing(Exception):
    """Something that the pod refers to does not exist. The message is worded as a kubelet's."""


def expand(text: str, env: Mapping[str, str]) -> str:
    """Kubernetes' own $(NAME) references."""
    return _REFERENCE.sub(lambda match: env.get(match[1], match[0]) if match[1] else "$", text)


class Inputs:
    def __init__(self, pod: JsonObject, address: PodAddress, admin: Admin, directory: Path, host_root: Path) -> None:
        self.pod = pod
        self.address = address
        self._admin = admin
        self._directory = directory
        self._host_root = host_root
        self._namespace = f"/api/v1/namespaces/{pod['metadata']['namespace']}"
        self._files: dict[str, dict[str, bytes]] = {}

    def mount_volumes(self) -> None:
        """Reads the volumes that come from a ConfigMap or a Secret. Like a kubelet, it skips those nothing mounts."""
        spec = self.pod["spec"]
        containers = [*spec.get("initContainers", []), *spec["containers"]]
        used = {mount["name"] for container in containers for mount in container.get("volumeMounts", [])}
        for volume in spec.get("volumes", []):
            if volume["name"] in used:
                try:
                    self._files[volume["name"]] = self._read_volume(volume)
                except Missing as missing:
                    raise Missing(f'MountVolume.SetUp failed for volume "{volume["name"]}" : {missing}') from None

    def environment(self, container: JsonObject) -> dict[str, str]:
        env: dict[str, str] = {}
        for entry in container.get("envFrom", []):
            for kind in _SOURCES:
                if source := entry.get(f"{kind}Ref"):
                    data = self._read(kind, source["name"], source)
                    env |= {entry.get("prefix", "") + key: _text(value) for key, value in data.items()}
        for entry in container.get("env", []):
            value = (
                self._value_from(entry["valueFrom"]) if "valueFrom" in entry else expand(entry.get("value", ""), env)
            )
            if value is not None:
                env[entry["name"]] = value
        return {name: value for name, value in env.items() if not _WITHHELD.fullmatch(name)}

    def lay_out(self, container: JsonObject) -> "Localizer":
        """Writes the container's files, and returns what turns its view of paths and addresses into this machine's."""
        mounts = container.get("volumeMounts", [])
        folders = {mount["name"]: self._folder(mount["name"]) for mount in mounts}
        paths = {mount["mountPath"].rstrip("/"): folders[mount["name"]] / mount.get("subPath", "") for mount in mounts}
        localize = Localizer(paths, self.address)
        for name, folder in folders.items():
            for relative, content in self._files[name].items():
                (folder / relative).parent.mkdir(parents=True, exist_ok=True)
                text = localize(content.decode(errors="surrogateescape"))
                (folder / relative).write_bytes(content if b"\0" in content else text.encode(errors="surrogateescape"))
        return localize

    def _folder(self, name: str) -> Path:
        volume = next(each for each in self.pod["spec"]["volumes"] if each["name"] == name)
        if source := volume.get("persistentVolumeClaim"):
            claim = self._admin.get(f"{self._namespace}/persistentvolumeclaims/{source['claimName']}")
            bound = self._admin.get(f"/api/v1/persistentvolumes/{claim['spec']['volumeName']}")
            if host_path := bound["spec"].get("hostPath"):
                return self._host_root / str(host_path["path"]).lstrip("/")
        folder = self._directory / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _read_volume(self, volume: JsonObject) -> dict[str, bytes]:
        for kind in _SOURCES:
            if source := volume.get(kind):
                data = self._read(kind, source.get("name") or source["secretName"], source)
                items = source.get("items") or [{"key": key, "path": key} for key in data]
                if not source.get("optional") and (
                    absent := [each["key"] for each in items if each["key"] not in data]
                ):
                    raise Missing(f"{kind.lower()} references non-existent key: {absent[0]}")
                return {each["path"]: data[each["key"]] for each in items if each["key"] in data}
        return {}

    def _read(self, kind: str, name: str, source: JsonObject) -> dict[str, bytes]:
        found = self._admin.find(f"{self._namespace}/{_SOURCES[kind]}/{name}")
        if found is None:
            if source.get("optional"):
                return {}
            raise Missing(f'{kind.lower()} "{name}" not found')
        plain, encoded = ({}, found.get("data")) if kind == "secret" else (found.get("data"), found.get("binaryData"))
        return {key: value.encode() for key, value in (plain or {}).items()} | {
            key: base64.b64decode(value) for key, value in (encoded or {}).items()
        }

    def _value_from(self, origin: JsonObject) -> str | None:
        for kind in _SOURCES:
            if source := origin.get(f"{kind}KeyRef"):
                value = self._read(kind, source["name"], source).get(source["key"])
                if value is None and not source.get("optional"):
                    owner = f"{kind[0].upper()}{kind[1:]} {self.pod['metadata']['namespace']}/{source['name']}"
                    raise Missing(f"couldn't find key {source['key']} in {owner}")
                return None if value is None else _text(value)
        return self._field(origin["fieldRef"]["fieldPath"]) if "fieldRef" in origin else None

    def _field(self, path: str) -> str:
        if path.startswith("status."):
            return self.address.ip if path.startswith("status.podIP") else LOOPBACK
        if keyed := re.fullmatch(r"metadata\.(\w+)\['(.+)'\]", path):
            return str(self.pod["metadata"].get(keyed[1], {}).get(keyed[2], ""))
        part, _, name = path.partition(".")
        return str(self.pod[part].get(name, ""))


class Localizer:
    """Rewrites the mount paths and listening addresses in an argument, a variable or a config file."""

    def __init__(self, paths: Mapping[str, Path], address: PodAddress) -> None:
        self._paths = paths
        self._address = address
        longest_first = "|".join(re.escape(path) for path in sorted(paths, key=len, reverse=True) if path) or "(?!)"
        self._mount = re.compile(rf"(?:(?<![\w./-])|(?<=file://))(?:{longest_first})(?![\w.-])")

    def __call__(self, text: str) -> str:
        text = _ANY_ADDRESS.sub(self._address.ip, _OWN_LOOPBACK.sub(self._address.private, text))
        return self._mount.sub(lambda match: str(self._paths[match[0]]), text)


def _text(value: bytes) -> str:
    return value.decode(errors="replace")
