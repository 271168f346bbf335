"""The pages that open the editor: a service or a preset, new or stored, and a change to amend."""

import re

from django.http import HttpResponse
from django.urls import reverse

from apps.changes.editing import with_its_namespace
from apps.changes.proposing import may_rework, require_amendable
from apps.changes.queries import get_change
from apps.changes.requests import ChangeRequest
from apps.configs.queries import get_editable_service, get_preset, require_preset_editor
from apps.dashboard.base import PageRequest
from apps.dashboard.pages.changes.editor import Subject, editor_response
from apps.releases import actions

_NEW_SERVICE = """\
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: ""
spec:
  runtime: mlserver
"""
_NEW_PRESET = """\
apiVersion: modelward.dev/v1
kind: ModelServicePreset
metadata:
  name: gpu-pool
spec:
  deployment:
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
"""
_PLACE = ("clusters", "namespace")
_NOT_FOR_PRESETS = (*_PLACE, "upgrade")


def propose(request: PageRequest) -> HttpResponse:
    """`?like=ID` starts from a service's document, to send an edit to several clusters or to make a copy."""
    if re.fullmatch(r"[0-9]{1,9}", like := request.GET.get("like", "")):
        service = get_editable_service(request.user, int(like))
        start = ChangeRequest(manifest=service.rendering.document, namespace=service.namespace.name)
        heading = f"Edit {service.name} in several clusters"
        return editor_response(request, Subject(heading, start, service.get_absolute_url(), service.name))
    start = ChangeRequest(manifest=_NEW_SERVICE)
    return editor_response(request, Subject("New service", start, reverse("fleet"), "Fleet"))


def edit_service(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    start, back = actions.edit_of(service, service.rendering.document), service.get_absolute_url()
    heading = f"Edit {service.name} in {service.namespace}"
    return editor_response(request, Subject(heading, start, back, service.name, (*_PLACE, "wave_size"), stored=service))


def new_preset(request: PageRequest) -> HttpResponse:
    start = ChangeRequest(manifest=_NEW_PRESET)
    subject = Subject("New preset", start, reverse("presets"), "Presets", _NOT_FOR_PRESETS, has_form=False)
    return editor_response(request, subject)


def edit_preset(request: PageRequest, preset_id: int) -> HttpResponse:
    preset = get_preset(request.user, preset_id)
    require_preset_editor(request.user, preset)
    text, number = (preset.current.document, preset.current.number) if preset.current else ("", 0)
    start = ChangeRequest(manifest=text, preset=preset.pk, base_revision=number)
    heading, back = f"Edit preset {preset.name}", preset.get_absolute_url()
    subject = Subject(heading, start, back, preset.name, _NOT_FOR_PRESETS, has_form=False, stored=preset)
    return editor_response(request, subject)


def amend(request: PageRequest, change_id: int) -> HttpResponse:
    change = get_change(request.user, change_id)
    # Once an amendment has been planned and released, there is nothing left to amend.
    if (request.method == "GET" and "plan" not in request.GET) or not may_rework(request.user, change):
        require_amendable(request.user, change)
    start, back = with_its_namespace(actions.request_again(change), change), change.get_absolute_url()
    subject = Subject(f"Amend change {change.pk}", start, back, f"Change {change.pk}", amending=change)
    return editor_response(request, subject)
