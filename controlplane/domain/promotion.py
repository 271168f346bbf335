"""One place's document, edited for another place that keeps what is its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.comments import CommentedMap

from controlplane.domain.adoption.draft import Draft, child, typed
from controlplane.domain.content import LOCAL_TO_ROLE, LOCAL_TO_SPEC, SCALE, SCHEDULING
from controlplane.domain.documents import Document, read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.flags import FlagStyle
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS, merge_all
from controlplane.domain.layers.stack import SPLIT_ROLES, by_role, split_roles_in, written_layers
from controlplane.domain.rendering import Place
from controlplane.domain.runtimes import RUNTIMES

# Where a field is: in a role, or with None in the spec itself.
Field = tuple[str | None, str]


@dataclass(frozen=True)
class Promoted:
    text: str
    # The fields in which the place differs from the promoted document, and goes on differing.
    kept: tuple[str, ...] = ()
    # The fields that the place's own overrides set, and that the promoted document now decides.
    dropped: tuple[str, ...] = ()


def promoted_document(
    text: str, present: str | None, *, source: Place, target: Place, preset: JsonObject, roles: tuple[str, ...]
) -> Promoted:
    """`present` is the target's own document, if it has one. `preset` and `roles` are those of the result."""
    document = read_documents(text)[0]
    if document.namespace not in (None, target.namespace):
        draft = Draft(text)
        draft.metadata["namespace"] = typed(target.namespace)
        text = draft.text()
    if present is None:
        return Promoted(text)
    promotion = _Promotion(text, read_documents(present)[0], source, target, preset, roles)
    promotion.keep_imported_names()
    for group in (SCALE, *((field,) for field in SCHEDULING)):
        promotion.keep_placement(group)
    dropped = promotion.keep_local_overrides(document)
    return Promoted(promotion.text, tuple(dict.fromkeys(promotion.kept)), dropped)


