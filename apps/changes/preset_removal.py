"""Deleting a preset that nothing uses. It alters no service, so it takes no change."""

from apps.accounts.models import User
from apps.audit.actions import record
from apps.changes.models import UNRELEASED, Item, PresetEdit
from apps.clusters.models import Namespace
from apps.configs.locking import workflow_lock
from apps.configs.models import Preset
from apps.configs.queries import get_preset, require_preset_editor, services_using
from controlplane.domain.errors import Conflict


def delete_preset(*, actor: User, preset_id: int) -> Preset:
    """Its versions stay for the revisions that were rendered with them, and a later namesake continues them."""
    with workflow_lock():
        preset = get_preset(actor, preset_id)
        require_preset_editor(actor, preset)
        if obstacle := _obstacle(preset):
            raise Conflict(f"The preset {preset.name} {obstacle}", code="in_use")
        preset.current = None
        preset.save()
        record(actor, "preset.deleted", preset, team=preset.team or "")
    return preset


def _obstacle(preset: Preset) -> str:
    if count := services_using(preset).count():
        return f"is used by {count} {'service' if count == 1 else 'services'}. Give them another preset first."
    waiting = Item.objects.filter(state__in=UNRELEASED, rendering__preset_version__preset=preset)
    edits = PresetEdit.objects.filter(version__preset=preset, published=False, change__state__in=UNRELEASED)
    if waiting.exists() or edits.exists():
        return "is part of an open change. Withdraw that first, or let it finish."
    naming = Namespace.objects.filter(default_preset=preset.name)
    if namespace := (naming.filter(team=preset.team) if preset.team else naming).first():
        return f"is the default of {namespace}. Have an admin choose another first."
    return ""
