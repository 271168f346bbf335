"""Converts a KServe ServingRuntime or ClusterServingRuntime to a preset."""

import posixpath
import re
from copy import deepcopy

from controlplane.domain.convert.job import Job
from controlplane.domain.convert.lifting import role_and_patch
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, blaming, document_of, read_back, service_name
from controlplane.domain.invocation import recognise_runtime, server_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.render import render
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.spec.document import PRESET_KIND
from controlplane.domain.targets.resolved import pick, present

_POD_FIELDS = ("containers", "volumes", "tolerations", "nodeSelector", "affinity", "imagePullSecrets", "hostIPC")
_MARKS = ("labels", "annotations")
_SERVICE_NAME = re.compile(r"\{\{\s*\.Name\s*\}\}")
# These say where the model is, or name a file that Modelward writes.
_OWN_FLAGS = (
    "model",
    "model-base-path",
    "model-path",
    "model-id",
    "model-repository",
    "model-store",
    "ts-config",
    "start",
)
_FROM_THE_SERVICE = "Modelward sets this from each service's modelId and modelUri"


def convert_serving_runtime(job: Job, manifest: Manifest) -> Converted:
    name, body = service_name(manifest.name), deepcopy(manifest.body)
    job.take_credentials_from(manifest, body, name)
    own = body["spec"]
    server, runtime = server_of(own)
    if runtime == "custom":
        runtime = (
            recognise_runtime(
                {"image": manifest.text("metadata", "annotations", "serving.kserve.io/server-type") or ""}
            )
            or runtime
        )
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
        for index, variable in enumerate(server.get("env", ())):
            if "{{" in variable.get("value", ""):
                self._leave_out("only KServe fills in this template", "env", index)
        server["env"] = [each for each in server.get("env", ()) if "{{" not in each.get("value", "")]
        if any("{{" in word for word in (*server.get("command", ()), *server.get("args", ()))):
            message = "holds a template that only KServe fills in; put a value there"
            raise self._manifest.refusal(message, ("spec", "containers", self._position))

    def _keep_own_flags(self) -> None:
        style, kept = self._runtime.style, []
        program = [posixpath.basename(word) for word in self._runtime.command]
        if [posixpath.basename(word) for word in self._server.get("command", ())] == program:
            self._server.pop("command", None)
        for flag in style.parse(self._server.get("args", ())):
            if flag.positional or flag.name in _OWN_FLAGS or "{{" in "".join(flag.words):
                self._leave_out(
                    _FROM_THE_SERVICE if "=" in flag.words[0] else "Modelward starts the server", "args", flag.index
                )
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
