"""What every page that proposes a change shares."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect

from apps.releases.actions import Proposal

FORCE_LABEL = "Force: bring back what a rollback or a hotfix replaced"


def show_proposal(request: HttpRequest, proposal: Proposal, otherwise: str) -> HttpResponseRedirect:
    if proposal.change is None:
        messages.warning(request, "There is nothing to change: that is how it already is.")
    elif not proposal.is_new:
        messages.warning(request, "This change already does the same, so no other was made.")
    return HttpResponseRedirect(proposal.change.get_absolute_url() if proposal.change else otherwise)
