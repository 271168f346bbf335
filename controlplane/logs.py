"""Log lines, as text or JSON: each names the request that caused it, and none holds a secret."""

import json
import logging
import os
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from urllib.parse import unquote

from controlplane import tallies
from controlplane.domain.redaction import REDACTED, redact_text

request_id: ContextVar[str] = ContextVar("request_id", default="")

_SECRET_VARIABLE = re.compile(r"MODELWARD_\w*(KEYS?|PASSWORD|SECRET|TOKEN)")
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")
# A shorter one would blot out ordinary words, and so give itself away.
_SHORTEST_SECRET = 12


class _Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._secrets = _configured_secrets()

    def _parts(self, record: logging.LogRecord) -> dict[str, object]:
        """A call adds parts of its own with `extra={"fields": {...}}`."""
        parts = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get() or None,
            **getattr(record, "fields", {}),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return {name: self._cleaned(value) for name, value in parts.items() if value is not None}

    def _cleaned(self, value: object) -> object:
        if isinstance(value, int | float):
            return value
        text = str(value)
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return _URL_PASSWORD.sub(f"://{REDACTED}@", redact_text(text))


class JsonFormatter(_Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self._parts(record))


class TextFormatter(_Formatter):
    def format(self, record: logging.LogRecord) -> str:
        parts = self._parts(record)
        start = f"{parts.pop('time')} {str(parts.pop('level')).upper()} {parts.pop('logger')}: {parts.pop('message')}"
        exception = parts.pop("exception", "")
        line = " ".join([start, *(f"{name}={value}" for name, value in parts.items())])
        return f"{line}\n{exception}" if exception else line


class ErrorCounter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Django logs a stranger's bad request, such as one for another host, as an error. It is none of Modelward's.
        if not record.name.startswith("django.security."):
            tallies.count(tallies.ERRORS)


def _configured_secrets() -> list[str]:
    values = [value for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)]
    values += [word for value in values for word in value.replace(",", " ").split()]
    for name in ("DATABASE_URL", "REDIS_URL"):
        values += [unquote(password) for password in _URL_PASSWORD.findall(os.environ.get(name, ""))]
    return sorted({value for value in values if len(value) >= _SHORTEST_SECRET}, key=len, reverse=True)
