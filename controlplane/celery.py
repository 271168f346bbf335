"""The Celery app. A message only says "look at these ids": the database holds the work itself."""

import logging
import os
import sys
import time
from contextlib import suppress
from functools import cache
from typing import Any

from celery import Celery, Task, signals
from django.conf import settings
from django.db import close_old_connections, transaction
from kombu.exceptions import OperationalError
from redis import RedisError

from controlplane.logs import request_id

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "controlplane.settings")

app = Celery("modelward")
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="threads",
    worker_concurrency=16,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
)
# Celery would open a database connection for each task, which costs more than most tasks. They age as a request's do.
app.conf["CELERY_DB_REUSE_MAX"] = sys.maxsize
if settings.BROKER_URL.startswith("memory:"):
    # Without a host in the URL, every connection logs a warning.
    app.conf.update(broker_url="memory://localhost/", worker_prefetch_multiplier=0)
    app.conf.broker_transport_options = {"polling_interval": 0.04}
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


def remember(key: str, text: str) -> None:
    """Keeps a note in Redis, if there is one and it answers."""
    if not settings.BROKER_URL.startswith("memory:"):
        with suppress(RedisError, OperationalError):
            _redis_channel().client.set(key, text)


def recall(key: str) -> bytes:
    if not settings.BROKER_URL.startswith("memory:"):
        with suppress(RedisError, OperationalError):
            return bytes(_redis_channel().client.get(key) or b"")
    return b""


@cache
def _redis_channel() -> Any:
    return app.connection_for_read().ensure_connection(max_retries=0).channel()


@signals.before_task_publish.connect
def _pass_request_id_on(headers: dict[str, object], **_: object) -> None:
    headers["request_id"] = request_id.get()


@signals.task_prerun.connect
def _begin_task(task: Any, task_id: str, **_: object) -> None:
    """Work that a sweep found has no request behind it, so the task's own id ties its lines together."""
    request_id.set(task.request.get("request_id") or task_id)
    task.request.began = time.monotonic()
    close_old_connections()


@signals.task_postrun.connect
def _end_task(task: Any, task_id: str, **_: object) -> None:
    fields = {"task": task.name, "seconds": round(time.monotonic() - task.request.began, 3)}
    logger.log(logging.DEBUG if request_id.get() == task_id else logging.INFO, "A task ran.", extra={"fields": fields})
    request_id.set("")
    close_old_connections()
