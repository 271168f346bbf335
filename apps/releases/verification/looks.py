"""The soak: short looks at Prometheus, each of which reads all the time since the pods were ready.

No look depends on an earlier one, so a late or a repeated look gives the same verdict.
"""

from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from apps.changes.models import Item, Verdict, Verification
from apps.changes.progress import refresh
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Revision
from apps.metrics.models import Source
from apps.metrics.sources import read, source_of
from apps.releases.verification.verdicts import conclude
from controlplane.celery import app, enqueue
from controlplane.domain.panels.subject import Subject, cluster_matchers, subject_of
from controlplane.domain.verification.judging import Judgement, judge
from controlplane.domain.verification.measuring import REQUESTS, Stretch, Totals, obstacles, problem_in
from controlplane.domain.verification.policy import Policy

_QUERY_SECONDS = 6
_CLAIM = timedelta(seconds=20)
# Half of one worker's threads, so that a Prometheus that hangs cannot keep deliveries waiting.
_MOST_AT_ONCE = 8
_LOOKS_IN_A_SOAK = 20
_LONGEST_PAUSE = 60
_LEAST_SCRAPES = 4
_LAST_TRIES = 5
_NO_PROMETHEUS = "No Prometheus is set for this cluster."


def begin_soak(item: Item, now: datetime) -> None:
    """Call it under the workflow lock."""
    assert item.revision is not None
    assert item.policy is not None
    source, subject = source_of(item.namespace.cluster), _subject(item, item.revision)
    if source is None:
        conclude(item, Verdict.INCONCLUSIVE, _NO_PROMETHEUS)
    elif not subject.monitored or subject.catalogue.get(REQUESTS) is None:
        reasons = obstacles(item.policy, subject.catalogue, monitored=subject.monitored)
        conclude(item, Verdict.INCONCLUSIVE, " ".join(reasons))
    else:
        watch, length = item.verification, max(item.policy.soak, _LEAST_SCRAPES * source.scrape_interval)
        watch.soak_from = now.replace(microsecond=0)
        watch.soak_until = watch.soak_from + timedelta(seconds=length)
        watch.due_at = watch.soak_from + _pause(length, source)
        watch.save()


def start_due() -> None:
    """A claim that runs out, with its task lost or its worker dead, makes the look due again."""
    now = timezone.now()
    due = Verification.objects.filter(Q(claimed_until=None) | Q(claimed_until__lte=now), due_at__lte=now)
    if not due.exists():
        return
    with workflow_lock():
        room = _MOST_AT_ONCE - Verification.objects.filter(due_at__isnull=False, claimed_until__gt=now).count()
        ids = list(due.order_by("due_at").values_list("pk", flat=True)[: max(room, 0)])
        Verification.objects.filter(pk__in=ids).update(claimed_until=now + _CLAIM)
        for item_id in ids:
            enqueue(look, item_id)


@app.task(name="releases.look")
def look(item_id: int) -> None:
    item = _soaking(item_id)
    if item is None:
        return
    watch, source = item.verification, source_of(item.namespace.cluster)
    assert watch.soak_from is not None
    assert watch.soak_until is not None
    start, planned_end = int(watch.soak_from.timestamp()), int(watch.soak_until.timestamp())
    end = min(max(int(timezone.now().timestamp()), start + 1), planned_end)
    if source:
        judgement, is_unanswered = _measure(item, source, end, elapsed=end - start, soak=planned_end - start)
    else:
        judgement, is_unanswered = Judgement(Verdict.INCONCLUSIVE, _NO_PROMETHEUS, ()), False
    with workflow_lock():
        if item := _soaking(item_id):
            pause = _pause(planned_end - start, source)
            _note(item, judgement, end, pause, is_unanswered=is_unanswered)


def _soaking(item_id: int) -> Item | None:
    items = Item.objects.filter(pk=item_id, verdict="", verification__soak_from__isnull=False)
    item = items.select_related("verification", "service__status", "namespace__cluster").first()
    if item and item.service and item.service.generation == item.generation:
        return item
    return None


def _measure(item: Item, source: Source, end: int, *, elapsed: int, soak: int) -> tuple[Judgement, bool]:
    """The judgement so far, and whether Prometheus left a question unanswered."""
    policy = item.policy
    assert policy is not None
    assert item.revision is not None
    stretch = _stretch(item, item.revision, policy, source, end, elapsed)
    totals, curves, previous = _totals(source, stretch), {}, None
    if not totals.problem:
        reading = read(source, list(stretch.curve_queries.values()), stretch.curve_moments, _QUERY_SECONDS)
        totals, curves = replace(totals, problem=problem_in(reading)), stretch.curves(reading)
    base = item.base_revision
    if base and policy.compares and not totals.problem and _subject(item, base).catalogue.get(REQUESTS):
        previous = _totals(source, _stretch(item, base, policy, source, _before_rollout(item), soak))
    judgement = judge(policy, totals, curves, previous, elapsed=elapsed, soak=soak)
    return judgement, bool(totals.problem or (previous and previous.problem))


def _note(item: Item, judgement: Judgement, end: int, pause: timedelta, *, is_unanswered: bool) -> None:
    watch, now = item.verification, timezone.now()
    assert item.service is not None
    assert watch.soak_until is not None
    if not (watch.evidence and (is_unanswered or watch.evidence["measured_at"] > _text(end))):
        watch.evidence = {
            "measured_at": _text(end),
            "previous_measured_at": _text(_before_rollout(item)) if item.policy and item.policy.compares else None,
            "measurements": [asdict(each) for each in judgement.measurements],
        }
    verdict = judgement.verdict
    if verdict == Verdict.INCONCLUSIVE and is_unanswered:
        watch.failed_looks += 1
        verdict = verdict if watch.failed_looks >= _LAST_TRIES else ""
    # Pods that crash answer nothing, and so count no errors. They recover first, or fail by being degraded.
    if verdict != Verdict.FAILED and item.service.status.health == Health.DEGRADED:
        verdict = ""
    watch.due_at = min(now + pause, watch.soak_until) if end < watch.soak_until.timestamp() else now + pause
    watch.claimed_until = None
    watch.save()
    if verdict:
        conclude(item, Verdict(verdict), judgement.reason)
        refresh([item.change_id])


def _stretch(item: Item, revision: Revision, policy: Policy, source: Source, end: int, length: int) -> Stretch:
    return Stretch(
        _subject(item, revision),
        revision.template_hashes,
        policy,
        cluster=cluster_matchers(source.series_labels),
        scrape_interval=source.scrape_interval,
        end=end,
        length=length,
    )


def _totals(source: Source, stretch: Stretch) -> Totals:
    return stretch.totals(read(source, list(stretch.total_queries.values()), stretch.total_moments, _QUERY_SECONDS))


def _subject(item: Item, revision: Revision) -> Subject:
    spec = revision.rendering.effective_spec
    return subject_of(item.namespace.name, item.name, spec["runtime"], spec, revision.rendering.workloads)


def _before_rollout(item: Item) -> int:
    return int(item.verification.landed_at.timestamp())


def _pause(soak: int, source: Source | None) -> timedelta:
    scrape_interval = source.scrape_interval if source else 0
    return timedelta(seconds=min(max(soak / _LOOKS_IN_A_SOAK, scrape_interval), _LONGEST_PAUSE))


def _text(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"
