"""The database being away: no fault in Modelward, so it gets one log line and an answer that says to try again."""

import logging

from django.db import InterfaceError, OperationalError

from controlplane.domain.errors import Unavailable

logger = logging.getLogger(__name__)

DATABASE_OUTAGES = (OperationalError, InterfaceError)
RETRY_AFTER = {"Retry-After": "5"}


def note_outage(cause: Exception) -> Unavailable:
    logger.error("The database is not available. cause=%s", str(cause).partition("\n")[0])
    return Unavailable("Modelward's database is not available. Try again in a moment.")
