"""Ending a verification. Call these under the workflow lock, and refresh the change afterwards."""

from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.changes.models import Item, Outcome, Verdict, Verification
from apps.notifications.actions import notify
from apps.releases.verification import automatic_rollback

_OUTCOMES = {
    Verdict.PASSED: Outcome.HEALTHY,
    Verdict.FAILED: Outcome.UNHEALTHY,
    Verdict.INCONCLUSIVE: Outcome.INCONCLUSIVE,
}


def conclude(item: Item, verdict: Verdict, reason: str, *, cut_short: bool = False) -> None:
    """The verdict and its rollback are one transaction, so that neither can be lost or made twice."""
    assert item.policy is not None
    Item.objects.filter(pk=item.pk).update(verdict=verdict)
    record(WORKER, f"verification.{verdict}", item, team=item.namespace.team, change=item.change_id, reason=reason)
    rolls_back = verdict == Verdict.FAILED and item.policy.rollback
    if rolls_back and (refusal := automatic_rollback.begin(item, reason)):
        rolls_back, reason = False, f"{reason} It was not rolled back: {refusal}"
    Verification.objects.filter(item=item).update(
        reason=reason, cut_short=cut_short, ended_at=timezone.now(), due_at=None, claimed_until=None
    )
    if not rolls_back:
        set_outcome(item, _OUTCOMES[verdict])
    if verdict != Verdict.PASSED and not cut_short:
        _announce(item, verdict, reason)


def set_outcome(item: Item, outcome: Outcome) -> None:
    Item.objects.filter(pk=item.pk).update(outcome=outcome, awaits_outcome=False)


def _announce(item: Item, verdict: Verdict, reason: str) -> None:
    """Every failure is told. A thousand idle services are not: only the first inconclusive one at its gate."""
    alike = Item.objects.filter(gate=item.gate_id, verdict=verdict, verification__cut_short=False).exclude(pk=item.pk)
    if verdict == Verdict.FAILED or not alike.exists():
        title = f"Verification of {item} {'failed' if verdict == Verdict.FAILED else 'was inconclusive'}"
        notify("verdict", [item.namespace.team], title=title, text=reason, path=item.change.get_absolute_url())
