"""One request to the editor. Its script gets the parts that changed, as JSON; anything else gets the whole page."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from apps.changes import editing
from apps.changes.models import Change, PlanJob
from apps.changes.planning import make_plan
from apps.changes.requests import ChangeRequest
from apps.changes.review import review_of
from apps.configs.models import Preset, Service
from apps.dashboard.base import PageRequest
from apps.dashboard.pages.changes.background import job_named_by, preview_context
from apps.dashboard.pages.changes.editor_form import FORM, YAML, OptionsForm, Typed
from apps.dashboard.pages.changes.editor_inputs import inputs_of, worded
from apps.dashboard.pages.changes.plans import plan_context
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.releases import actions, plan_jobs
from controlplane.domain.editing.hints import Hint
from controlplane.domain.editing.naming import require_same_service
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput, ModelwardError, Problem

# Each service of a plan costs a dry run, at every pause in the typing.
LIVE_UP_TO = 10
# Another page posts this to open the editor with a text of its own.
_DRAFT = "draft"
_MODE_COOKIE = "modelward_editor"


@dataclass(frozen=True)
class Subject:
    """What is being written. `fixed` are the options that do not apply to it."""

    heading: str
    start: ChangeRequest
    back: str
    back_label: str
    fixed: Sequence[str] = ()
    has_form: bool = True
    # What is being edited, if it is stored already.
    stored: Service | Preset | None = None
    amending: Change | None = None

    @property
    def service(self) -> Service | None:
        return self.stored if isinstance(self.stored, Service) else None

    @property
    def numbered_by(self) -> str:
        return "revision" if self.service else "version"


def editor_response(request: PageRequest, subject: Subject) -> HttpResponse:
    job = job_named_by(request)
    if job and job.state == PlanJob.Progress.PLANNING:
        return render(request, "changes/planning.html", {"subject": subject, "job": job})
    if job and job.change:
        if job.amends_id:
            return _show_amended(request, job.change)
        return show_proposal(request, actions.Proposal(job.change, is_new=job.status == 201), subject.back)
    editor = _Editor(request, subject)
    return editor.answer() if request.method == "POST" and _DRAFT not in request.POST else editor.open(job)


def _show_amended(request: HttpRequest, change: Change) -> HttpResponseRedirect:
    messages.success(request, "The change is amended, and its approvals are cleared.")
    return HttpResponseRedirect(change.get_absolute_url())


class _Editor:
    def __init__(self, request: PageRequest, subject: Subject) -> None:
        self._request, self._user, self._subject = request, request.user, subject
        self._places = editing.approvals_by_cluster(request.user)
        self._context: dict[str, Any] = {"subject": subject}
        self._problems: list[Problem] = []

    def open(self, job: PlanJob | None) -> HttpResponse:
        start, mode = self._subject.start, self._request.COOKIES.get(_MODE_COOKIE, FORM)
        if _DRAFT in self._request.POST:
            start, mode = replace(start, manifest=self._request.POST[_DRAFT]), YAML
        elif job and job.request:
            start = ChangeRequest.from_json(job.request)
        if job and job.error:
            self._problems = [Problem(**each) for each in job.error["errors"]] or [Problem(job.error["detail"])]
            self._context["is_refusal"] = True
        elif job and job.plan:
            self._context |= preview_context(self._request, job.plan)
        self._context |= {
            "has_own_text": start is not self._subject.start,
            "previews_at_once": not job and (start is not self._subject.start or bool(self._subject.amending)),
        }
        options = OptionsForm(None, start, self._places, self._subject.fixed)
        return self._page(Typed.shown_as(mode if self._subject.has_form else YAML, start.manifest), options)

    def answer(self) -> HttpResponse:
        """Whatever goes wrong, all that was typed stays on the page."""
        data, is_script = self._request.POST, "X-Requested-With" in self._request.headers
        typed, options = Typed.posted(data), OptionsForm(data, self._subject.start, self._places, self._subject.fixed)
        wanted = options.request_for(typed.text)
        if "show" in data:
            return self._redraw(typed, options, wanted)
        self._problems = options.problems()
        self._context |= {"is_refusal": "live" not in data, "has_own_text": True}
        try:
            if not self._problems and (onward := self._act(wanted)):
                return JsonResponse({"location": onward.url}) if is_script else onward
        except (InvalidInput, Forbidden, Conflict) as error:
            self._note(error, wanted)
        if not is_script:
            return self._page(Typed.shown_as(typed.mode, typed.text), options)
        plan = render_to_string("changes/preview.html", self._plan_context(typed, options), self._request)
        return JsonResponse({"plan": plan, "hints": {k: asdict(v) for k, v in self._hints(typed, options).items()}})

    def _act(self, wanted: ChangeRequest) -> HttpResponseRedirect | None:
        """Where to go next, or None if the editor has a plan to show."""
        request, amending = self._request, self._subject.amending
        is_live = "live" in request.POST
        is_preview = is_live or "preview" in request.POST
        if service := self._subject.service:
            require_same_service(wanted.manifest, service.name, service.namespace.name)
        size = plan_jobs.size_of(self._user, wanted)
        if is_live and size > LIVE_UP_TO:
            self._context["too_many"] = size
        elif size > plan_jobs.LARGE_ABOVE:
            job = plan_jobs.start(actor=self._user, request=wanted, dry_run=is_preview, amends=amending)
            return HttpResponseRedirect(f"{request.path}?plan={job.pk}")
        elif is_preview:
            self._context |= plan_context(request, review_of(self._user, make_plan(self._user, wanted, amending)))
        elif amending:
            return _show_amended(request, actions.amend(actor=self._user, change_id=amending.pk, edits=asdict(wanted)))
        else:
            proposal = actions.propose(actor=self._user, request=wanted)
            if proposal.change:
                return show_proposal(request, proposal, self._subject.back)
            self._context |= plan_context(request, review_of(self._user, proposal.subject))
        return None

    def _note(self, error: ModelwardError, wanted: ChangeRequest) -> None:
        self._problems = list(error.problems or [Problem(error.detail)])
        has_moved = wanted.base_revision and wanted.base_revision != self._subject.start.base_revision
        if error.code == "outdated_base" and self._subject.stored and has_moved:
            self._problems = []
            self._context["moved_from"] = wanted.base_revision
        elif not wanted.clusters and any(problem.field == "clusters" for problem in self._problems):
            lacking = [Problem("Tick at least one.", "clusters")] if self._context["is_refusal"] else []
            self._problems = [*editing.faults_anywhere(self._user, wanted), *lacking]
            self._context["lacks_cluster"] = True

    def _redraw(self, typed: Typed, options: OptionsForm, wanted: ChangeRequest) -> HttpResponse:
        """The fields again: in the other mode, from a draft, or on top of what is stored now."""
        text, data = typed.text, self._request.POST.copy()
        if "carry_over" in data and self._subject.stored:
            try:
                wanted, overruled = editing.carried_over(self._subject.stored, wanted, self._subject.start)
            except InvalidInput as error:
                self._context["not_carried_over"] = error.detail
            else:
                text, data["base_revision"] = wanted.manifest, str(wanted.base_revision)
                self._context |= {"is_carried_over": True, "overruled": overruled}
                options = OptionsForm(data, self._subject.start, self._places, self._subject.fixed)
        context = self._fields_context(Typed.shown_as(data.get("show", YAML), text), options)
        parts = {part: f"changes/editor/{part}.html" for part in ("document", "options")}
        return JsonResponse({part: render_to_string(name, context, self._request) for part, name in parts.items()})

    def _page(self, typed: Typed, options: OptionsForm) -> HttpResponse:
        context = self._fields_context(typed, options) | self._plan_context(typed, options)
        is_refused = self._request.method == "POST" and (self._problems or context.get("moved_from"))
        return render(self._request, "changes/editor.html", context, status=400 if is_refused else 200)

    def _fields_context(self, typed: Typed, options: OptionsForm) -> dict[str, Any]:
        context = {**self._context, "typed": typed, "options": options}
        if typed.form:
            hints, presets = self._hints(typed, options), editing.preset_names(self._user)
            context["inputs"] = inputs_of(typed.form, hints, presets, is_named=bool(self._subject.service))
        return context

    def _plan_context(self, typed: Typed, options: OptionsForm) -> dict[str, Any]:
        return {**self._context, "typed": typed, "problems": typed.placed(self._problems, options)}

    def _hints(self, typed: Typed, options: OptionsForm) -> dict[str, Hint]:
        if typed.form is None:
            return {}
        return worded(editing.form_hints(self._user, options.request_for(""), typed.form, self._subject.service))
