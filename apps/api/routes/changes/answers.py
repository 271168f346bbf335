"""Answering with a change, which routes of services and drift do too."""

from drf_spectacular.utils import OpenApiResponse
from rest_framework.response import Response

from apps.accounts.models import User
from apps.changes.models import Change
from apps.changes.planning import Plan
from apps.changes.presenting import ChangeSerializer
from apps.changes.review import review_of
from apps.releases.actions import Proposal

PROPOSED = {
    201: OpenApiResponse(ChangeSerializer, "The new change."),
    200: OpenApiResponse(ChangeSerializer, "An open change that does the same; or, with a null id, a plan alone."),
}


def change_answer(user: User, subject: Change | Plan, status: int = 200) -> Response:
    return Response(ChangeSerializer(review_of(user, subject)).data, status)


def proposal_answer(user: User, proposal: Proposal) -> Response:
    return change_answer(user, proposal.subject, 201 if proposal.is_new else 200)
