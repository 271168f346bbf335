"""`modelward web`: the dashboard and the REST API, under gunicorn."""

import argparse
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.config import Config
from gunicorn.glogging import Logger

from controlplane import memory
from controlplane.cli import listening, production

_STOP_SECONDS = 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=listening.port_number, default=8000, help="default: %(default)s")
    parser.add_argument("--processes", type=_count, default=2, help="default: %(default)s")
    parser.add_argument("--threads", type=_count, default=8, help="in each process (default: %(default)s)")
    production.add_wait(parser)


def run(arguments: argparse.Namespace) -> int:
    production.set_up(serving=True)
    from django.db import connection

    from apps.operations import startup

    startup.require_ready(arguments.wait)
    # Forked processes must not share it.
    connection.close()
    listener = listening.listen(arguments.host, arguments.port)
    _Server(
        bind=[f"fd://{listener.detach()}"],
        workers=arguments.processes,
        worker_class="gthread",
        threads=arguments.threads,
        preload_app=True,
        graceful_timeout=_STOP_SECONDS,
        # Longer than a load balancer keeps an idle connection, or it would send a request down a closing one.
        keepalive=75,
        control_socket_disable=True,
        # Django decides which forwarding headers to trust, by MODELWARD_URL and MODELWARD_TRUSTED_PROXIES.
        forwarded_allow_ips="",
        logger_class=_Log,
    ).run()
    return 0


class _Log(Logger):
    """Sends gunicorn's own lines through Modelward's log settings."""

    def setup(self, cfg: Config) -> None:
        self.error_log.propagate = True


class _Server(BaseApplication):
    def __init__(self, **options: object) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from django.urls import get_resolver

        from controlplane.wsgi import application

        # Imports every view before the fork, so that the processes share the memory and answer at once.
        get_resolver().url_patterns  # noqa: B018
        memory.settle()
        return application


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError("give a number from 1 to 256")
    return int(text)
