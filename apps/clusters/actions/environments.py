"""Environments and their freezes."""

from dataclasses import asdict
from typing import Any, TypedDict, Unpack

from django.utils import timezone

from apps.accounts.access import require_admin
from apps.accounts.models import Team, User
from apps.audit.actions import record
from apps.clusters.actions.rows import is_in_use, require_valid, save_changes, writing
from apps.clusters.models import Environment, Freeze
from controlplane.domain.errors import Conflict, InvalidInput
from controlplane.domain.freezes import Schedule
from controlplane.domain.names import check_short_name
from controlplane.domain.verification.demands import read_demand


class EnvironmentSettings(TypedDict, total=False):
    approvals_required: int
    approval_expiry_hours: int | None
    second_team: Team | None
    second_team_above_gpus: int | None
    emergency_role: str
    rollback_without_approval: bool
    follows: Environment | None
    requires_pass: bool
    # A mapping, or YAML text.
    verification: object


def create_environment(*, actor: User, name: str, **settings: Unpack[EnvironmentSettings]) -> Environment:
    require_admin(actor)
    check_short_name(name)
    settings["verification"] = read_demand(settings.get("verification"))
    environment = Environment(name=name, **settings)
    _require_sound_rules(environment)
    require_valid(environment)
    with writing():
        if Environment.objects.filter(name=name).exists():
            raise Conflict(f"There is already an environment called {name}. Choose another name.")
        environment.save()
        rules = {key: getattr(environment, key) for key in EnvironmentSettings.__annotations__}
        record(actor, "environment.created", environment, **rules)
    return environment


def update_environment(
    *, actor: User, environment: Environment, **settings: Unpack[EnvironmentSettings]
) -> Environment:
    require_admin(actor)
    if "second_team" in settings and settings["second_team"] is None:
        settings.setdefault("second_team_above_gpus", None)
    if "verification" in settings:
        settings["verification"] = read_demand(settings["verification"])
    with writing(environment):
        if changes := save_changes(environment, settings):
            _require_sound_rules(environment)
            record(actor, "environment.updated", environment, **changes)
    return environment


def remove_environment(*, actor: User, environment: Environment) -> None:
    require_admin(actor)
    with writing(environment):
        if count := environment.namespaces.count():
            raise Conflict(
                f"Environment {environment} still has namespaces ({count}). Move or revoke them first.", code="in_use"
            )
        if follower := environment.followers.first():
            raise Conflict(f"Environment {follower} follows {environment}. Change that first.", code="in_use")
        if is_in_use(environment):
            raise Conflict(
                f"Changes were reviewed in environment {environment}, and their history needs it. "
                "With no namespaces it has no effect, so leave it in place.",
                code="in_use",
            )
        environment.delete()
        record(actor, "environment.removed", environment)


def add_freeze(*, actor: User, environment: Environment, reason: str, schedule: Schedule) -> Freeze:
    require_admin(actor)
    freeze = Freeze(environment=environment, reason=reason, created_by=actor, **_columns_of(schedule))
    with writing(environment):
        require_valid(freeze)
        freeze.save()
        _record_freeze(actor, "freeze.added", freeze)
    return freeze


def update_freeze(*, actor: User, freeze: Freeze, reason: str, schedule: Schedule) -> Freeze:
    """Unlike removing one and adding another, this leaves no moment in which waiting changes could land."""
    require_admin(actor)
    columns = _columns_of(schedule)
    with writing(freeze):
        if changes := save_changes(freeze, {"reason": reason, **columns}):
            record(actor, "freeze.updated", freeze.environment, id=freeze.pk, **changes)
    return freeze


def remove_freeze(*, actor: User, freeze: Freeze) -> None:
    require_admin(actor)
    with writing(freeze):
        _record_freeze(actor, "freeze.removed", freeze)
        freeze.delete()


def _columns_of(schedule: Schedule) -> dict[str, Any]:
    schedule = schedule.checked()
    if schedule.span_from(timezone.now()) is None:
        raise InvalidInput.at("ends_at", "This freeze is already over. Check the date and the time zone.")
    return {**asdict(schedule), "weekdays": list(schedule.weekdays)}


def _record_freeze(actor: User, action: str, freeze: Freeze) -> None:
    schedule = {key: value for key, value in asdict(freeze.schedule).items() if value}
    record(actor, action, freeze.environment, id=freeze.pk, reason=freeze.reason, **schedule)


def _require_sound_rules(environment: Environment) -> None:
    for name, (least, most) in Environment.LIMITS.items():
        value = getattr(environment, name)
        if value is not None and not least <= value <= most:
            raise InvalidInput.at(name, f"Give a number from {least} to {most}.")
    if environment.second_team_above_gpus is not None and environment.second_team is None:
        raise InvalidInput.at("second_team", "Choose the team that is asked when GPUs grow past the number.")
    if environment in environment.earlier:
        raise InvalidInput.at("follows", f"That would make a circle: {environment} would come before itself.")
    if environment.requires_pass and environment.follows is None:
        raise InvalidInput.at("follows", "Choose the environment in which a pass is required, or require none.")
