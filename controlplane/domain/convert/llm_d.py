"""Converts an llm-d ModelService with its base config. The result is a service of Modelward's own, with new pods."""

import re
from copy import deepcopy
from typing import Any

from controlplane.domain.convert.job import Job
from controlplane.domain.convert.lifting import role_and_patch
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, blaming, document_of, read_back, service_name
from controlplane.domain.convert.shapes import base_deployment_faults
from controlplane.domain.documents.text import Piece
from controlplane.domain.documents.tree import TreeReader, field_name
from controlplane.domain.invocation import server_of
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.layers.merging import ROLE_KEYS, merge_members
from controlplane.domain.layers.stack import SPLIT_ROLES, runs_a_shell
from controlplane.domain.model_sources import MODEL_DIRECTORY
from controlplane.domain.paths import set_value, value_at
from controlplane.domain.render import render
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.spec.free_form import kubernetes_value
from controlplane.domain.spec.scalars import FieldError

_ACTION = re.compile(r"\{\{-?(.{0,200}?)-?\}\}")
_PORT = re.compile(r'"([^"]+)"\s*\|\s*getPort|getPort\s+"([^"]+)"')
_SIDECAR = re.compile(r"routing-sidecar|disagg-sidecar")
_NO_PICKER = "Modelward runs no endpoint picker; run your own, and name it in routing.endpointPicker"
_LEFT_OUT: dict[tuple[str, ...], str] = {
    ("endpointPicker",): _NO_PICKER,
    ("modelArtifacts", "size"): "Modelward's cache has no limit of its own",
    **{
        (role, "parallelism"): "llm-d never read it; set parallelism in the role if you mean it" for role in SPLIT_ROLES
    },
}
_BASE_LEFT_OUT = {
    **dict.fromkeys(("eppDeployment", "eppService"), _NO_PICKER),
    **dict.fromkeys(("prefillService", "decodeService"), "Modelward makes a Service for each role"),
    **dict.fromkeys(("httpRoute", "inferencePool"), "Modelward makes it from routing"),
    "inferenceModel": "that kind no longer exists",
}


def is_base_config(manifest: Manifest) -> bool:
    return manifest.kind == "ConfigMap" and any(manifest.text("data", ROLE_KEYS[role]) for role in SPLIT_ROLES)


def convert_model_service(job: Job, manifest: Manifest) -> Converted:
    return _ModelService(job, manifest).convert()


