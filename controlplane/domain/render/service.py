"""The steps of one rendering: choose the runtime and roles, merge, resolve each role, build, patch."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from controlplane.domain.documents import Document
from controlplane.domain.errors import InvalidInput
from controlplane.domain.flags import FlagStyle
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS, merge_all
from controlplane.domain.layers.origins import Report, effective_values
from controlplane.domain.layers.stack import SINGLE_ROLE, SPLIT_ROLES, Layer, by_role, split_roles_in, written_layers
from controlplane.domain.model_sources import Model, check_uri, locate_model
from controlplane.domain.render.checks import check_service, warn_about_rollouts
from controlplane.domain.render.patches import apply_patches
from controlplane.domain.render.restarts import restart_layers, without_restart
from controlplane.domain.render.roles import resolve_role
from controlplane.domain.render.settling import LayeredService
from controlplane.domain.rendering import Place, PresetLayer, Rendered, Workload
from controlplane.domain.runtimes import LATEST_DEFAULTS_VERSION, RUNTIMES
from controlplane.domain.runtimes.base import Runtime
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets import TARGETS
from controlplane.domain.targets.base import Order
from controlplane.domain.targets.imported import build_imported
from controlplane.domain.targets.resolved import ResolvedService

MAX_ARGUMENTS = 1000
_OFFLINE = Place()


def render(
    document: Document, place: Place = _OFFLINE, preset: PresetLayer | None = None, defaults_version: int | None = None
) -> Rendered:
    version = LATEST_DEFAULTS_VERSION if defaults_version is None else defaults_version
    _check_inputs(document, preset, version)
    report = Report(document, preset.name if preset else None)
    spec, preset_spec = _plain([document.spec, preset.spec if preset else {}])
    written = [*written_layers(spec, preset_spec, place), *restart_layers(place)]
    report.trace(written, FlagStyle())
    runtime, roles = _choose(spec, preset_spec, report)
    omitted = _omitted_role(spec, report)
    layers = by_role(written, roles, runtime, omitted)
    report.trace(layers, runtime.style)
    _check_size(layers, roles, report)

    shared = _shared_defaults(document, runtime)
    merged = merge_all([shared, *(layer.values for layer in layers)], runtime.style)
    target, is_imported = TARGETS[merged["target"]], "imported" in merged
    if not is_imported and (defaults := target.defaults(merged, runtime, roles)):
        layers = [Layer("defaults", defaults), *layers]
        merged = merge_all([shared, *(layer.values for layer in layers)], runtime.style)
    layered = LayeredService(
        runtime, layers, merged, Model() if is_imported else _model(merged, runtime, report), report
    )
    resolved = tuple(resolve_role(layered, role) for role in roles)
    effective = merged | {role.key: role.values for role in resolved}
    service = ResolvedService(
        name=document.name,
        labels=document.labels,
        annotations=document.annotations,
        place=replace(place, namespace=place.namespace or document.namespace),
        runtime=runtime,
        spec=effective,
        model=layered.model,
        roles=resolved,
    )
    if not is_imported:
        check_service(service, report)
    report.stop_if_refused()

    def patched(objects: list[JsonObject], workloads: Sequence[Workload]) -> list[JsonObject]:
        result = apply_patches(_plain(objects), written, workloads, report)
        report.stop_if_refused()
        return result

    build = build_imported if is_imported else target.build
    built = build(Order(service, document, preset, version, written, merged, report, patched))
    report.stop_if_refused()
    effective = _plain(without_restart(effective | built.effective))
    warn_about_rollouts(built.objects, built.workloads, effective, report)
    return Rendered(
        runtime=runtime.name,
        defaults_version=version,
        effective_spec=effective,
        values=effective_values(effective, layers, runtime.style),
        objects=tuple(built.objects),
        workloads=built.workloads,
        warnings=tuple(dict.fromkeys(report.warnings)),
    )


def _plain(value: Any) -> Any:
    """A copy that shares nothing, in an order that does not depend on how it was written or stored."""
    return json.loads(json.dumps(value, sort_keys=True))


def _check_inputs(document: Document, preset: PresetLayer | None, version: int) -> None:
    if document.kind != SERVICE_KIND:
        problem = document.problem("a preset has no objects of its own; name it in a service's spec.preset", "kind")
    elif document.preset and preset is None:
        message = f"there is no preset {document.preset}; add it to the file, or correct the name"
        problem = document.problem(message, "spec.preset")
    elif not 1 <= version <= LATEST_DEFAULTS_VERSION:
        problem = document.problem(f"version {version} of the runtime defaults is not known; upgrade Modelward", "spec")
    else:
        return
    raise InvalidInput.of([problem])


def _choose(spec: JsonObject, preset: JsonObject, report: Report) -> tuple[Runtime, tuple[str, ...]]:
    name = spec.get("runtime") or preset.get("runtime")
    # A preset's roles decide only for a document that says nothing about its pods.
    follows_preset = "deployment" not in spec and name in (None, "vllm")
    is_split = bool(split_roles_in(spec) or (follows_preset and split_roles_in(preset)))
    if name is None and not is_split:
        report.refuse(("runtime",), f"is required; choose one of {', '.join(RUNTIMES)}")
    elif is_split and name not in (None, "vllm"):
        report.refuse(("runtime",), f"{name} cannot be split into prefill and decode; use vllm, or one deployment")
    for index, override in enumerate(spec.get("overrides", ())):
        for role in () if is_split else split_roles_in(override["spec"]):
            message = "this service has no such role; use deployment"
            report.errors.append(
                report.document.problem(message, ("spec", "overrides", index, "spec", ROLE_KEYS[role]))
            )
    report.stop_if_refused()
    if preset.get("runtime", name) != name:
        report.warn(("runtime",), f"the preset is written for {preset['runtime']}; its image and flags still apply")
    return RUNTIMES[name or "vllm"], SPLIT_ROLES if is_split else SINGLE_ROLE


def _check_size(layers: list[Layer], roles: tuple[str, ...], report: Report) -> None:
    """Each layer reads again all the flags before it, so their number must stay small."""
    for key in (ROLE_KEYS[role] for role in roles):
        if sum(len(layer.values.get(key, {}).get("args", ())) for layer in layers) > MAX_ARGUMENTS:
            report.refuse((key, "args"), f"all layers together may give at most {MAX_ARGUMENTS} arguments; remove some")
    report.stop_if_refused()


def _omitted_role(spec: JsonObject, report: Report) -> str | None:
    given = split_roles_in(spec)
    if len(given) != 1:
        return None
    (omitted,) = set(SPLIT_ROLES) - set(given)
    message = f"is left out, so it takes its defaults and the tolerations, node selector and affinity of {given[0]}"
    report.warnings.append(report.document.problem(message, ("spec", ROLE_KEYS[omitted])))
    return omitted


def _shared_defaults(document: Document, runtime: Runtime) -> JsonObject:
    return {
        "runtime": runtime.name,
        "modelId": document.name,
        "target": "deployment",
        "monitoring": {"enabled": True, "path": runtime.metrics_path},
        "drift": {"policy": "report", "ignore": []},
    }


def _model(spec: JsonObject, runtime: Runtime, report: Report) -> Model:
    uri = spec.get("modelUri")
    if uri is None and runtime.llm:
        try:
            uri = check_uri(f"hf://{spec['modelId']}")
            if spec["modelId"] == report.document.name:
                message = f"is not set, so the server downloads {spec['modelId']} from Hugging Face"
                report.warn(("modelUri",), f"{message}; set it, or set modelId to OWNER/MODEL")
        except ValueError:
            report.refuse(("modelId",), "is not a Hugging Face id such as OWNER/MODEL; correct it, or add modelUri")
    elif uri is None and not runtime.is_custom:
        report.refuse(
            ("modelUri",), "is required; write pvc://CLAIM/PATH, s3://BUCKET/PATH, or file:///PATH in the image"
        )
    if uri is None:
        # A stand-in keeps the runtime from repeating the refusal in its own words.
        return Model(repository="unknown") if runtime.llm else Model()
    if "modelSecret" in spec and uri.startswith(("pvc:", "file:")) and not report.is_inherited(("modelSecret",)):
        report.warn(("modelSecret",), "is not used, since this model needs no download")
    return locate_model(uri, spec.get("modelSecret"), reads_hub=runtime.llm)
