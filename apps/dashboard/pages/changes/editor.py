"""The one editor behind proposing, editing a service or a preset, and amending."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.changes.models import Change, PlanJob
from apps.changes.planning import make_plan
from apps.changes.proposing import may_rework, require_amendable
from apps.changes.queries import get_change
from apps.changes.requests import MAX_WAVE_SIZE, ChangeRequest
from apps.changes.review import review_of
from apps.clusters.queries import visible_namespaces
from apps.configs.queries import get_editable_service, get_preset, require_preset_editor
from apps.dashboard.base import PageRequest
from apps.dashboard.pages.changes.background import job_named_by, preview_context
from apps.dashboard.pages.changes.plans import plan_context
from apps.releases import actions, plan_jobs
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput, Problem

_NEW_SERVICE = """\
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: my-model
spec:
  runtime: mlserver  # or tensorflow-serving, torchserve, vllm, triton, sglang, tgi, llama.cpp, custom
  modelUri: pvc://CLAIM/PATH
  deployment:
    replicas: 1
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
FORCE_LABEL = "Force: bring back what a rollback or a hotfix replaced"
# Another page posts this to open the editor with a text of its own.
_DRAFT = "draft"
_PLACE_FIELDS = ("clusters", "namespace")


class EditorForm(forms.Form):
    manifest = forms.CharField(label="Document", strip=False, widget=forms.Textarea({"class": "code", "rows": 22}))
    clusters = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    namespace = forms.ChoiceField(required=False, help_text="For documents that name none.")
    title = forms.CharField(max_length=200, required=False, help_text="Optional.")
    not_before = forms.DateTimeField(
        label="Not before (UTC)",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        help_text="Optional. Once approved, the change waits for this time.",
    )
    wave_size = forms.IntegerField(
        label="Services at once",
        min_value=1,
        max_value=MAX_WAVE_SIZE,
        required=False,
        help_text="Empty: a tenth of those that restart, and at least 5.",
    )
    upgrade = forms.BooleanField(label="Move to the latest preset and defaults", required=False)
    force = forms.BooleanField(label=FORCE_LABEL, required=False)
    base_revision = forms.IntegerField(min_value=0, required=False, widget=forms.HiddenInput)

    def clean_manifest(self) -> str:
        # Browsers send every line break as CRLF, which would show as a change of each line.
        return str(self.cleaned_data["manifest"]).replace("\r\n", "\n")


def propose(request: PageRequest) -> HttpResponse:
    start = ChangeRequest(manifest=request.POST.get(_DRAFT, _NEW_SERVICE))
    return _editor(request, "Propose a change", start, back="/services/")


def edit_service(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_editable_service(request.user, service_id)
    start = actions.edit_of(service, service.rendering.document)
    heading = f"Edit {service.name} in {service.namespace}"
    return _editor(request, heading, start, back=service.get_absolute_url(), fixed=(*_PLACE_FIELDS, "wave_size"))


def new_preset(request: PageRequest) -> HttpResponse:
    start = ChangeRequest(manifest=_NEW_PRESET)
    return _editor(request, "New preset", start, back="/presets/", fixed=(*_PLACE_FIELDS, "upgrade"))


def edit_preset(request: PageRequest, preset_id: int) -> HttpResponse:
    preset = get_preset(request.user, preset_id)
    require_preset_editor(request.user, preset)
    start = ChangeRequest(manifest=preset.current.document if preset.current else "", preset=preset.pk)
    fixed = (*_PLACE_FIELDS, "upgrade")
    return _editor(request, f"Edit preset {preset.name}", start, back=preset.get_absolute_url(), fixed=fixed)


def amend(request: PageRequest, change_id: int) -> HttpResponse:
    change = get_change(request.user, change_id)
    # Once an amendment has been planned and released, there is nothing left to amend.
    if (request.method == "GET" and "plan" not in request.GET) or not may_rework(request.user, change):
        require_amendable(request.user, change)

    start = actions.request_again(change)
    return _editor(request, f"Amend change {change.pk}", start, back=change.get_absolute_url(), amending=change)


def show_proposal(request: HttpRequest, proposal: actions.Proposal, otherwise: str) -> HttpResponse:
    if proposal.change is None:
        messages.warning(request, "There is nothing to change: that is how it already is.")
    elif not proposal.is_new:
        messages.warning(request, "This change already does the same, so no other was made.")
    return redirect(proposal.change or otherwise)


def _show_amended(request: HttpRequest, change: Change) -> HttpResponse:
    messages.success(request, "The change is amended, and its approvals are cleared.")
    return redirect(change)


def _editor(
    request: PageRequest,
    heading: str,
    start: ChangeRequest,
    *,
    back: str,
    fixed: Sequence[str] = (),
    amending: Change | None = None,
) -> HttpResponse:
    """Whatever goes wrong, the page comes back with all that was typed."""
    job = job_named_by(request)
    if job and job.state == PlanJob.Progress.PLANNING:
        return render(request, "changes/planning.html", {"heading": heading, "job": job})
    if job and job.change:
        if job.amends_id:
            return _show_amended(request, job.change)
        return show_proposal(request, actions.Proposal(job.change, is_new=job.status == 201), back)
    form = _form(request, ChangeRequest.from_json(job.request) if job and job.request else start, fixed)
    context: dict[str, Any] = {"form": form, "heading": heading, "back": back, "is_amendment": bool(amending)}
    if job and job.error:
        context["problems"] = job.error["errors"] or [{"message": job.error["detail"]}]
    elif job and job.plan:
        context |= preview_context(request, job.plan)
    if form.is_valid():
        is_preview = "preview" in request.POST
        try:
            wanted = replace(start, **form.cleaned_data)
            if plan_jobs.is_large(request.user, wanted):
                job = plan_jobs.start(actor=request.user, request=wanted, dry_run=is_preview, amends=amending)
                return redirect(f"{request.path}?plan={job.pk}")
            if amending and not is_preview:
                actions.amend(actor=request.user, change_id=amending.pk, edits=asdict(wanted))
                return _show_amended(request, amending)
            proposal = None if is_preview else actions.propose(actor=request.user, request=wanted)
            if proposal and proposal.change:
                return show_proposal(request, proposal, back)
            plan = proposal.subject if proposal else make_plan(request.user, wanted, amending)
            context |= plan_context(request, review_of(request.user, plan))
        except (InvalidInput, Forbidden, Conflict) as error:
            context["problems"] = [asdict(each) for each in error.problems or [Problem(error.detail)]]
    return render(request, "changes/editor.html", context, status=400 if form.errors or "problems" in context else 200)


def _form(request: PageRequest, start: ChangeRequest, fixed: Sequence[str]) -> EditorForm:
    places = list(visible_namespaces(request.user).values_list("cluster__name", "name"))
    clusters, namespaces = (sorted({place[side] for place in places}) for side in (0, 1))
    initial = asdict(start) | ({"clusters": clusters} if len(clusters) == 1 else {})
    form = EditorForm(
        request.POST if request.method == "POST" and _DRAFT not in request.POST else None, initial=initial
    )
    unset = [("", "Not chosen")] if len(namespaces) > 1 or (start.clusters and not start.namespace) else []
    form.fields["clusters"].choices = [(each, each) for each in clusters]  # type: ignore[attr-defined]
    form.fields["namespace"].choices = unset + [(each, each) for each in namespaces]  # type: ignore[attr-defined]
    for name in fixed:
        del form.fields[name]
    return form
