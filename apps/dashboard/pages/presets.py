"""Presets, and who uses them. They are edited in the editor of changes."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.configs.queries import get_preset, may_edit_preset, users_of, visible_presets
from apps.dashboard.base import PageRequest, page_of
from controlplane.domain.errors import InvalidInput
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.serving_runtimes import serving_runtime_for


@require_GET
def preset_list(request: PageRequest) -> HttpResponse:
    may_create = request.user.is_superuser or teams_of(request.user, Role.EDITOR).exists()
    context = {"page": page_of(request, visible_presets(request.user)), "may_create": may_create}
    return render(request, "presets/list.html", context)


@require_GET
def preset_page(request: PageRequest, preset_id: int) -> HttpResponse:
    preset = get_preset(request.user, preset_id)
    context = {
        "preset": preset,
        "page": page_of(request, users_of(request.user, preset)),
        "versions": preset.versions.select_related("author")[:20],
        "may_edit": may_edit_preset(request.user, preset),
    }
    return render(request, "presets/preset.html", context)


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
    path("presets/<int:preset_id>/serving-runtime/", serving_runtime_page, name="preset-serving-runtime"),
]
