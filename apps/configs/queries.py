"""Services and presets, as far as a user may see them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Prefetch, Q, QuerySet

from apps.accounts.access import has_role, require_role, teams_of
from apps.accounts.models import Role, User
from apps.clusters.models import Namespace
from apps.configs.models import Preset, PresetVersion, Revision, Service
from controlplane.domain.errors import Forbidden, InvalidInput, NotFound

MOST_AT_ONCE = 100
_LARGEST_ID = 2**63 - 1


def visible_services(user: User) -> QuerySet[Service]:
    return (
        Service.objects.filter(namespace__team__in=teams_of(user), deleted_at=None)
        .select_related("status", "applied_revision", "namespace__cluster", "namespace__team", "namespace__environment")
        .order_by("name", "id")
    )


def listed_services(user: User) -> QuerySet[Service]:
    """The same, for a page of a long list. The database sorts narrow rows, and only the page's get the rest."""
    services = visible_services(user).select_related(None).select_related("status")
    return services.prefetch_related("applied_revision", shared_namespaces())


def shared_namespaces(path: str = "namespace") -> "Prefetch[Any]":
    """To prefetch for many rows, which then share a few namespaces, each with its cluster, team and environment."""
    return Prefetch(path, Namespace.objects.select_related("cluster", "team", "environment"))


def unread_in(*renderings: str) -> list[str]:
    """The bulky fields that workers do not read, to defer, for each path to a rendering."""
    return [f"{path}__{field}" for path in renderings for field in ("document", "values")]


def get_service(user: User, service_id: int) -> Service:
    service = visible_services(user).select_related("target_revision__rendering").filter(pk=service_id).first()
    if service is None:
        raise NotFound
    return service


def get_editable_service(user: User, service_id: int) -> Service:
    service = get_service(user, service_id)
    require_role(user, service.namespace.team, Role.EDITOR)
    return service


def picked_from(services: QuerySet[Service], ids: Sequence[int]) -> QuerySet[Service]:
    """All of those that someone has picked by id, or a refusal: none is left out unsaid."""
    if not 1 <= len(set(ids)) <= MOST_AT_ONCE:
        raise InvalidInput.at("services", f"Pick 1 to {MOST_AT_ONCE} services.")
    picked = services.filter(pk__in=[each for each in ids if 0 < each <= _LARGEST_ID])
    if missing := sorted(set(ids) - set(picked.values_list("pk", flat=True))):
        raise NotFound(f"Your teams have no service with the id {', '.join(map(str, missing))}.")
    return picked


def get_editable_services(user: User, ids: Sequence[int]) -> list[Service]:
    """With all that planning reads."""
    renderings = ("target_revision__rendering__preset_version__preset", "applied_revision__rendering")
    services = list(picked_from(visible_services(user), ids).select_related(*renderings))
    editable = set(teams_of(user, Role.EDITOR).values_list("pk", flat=True))
    if refused := [service for service in services if service.namespace.team_id not in editable]:
        teams = " and ".join(sorted({service.namespace.team.name for service in refused}))
        raise Forbidden(f"This needs the editor role in team {teams}, for {', '.join(map(str, refused))}.")
    return services


def get_revision(service: Service, number: int | None) -> Revision:
    """With no number, the target."""
    wanted = Q(pk=service.target_revision_id) if number is None else Q(number=number)
    revision = service.revisions.select_related("rendering", "author").filter(wanted).first()
    if revision is None:
        raise NotFound
    return revision


def visible_presets(user: User) -> QuerySet[Preset]:
    presets = Preset.objects.filter(Q(team=None) | Q(team__in=teams_of(user)))
    return presets.exclude(current=None).select_related("team", "current__author")


def get_preset(user: User, preset_id: int) -> Preset:
    preset = visible_presets(user).filter(pk=preset_id).first()
    if preset is None:
        raise NotFound
    return preset


def get_preset_version(preset: Preset, number: int | None) -> PresetVersion:
    version = preset.versions.filter(number=number).first() if number else None
    if version is None:
        raise NotFound
    return version


def services_using(preset: Preset) -> QuerySet[Service]:
    """Every team's: filter it before showing it."""
    return Service.objects.filter(target_revision__rendering__preset_version__preset=preset, removal="")


def users_of(user: User, preset: Preset) -> QuerySet[Service]:
    services = visible_services(user).filter(pk__in=services_using(preset))
    return services.select_related("target_revision__rendering__preset_version")


def may_edit_preset(user: User, preset: Preset) -> bool:
    return has_role(user, preset.team, Role.EDITOR) if preset.team else user.is_superuser


def require_preset_editor(user: User, preset: Preset) -> None:
    if not may_edit_preset(user, preset):
        editors = f"an editor of team {preset.team}" if preset.team else "a site admin, since it is everyone's"
        raise Forbidden(f"Editing the preset {preset.name} takes {editors}.")
