"""Services as files: documents that Modelward reads back, or manifests that need no Modelward."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from controlplane.domain.adoption.draft import Draft, typed
from controlplane.domain.custom_resource.children import passed_on
from controlplane.domain.documents import dump_yaml, read_documents
from controlplane.domain.json_types import JsonObject

_BLOCK_METADATA = re.compile(r"^metadata: *\n( +)name: *[\w'\"-]+ *(?:#.*)?\n", re.MULTILINE)
_NAME_LENGTH = 63


@dataclass(frozen=True)
class ExportedPreset:
    """`outdated_version` is the number of a version that is not the preset's present one."""

    name: str
    team: str | None
    document: str
    outdated_version: int | None = None


@dataclass(frozen=True)
class ExportedService:
    namespace: str
    document: str
    preset: ExportedPreset | None


def as_documents(services: Sequence[ExportedService]) -> str:
    """Each document spells out what its place chose for it: the namespace, and a default preset."""
    names = _preset_names(service.preset for service in services if service.preset)
    texts = [_edited(preset.document, {"name": name, "team": preset.team}) for preset, name in names.items()]
    for service in services:
        preset_name = names[service.preset] if service.preset else None
        texts.append(_edited(service.document, {"namespace": service.namespace}, preset_name))
    return "---\n".join(text.removesuffix("\n") + "\n" for text in texts)


def as_manifests(objects: Iterable[JsonObject]) -> str:
    """The operator's resource gives way to the objects that the operator makes of it."""
    plain = (each for body in objects for each in passed_on([body]).values() or [body])
    return "---\n".join(map(dump_yaml, plain))


def as_archive(files: Mapping[str, str]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return output.getvalue()


def _preset_names(presets: Iterable[ExportedPreset]) -> dict[ExportedPreset, str]:
    """A file holds one preset of a name. An old version gets another, or posting it would undo the later edits."""
    names: dict[ExportedPreset, str] = {}
    for preset in sorted(set(presets), key=lambda each: (each.outdated_version or 0, each.team or "", each.name)):
        version = f"-v{preset.outdated_version}" if preset.outdated_version else ""
        endings = [version, *(f"{version}-{number}" for number in range(2, len(names) + 2))]
        candidates = (preset.name[: _NAME_LENGTH - len(ending)] + ending for ending in endings)
        names[preset] = next(name for name in candidates if name not in names.values())
    return names


def _edited(text: str, metadata: Mapping[str, str | None], preset: str | None = None) -> str:
    document = read_documents(text)[0]
    changes = {key: value for key, value in metadata.items() if value and getattr(document, key) != value}
    if preset == document.preset:
        if not changes:
            return text
        # The usual case, and many times faster than a draft.
        if changes.keys() == {"namespace"} and "namespace" not in text and (name := _BLOCK_METADATA.search(text)):
            return f"{text[: name.end()]}{name[1]}{dump_yaml(changes)}{text[name.end() :]}"
    draft = Draft(text)
    draft.metadata.update(typed(changes))
    if preset != document.preset:
        draft.spec["preset"] = typed(preset)
    return draft.text()
