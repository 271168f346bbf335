"""`modelward worker`: applies changes and watches clusters."""

import argparse
import logging
import os
import signal
import threading
from types import FrameType

from controlplane import memory
from controlplane.cli import listening, production

logger = logging.getLogger(__name__)

_STOP_SECONDS = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address for probes (default: %(default)s)")
    parser.add_argument("--port", type=listening.port_number, help="answer /healthz and /readyz on this port")
    production.add_wait(parser)


def run(arguments: argparse.Namespace) -> int:
    production.set_up(serving=True)
    from apps.operations import startup
    from controlplane.cli.worker_probe import WorkerProbe
    from controlplane.worker import new_worker, own_name

    startup.require_ready(arguments.wait)
    worker = new_worker(own_name())
    if arguments.port is not None:
        listener = listening.listen(arguments.host, arguments.port)
        WorkerProbe(own_name(), worker.rounds).serve(listener)
        logger.info("Probes are answered at %s:%s", *listener.getsockname()[:2])
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    logger.info("The worker is starting.", extra={"fields": {"worker": own_name()}})
    memory.settle()
    worker.start()
    return int(worker.exitcode or 0)


def _stop(number: int, frame: FrameType | None) -> None:
    from celery.worker import state

    state.should_stop = os.EX_OK  # type: ignore[assignment]
    # A running task holds up the stop. Its work stays due in the database, so it may be left behind.
    deadline = threading.Timer(_STOP_SECONDS, os._exit, [os.EX_OK])
    deadline.daemon = True
    deadline.start()
