"""From a document and its other inputs to a row, and from a row to what each object should be."""

from collections.abc import Callable
from dataclasses import asdict, replace

from apps.clusters.models import Namespace
from apps.configs.models import PresetVersion, Rendering
from controlplane.domain.documents import Document, read_documents
from controlplane.domain.drift import Goal, ignored_paths
from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.ownership import Owner
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, Rendered
from controlplane.domain.summary import gpus_of


def place_after(base: Rendering | None, namespace: Namespace) -> Place:
    """The namespace as it is now, with the last restart of `base`: dropping that would restart the pods again."""
    restart = base.place.get("last_restart") if base else None
    return replace(namespace.place, last_restart=restart) if restart else namespace.place


def render_for(
    namespace: Namespace,
    document: Document,
    preset: PresetVersion | None,
    defaults_version: int | None,
    base: Rendering | None = None,
) -> tuple[Rendering, tuple[Problem, ...]]:
    """An unsaved row to follow `base`, and the warnings."""
    return render_at(place_after(base, namespace), document, preset, defaults_version)


def render_at(
    place: Place, document: Document, preset: PresetVersion | None, defaults_version: int | None
) -> tuple[Rendering, tuple[Problem, ...]]:
    rendered = render(document, place, preset.layer if preset else None, defaults_version)
    rendering = Rendering(
        document=document.text,
        preset_version=preset,
        preset_is_default=preset is not None and document.preset is None,
        defaults_version=rendered.defaults_version,
        place=asdict(place),
        effective_spec=rendered.effective_spec,
        # There are dozens of them, and asdict would copy each deeply.
        values=[{"path": each.path, "value": each.value, "layer": each.layer} for each in rendered.values],
        objects_to_apply=list(rendered.objects),
        workload_facts=[asdict(workload) for workload in rendered.workloads],
        gpus=gpus_of(rendered.objects),
    )
    return rendering, rendered.warnings


def renderer_like(rendering: Rendering) -> Callable[[str], Rendered]:
    """Renders another text with this rendering's other three inputs."""
    place, preset = Place(**rendering.place), rendering.preset_version
    return lambda text: render(
        read_documents(text)[0], place, preset.layer if preset else None, rendering.defaults_version
    )


def same_result(one: Rendering, other: Rendering) -> bool:
    return (one.effective_spec, one.objects_to_apply) == (other.effective_spec, other.objects_to_apply)


def objects_by_key(rendering: Rendering | None) -> dict[Key, JsonObject]:
    return {key_of(body): body for body in rendering.objects_to_apply} if rendering else {}


def goal_for(
    body: JsonObject, rendering: Rendering, owner: Owner, generation: int, previous: JsonObject | None
) -> Goal:
    ignored = ignored_paths(body, rendering.effective_spec, rendering.workloads)
    return Goal(owner.stamp(body, generation), ignored, previous)
