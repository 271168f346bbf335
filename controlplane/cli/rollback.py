"""`modelward rollback`: proposes a service's earlier revision."""

import argparse

from controlplane.cli.remote import connection, following, services
from controlplane.clients.modelward import Api


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="SERVICE", type=services.name)
    # With "the previous one" as a default, a job that ran twice would bring the bad revision back.
    parser.add_argument("--revision", type=int, required=True, metavar="N", help="`get revisions` lists them")
    services.add_arguments(parser)
    parser.add_argument("--reason", help="why; needed for an emergency")
    parser.add_argument("--emergency", action="store_true", help="pass approvals and freezes, if your role allows it")
    following.add_arguments(parser)
    connection.add_output(parser)
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    service = services.one_service(api, arguments)
    body = {name: getattr(arguments, name) for name in ("revision", "reason", "emergency")}
    change, _ = api.post(f"services/{service['id']}/rollback/", body)
    return following.conclude(api, change, arguments)
