"""The list of changes, and the page on which one is read and decided."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.access import teams_of
from apps.accounts.models import Role
from apps.changes.filters import ChangeFilter
from apps.changes.models import Comment, State
from apps.changes.queries import get_change, unreviewed_emergencies, visible_changes, waiting_for, with_reach
from apps.changes.review import review_of
from apps.changes.steering import halted_gates
from apps.dashboard.base import PageRequest, live_part, page_of
from apps.dashboard.pages.changes.plans import plan_context
from apps.dashboard.pages.changes.progress import progress_context
from apps.dashboard.pages.changes.proposals import show_proposal
from apps.releases import actions, steering
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput
from controlplane.domain.plain_text import storable


@require_GET
def change_list(request: PageRequest) -> HttpResponse:
    chosen = ChangeFilter(request.GET, visible_changes(request.user), request=request)
    page = page_of(request, chosen.qs)
    inbox = set(waiting_for(request.user).values_list("pk", flat=True))
    context = {
        "page": page,
        "rows": with_reach(request.user, list(page)),
        "inbox": inbox,
        "flagged": set(unreviewed_emergencies(request.user).values_list("change", flat=True)),
        "halted": set(halted_gates(request.user).values_list("change", flat=True)),
        "states": State.choices,
        "may_propose": teams_of(request.user, Role.EDITOR).exists(),
        "is_narrowed": any(request.GET.get(name) for name in ("search", "state", "author", "service")),
    }
    return render(request, "changes/list.html", context)


@require_GET
def change_page(request: PageRequest, change_id: int) -> HttpResponse:
    return _page(request, change_id)


@require_GET
def progress(request: PageRequest, change_id: int) -> HttpResponse:
    review = review_of(request.user, get_change(request.user, change_id), in_outline=True)
    is_amended = request.GET.get("digest", review.change.digest) != review.change.digest
    return live_part(request, "changes/progress.html", {**progress_context(request, review), "is_amended": is_amended})


@require_POST
def decide(request: PageRequest, change_id: int) -> HttpResponse:
    user, digest = request.user, request.POST.get("digest", "")
    text = storable(request.POST.get("comment", ""))
    try:
        if len(text) > Comment.MAX_LENGTH:
            raise InvalidInput(f"A comment can hold {Comment.MAX_LENGTH} characters. Shorten it.")
        match request.POST.get("decision"):
            case "approve":
                actions.approve(actor=user, change_id=change_id, digest=digest, comment=text)
            case "reject":
                actions.reject(actor=user, change_id=change_id, comment=text)
            case "withdraw":
                actions.withdraw(actor=user, change_id=change_id, comment=text)
            case "emergency":
                actions.declare_emergency(actor=user, change_id=change_id, digest=digest, reason=text)
            case "review":
                actions.review_emergency(actor=user, change_id=change_id, comment=text)
            case "pause":
                steering.pause(actor=user, change_id=change_id, comment=text)
            case "resume":
                steering.resume(actor=user, change_id=change_id, comment=text)
            case "abort":
                steering.abort(actor=user, change_id=change_id, comment=text)
            case "reread":
                return _page(request, change_id, typed=text)
            case "replan":
                proposal = actions.plan_again(actor=user, change_id=change_id)
                if text.strip():
                    about = proposal.change.pk if proposal.change else change_id
                    actions.add_comment(actor=user, change_id=about, text=text)
                return show_proposal(request, proposal, get_change(user, change_id).get_absolute_url())
            case _:
                comment = actions.add_comment(actor=user, change_id=change_id, text=text)
                return redirect(f"{reverse('change', args=[change_id])}#comment-{comment.pk}")
    except (InvalidInput, Conflict, Forbidden) as error:
        messages.error(request, error.detail)
        return _page(request, change_id, typed=text, status=error.status)
    return redirect("change", change_id)


def _page(request: PageRequest, change_id: int, *, typed: str = "", status: int = 200) -> HttpResponse:
    review = review_of(request.user, get_change(request.user, change_id), in_outline=True)
    context = {**plan_context(request, review), **progress_context(request, review), "typed": typed, "with_plan": True}
    return render(request, "changes/review.html", context, status=status)
