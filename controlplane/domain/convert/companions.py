"""Finds the Service, the autoscaler and the ConfigMaps that belong to one workload and to no other."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from controlplane.domain.convert.credentials import credential_locations
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.documents import MAX_VALUES
from controlplane.domain.documents.tree import VALUE_CHARACTERS, walk
from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS
from controlplane.domain.paths import Member, value_at
from controlplane.domain.spec.identity import front_template
from controlplane.domain.spec.imported import WORKLOAD_KINDS
from controlplane.domain.targets.imported.checks import group_labels

_USES_PODS = (*WORKLOAD_KINDS, "StatefulSet", "DaemonSet", "Job", "CronJob", "Rollout")
_CONFIG_MAP_REFERENCES = ("configMap", "configMapRef", "configMapKeyRef")
_MOST_CONFIG_MAPS = 20
_MOST_CHARACTERS = MAX_VALUES * VALUE_CHARACTERS // 4 // _MOST_CONFIG_MAPS


@dataclass
class Companions:
    service: Manifest | None = None
    autoscaler: Manifest | None = None
    config_maps: list[Manifest] = field(default_factory=list)
    is_scaled: bool = False  # by any autoscaler, even one that is left out
    readable: dict[str, JsonObject] = field(default_factory=dict)  # the data of every ConfigMap that it uses
    left_out: dict[Manifest, str] = field(default_factory=dict)

    @property
    def taken(self) -> list[Manifest]:
        return [*self.config_maps, *filter(None, [self.service, self.autoscaler])]

    @property
    def notes(self) -> list[Problem]:
        return [each.problem(f"{each.title} is left out: {why}") for each, why in self.left_out.items()]

    def file_at(self, path: str, pod: JsonObject, server: JsonObject) -> str | None:
        """The text that the server sees at a path, if one of the ConfigMaps supplies it."""
        for mount in server.get("volumeMounts", ()):
            source = value_at(pod, ("volumes", Member(mount["name"]), "configMap")) or {}
            data = self.readable.get(source.get("name", ""), {})
            for item in source.get("items") or [{"key": key, "path": key} for key in data]:
                inner = posixpath.relpath(f"/{item['path']}", f"/{mount.get('subPath', '')}")
                if posixpath.normpath(posixpath.join(mount["mountPath"], inner)) == path and ".." not in inner:
                    return data.get(item["key"])
        return None


class Neighbourhood:
    """The objects of one input. Only their raw trees are read here, so an unrelated one cannot be at fault."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._by_kind: dict[str, list[Manifest]] = {}
        self._by_label: dict[tuple[str, str], list[Manifest]] = {}
        self._config_maps: dict[str, list[Manifest]] = {}
        self._users: dict[str, list[Manifest]] = {}
        self._labels: dict[Manifest, dict[str, str]] = {}
        for each in manifests:
            self._by_kind.setdefault(each.kind, []).append(each)
            if each.kind == "ConfigMap":
                self._config_maps.setdefault(each.name, []).append(each)
            elif each.kind in _USES_PODS:
                self._labels[each] = _pod_labels(each)
                for label in self._labels[each].items():
                    self._by_label.setdefault(label, []).append(each)
                for name in _config_map_names(each):
                    self._users.setdefault(name, []).append(each)
        self._fronts: dict[Manifest, list[tuple[Manifest, list[Manifest]]]] = {}
        for service in self._by_kind.get("Service", ()):
            selected = self._selected_by(service)
            for each in selected:
                self._fronts.setdefault(each, []).append((service, selected))

    def config_map(self, name: str, namespace: str | None) -> Manifest | None:
        return next((each for each in self._config_maps.get(name, ()) if each.is_in(namespace)), None)

    def companions_of(self, workload: Manifest) -> Companions:
        found = Companions()
        self._find_service(workload, found)
        self._find_autoscaler(workload, found)
        self._find_config_maps(workload, found)
        return found

    def _near(self, workload: Manifest, *kinds: str) -> list[Manifest]:
        return [each for kind in kinds for each in self._by_kind.get(kind, ()) if each.is_in(workload.namespace)]

    def _selected_by(self, service: Manifest) -> list[Manifest]:
        selector = _texts(value_at(service.tree, ("spec", "selector"))).items()
        candidates = min((self._by_label.get(label, []) for label in selector), key=len, default=[])
        return [each for each in candidates if each.is_in(service.namespace) and selector <= self._labels[each].items()]

    def _find_service(self, workload: Manifest, found: Companions) -> None:
        for service, selected in sorted(self._fronts.get(workload, ()), key=lambda each: each[0].name != workload.name):
            if service.owner:
                found.left_out[service] = f"it belongs to the {service.owner}"
            elif len(selected) > 1:
                found.left_out[service] = "it leads to several workloads; keep applying it yourself"
            elif found.service:
                found.left_out[service] = (
                    f"a service has one, here {found.service.name}; keep applying this one yourself"
                )
            else:
                found.service = service

    def _find_autoscaler(self, workload: Manifest, found: Companions) -> None:
        for each in self._near(workload, *AUTOSCALER_KINDS):
            target = ("spec", "scaleTargetRef")
            if (
                each.text(*target, "name") != workload.name
                or (each.text(*target, "kind") or "Deployment") != workload.kind
            ):
                continue
            found.is_scaled = True
            if each.kind == "HorizontalPodAutoscaler" and not each.owner and not found.autoscaler:
                found.autoscaler = each
            else:
                found.left_out[each] = "it goes on scaling the workload, whose document therefore has no replicas"

    def _find_config_maps(self, workload: Manifest, found: Companions) -> None:
        for name in sorted(_config_map_names(workload)):
            if (each := self.config_map(name, workload.namespace)) is None:
                continue
            content = {field: _texts(each.tree.get(field)) for field in ("data", "binaryData")}
            found.readable[name] = content["data"]
            if each.owner or name == "kube-root-ca.crt":
                why = f"it belongs to the {each.owner or 'cluster'}"
            elif sum(user.is_in(each.namespace) for user in self._users[name]) > 1:
                why = "other workloads use it too"
            elif len(str(content)) > _MOST_CHARACTERS or len(found.config_maps) == _MOST_CONFIG_MAPS:
                why = "it would make the document too large"
            elif credential_locations(content):
                why = "it seems to hold a credential, which belongs in a Secret"
            elif content["binaryData"]:
                why = "its binaryData cannot be checked for credentials"
            else:
                found.config_maps.append(each)
                continue
            found.left_out[each] = f"{why}. The pods still refer to it, so it must exist in the namespace"


def missing_config_maps(workload: Manifest, found: Companions) -> list[str]:
    return sorted(_config_map_names(workload) - found.readable.keys())


def _pod_labels(workload: Manifest) -> dict[str, str]:
    added = group_labels(workload.name) if workload.kind == "LeaderWorkerSet" else {}
    return _texts(value_at(front_template(workload.tree), ("metadata", "labels"))) | added


def _config_map_names(workload: Manifest) -> set[str]:
    references = (node for at, node in walk(workload.tree.get("spec")) if at and at[-1] in _CONFIG_MAP_REFERENCES)
    return {name for each in references if (name := _texts(each).get("name"))}


def _texts(mapping: object) -> dict[str, str]:
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    return {key: str(value) for key, value in pairs if isinstance(value, str)}
