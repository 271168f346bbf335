"""Adopting drift: typed fields first, patches for the rest, and a refusal for what would not render back."""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy

from controlplane.domain.adoption.draft import Draft, child, typed
from controlplane.domain.adoption.fields import TypedField, typed_field, write_field
from controlplane.domain.adoption.patches import patch_for
from controlplane.domain.adoption.resource import holder_of, resource_field
from controlplane.domain.differences import differences
from controlplane.domain.drift import Drift
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.ownership import MARKS
from controlplane.domain.paths import Path, format_path, parse_path, set_value
from controlplane.domain.redaction import REDACTED
from controlplane.domain.rendering import Place, Rendered
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets.kserve.adoption import role_field
from controlplane.domain.targets.kserve.terms import TEMPLATE_ANNOTATION

Gaps = set[tuple[Key, Path]]


def adopted_document(text: str, drift: Sequence[Drift], place: Place, render: Callable[[str], Rendered]) -> str:
    """`render` has the service's own preset, defaults and place."""
    if refusals := [_problem((each.kind, each.name), each.path, why) for each in drift if (why := _obstacle(each))]:
        raise InvalidInput.of(refusals, code="cannot_adopt")
    adoption = _Adoption(text, drift, render)
    adoption.write_typed_fields(place)
    adoption.write_patches()
    if adoption.gaps:
        reasons = [
            (key, format_path(path), adoption.reasons.get(key, "it does not render back"))
            for key, path in adoption.gaps
        ]
        raise InvalidInput.of([_problem(*each) for each in sorted(reasons)], code="cannot_adopt")
    return adoption.text


class _Adoption:
    def __init__(self, text: str, drift: Sequence[Drift], render: Callable[[str], Rendered]) -> None:
        self.text, self._render = text, render
        rendered = render(text)
        self._workloads = {(each.kind, each.name): each for each in rendered.workloads if each.kind == "Deployment"}
        self._objects = {key_of(body): body for body in rendered.objects}
        self._wanted = deepcopy(self._objects)
        for each in drift:
            set_value(self._wanted[each.kind, each.name], parse_path(each.path), each.live)
        self.gaps = self._gaps_in(self._objects)
        self.reasons: dict[Key, str] = {}

    def write_typed_fields(self, place: Place) -> None:
        """A field's differences go in together, since a request and its limit, say, are checked against each other."""
        groups: dict[tuple[Key, str | None, TypedField], list[Path]] = {}
        for key, path in sorted(self.gaps, key=str):
            if found := self._typed_field(key, path):
                groups.setdefault((key, *found), []).append(path)
        for (key, role_name, field), paths in groups.items():
            draft = Draft(self.text)
            role = (
                draft.role(ROLE_KEYS[role_name], (field.name,), place) if role_name else holder_of(field, draft, place)
            )
            write_field(role, field, paths, self._objects[key], self._wanted[key])
            self._keep_if_right(draft, key, paths)

    def _typed_field(self, key: Key, path: Path) -> tuple[str | None, TypedField] | None:
        """The role and its field. The operator's resource is shaped like the document, so it needs no role."""
        if key[0] == SERVICE_KIND:
            field = resource_field(path)
            return (None, field) if field else None
        if workload := self._workloads.get(key):
            field = typed_field(path, workload.container)
            return (workload.role, field) if field else None
        found = role_field(key[0], path)
        return (found[0], TypedField(*found[1:])) if found else None

    def write_patches(self) -> None:
        # Patches apply to what the operator makes of a resource, never to the resource itself.
        for key in sorted({key for key, _ in self.gaps if key[0] != SERVICE_KIND}):
            paths = sorted((path for other, path in self.gaps if other == key), key=str)
            # One by one if they fail together, so that the refusal names only what is at fault.
            if not self._patch(key, paths):
                for path in paths:
                    self._patch(key, [path])

    def _patch(self, key: Key, paths: list[Path]) -> bool:
        draft = Draft(self.text)
        has_siblings = sum(kind == key[0] for kind, _ in self._objects) > 1
        patch = patch_for(paths, self._objects[key], self._wanted[key])
        entry = {"kind": key[0], **({"name": key[1]} if has_siblings else {}), "patch": patch}
        child(draft.spec, "patches", []).append(typed(entry))
        return self._keep_if_right(draft, key, paths)

    def _keep_if_right(self, draft: Draft, key: Key, paths: list[Path]) -> bool:
        text = draft.text()
        try:
            objects = {key_of(body): body for body in self._render(text).objects}
        except InvalidInput as error:
            self.reasons[key] = f"the document would be refused ({error.problems[0].message})"
            return False
        gaps = self._gaps_in(objects)
        if key not in objects or not gaps <= self.gaps - {(key, path) for path in paths}:
            return False
        self.text, self.gaps, self._objects = text, gaps, self._objects | objects
        return True

    def _gaps_in(self, objects: dict[Key, JsonObject]) -> Gaps:
        """Objects may come and go with a setting, as a disruption budget does with the replica count."""
        both = objects.keys() & self._wanted.keys()
        gaps = {(key, each.path) for key in both for each in differences(objects[key], self._wanted[key])}
        # That hash follows from the rest.
        return {(key, path) for key, path in gaps if path[-1] != TEMPLATE_ANNOTATION}


def _obstacle(drift: Drift) -> str | None:
    if not drift.path:
        return "the object is gone or is no longer this service's; to do without it, delete the service"
    path = parse_path(drift.path)
    if path[-1] in (*MARKS, "managedFields"):
        return "that is Modelward's own mark"
    if REDACTED in json.dumps(drift.live):
        return "it holds a credential, and Modelward stores none; put that in a Secret and refer to it"
    if drift.kind == "ConfigMap":
        return "the file is written from the document; put the setting in runtimeConfig or monitoring"
    if path[-1] in ("env", "initContainers"):
        return "the list is in another order, or repeats a name; make that edit in the document"
    return None


def _problem(key: Key, path: str, reason: str) -> Problem:
    return Problem(f"Cannot adopt this on {'/'.join(key)}: {reason}. Revert it, or edit the document.", path or None)
