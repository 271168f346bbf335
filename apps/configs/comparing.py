"""What differs between two revisions of a service."""

from dataclasses import dataclass

from apps.configs.models import Rendering, Revision
from controlplane.domain.diffs.writing import objects_diff, text_diff
from controlplane.domain.summary import describe_model, summarise
from controlplane.domain.targets import restarts


@dataclass(frozen=True)
class Comparison:
    before: Revision
    after: Revision
    summary: list[str]
    restarts: bool
    document_diff: str
    diff: str


def compare(before: Revision, after: Revision) -> Comparison:
    old, new = before.rendering, after.rendering
    inputs = [
        f"{name}: {was} → {now}" for (name, was), (_, now) in zip(_inputs(old), _inputs(new), strict=True) if was != now
    ]
    name, model = after.service.name, describe_model(old.effective_spec, new.effective_spec)
    return Comparison(
        before,
        after,
        summary=[*model, *summarise(old.objects_to_apply, new.objects_to_apply, new.workloads), *inputs],
        restarts=restarts(old.objects_to_apply, new.objects_to_apply),
        document_diff=text_diff(old.document, new.document, f"a/{name}.yaml", f"b/{name}.yaml"),
        diff=objects_diff(old.objects_to_apply, new.objects_to_apply),
    )


def _inputs(rendering: Rendering) -> list[tuple[str, str]]:
    """These explain objects that differ under the same document."""
    return [("Preset", str(rendering.preset_version or "none")), ("Runtime defaults", f"v{rendering.defaults_version}")]
