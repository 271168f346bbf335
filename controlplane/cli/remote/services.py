"""Choosing services by name and place."""

import argparse

from controlplane.cli.remote.showing import item_name
from controlplane.clients.modelward import Api
from controlplane.domain.errors import InvalidInput, NotFound
from controlplane.domain.json_types import JsonObject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", "--cluster", type=name, help="only in this cluster")
    parser.add_argument("-n", "--namespace", type=name, help="only in this namespace")


def name(text: str) -> str:
    """An unset shell variable must not widen a choice to everything."""
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text


def one_service(api: Api, arguments: argparse.Namespace) -> JsonObject:
    query = {field: getattr(arguments, field) for field in ("name", "cluster", "namespace")}
    found = list(api.rows("services/", query))
    if not found:
        place = "/".join(filter(None, [arguments.cluster, arguments.namespace]))
        raise NotFound(f"Your teams have no service {arguments.name}{f' in {place}' if place else ''}.")
    if len(found) > 1:
        names = ", ".join(map(item_name, found))
        raise InvalidInput(f"Several services have that name: {names}. Choose with --cluster and --namespace.")
    return found[0]
