"""The Celery app. A message only says "look at these ids": the database holds the work itself."""

import logging
import os
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "controlplane.settings")

app = Celery("modelward")
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="threads",
    worker_concurrency=16,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
)
if settings.BROKER_URL.startswith("memory:"):
    # Without a host in the URL, every connection logs a warning.
    app.conf.update(broker_url="memory://localhost/", worker_prefetch_multiplier=0)
    app.conf.broker_transport_options = {"polling_interval": 0.02}
else:
    app.conf.broker_transport_options = {"socket_timeout": 5, "socket_connect_timeout": 5, "socket_keepalive": True}
app.set_default()
app.autodiscover_tasks()


def enqueue(task: "Task[..., Any]", *arguments: object) -> None:
    """Sends the message once the transaction commits. If the broker is down, the sweep finds the work later."""

    def send() -> None:
        try:
            task.delay(*arguments)
        except OperationalError:
            logger.warning("The broker did not take a message; the sweep will send it again. task=%s", task.name)

    transaction.on_commit(send)
