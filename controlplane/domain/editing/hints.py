"""What the form says beside its fields: the value that an empty one inherits, and what takes a typed one's place."""

from collections.abc import Sequence
from dataclasses import dataclass

from controlplane.domain.documents.tree import Location, field_name
from controlplane.domain.editing.fields import SERVICE_FIELDS, SINGLE, SPLIT, role_fields
from controlplane.domain.editing.form import LAYOUT, ServiceForm
from controlplane.domain.editing.splicing import found_at
from controlplane.domain.flags import FlagStyle, setting_text
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import MEMBER_NAMES, merge_all
from controlplane.domain.layers.stack import written_layers
from controlplane.domain.rendering import Place, PresetLayer
from controlplane.domain.runtimes import RUNTIME_ALIASES, RUNTIMES
from controlplane.domain.runtimes.base import Runtime

_HUB = ("hf://OWNER/MODEL", "A Hugging Face repository, or a folder at pvc://, s3://, gs://, oci:// or file://.")
_SOURCES = "at pvc://, s3://, gs://, hf://, https://, oci:// or file://"
_MODELS = {
    "tensorflow-serving": ("pvc://CLAIM/PATH", f"A folder of numbered versions, {_SOURCES}."),
    "torchserve": ("pvc://CLAIM/PATH", f"A .mar file or a folder of them, {_SOURCES}."),
    "mlserver": ("pvc://CLAIM/PATH", f"A scikit-learn model's file or folder, {_SOURCES}."),
    "triton": ("pvc://CLAIM/PATH", f"A model repository, {_SOURCES}."),
    "llama.cpp": ("hf://OWNER/MODEL:QUANTISATION", f"A .gguf file, {_SOURCES}."),
    "custom": ("", "Optional. Your image finds the model at $MODEL_PATH."),
}
_ANY_MODEL = ("pvc://CLAIM/PATH", f"A file or folder, {_SOURCES}.")


@dataclass(frozen=True)
class Hint:
    placeholder: str = ""
    note: str = ""
    is_warning: bool = False


def hints_for(form: ServiceForm, preset: PresetLayer | None, places: Sequence[Place]) -> dict[str, Hint]:
    """By field. `places` are where the service goes, and none may have been chosen yet."""
    layers = written_layers({}, preset.spec if preset else {}, places[0] if places else Place())
    inherited = [layer.values for layer in layers]
    shared = merge_all(inherited, FlagStyle())
    name = (form.values["spec.runtime"] or shared.get("runtime") or "vllm").lower()
    runtime = RUNTIMES.get(RUNTIME_ALIASES.get(name, name))
    example, model_note = _MODELS.get(runtime.name, _HUB if runtime.llm else _ANY_MODEL) if runtime else _ANY_MODEL
    if runtime and runtime.llm and "/" in form.values["spec.modelId"]:
        example = f"hf://{form.values['spec.modelId']}"
    defaults = {
        "preset": preset.name if preset and not form.values["spec.preset"] else "",
        "model_uri": example,
        "model_id": form.values["metadata.name"],
        "monitoring": "true",
        "metrics_path": runtime.metrics_path if runtime else "",
    }
    hints = {}
    for key, location in SERVICE_FIELDS.items():
        placeholder = _text(found_at({"spec": shared}, location)) or defaults.get(key, "")
        hints[field_name(location)] = Hint(placeholder, model_note if key == "model_uri" else "")
    for role in form.roles:
        parts = [{role: each[key]} for each in inherited for key in dict.fromkeys((*SINGLE, role)) if key in each]
        hints |= _role_hints(form, role, merge_all(parts, FlagStyle()), runtime)
    if form.roles == SINGLE and shared.keys() & SPLIT and found_at(form.tree, ("spec", *SINGLE)) is None:
        note = "The preset has separate prefill and decode pods. Setting anything below makes them one group."
        hints[LAYOUT] = Hint(note=note, is_warning=True)
    locations = [*SERVICE_FIELDS.values(), *(at for role in form.roles for at in role_fields(form.tree, role).values())]
    for location in locations:
        if notes := _overriding(form.tree, location, places):
            hints[field_name(location)] = Hint(hints[field_name(location)].placeholder, notes, is_warning=True)
    return hints


def _role_hints(form: ServiceForm, role: str, inherited: JsonObject, runtime: Runtime | None) -> dict[str, Hint]:
    fields = role_fields(form.tree, role)
    given = {key: _text(found_at({"spec": inherited}, location)) for key, location in fields.items()}
    own = {key: form.values[field_name(location)] or given[key] for key, location in fields.items()}
    image = runtime and ((own["gpus"] not in ("", "0") and runtime.gpu_image) or runtime.image)
    defaults = {
        "replicas": "autoscaled" if found_at(inherited, (role, "autoscaling")) else "1",
        "min_replicas": "1",
        "target_cpu": "" if found_at(form.tree, ("spec", role, "autoscaling", "targetQueueLength")) else "80",
        "tensor": "1",
        "gpus": own["tensor"] if own["tensor"] not in ("", "1") else "0",
        "image": image or "",
    }
    if found_at(form.tree, ("spec", "imported")):
        defaults = {}
    hints = {field_name(location): Hint(given[key] or defaults.get(key, "")) for key, location in fields.items()}
    if runtime and runtime.needs_gpu and defaults.get("gpus") == "0" and not own["gpus"]:
        hints[field_name(fields["gpus"])] = Hint("0", "This runtime needs at least 1.", is_warning=True)
    for name in ("args", "env", "tolerations"):
        members = [MEMBER_NAMES.get(name, str)(each) for each in found_at(inherited, (role, name)) or ()]
        if members:
            hints[f"spec.{role}.{name}"] = Hint(
                note=f"From the preset: {(' ' if name == 'args' else ', ').join(members)}"
            )
    return hints


def _overriding(tree: object, location: Location, places: Sequence[Place]) -> str:
    overrides, notes = found_at(tree, ("spec", "overrides")), []
    is_role = location[1] in (*SINGLE, *SPLIT)
    for override in overrides if isinstance(overrides, list) else ():
        match = {key: value for key in ("environment", "cluster") if (value := found_at(override, (key,)))}
        if places and not any(place.matches(match) for place in places):
            continue
        where = " and ".join(f"{key} {value}" for key, value in match.items())
        for key in dict.fromkeys((location[1], *SINGLE)) if is_role else location[1:2]:
            section = found_at(override, (location[0], key))
            other_way = (
                {"replicas": "autoscaling", "autoscaling": "replicas"}.get(str(location[2])) if is_role else None
            )
            if (value := found_at(section, location[2:])) is not None:
                notes.append(f"In {where}, an override sets {_text(value)} instead.")
            elif other_way and found_at(section, (other_way,)) is not None:
                notes.append(f"In {where}, an override sets {other_way} instead.")
    return " ".join(notes)


def _text(value: object) -> str:
    return "" if value is None else setting_text(value)
