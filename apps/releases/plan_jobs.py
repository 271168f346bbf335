"""Planning in the background, for requests too large to wait for."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.accounts.access import teams_of
from apps.accounts.models import User
from apps.accounts.tokens import bearer_of
from apps.changes.models import Change, PlanJob, PlanStep
from apps.changes.planning import make_plan
from apps.changes.presenting import ChangeSerializer
from apps.changes.proposing import require_amendable
from apps.changes.queries import get_change
from apps.changes.requests import ChangeRequest
from apps.changes.review import review_of
from apps.configs.models import Preset
from apps.configs.queries import services_using
from apps.releases.actions import Proposal, amend, propose
from controlplane.celery import app, enqueue
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Forbidden, InvalidInput, ModelwardError
from controlplane.domain.secrets import secrets_in
from controlplane.domain.spec.document import PRESET_KIND

logger = logging.getLogger(__name__)

LARGE_ABOVE = 50
MAX_ATTEMPTS = 3
_LEASE = timedelta(seconds=30)
# Storing is one transaction, from which no renewal would be seen.
_LEASE_TO_STORE = timedelta(minutes=2)
_REPORT_SECONDS = 0.5
_KEPT_FOR = timedelta(days=1)


def is_large(actor: User, request: ChangeRequest) -> bool:
    return size_of(actor, request) > LARGE_ABOVE


def size_of(actor: User, request: ChangeRequest) -> int:
    """The services that it names, and those that use its presets."""
    documents = read_documents(request.manifest)
    names = [document.name for document in documents if document.kind == PRESET_KIND]
    presets = Preset.objects.filter(Q(team=None) | Q(team__in=teams_of(actor)), name__in=names)
    named = (len(documents) - len(names)) * len(request.clusters)
    return named + sum(services_using(preset).count() for preset in presets)


def start(*, actor: User, request: ChangeRequest, dry_run: bool, amends: Change | None = None) -> PlanJob:
    # The request is stored before it is planned, so what must never be stored is refused here.
    if problems := [problem for document in read_documents(request.manifest) for problem in secrets_in(document)]:
        raise InvalidInput.of(problems)
    now = timezone.now()
    with transaction.atomic():
        PlanJob.objects.filter(created_at__lt=now - _KEPT_FOR).only("pk").delete()
        job = PlanJob.objects.create(
            user=actor, token=actor.token, request=request.to_json(), amends=amends, dry_run=dry_run, due_at=now
        )
        enqueue(plan, str(job.pk))
    return job


def sweep() -> None:
    for job_id in PlanJob.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True):
        enqueue(plan, str(job_id))


@app.task(name="releases.plan")
def plan(job_id: str) -> None:
    due = PlanJob.objects.filter(pk=job_id, due_at__lte=timezone.now())
    job = due.first()
    if not job or not due.filter(attempt=job.attempt).update(attempt=job.attempt + 1, due_at=timezone.now() + _LEASE):
        return
    job.attempt += 1
    attempt = _Attempt(job)
    with suppress(_TakenOver):
        try:
            attempt.run()
        except ModelwardError as error:
            attempt.fail(error)
        except _TakenOver:
            raise
        except Exception:
            logger.exception("Planning failed unexpectedly. job=%s", job_id)
            attempt.fail(ModelwardError("Planning failed. The log has the cause."))


class _TakenOver(Exception):
    """The lease ran out and another worker has the job, or the job has been ended."""


class _Attempt:
    def __init__(self, job: PlanJob) -> None:
        self._job = job
        self._step, self._reported_at = PlanStep.QUEUED, 0.0
        self._began = timezone.now()

    def run(self) -> None:
        job = self._job
        # It may be the job that ends its workers, as by taking all their memory.
        if job.attempt > MAX_ATTEMPTS:
            raise ModelwardError(
                f"A worker stopped {MAX_ATTEMPTS} times while planning this. Send it in smaller parts."
            )
        self._report(PlanStep.READING, 0, 0)
        actor = bearer_of(job.token) if job.token else job.user
        if not actor.is_active:
            raise Forbidden("This account has been deactivated.")
        request = ChangeRequest.from_json(job.request)
        amends = get_change(actor, job.amends_id) if job.amends_id else None
        if job.dry_run:
            if amends:
                require_amendable(actor, amends)
            proposal = Proposal(None, make_plan(actor, request, amends, self._report))
            self._report(PlanStep.STORING, 0, 0)
        elif amends:
            edits = asdict(request)
            amend(actor=actor, change_id=amends.pk, edits=edits, then=self._end_with, on_progress=self._report)
            return
        else:
            proposal = propose(actor=actor, request=request, then=self._end_with, on_progress=self._report)
        if proposal.change is None:
            self._end(PlanJob.Progress.DONE, status=200, plan=ChangeSerializer(review_of(actor, proposal.subject)).data)
        elif proposal.plan is None:
            # Its Idempotency-Key had been used, so nothing was planned or stored.
            self._end_with(proposal.change)

    def fail(self, error: ModelwardError) -> None:
        self._end(PlanJob.Progress.FAILED, status=error.status, error=error.to_json())

    def _end_with(self, change: Change) -> None:
        """In the change's own transaction, so that a job stores its change once, whenever its worker dies."""
        is_new = change.created_at >= self._began and change.author_id == self._job.user_id
        self._end(PlanJob.Progress.DONE, change=change, status=201 if is_new else 200, request={})

    def _end(self, state: PlanJob.Progress, **result: object) -> None:
        self._write(state=state, due_at=None, **result)

    def _report(self, step: PlanStep, done: int, total: int) -> None:
        if step != self._step or time.monotonic() - self._reported_at >= _REPORT_SECONDS:
            lease = _LEASE_TO_STORE if step == PlanStep.STORING else _LEASE
            self._write(step=step, done=done, total=total, due_at=timezone.now() + lease)
            self._step, self._reported_at = step, time.monotonic()

    def _write(self, **fields: object) -> None:
        held = PlanJob.objects.filter(pk=self._job.pk, attempt=self._job.attempt, state=PlanJob.Progress.PLANNING)
        if not held.update(**fields):
            raise _TakenOver
