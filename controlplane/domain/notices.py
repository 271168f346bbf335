"""One notification, and its form for each kind of receiver."""

import hashlib
import hmac
import json
from dataclasses import asdict, dataclass
from datetime import timedelta

from controlplane.domain.errors import Unavailable

_RETRY_DELAYS = tuple(timedelta(seconds=seconds) for seconds in (10, 60, 300, 900, 3600, 4 * 3600, 12 * 3600))
MAX_ATTEMPTS = len(_RETRY_DELAYS) + 1
_SLACK_SECTION_LIMIT = 3000


@dataclass(frozen=True)
class Notice:
    """These fields are the signed webhook's body. `id` stays the same when a delivery is tried again."""

    id: str
    event: str
    at: str
    teams: list[str]
    title: str
    text: str
    url: str


class Undelivered(Unavailable):
    """`detail` is shown to the whole team, so it never holds the receiver's address or words."""

    def __init__(self, detail: str, *, permanent: bool = False) -> None:
        super().__init__(detail)
        self.permanent = permanent


def retry_delay(attempts: int) -> timedelta | None:
    """How long to wait after this many failed attempts, or None to give up."""
    return _RETRY_DELAYS[attempts - 1] if attempts < MAX_ATTEMPTS else None


def webhook_body(notice: Notice) -> bytes:
    return json.dumps(asdict(notice)).encode()


def signature_headers(body: bytes, secret: str, timestamp: int) -> dict[str, str]:
    """The time is signed too, so that a receiver can refuse a replay."""
    signature = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
    return {"X-Modelward-Timestamp": str(timestamp), "X-Modelward-Signature": f"sha256={signature}"}


def slack_body(notice: Notice) -> bytes:
    """People's words go into plain-text blocks. `text` is for previews, and for servers that know no blocks."""
    words = _slack_escaped(f"{notice.title}\n{notice.text}".strip())
    blocks = [
        {"type": "section", "text": {"type": "plain_text", "text": words[:_SLACK_SECTION_LIMIT], "emoji": False}},
        {"type": "section", "text": {"type": "mrkdwn", "text": f"<{notice.url}|Open in Modelward>"}},
    ]
    # Slack's imitators read a bare @channel or a Markdown link even here; a zero-width space breaks both.
    fallback = words.replace("@", "@\u200b").replace("](", "]\u200b(")
    return json.dumps({"text": f"{fallback}\n{notice.url}", "mrkdwn": False, "blocks": blocks}).encode()


def _slack_escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
