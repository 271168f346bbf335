"""Converts a KServe ServingRuntime or ClusterServingRuntime to a preset."""

import posixpath
import re
from copy import deepcopy

from controlplane.domain.convert.job import Job
from controlplane.domain.convert.lifting import role_and_patch
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, blaming, document_of, read_back, service_name
from controlplane.domain.documents.tree import walk
from controlplane.domain.invocation import recognise_runtime, server_of
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.paths import value_at
from controlplane.domain.render import render
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.spec.document import PRESET_KIND
from controlplane.domain.targets.resolved import PROBES

_POD_FIELDS = ("containers", "volumes", "tolerations", "nodeSelector", "affinity", "imagePullSecrets", "hostIPC")
_MARKS = ("labels", "annotations")
_SERVICE_NAME = re.compile(r"\{\{\s*\.Name\s*\}\}")
_FROM_THE_SERVICE = "Modelward sets this from each service's modelId and modelUri"
_STARTED_HERE = "Modelward starts the server"
_TEMPLATE = "only KServe fills in this template"
_OWN_FLAGS = {
    **dict.fromkeys(("model", "model-path", "model-id", "model-name", "served-model-name"), _FROM_THE_SERVICE),
    **dict.fromkeys(("model-base-path", "model-repository", "model-store"), _FROM_THE_SERVICE),
    "ts-config": "Modelward writes that file; convert yours, and put its runtimeConfig in the preset",
    "start": _STARTED_HERE,
}
_OWN_VARIABLES = ("MLSERVER_MODEL_NAME", "MLSERVER_MODEL_URI")


def convert_serving_runtime(job: Job, manifest: Manifest) -> Converted:
    name, body = service_name(manifest.name), deepcopy(manifest.body)
    job.take_credentials_from(manifest, body, name)
    own = body["spec"]
    server, runtime = server_of(own)
    if runtime == "custom":
        server_type = manifest.text("metadata", "annotations", "serving.kserve.io/server-type")
        runtime = recognise_runtime({"image": server_type or ""}) or runtime
    _ServerEdit(job, manifest, server, own["containers"].index(server), runtime).run()
    for field in sorted(own.keys() - {*_POD_FIELDS, *_MARKS}):
        job.leave_out(manifest, "it means something only to KServe", "spec", field)
    annotations = own.get("annotations", {})
    monitoring = _monitoring(annotations) if runtime == "custom" else {}
    for key in [key for key in annotations if key.startswith("prometheus.")]:
        job.leave_out(manifest, "monitoring switches the metrics on and has them scraped", "spec", "annotations", key)
        del annotations[key]
    role, patch = role_and_patch({"metadata": pick(own, *_MARKS), "spec": pick(own, *_POD_FIELDS)}, server)
    patches = [{"kind": "Deployment", "patch": patch}] if patch else []
    spec = {"runtime": runtime, "monitoring": monitoring, "deployment": role, "patches": patches}
    data = document_of({"name": name}, spec, PRESET_KIND)
    with blaming(manifest.problem, body):
        _try_out(data)
    return Converted(data)


class _ServerEdit:
    """Takes out of the container what only KServe fills in."""

    def __init__(self, job: Job, manifest: Manifest, server: JsonObject, position: int, runtime: str) -> None:
        self._job, self._manifest, self._server, self._position = job, manifest, server, position
        self._runtime = RUNTIMES[runtime]

    def run(self) -> None:
        server = self._server
        if server.get("image", "").endswith(":replace"):
            self._leave_out("KServe's installer puts the real image here; the runtime's own is used", "image")
            del server["image"]
        if self._runtime.is_custom:
            server |= {
                key: [_SERVICE_NAME.sub("$(MODEL_ID)", word) for word in server[key]]
                for key in pick(server, "command", "args")
            }
        elif not runs_a_shell(server):
            self._keep_own_flags()
        self._keep_own_variables()
        for probe in PROBES:
            if "{{" in str(value_at(server, (probe, "httpGet", "path"))):
                self._leave_out(f"{_TEMPLATE}; the runtime's own probe is used", probe)
                del server[probe]
        for location, node in walk(server):
            if isinstance(node, str) and "{{" in node:
                at = ("spec", "containers", self._position, *location[:1])
                raise self._manifest.refusal(f"{_TEMPLATE}; put a value there", at)

    def _keep_own_variables(self) -> None:
        kept = []
        for index, variable in enumerate(self._server.get("env", ())):
            if variable["name"] in _OWN_VARIABLES or "{{" in variable.get("value", ""):
                self._leave_out(_FROM_THE_SERVICE if variable["name"] in _OWN_VARIABLES else _TEMPLATE, "env", index)
            else:
                kept.append(variable)
        self._server["env"] = kept

    def _keep_own_flags(self) -> None:
        style = self._runtime.style
        kept: list[str] = []
        program = [posixpath.basename(word) for word in self._runtime.command]
        if [posixpath.basename(word) for word in self._server.get("command", ())] == program:
            self._server.pop("command", None)
        for flag in style.parse(self._server.get("args", ())):
            if flag.positional or flag.name in _OWN_FLAGS or "{{" in "".join(flag.words):
                why = _OWN_FLAGS.get(flag.name, _STARTED_HERE if flag.positional else _TEMPLATE)
                self._leave_out(why, "args", flag.index)
            else:
                kept += flag.words
        self._server["args"] = kept

    def _leave_out(self, why: str, *location: str | int) -> None:
        self._job.leave_out(self._manifest, why, "spec", "containers", self._position, *location)


def _monitoring(annotations: JsonObject) -> JsonObject:
    port = annotations.get("prometheus.kserve.io/port", "")
    return present(
        {
            "port": int(port) if re.fullmatch(r"[0-9]{1,5}", port) else None,
            "path": annotations.get("prometheus.kserve.io/path"),
        }
    )


def _try_out(data: JsonObject) -> None:
    """A preset's faults show only in a service."""
    preset = read_back(data)
    needs_image = preset.spec["runtime"] == "custom" and "image" not in preset.spec.get("deployment", {})
    spec = {
        "preset": preset.name,
        "modelUri": "pvc://models/example",
        "deployment": {"image": "example"} if needs_image else {},
    }
    render(read_back(document_of({"name": "example"}, spec)), preset=PresetLayer(preset.name, preset.spec))
