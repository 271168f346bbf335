"""A preset as a KServe ClusterServingRuntime. It needs no other object, so it works in every namespace."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from controlplane.domain.documents import Document, dump_yaml, read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.model_sources import MODEL_DIRECTORY
from controlplane.domain.paths import Member, value_at
from controlplane.domain.render import render
from controlplane.domain.rendering import PresetLayer, Rendered
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.runtimes.base import CONFIG_DIRECTORY
from controlplane.domain.spec.document import PRESET_KIND, SERVICE_KIND
from controlplane.domain.targets import pod_templates
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.kserve.inference_service import metrics_annotations
from controlplane.domain.targets.kserve.pods import declare_one_port, mount_files, move_security_to_server

# Rendered under this name, which then gives way to KServe's placeholder for the InferenceService's.
_STAND_IN = "modelward-stand-in"
_PLACEHOLDER = "{{.Name}}"
# Apart from a service's own files, since its volume would replace one of the same name.
_VOLUME, _DIRECTORY = "modelward-runtime", "/etc/modelward-runtime"
_LEFT_OUT = "Left out, since a serving runtime cannot hold it"
_MODEL_FILES = {"llama.cpp": "/model.gguf"}

_SPEC_FIELDS = ("monitoring", "runtimeConfig", "deployment")
_POD_FIELDS = ("affinity", "containers", "imagePullSecrets", "nodeSelector", "schedulerName", "tolerations", "volumes")
_ROLE_FIELDS_OF_SERVICES = (
    *("replicas", "autoscaling", "strategy", "minReadySeconds", "progressDeadlineSeconds", "disruptionBudget"),
)
_RENDERED_ANYWAY = {"automountServiceAccountToken": False, "enableServiceLinks": False}


@dataclass(frozen=True)
class ServingRuntime:
    body: JsonObject
    left_out: tuple[str, ...]  # what a serving runtime cannot hold

    @property
    def name(self) -> str:
        return str(self.body["metadata"]["name"])

    @property
    def text(self) -> str:
        notes = [f"# {_LEFT_OUT}: {each}\n" for each in self.left_out]
        return "".join([*notes, dump_yaml(self.body)])


def serving_runtime_for(preset: PresetLayer, runtime: str | None = None) -> ServingRuntime:
    """`runtime` is for a preset that names none. It then becomes part of the name."""
    own = preset.spec.get("runtime")
    runtime = runtime or own
    if runtime not in RUNTIMES or own not in (None, runtime):
        remedy = f"It is written for {own}" if own else f"It names no runtime, so choose one of {', '.join(RUNTIMES)}"
        raise InvalidInput.at("runtime", f"A serving runtime is for one model server. {remedy}.")
    spec, left_out = _split(preset.spec)
    template = _template(_render(replace(preset, spec=spec), runtime))
    pod, stock = template["spec"], RUNTIMES[runtime].kserve
    left_out += [f"the pod's {key}" for key in pod if key not in _POD_FIELDS and pod[key] != _RENDERED_ANYWAY.get(key)]
    model_format = value_at(preset.spec, ("kserve", "modelFormat")) or stock.model_format or runtime
    body = {
        "apiVersion": "serving.kserve.io/v1alpha1",
        "kind": "ClusterServingRuntime",
        "metadata": {"name": preset.name if own else f"{preset.name}-{runtime}"},
        "spec": {
            # Chosen by name only, so that applying it moves nobody's service to another server.
            "supportedModelFormats": [{"name": model_format, "autoSelect": False}],
            "protocolVersions": [stock.protocol or "v1"],
            **present(template["metadata"]),
            **pick(pod, *_POD_FIELDS),
        },
    }
    return ServingRuntime(body, tuple(left_out))


def serving_runtimes_in(documents: Sequence[Document]) -> tuple[list[JsonObject], list[Problem]]:
    """Those of a file's presets, and a warning for each thing that is left out."""
    objects, warnings = [], []
    for document in (each for each in documents if each.kind == PRESET_KIND):
        try:
            export = serving_runtime_for(PresetLayer(document.name, document.spec))
        except InvalidInput as error:
            raise InvalidInput.of(document.problem(str(each), "spec") for each in error.problems) from None
        objects.append(export.body)
        warnings += [document.problem(f"{_LEFT_OUT}: {each}", "spec") for each in export.left_out]
    if not objects:
        raise InvalidInput.of([Problem(f"the file holds no {PRESET_KIND}; add the one to export")])
    return objects, warnings


