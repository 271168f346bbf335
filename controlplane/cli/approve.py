"""`modelward approve`: approves a change as it was read."""

import argparse
import sys

from controlplane.cli.remote import connection, following, showing
from controlplane.cli.remote.terminal import say, show_to_person
from controlplane.clients.modelward import Api
from controlplane.domain.errors import InvalidInput, ModelwardError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", type=int, metavar="ID", help="the change's number")
    parser.add_argument(
        "--digest", help="of the change as you read it; without it, the diff is shown and you are asked"
    )
    parser.add_argument("-m", "--comment", default="")
    following.add_arguments(parser)
    connection.add_output(parser)
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    route = f"changes/{arguments.id}/"
    digest = arguments.digest or _digest_once_read(api, route)
    change, _ = api.post(f"{route}approve/", {"digest": digest, "comment": arguments.comment})
    return following.conclude(api, change, arguments)


def _digest_once_read(api: Api, route: str) -> str:
    """Taking the digest unseen would approve whatever the change has been amended to."""
    if not sys.stdin.isatty():
        raise InvalidInput("With no terminal to ask at, give the --digest of the change as you read it.")
    change = api.get(route)
    show_to_person(f"{showing.differences(change)}\n{showing.overview(change, api.url)}")
    say("Approve this change? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise ModelwardError("Not approved.")
    return str(change["digest"])