class _ModelService:
    def __init__(self, job: Job, manifest: Manifest) -> None:
        self._job, self._manifest = job, manifest
        self._name, body = service_name(manifest.name), deepcopy(manifest.body)
        job.take_credentials_from(manifest, body, self._name)
        self._spec = body["spec"]
        self._base = self._find_base()

    def convert(self) -> Converted:
        own, base = self._spec, self._base
        roles = [role for role in SPLIT_ROLES if role in own or (base and base.text("data", ROLE_KEYS[role]))]
        is_split = "prefill" in roles
        gateway: JsonObject = next(iter(own["routing"].get("gatewayRefs", ())), {})
        spec = {
            "runtime": "vllm",
            "modelId": own["routing"]["modelName"],
            "modelUri": own["modelArtifacts"]["uri"],
            "modelSecret": own["modelArtifacts"].get("authSecretName"),
            "routing": present({"gateway": pick(gateway, "name", "namespace", "sectionName")}),
            "patches": [],
        }
        for role in roles:
            values, patch = role_and_patch(*self._template(role))
            spec[ROLE_KEYS[role if is_split else "server"]] = values | pick(own.get(role, {}), "replicas")
            named = {"name": f"{self._name}-{role}"} if is_split else {}
            spec["patches"] += [{"kind": "Deployment", **named, "patch": patch}] if patch else []
        self._explain()
        data = document_of({"name": self._name, "namespace": self._manifest.namespace}, spec)
        with blaming(self._manifest.problem, data):
            warnings = render(read_back(data)).warnings
        self._job.notes += [
            self._manifest.problem(f"in the document, {each.field}: {each.message}") for each in warnings
        ]
        return Converted(data)

    def _find_base(self) -> Manifest | None:
        if (name := value_at(self._spec, ("baseConfigMapRef", "name"))) is None:
            return None
        if base := self._job.neighbourhood.config_map(
            name, value_at(self._spec, ("baseConfigMapRef", "namespace")) or self._manifest.namespace
        ):
            self._job.used.add(base)
            return base
        why = (
            f"the ConfigMap {name} is not in the input, so Modelward's defaults stand in for its image, resources and "
            "flags; to keep those, put it in the same file, after a line with ---"
        )
        self._job.leave_out(self._manifest, why, "spec", "baseConfigMapRef")
        return None

    def _template(self, role: str) -> tuple[JsonObject, JsonObject]:
        """The role's pod as llm-d would merge it, and its server, without what Modelward supplies."""
        template = self._base_template(role)
        own, pod = self._expanded(self._spec.get(role, {}), role), template.setdefault("spec", {})
        for field in ("containers", "initContainers"):
            pod[field] = _merged_containers(pod.get(field, []), own.get(field, []))
            if sidecars := [each for each in pod[field] if _SIDECAR.search(each.get("image", ""))]:
                pod[field] = [each for each in pod[field] if each not in sidecars]
                message = "llm-d's routing sidecar is left out: Modelward adds its own to a disaggregated service"
                self._job.notes.append(self._manifest.problem(message, ("spec", role)))
        if wanted := own.get("acceleratorTypes"):
            rule = {"key": wanted["labelKey"], "operator": "In", "values": wanted["labelValues"]}
            required = ("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
            set_value(pod, required, {"nodeSelectorTerms": [{"matchExpressions": [rule]}]})
        pod["containers"] = pod["containers"] or [{"name": "vllm"}]
        server = server_of(pod)[0]
        # The ports follow the flags, and the model comes from modelUri.
        server.pop("ports", None)
        if not runs_a_shell(server):
            server["args"] = RUNTIMES["vllm"].style.without(server.get("args", []), ["model"])
            set_value(
                server, ("command",), None if server.get("command") == ["vllm", "serve"] else server.get("command")
            )
        return template, server

    def _base_template(self, role: str) -> JsonObject:
        base, location = self._base, ("data", ROLE_KEYS[role])
        if base is None or (text := base.text(*location)) is None:
            return {}
        tree, _, problems = TreeReader(allows_repeats=True).read(Piece(self._fill_in(text, base, location), 1))
        try:
            spec = kubernetes_value(value_at(tree, ("spec",)) or {})
            faults = [f"{field_name(at)}: {message}" for at, message in base_deployment_faults(spec)]
        except FieldError as error:
            faults = [f"{field_name(at)}: {message}" for at, message in error.faults]
        if causes := [*map(str, problems), *faults]:
            raise base.refusal(f"its Deployment cannot be read: {causes[0]}", location)
        for field in sorted(spec.keys() - {"template"}):
            self._job.notes.append(
                base.problem(f"its {field} is left out; set it in the role if you need it", location)
            )
        holder = {"data": {ROLE_KEYS[role]: spec.get("template", {})}}
        self._job.take_credentials_from(base, holder, self._name)
        template: JsonObject = holder["data"][ROLE_KEYS[role]]
        return template

    def _expanded(self, value: Any, role: str) -> Any:
        if isinstance(value, dict):
            return {key: self._expanded(child, role) for key, child in value.items()}
        if isinstance(value, list):
            return [self._expanded(child, role) for child in value]
        return self._fill_in(value, self._manifest, ("spec", role)) if isinstance(value, str) else value

    def _fill_in(self, text: str, source: Manifest, location: tuple[str, ...]) -> str:
        """The Go templates that llm-d's base configs use: variables, and getPort."""
        routing, artifacts = self._spec["routing"], self._spec["modelArtifacts"]
        path = artifacts["uri"].partition("://")[2]
        ports = {each["name"]: str(each["port"]) for each in routing.get("ports", ())}
        values = {
            ".ModelServiceName": self._manifest.name,
            ".ModelServiceNamespace": self._manifest.namespace,
            ".ModelName": routing["modelName"],
            ".SanitizedModelName": service_name(routing["modelName"]),
            ".HFModelName": path,
            ".ModelPath": path.partition("/")[2],
            ".MountedModelPath": path if artifacts["uri"].startswith("hf://") else MODEL_DIRECTORY,
            ".AuthSecretName": artifacts.get("authSecretName"),
        }

        def value_of(action: re.Match[str]) -> str:
            port = _PORT.fullmatch(action[1].strip())
            if (value := ports.get(port[1] or port[2]) if port else values.get(action[1].strip())) is None:
                remedy = "add that port to the ModelService's routing.ports" if port else "put its value there"
                raise source.refusal(f"the template {action[0]} cannot be filled in; {remedy}", location)
            return str(value)

        return _ACTION.sub(value_of, text)

    def _explain(self) -> None:
        job, manifest = self._job, self._manifest
        for path, why in _LEFT_OUT.items():
            if value_at(self._spec, path) is not None:
                job.leave_out(manifest, why, "spec", *path)
        if self._spec.get("decoupleScaling"):
            job.leave_out(manifest, "set autoscaling in the roles instead", "spec", "decoupleScaling")
        for index in range(1, len(self._spec["routing"].get("gatewayRefs", ()))):
            job.leave_out(manifest, "routing takes one gateway", "spec", "routing", "gatewayRefs", index)
        if base := self._base:
            for key in sorted(base.body.get("data", {}).keys() - set(ROLE_KEYS.values())):
                job.leave_out(base, _BASE_LEFT_OUT.get(key, "apply it yourself if you still need it"), "data", key)
        message = (
            "the document makes new pods. To keep running ones, delete the ModelService with --cascade=orphan, and "
            "convert its Deployments instead"
        )
        job.notes.append(manifest.problem(message))


def _merged_containers(base: list[JsonObject], own: list[JsonObject]) -> list[JsonObject]:
    merged = {each["name"]: each for each in base}
    for container in own:
        under = merged.get(container["name"], {})
        resources = {
            side: (value_at(under, ("resources", side)) or {}) | (value_at(container, ("resources", side)) or {})
            for side in ("limits", "requests")
        }
        joined = {
            # llm-d puts the service's own arguments first.
            "args": [*container.get("args", ()), *under.get("args", ())],
            "env": merge_members("env", under.get("env", ()), container.get("env", ())),
            "resources": present(resources),
        }
        merged[container["name"]] = present(under | container | joined | {"mountModelVolume": None})
    return list(merged.values())
