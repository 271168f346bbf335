"""Making and changing channels. Owners manage their team's; only site admins say which URL is called."""

from typing import Any

from django.conf import settings
from django.db import transaction

from apps.accounts.access import require_admin, require_role
from apps.accounts.bearer_secrets import new_secret
from apps.accounts.models import Role, Team, User
from apps.accounts.sealing import seal
from apps.audit.actions import record
from apps.notifications.models import Channel, Kind
from controlplane.domain.addresses import url_problem
from controlplane.domain.errors import Forbidden, InvalidInput

MAX_RECIPIENTS = 20
MAX_URL = 2000


def require_manager(user: User, team: Team | None) -> None:
    if team:
        require_role(user, team, Role.OWNER)
    else:
        require_admin(user)


@transaction.atomic
def create_channel(*, actor: User, team: Team | None, kind: str, url: str = "", **values: Any) -> tuple[Channel, str]:
    """Returns the channel and, for a signed webhook, its signing secret, which cannot be had again."""
    require_manager(actor, team)
    if kind == Kind.EMAIL and not settings.EMAIL_HOST:
        raise InvalidInput.at("kind", "No mail server is set up. Ask the operator to set MODELWARD_SMTP_HOST.")
    channel = Channel(team=team, kind=kind, **values)
    secret = _set_url(actor, channel, url) if url or kind != Kind.EMAIL else ""
    _check(channel)
    channel.save()
    record(actor, "channel.created", channel, team=team, id=channel.pk, kind=kind, **values)
    return channel, secret


@transaction.atomic
def update_channel(*, actor: User, channel: Channel, url: str = "", **values: Any) -> tuple[Channel, str]:
    """A new URL gets a new signing secret, so that the old receiver cannot forge messages to the new one."""
    require_manager(actor, channel.team)
    changed = {field: value for field, value in values.items() if getattr(channel, field) != value}
    changes = {field: {"from": getattr(channel, field), "to": value} for field, value in changed.items()}
    for field, value in changed.items():
        setattr(channel, field, value)
    secret = _set_url(actor, channel, url) if url else ""
    _check(channel)
    if changed or url:
        channel.save(update_fields=[*changed, *(["credentials"] if url else [])])
        record(actor, "channel.updated", channel, team=channel.team, id=channel.pk, new_url=bool(url), **changes)
    return channel, secret


@transaction.atomic
def delete_channel(*, actor: User, channel: Channel) -> None:
    require_manager(actor, channel.team)
    record(actor, "channel.deleted", channel, team=channel.team, id=channel.pk)
    channel.delete()


def _set_url(actor: User, channel: Channel, url: str) -> str:
    if channel.kind == Kind.EMAIL:
        raise InvalidInput.at("url", "An e-mail channel has no URL. Leave it out.")
    if not actor.is_superuser:
        raise Forbidden("Only a site admin may set a webhook's URL, since Modelward will call it.")
    if problem := url_problem(url):
        raise InvalidInput.at("url", problem)
    secret = new_secret() if channel.kind == Kind.WEBHOOK else ""
    channel.credentials = seal({"url": url, "signing_secret": secret})
    return secret


def _check(channel: Channel) -> None:
    by_mail = bool(channel.recipients or channel.to_approvers)
    if channel.kind == Kind.EMAIL and not by_mail:
        raise InvalidInput.at("recipients", "Give an address, or send to the approvers.")
    if channel.kind != Kind.EMAIL and by_mail:
        raise InvalidInput.at("recipients", "Only an e-mail channel has recipients. Leave them out.")
    if len(channel.recipients) > MAX_RECIPIENTS:
        raise InvalidInput.at("recipients", f"Give at most {MAX_RECIPIENTS} addresses, or use a mailing list.")