def _split(spec: JsonObject) -> tuple[JsonObject, list[str]]:
    """The settings that shape a pod, and the names of the others."""
    role, patches = spec.get("deployment", {}), spec.get("patches", ())
    kept = pick(spec, *_SPEC_FIELDS)
    kept["deployment"] = {name: value for name, value in role.items() if name not in _ROLE_FIELDS_OF_SERVICES}
    kept["patches"] = [patch for patch in patches if _is_of_the_pod(patch)]
    if value_at(role, ("parallelism", "nodes")) not in (None, 1):
        raise InvalidInput.at("spec.deployment.parallelism.nodes", "A serving runtime runs one pod for each replica.")
    left_out = [f"spec.{name}" for name in spec if name not in (*kept, "runtime", "target", "kserve")]
    left_out += [f"spec.kserve.{name}" for name in spec.get("kserve", ()) if name != "modelFormat"]
    left_out += [f"spec.deployment.{name}" for name in role if name in _ROLE_FIELDS_OF_SERVICES]
    left_out += [f"spec.patches[{index}]" for index, patch in enumerate(patches) if not _is_of_the_pod(patch)]
    return kept, left_out


def _is_of_the_pod(patch: JsonObject) -> bool:
    body = patch["patch"]
    is_template = value_at(body, ("spec", "template")) and body == {"spec": pick(body["spec"], "template")}
    return patch["kind"] == "Deployment" and "name" not in patch and bool(is_template)


def _render(preset: PresetLayer, runtime: str) -> Rendered:
    """On KServe's usual port, unless the preset has moved the server's."""
    spec: JsonObject = {"runtime": runtime, "modelUri": f"file://{MODEL_DIRECTORY}{_MODEL_FILES.get(runtime, '')}"}

    def rendered(spec: JsonObject) -> Rendered:
        envelope = {"apiVersion": "modelward.dev/v1", "kind": SERVICE_KIND, "metadata": {"name": _STAND_IN}}
        (document,) = read_documents(dump_yaml(envelope | {"spec": spec}))
        try:
            return render(document, preset=preset)
        except InvalidInput as error:
            # The lines are those of a document that the user never saw.
            raise InvalidInput.of(Problem(each.message, each.field) for each in error.problems) from None

    first, usual = rendered(spec), RUNTIMES[runtime].ports.get("http")
    if usual and first.effective_spec["deployment"]["ports"][0]["containerPort"] == usual.number:
        return rendered(spec | {"deployment": {"ports": [{"name": "http", "containerPort": terms.HTTP_PORT}]}})
    return first


def _template(rendered: Rendered) -> JsonObject:
    (found,) = pod_templates(rendered.objects)
    metadata, pod = found.template["metadata"], found.template["spec"]
    server = value_at(pod, ("containers", Member(rendered.workloads[0].container)))
    text = json.dumps(server).replace(_STAND_IN, _PLACEHOLDER).replace(f"{CONFIG_DIRECTORY}/", f"{_DIRECTORY}/")
    others = [each for each in pod["containers"] if each is not server]
    server = json.loads(text) | {"name": terms.CONTAINER}
    for holder, field in ((pod, "volumes"), (server, "volumeMounts")):
        holder[field] = [each for each in holder.get(field, ()) if each["name"] != "modelward-config"]
    pod["containers"] = [server, *others]
    metadata["labels"] = {
        key: value for key, value in metadata["labels"].items() if key not in rendered.workloads[0].selector
    }
    metadata["annotations"] = metadata.get("annotations", {}) | metrics_annotations(metadata.get("annotations", {}))
    files: dict[str, str] = next((each["data"] for each in rendered.objects if each["kind"] == "ConfigMap"), {})
    mount_files(found.template, files, _VOLUME, _DIRECTORY)
    declare_one_port(server)
    move_security_to_server(pod)
    pod["containers"][0] = present(server)
    return {"metadata": metadata, "spec": present(pod)}
