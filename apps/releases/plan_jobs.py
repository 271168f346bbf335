"""Planning in the background, for requests too large to wait for."""

import logging
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.tokens import bearer_of
from apps.changes.models import PlanJob
from apps.changes.planning import make_plan
from apps.changes.presenting import ChangeSerializer
from apps.changes.requests import ChangeRequest
from apps.changes.review import review_of
from apps.releases.actions import Proposal, propose
from controlplane.celery import app, enqueue
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Forbidden, InvalidInput, ModelwardError
from controlplane.domain.secrets import secrets_in

logger = logging.getLogger(__name__)

_LEASE = timedelta(minutes=5)
_KEPT_FOR = timedelta(days=1)


def start(*, actor: User, request: ChangeRequest, dry_run: bool) -> PlanJob:
    # The request is stored until a worker takes it, so what must never be stored is refused here.
    if problems := [problem for document in read_documents(request.manifest) for problem in secrets_in(document)]:
        raise InvalidInput.of(problems)
    with transaction.atomic():
        PlanJob.objects.filter(created_at__lt=timezone.now() - _KEPT_FOR).delete()
        job = PlanJob.objects.create(
            user=actor, token=actor.token, request=request.to_json(), dry_run=dry_run, due_at=timezone.now()
        )
        enqueue(plan, str(job.pk))
    return job


def sweep() -> None:
    for job_id in PlanJob.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True):
        enqueue(plan, str(job_id))


@app.task(name="releases.plan")
def plan(job_id: str) -> None:
    if not PlanJob.objects.filter(pk=job_id, due_at__lte=timezone.now()).update(due_at=timezone.now() + _LEASE):
        return
    job = PlanJob.objects.get(pk=job_id)
    try:
        _run(job)
        job.state = PlanJob.Progress.DONE
    except Exception as cause:
        if not isinstance(cause, ModelwardError):
            logger.exception("Planning failed unexpectedly. job=%s", job_id)
        error = (
            cause if isinstance(cause, ModelwardError) else ModelwardError("Planning failed. The log has the cause.")
        )
        job.state = PlanJob.Progress.FAILED
        job.error = error.to_json()
    job.due_at, job.request = None, {}
    job.save()


def _run(job: PlanJob) -> None:
    actor = bearer_of(job.token) if job.token else job.user
    if not actor.is_active:
        raise Forbidden("This account has been deactivated.")
    request = ChangeRequest.from_json(job.request)
    proposal = Proposal(None, make_plan(actor, request)) if job.dry_run else propose(actor=actor, request=request)
    job.change = proposal.change
    if proposal.change is None:
        job.plan = ChangeSerializer(review_of(actor, proposal.subject)).data