class _Promotion:
    def __init__(
        self, text: str, present: Document, source: Place, target: Place, preset: JsonObject, roles: tuple[str, ...]
    ) -> None:
        self.text, self._spec = text, read_documents(text)[0].spec
        self._present, self._source, self._target, self._preset, self._roles = present, source, target, preset, roles
        self._keys = [ROLE_KEYS[role] for role in roles]
        self.kept: list[str] = []

    def keep_imported_names(self) -> None:
        """They are the names and the selector of objects that exist, so no other place's would do."""
        own = self._present.spec.get("imported")
        if own is not None and self._spec.get("imported") not in (None, own):
            draft = self._draft()
            draft.spec["imported"] = typed(own)
            self._accept(draft)

    def keep_placement(self, group: Sequence[str]) -> None:
        """Both sides are read over the same preset, so a new version's scheduling is promoted like all else in it."""
        wanted = self._placed(self._present.spec, self._preset, group)
        if self._placed(self._spec, self._preset, group) == wanted:
            return
        # Only what the document says itself is written, so that the preset's values stay the preset's.
        own = wanted if group == SCALE else self._placed(self._present.spec, {}, group)
        # An override can add and replace, but not take away. Failing that, the source's values make room.
        attempts = [(False, own), (True, own)]
        if "tolerations" in group:
            # For a place that drops or reorders some of the preset's.
            attempts.append((False, {key: {**each, "remove": {"tolerations": ["*"]}} for key, each in wanted.items()}))
        for makes_room, values in attempts:
            draft = self._draft()
            if makes_room:
                self._make_room(draft, group)
            self._write(draft, group, values)
            if self._placed(read_documents(draft.text())[0].spec, self._preset, group) == wanted:
                self._accept(draft)
                self.kept += [field for field in group if any(field in role for role in wanted.values())] or group
                return
        remedy = "Write out both roles in it" if len(split_roles_in(self._spec)) == 1 else "Edit the service there"
        message = f"{self._target.cluster} cannot keep its own {group[0]} in this document. {remedy}."
        raise InvalidInput.of([Problem(message, "clusters")], code="cannot_promote")

    def keep_local_overrides(self, promoted: Document) -> tuple[str, ...]:
        """Where the promoted document has its own word for this place, that holds. Returns what is not kept."""
        decided = self._overridden(promoted.spec)
        draft, dropped, carried = self._draft(), [], []
        for (key, field), value in self._overridden(self._present.spec).items():
            if (key, field) in decided or (key and field in (*SCALE, *SCHEDULING)):
                continue
            fits = key in (None, "deployment", *self._keys)
            if fits and field in (LOCAL_TO_ROLE if key else LOCAL_TO_SPEC):
                override = self._override(draft)
                (child(override, key, {}) if key else override)[field] = typed(value)
                carried.append(field)
            else:
                dropped.append(f"{key}.{field}" if key else field)
        if carried:
            self._accept(draft)
            self.kept += carried
        return tuple(dropped)

    def _draft(self) -> Draft:
        """An edit must reach one part only, so the parts that are edited share nothing through anchors."""
        draft = Draft(self.text)
        specs = [draft.spec, *(_unshared(override, "spec") for override in self._applying(draft.spec))]
        for spec in specs:
            for key in ROLE_KEYS.values():
                if spec.get(key):
                    _unshared(spec, key)
        return draft

    def _accept(self, draft: Draft) -> None:
        self.text = draft.text()
        self._spec = read_documents(self.text)[0].spec

    def _placed(self, spec: JsonObject, preset: JsonObject, group: Sequence[str]) -> dict[str, JsonObject]:
        """What each role's fields come to in the target."""
        given = split_roles_in(spec)
        omitted = next(role for role in SPLIT_ROLES if role not in given) if len(given) == 1 else None
        layers = by_role(written_layers(spec, preset, self._target), self._roles, RUNTIMES["custom"], omitted)
        merged = merge_all((layer.values for layer in layers), FlagStyle())
        default = {"replicas": 1} if group == SCALE else {}
        roles = {key: merged.get(key, {}) for key in self._keys}
        return {
            key: {field: role[field] for field in group if role.get(field) not in (None, [], {})} or default
            for key, role in roles.items()
        }

    def _write(self, draft: Draft, group: Sequence[str], values: dict[str, JsonObject]) -> None:
        if not any(values.values()):
            return
        override = self._override(draft)
        first = values[self._keys[0]]
        for key in ROLE_KEYS.values():
            _take(override, key, group)
        for key, fields in ({"deployment": first} if all(v == first for v in values.values()) else values).items():
            for field, value in fields.items():
                role = child(override, key, {})
                role[field] = typed(value) if field != "remove" else {**role.get("remove", {}), **typed(value)}
        for key in ROLE_KEYS.values():
            if key in override and not override[key]:
                del override[key]

    def _override(self, draft: Draft) -> JsonObject:
        """The spec of the target cluster's override, which must be the last that applies there."""
        last = next(reversed(self._applying(draft.spec)), None)
        if last is None or last.get("cluster") is None:
            last = {"cluster": typed(self._target.cluster), "spec": {}}
            if self._source.cluster == self._target.cluster:
                last = {"environment": typed(self._target.environment), **last}
            child(draft.spec, "overrides", []).append(last)
        spec: JsonObject = child(last, "spec", {})
        return spec

    def _make_room(self, draft: Draft, group: Sequence[str]) -> None:
        """The source's values become an override for the source, with their comments, so that nothing typed is lost."""
        for override in self._applying(draft.spec):
            for key in ROLE_KEYS.values():
                _take(override["spec"], key, group)
        moved = {key: _take(draft.spec, key, group) for key in ROLE_KEYS.values()}
        name = next((n for n in ("cluster", "environment") if getattr(self._source, n) != getattr(self._target, n)), "")
        if name and (spec := {key: fields for key, fields in moved.items() if fields}):
            child(draft.spec, "overrides", []).insert(0, {name: typed(getattr(self._source, name)), "spec": spec})

    def _applying(self, spec: JsonObject) -> list[JsonObject]:
        return list(filter(self._target.matches, spec.get("overrides") or []))

    def _overridden(self, spec: JsonObject) -> dict[Field, Any]:
        specs = [override["spec"] for override in self._applying(spec)]
        fields: dict[Field, Any] = {}
        for key, value in merge_all(specs, FlagStyle()).items():
            fields |= (
                {(key, name): value[name] for name in value} if key in ROLE_KEYS.values() else {(None, key): value}
            )
        return fields


def _unshared(holder: JsonObject, key: str) -> JsonObject:
    node = holder[key]
    if node.anchor.value or node.merge:
        holder[key] = node = CommentedMap(typed(node))
    unshared: JsonObject = node
    return unshared


def _take(spec: JsonObject, key: str, group: Sequence[str]) -> JsonObject:
    """Removes the fields from a role, and returns them with their comments."""
    role, taken = spec.get(key) or {}, CommentedMap()
    for field in [field for field in role if field in group]:
        if isinstance(role, CommentedMap) and field in role.ca.items:
            taken.ca.items[field] = role.ca.items.pop(field)
        taken[field] = role.pop(field)
    if "tolerations" in group and (removed := (role.get("remove") or {}).get("tolerations")):
        taken["remove"] = {"tolerations": removed}
        role["remove"] = {field: names for field, names in role["remove"].items() if field != "tolerations"}
        if not role["remove"]:
            del role["remove"]
    return taken
