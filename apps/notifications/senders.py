"""One attempt to hand a delivery to its webhook or to the mail server."""

import time
from smtplib import SMTPException, SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage

from apps.accounts.sealing import unseal
from apps.notifications.models import TEST_EVENT, Channel, Delivery, Kind
from controlplane.clients import webhooks
from controlplane.domain.notices import Notice, Undelivered, signature_headers, slack_body, webhook_body


def send(delivery: Delivery) -> None:
    notice = Notice(
        id=str(delivery.key),
        event=delivery.event,
        at=delivery.created_at.isoformat(),
        teams=delivery.teams,
        title=delivery.title,
        text=delivery.text,
        url=f"{settings.PUBLIC_URL}{delivery.path}",
    )
    if delivery.webhook_id:
        _post(notice, delivery.webhook_id)
    else:
        _mail(notice, delivery.recipient)


def _post(notice: Notice, channel_id: int) -> None:
    channel = Channel.objects.filter(pk=channel_id).first()
    if channel is None:
        raise Undelivered("The channel was deleted.", permanent=True)
    if not channel.enabled and notice.event != TEST_EVENT:
        raise Undelivered("The channel was switched off.", permanent=True)
    if not (credentials := unseal(channel.credentials)):
        raise Undelivered("The URL was lost with an encryption key. Make the channel again.", permanent=True)
    if channel.kind == Kind.SLACK:
        body, headers = slack_body(notice), {}
    else:
        body = webhook_body(notice)
        headers = signature_headers(body, credentials["signing_secret"], int(time.time()))
    webhooks.post(credentials["url"], body, headers, settings.ALLOWED_NETWORKS)


def _mail(notice: Notice, recipient: str) -> None:
    if not settings.EMAIL_HOST:
        raise Undelivered("No mail server is set up: MODELWARD_SMTP_HOST is empty.", permanent=True)
    # A mail reader would decode =?...?= in a subject, and so show other words than were typed.
    subject = f"[Modelward] {notice.title}".replace("=?", "= ?")
    body = f"{notice.text}\n\n{notice.url}\n".lstrip()
    try:
        EmailMessage(subject, body, to=[recipient], headers={"Auto-Submitted": "auto-generated"}).send()
    except SMTPRecipientsRefused as error:
        code = min(code for code, _ in error.recipients.values())
        raise Undelivered(f"The mail server refused the address (SMTP {code}).", permanent=code >= 500) from None
    except SMTPResponseException as error:
        raise Undelivered(f"The mail server answered SMTP {error.smtp_code}. Check the SMTP settings.") from None
    except (SMTPException, OSError):
        raise Undelivered("The mail server could not be reached, or its TLS failed. Check the SMTP settings.") from None
    except ValueError:
        raise Undelivered("This is not an address that mail can be sent to.", permanent=True) from None
