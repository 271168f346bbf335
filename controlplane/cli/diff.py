"""`modelward diff`: shows what applying documents would change, and stores nothing."""

import argparse

from controlplane.cli.remote import connection, proposing, showing
from controlplane.cli.remote.exit_codes import Exit
from controlplane.cli.remote.terminal import say, show, show_json
from controlplane.clients.modelward import Api


def add_arguments(parser: argparse.ArgumentParser) -> None:
    proposing.add_arguments(parser)
    parser.add_argument("--exit-code", action="store_true", help=f"exit with {Exit.DIFFERENT} if anything would change")
    connection.add_output(parser)
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    plan = proposing.propose(api, arguments, dry_run=True)
    differences = showing.differences(plan)
    if arguments.output == "json":
        show_json(plan)
    elif differences:
        show(differences)
    else:
        say("Nothing to change.")
    return Exit.DIFFERENT if differences and arguments.exit_code else Exit.DONE
