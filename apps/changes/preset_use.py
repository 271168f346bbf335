"""Who uses a preset, which of its values they replace, and how it has been edited."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, QuerySet

from apps.accounts.models import User
from apps.changes.models import UNRELEASED, Change, PresetEdit
from apps.changes.queries import visible_changes
from apps.configs.models import Preset, PresetVersion
from apps.configs.queries import users_of, visible_services
from controlplane.domain.diffs.writing import text_diff
from controlplane.domain.preset_overrides import override_finder

_VERSION = "target_revision__rendering__preset_version"
_VERSIONS_SHOWN = 20


@dataclass(frozen=True)
class Use:
    services: int
    # By service, the preset's values that its own document replaces.
    overrides: dict[int, list[str]]

    @property
    def most_overridden(self) -> list[tuple[str, int]]:
        return Counter(path for paths in self.overrides.values() for path in paths).most_common(10)


class Step(NamedTuple):
    version: PresetVersion
    # From the version that it was proposed in place of.
    diff: str
    change_id: int | None
    is_unpublished: bool


def use_of(user: User, preset: Preset) -> Use:
    rows = list(users_of(user, preset).order_by().values_list("pk", _VERSION, "target_revision__rendering__values"))
    versions = preset.versions.filter(pk__in={version for _, version, _ in rows})
    finders = {pk: override_finder(spec) for pk, spec in versions.values_list("pk", "spec")}
    overrides = {pk: paths for pk, version, values in rows if (paths := finders[version](values))}
    return Use(len(rows), overrides)


def service_counts(user: User) -> dict[int, int]:
    """By the id of a preset."""
    services = visible_services(user).filter(removal="").order_by()
    return dict(services.values_list(f"{_VERSION}__preset").annotate(count=Count("pk")))


def open_edits(user: User, preset: Preset) -> QuerySet[Change]:
    edits = PresetEdit.objects.filter(version__preset=preset, published=False)
    return visible_changes(user).filter(pk__in=edits.values("change"), state__in=UNRELEASED)


def history_of(user: User, preset: Preset) -> list[Step]:
    versions = list(preset.versions.select_related("author")[:_VERSIONS_SHOWN])
    edits = {edit.version_id: edit for edit in PresetEdit.objects.filter(version__in=versions)}
    seen = set(visible_changes(user).filter(pk__in=[e.change_id for e in edits.values()]).values_list("pk", flat=True))

    def step(version: PresetVersion) -> Step:
        if edit := edits.get(version.pk):
            return Step(version, edit.diff, edit.change_id if edit.change_id in seen else None, not edit.published)
        # An amendment or the retention period has removed its edit.
        return Step(version, text_diff("", version.document, f"a/{preset}", f"b/{preset}"), None, False)

    return [step(version) for version in versions]
