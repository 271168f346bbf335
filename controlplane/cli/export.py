"""`modelward export`: prints one cluster's services, as YAML or JSON."""

import argparse

import yaml

from controlplane.cli.input_files import print_objects
from controlplane.cli.remote import connection, services
from controlplane.cli.remote.exit_codes import Exit
from controlplane.cli.remote.terminal import show_file
from controlplane.clients.modelward import Api
from controlplane.domain.documents import Document, read_documents
from controlplane.domain.json_types import JsonObject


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
    parser.add_argument("-o", "--output", choices=("yaml", "json"), default="yaml", help="json is one List")
    connection.add_arguments(parser)


@connection.connected
def run(api: Api, arguments: argparse.Namespace) -> int:
    query = {field: getattr(arguments, field) for field in ("name", "cluster", "namespace", "set", "form")}
    text = api.download("services/export/", query, "application/yaml")
    if arguments.output == "yaml":
        show_file(text)
    elif arguments.form == "manifests":
        print_objects(list(yaml.safe_load_all(text)), "json")
    else:
        # People typed these, and a plain YAML reader would turn a version such as 1.10 into 1.1.
        print_objects([_as_object(each) for each in read_documents(text)], "json")
    return Exit.DONE


def _as_object(document: Document) -> JsonObject:
    fields = ("name", "namespace", "team", "labels", "annotations")
    metadata = {field: value for field in fields if (value := getattr(document, field))}
    return {"apiVersion": "modelward.dev/v1", "kind": document.kind, "metadata": metadata, "spec": document.spec}
