"""Presets, and who uses them. They are edited in the editor of changes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.changes.preset_removal import delete_preset
from apps.changes.preset_use import history_of, open_edits, service_counts, use_of
from apps.configs.queries import get_preset, may_edit_preset, users_of, visible_presets
from apps.dashboard.base import PageRequest, page_of, refusals_as_messages
from controlplane.domain.errors import InvalidInput
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.serving_runtimes import serving_runtime_for


@require_GET
def preset_list(request: PageRequest) -> HttpResponse:
    may_create = request.user.is_superuser or teams_of(request.user, Role.EDITOR).exists()
    page, counts = page_of(request, visible_presets(request.user)), service_counts(request.user)
    context = {"page": page, "rows": [(each, counts.get(each.pk, 0)) for each in page], "may_create": may_create}
    return render(request, "presets/list.html", context)


@require_GET
def preset_page(request: PageRequest, preset_id: int) -> HttpResponse:
    preset = get_preset(request.user, preset_id)
    use, services = use_of(request.user, preset), users_of(request.user, preset)
    if request.GET.get("view") == "overrides":
        services = services.filter(pk__in=list(use.overrides))
    page = page_of(request, services)
    context = {
        "preset": preset,
        "use": use,
        "page": page,
        "rows": [(service, use.overrides.get(service.pk, [])) for service in page],
        "open_edits": open_edits(request.user, preset)[:5],
        "history": history_of(request.user, preset),
        "may_edit": may_edit_preset(request.user, preset),
    }
    return render(request, "presets/preset.html", context)


@require_POST
def delete(request: PageRequest, preset_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        preset = delete_preset(actor=request.user, preset_id=preset_id)
        messages.success(request, f"The preset {preset.name} is deleted.")
        return redirect("presets")
    return redirect("preset", preset_id)


@require_GET
def serving_runtime_page(request: PageRequest, preset_id: int) -> HttpResponse:
    preset = get_preset(request.user, preset_id)
    assert preset.current is not None
    own, chosen = preset.current.spec.get("runtime"), request.GET.get("runtime", "")
    context: dict[str, object] = {"preset": preset, "runtimes": () if own else list(RUNTIMES), "chosen": chosen}
    if own or chosen:
        try:
            context["export"] = serving_runtime_for(preset.current.layer, chosen)
        except InvalidInput as error:
            context["problems"] = error.problems
    return render(request, "presets/serving_runtime.html", context)


urlpatterns = [
    path("presets/", preset_list, name="presets"),
    path("presets/<int:preset_id>/", preset_page, name="preset"),
    path("presets/<int:preset_id>/delete/", delete, name="preset-delete"),
    path("presets/<int:preset_id>/serving-runtime/", serving_runtime_page, name="preset-serving-runtime"),
]
