"""Putting notifications into the outbox. The worker's sweep sends them."""

from collections.abc import Iterable, Iterator
from typing import Literal

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.accounts.access import roles_from
from apps.accounts.models import Role, Team, User
from apps.audit.actions import record
from apps.notifications.channels import require_manager
from apps.notifications.models import TEST_EVENT, Channel, Delivery, Kind, State
from controlplane.domain.errors import Conflict
from controlplane.domain.plain_text import one_line, shortened, storable
from controlplane.domain.redaction import redact_text

Event = Literal["review_requested", "applied", "failed", "verdict", "rolled_back", "stopped", "drift", "emergency"]

MAX_TEXT = 2500


def notify(event: Event, teams: Iterable[Team], *, title: str, text: str, path: str) -> None:
    """Call it inside the transaction of what happened. `path` is the page that shows it.

    Every one of `teams` gets the same words, so they must be fit for all of them.
    """
    concerned = list(dict.fromkeys(teams))
    deliveries = [
        delivery
        for channel in Channel.objects.filter(Q(team=None) | Q(team__in=concerned), enabled=True).select_related("team")
        if event in channel.events
        for delivery in _addressed(channel, [channel.team] if channel.team else concerned)
    ]
    if event == "emergency" and settings.EMAIL_HOST:
        # Needs no channel: the owner who takes the emergency path could have switched that off.
        for team in concerned:
            deliveries += _addressed(Channel(team=team, name="Approvers", kind=Kind.EMAIL, to_approvers=True), [team])
    _enter(deliveries, event, title, text, path)


@transaction.atomic
def send_test(*, actor: User, channel: Channel) -> list[Delivery]:
    require_manager(actor, channel.team)
    deliveries = list(_addressed(channel, [channel.team] if channel.team else []))
    if not deliveries:
        raise Conflict("This channel reaches nobody. Add a recipient, or have the approvers set their addresses.")
    record(actor, "channel.tested", channel, team=channel.team)
    return _enter(deliveries, TEST_EVENT, f"Test of {channel}", f"{actor} sent this test.", "/notifications/")


@transaction.atomic
def retry_delivery(*, actor: User, delivery: Delivery) -> None:
    require_manager(actor, delivery.team)
    failed = Delivery.objects.filter(pk=delivery.pk, state=State.FAILED)
    if not failed.update(state=State.PENDING, attempts=0, due_at=timezone.now(), queued_until=None):
        raise Conflict("Only a delivery that has failed can be sent again.")
    record(actor, "notification.retried", delivery, team=delivery.team, id=delivery.pk)
    delivery.refresh_from_db()


def _addressed(channel: Channel, teams: list[Team]) -> Iterator[Delivery]:
    shared = {"team": channel.team, "channel_name": channel.name, "teams": [team.name for team in teams]}
    if channel.kind != Kind.EMAIL:
        yield Delivery(webhook=channel, **shared)
        return
    for address in [*channel.recipients, *(_approver_addresses(teams) if channel.to_approvers else [])]:
        yield Delivery(recipient=address, **shared)


def _approver_addresses(teams: list[Team]) -> list[str]:
    approvers = User.objects.filter(memberships__team__in=teams, memberships__role__in=roles_from(Role.APPROVER))
    return list(approvers.filter(is_active=True, is_robot=False).exclude(email="").values_list("email", flat=True))


def _enter(deliveries: list[Delivery], event: str, title: str, text: str, path: str) -> list[Delivery]:
    if not deliveries:
        return []
    # One for each address and log. Were it one for each address, a log's gaps would betray other teams' recipients.
    unique = list({(each.team_id, each.webhook_id, each.recipient.lower()): each for each in deliveries}.values())
    title = shortened(one_line(redact_text(title)), 200)
    text = shortened(redact_text(storable(text)), MAX_TEXT)
    for delivery in unique:
        delivery.event, delivery.title, delivery.text, delivery.path = event, title, text, path
    return Delivery.objects.bulk_create(unique)
