"""Picks the subcommand, and turns errors into messages and exit codes."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import Any

from controlplane import memory
from controlplane.domain.errors import InvalidInput, ModelwardError
from controlplane.version import VERSION

# Each name is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
# Only the chosen one is imported, so that the offline commands never load Django.
COMMANDS = {
    "demo": "Run everything, with local sandbox clusters.",
    "serve": "Run the embedded product, for your own clusters.",
    "apply": "Propose documents to a Modelward server, and follow the change.",
    "diff": "Show what applying documents would change.",
    "get": "List or show services, changes, revisions, presets or clusters.",
    "approve": "Approve a change.",
    "rollback": "Propose a service's earlier revision.",
    "export": "Print services as documents, or as plain Kubernetes objects.",
    "render": "Print the Kubernetes objects of a document, offline.",
    "schema": "Print the document's JSON Schema, for editors.",
    "convert": "Print other people's manifests as documents, offline.",
    "crd": "Print the ModelServiceConfig CustomResourceDefinition.",
    "operator": "Run the controller of ModelServiceConfig resources.",
    "migrate": "Production: bring the database up to date.",
    "web": "Production: serve the dashboard and the REST API.",
    "worker": "Production: apply changes and watch clusters.",
    "backup": "Write all stored data to one file.",
    "restore": "Load a backup.",
    "manage": "Run one of Django's management commands.",
}


class _Parser(argparse.ArgumentParser):
    """Takes no abbreviated option: a script that used one would break when a similar option is added."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)


def main(argv: Sequence[str] | None = None) -> int:
    memory.collect_seldom()
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        prog="modelward",
        description="A control plane for model servers on Kubernetes.",
        epilog="In a checkout, `./run test` runs every check, and `./run bench` the benchmarks.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            command = importlib.import_module(f"controlplane.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(words or ["--help"])
    try:
        return int(arguments.run(arguments))
    except ModelwardError as error:
        print(f"modelward: {error.detail}", file=sys.stderr)
        return 2 if isinstance(error, InvalidInput) else 1
    except KeyboardInterrupt:
        return 130
