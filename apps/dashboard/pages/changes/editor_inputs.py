"""The form's fields as the page shows them: labels, choices, and what stands in an empty one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from controlplane.domain.documents.tree import field_name
from controlplane.domain.editing.fields import ROWS, SERVICE_FIELDS, SINGLE, SPLIT, role_fields
from controlplane.domain.editing.form import LAYOUT, ServiceForm
from controlplane.domain.editing.hints import Hint
from controlplane.domain.editing.splicing import found_at
from controlplane.domain.runtimes import RUNTIMES

_LABELS = {
    "name": "Name",
    "namespace": "Namespace in the document",
    "runtime": "Runtime",
    "preset": "Preset",
    "model_uri": "Model location",
    "model_id": "Served as",
    "model_secret": "Secret for the download",
    "monitoring": "Monitoring",
    "metrics_path": "Metrics path",
    "autoscaling": "Scaling",
    "replicas": "Replicas",
    "min_replicas": "Min replicas",
    "max_replicas": "Max replicas",
    "target_cpu": "Target CPU (%)",
    "cpu": "CPU",
    "memory": "Memory",
    "memory_limit": "Memory limit",
    "gpus": "GPUs per pod",
    "tensor": "Tensor parallelism",
    "image": "Image",
    "args": "Arguments",
}
_HELP = {
    "cpu": "Such as 500m or 2",
    "memory": "Such as 4Gi",
    "args": "One flag to a line, such as --max-model-len 8192",
}
_ROLES = dict(zip((*SINGLE, *SPLIT), ("Pods", "Prefill", "Decode"), strict=True))
_ROW_NAMES = {"tolerations": "Toleration", "env": "Variable"}
_RUNTIME_TITLES = {
    "tensorflow-serving": "TensorFlow Serving",
    "torchserve": "TorchServe",
    "vllm": "vLLM",
    "triton": "Triton",
    "mlserver": "MLServer",
    "sglang": "SGLang",
    "tgi": "TGI",
    "custom": "Your own image",
}
_CHOICES = {
    "runtime": {"": "", **{name: _RUNTIME_TITLES.get(name, name) for name in RUNTIMES}},
    "monitoring": {"": "", "true": "On", "false": "Off"},
    "autoscaling": {"off": "Fixed", "on": "Autoscaling"},
    "operator": {"Exists": "exists", "": "equals"},
    "effect": {"": "Any effect", **{name: name for name in ("NoSchedule", "PreferNoSchedule", "NoExecute")}},
}
# The page numbers a new row by replacing this.
_NEW_ROW = "NEW"


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    value: str = ""
    hint: Hint = Hint()  # noqa: RUF009
    help: str = ""
    choices: Mapping[str, str] | None = None
    is_locked: bool = False

    @property
    def id(self) -> str:
        return re.sub(r"\W+", "-", self.name)


def worded(hints: Mapping[str, Hint]) -> dict[str, Hint]:
    """A list of choices shows its placeholder as the empty choice."""

    def word(key: str, nothing: str) -> tuple[str, Hint]:
        hint = hints[name := field_name(SERVICE_FIELDS[key])]
        title = _CHOICES.get(key, {}).get(hint.placeholder) or hint.placeholder
        return name, replace(hint, placeholder=f"Default: {title}" if title else nothing)

    return {**hints, **dict([word("runtime", "Not set"), word("preset", "None"), word("monitoring", "Default")])}


def labels_of(form: ServiceForm) -> dict[str, str]:
    """By field, for naming one away from its place."""
    labels = {field_name(location): _LABELS[key] for key, location in SERVICE_FIELDS.items()}
    for role, title in _ROLES.items():
        own = {name: _LABELS[key] for key, name in _role_names(form, role).items()}
        own |= {f"spec.{role}.{rows}": label for rows, label in _ROW_NAMES.items()}
        labels |= {name: label if role in SINGLE else f"{title}, {label}" for name, label in own.items()}
    return labels


def inputs_of(
    form: ServiceForm, hints: Mapping[str, Hint], presets: Sequence[str], *, is_named: bool
) -> dict[str, Any]:
    """`is_named` says that the service exists, so that its name is settled."""
    all_choices = {**_CHOICES, "preset": {"": "", **{name: name for name in presets}}}

    def make(key: str, name: str, label: str = "", default: str = "") -> Input:
        value, choices = form.values.get(name, default), all_choices.get(key)
        if key == "operator" and value == "Equal":
            choices = {"Exists": _CHOICES[key]["Exists"], value: _CHOICES[key][""]}
        elif choices and value not in choices:
            choices = {**choices, value: value}
        hint = Hint("Set in YAML") if name in form.locked else hints.get(name, Hint())
        is_locked = name in form.locked or (is_named and name.startswith("metadata."))
        value = "" if name in form.locked else value
        return Input(name, label or _LABELS[key], value, hint, _HELP.get(key, ""), choices, is_locked)

    def row(name: str, rows: str, index: object) -> dict[str, Any]:
        cells = [
            make(cell, f"{name}[{index}].{cell}", f"{_ROW_NAMES[rows]} {cell}", "Exists" * (cell == "operator"))
            for cell in ROWS[rows]
        ]
        return {"name": f"{name}[{index}]", "cells": list(zip(ROWS[rows], cells, strict=True))}

    def table(role: str, rows: str) -> dict[str, Any]:
        name, members = f"spec.{role}.{rows}", found_at(form.trees[role], ("spec", role, rows)) or ()
        return {
            "input": Input(name, _ROW_NAMES[rows].lower(), hint=hints.get(name, Hint())),
            "kind": rows,
            "rows": [row(name, rows, index) for index in range(len(members))],
            "new_row": row(name, rows, _NEW_ROW),
        }

    roles = [
        {"title": title, "layout": "single" if role in SINGLE else "split"}
        | {key: make(key, name) for key, name in _role_names(form, role).items()}
        | {rows: table(role, rows) for rows in ROWS}
        for role, title in _ROLES.items()
    ]
    return {
        **{key: make(key, field_name(location)) for key, location in SERVICE_FIELDS.items()},
        "layout": Input(LAYOUT, "Layout", form.values[LAYOUT], hints.get(LAYOUT, Hint())),
        "roles": roles,
        "other_settings": form.other_settings,
        "without_tensor": [name for name, runtime in RUNTIMES.items() if "tensor" not in runtime.parallelism],
        "without_roles": [name for name in RUNTIMES if name != "vllm"],
    }


def _role_names(form: ServiceForm, role: str) -> dict[str, str]:
    names = {key: field_name(location) for key, location in role_fields(form.trees[role], role).items()}
    return names | {key: f"spec.{role}.{key}" for key in ("autoscaling", "args")}
