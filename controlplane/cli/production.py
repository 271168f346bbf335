"""What `migrate`, `web` and `worker` share: separate processes that meet only in PostgreSQL and Redis."""

import argparse
import logging
import os

from controlplane import variables

_SAME = "Give every process the same one."
_REMEDIES = {
    "DATABASE_URL": "Set it to postgresql://USER:PASSWORD@HOST/NAME. SQLite is for `modelward serve` alone.",
    "MODELWARD_SECRET_KEY": f"Set it. {_SAME} Make one with: openssl rand -base64 48",
    "MODELWARD_ENCRYPTION_KEYS": f"Set it. {_SAME} {variables.KEY_RECIPE}",
    "REDIS_URL": "Set it to redis://:PASSWORD@HOST:6379/0, so that the web server can reach the workers.",
    "MODELWARD_URL": "Set it to where people reach Modelward, such as https://models.example.com.",
}
_SCHEMES = {"DATABASE_URL": ("postgres", "pgsql"), "REDIS_URL": ("redis",)}


def add_wait(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wait", type=_seconds, default=0, metavar="SECONDS", help="how long to wait for the database to be ready"
    )


def set_up(*, serving: bool) -> None:
    """Loads Django. Nothing of `apps` can be imported before this."""
    import django

    for name, remedy in _REMEDIES.items():
        value = os.environ.get(name, "").strip()
        is_needed = serving or name not in ("REDIS_URL", "MODELWARD_URL")
        if is_needed and not (value and value.startswith(_SCHEMES.get(name, ""))):
            variables.stop(name, remedy)
    for name, default in (("MODELWARD_LOG_FORMAT", "json"), ("MODELWARD_LOG_LEVEL", "info")):
        os.environ[name] = os.environ.get(name) or default
    os.environ["DJANGO_SETTINGS_MODULE"] = "controlplane.settings"
    logging.captureWarnings(True)
    django.setup()


def _seconds(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number of seconds")
    return int(text)
