"""`modelward export`: prints one cluster's services as YAML."""

import argparse

from controlplane.cli.remote import connection, services
from controlplane.cli.remote.exit_codes import Exit
from controlplane.cli.remote.terminal import show_file
from controlplane.clients.modelward import Api


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="SERVICE", type=services.name, help="default: all that match")
    services.add_arguments(parser)
    parser.add_argument("--set", type=services.name, metavar="NAME", help="only those of this set")
    parser.add_argument(
        "--form",
        choices=("documents", "manifests"),
        default="documents",
        help="documents with their presets (the default), or Kubernetes objects that need no Modelward",
    )
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    query = {field: getattr(arguments, field) for field in ("name", "cluster", "namespace", "set", "form")}
    show_file(api.download("services/export/", query, "application/yaml"))
    return Exit.DONE
