"""`modelward apply`: proposes documents to a server."""

import argparse

from controlplane.cli.remote import connection, following, proposing
from controlplane.clients.modelward import Api

_OPTIONS = ("title", "source_url", "on_behalf_of", "not_before", "wave_size")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    proposing.add_arguments(parser)
    parser.add_argument("--title", help="the change's title")
    parser.add_argument("--source-url", metavar="URL", help="where this came from, such as a pull request")
    parser.add_argument("--on-behalf-of", metavar="USER", help="the person behind it, who then may not approve it")
    parser.add_argument("--not-before", metavar="TIME", help="release no earlier, such as 2030-01-31T22:00Z")
    parser.add_argument("--wave-size", type=int, metavar="N", help="release this many services at a time")
    following.add_arguments(parser)
    connection.add_output(parser)
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    about = {name: getattr(arguments, name) for name in _OPTIONS}
    return following.conclude(api, proposing.propose(api, arguments, **about), arguments)
