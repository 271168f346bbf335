"""`modelward get`: lists services, changes, revisions, presets or clusters, or shows one change."""

import argparse
from collections.abc import Callable, Iterable

from controlplane.cli.remote import connection, following, services, showing
from controlplane.cli.remote.exit_codes import Exit
from controlplane.cli.remote.terminal import show, show_json, table
from controlplane.clients.modelward import Api
from controlplane.domain.errors import InvalidInput, NotFound
from controlplane.domain.json_types import JsonObject

_SERVICE_FILTERS = ("set", "sync", "health")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(metavar="KIND", required=True)

    def kind(name: str, summary: str, getter: Callable[[Api, argparse.Namespace], int]) -> argparse.ArgumentParser:
        subparser = kinds.add_parser(name, aliases=[name.removesuffix("s")], help=summary, description=summary)
        subparser.set_defaults(getter=getter)
        connection.add_output(subparser)
        connection.add_arguments(subparser)
        return subparser

    of_services = kind("services", "Services, with their sync and health.", _services)
    of_services.add_argument("name", nargs="?", metavar="NAME", type=services.name)
    services.add_arguments(of_services)
    for field in _SERVICE_FILTERS:
        of_services.add_argument(f"--{field}", type=services.name, help=f"only with this {field}")

    of_changes = kind("changes", "The latest changes, or one with its diff.", _changes)
    of_changes.add_argument("id", nargs="?", metavar="ID", type=int)
    of_changes.add_argument("--state", help="only in this state")
    of_changes.add_argument("--inbox", action="store_true", help="only those that wait for you")
    of_changes.add_argument("--limit", type=_positive, default=50, help="the most to list (default: %(default)s)")
    following.add_arguments(of_changes)

    of_revisions = kind("revisions", "A service's revisions.", _revisions)
    of_revisions.add_argument("name", metavar="SERVICE", type=services.name)
    services.add_arguments(of_revisions)

    kind("presets", "The presets that you can use.", _presets)
    kind("clusters", "The clusters in which your teams have a namespace.", _clusters)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    return int(arguments.getter(api, arguments))


def _services(api: Api, arguments: argparse.Namespace) -> int:
    query = {field: getattr(arguments, field) for field in ("name", "cluster", "namespace", *_SERVICE_FILTERS)}
    rows = list(api.rows("services/", query))
    if arguments.name and not rows:
        raise NotFound(f"Your teams have no service {arguments.name} that matches.")
    return _list(arguments, rows, "cluster namespace name runtime set revision sync health health_reason")


def _changes(api: Api, arguments: argparse.Namespace) -> int:
    if arguments.id is None:
        if following.wants_to_wait(arguments):
            raise InvalidInput("Give the number of the change to wait for.")
        query = {"state": arguments.state, "view": "inbox" if arguments.inbox else None}
        return _list(
            arguments, api.rows("changes/", query, arguments.limit), "id state outcome author created_at title"
        )
    change = api.get(f"changes/{arguments.id}/")
    if following.wants_to_wait(arguments):
        return following.conclude(api, change, arguments)
    if arguments.output == "json":
        show_json(change)
    else:
        show(f"{showing.overview(change, api.url)}\n\n{showing.differences(change)}")
    return Exit.DONE


def _revisions(api: Api, arguments: argparse.Namespace) -> int:
    service = services.one_service(api, arguments)
    return _list(arguments, api.rows(f"services/{service['id']}/revisions/"), "number author created_at applied_at")


def _presets(api: Api, arguments: argparse.Namespace) -> int:
    return _list(arguments, api.rows("presets/"), "name team version")


def _clusters(api: Api, arguments: argparse.Namespace) -> int:
    return _list(arguments, api.rows("clusters/"), "name reachable writes_paused last_seen_at")


def _list(arguments: argparse.Namespace, rows: Iterable[JsonObject], columns: str) -> int:
    if arguments.output == "json":
        show_json(list(rows))
    else:
        show(table(columns.split(), ([row[field] for field in columns.split()] for row in rows)))
    return Exit.DONE


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a number from 1")
    return int(text)
