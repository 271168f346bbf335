"""`modelward render`: prints the Kubernetes objects of a file's services, offline."""

import argparse
from collections.abc import Sequence

from controlplane.cli.input_files import print_objects, print_problems, read_file
from controlplane.cli.names import kubernetes_name
from controlplane.domain.documents import Document, read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer
from controlplane.domain.secrets import secrets_in
from controlplane.domain.serving_runtimes import serving_runtimes_in
from controlplane.domain.spec.document import PRESET_KIND


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="services and their presets, as YAML or JSON; - is standard input")
    parser.add_argument("-o", "--output", choices=("yaml", "json"), default="yaml", help="json is one List")
    parser.add_argument("-n", "--namespace", type=kubernetes_name, help="for documents that name none")
    parser.add_argument("--environment", help="apply the overrides for this environment")
    parser.add_argument("--cluster", help="apply the overrides for this cluster")
    parser.add_argument("--scrape", choices=("annotations", "podmonitor"), default="annotations")
    parser.add_argument(
        "--serving-runtimes", action="store_true", help="print the presets as KServe ClusterServingRuntimes instead"
    )


def run(arguments: argparse.Namespace) -> int:
    try:
        documents = read_documents(read_file(arguments.file))
        objects, warnings = (
            serving_runtimes_in(documents) if arguments.serving_runtimes else _render_all(documents, arguments)
        )
    except InvalidInput as error:
        print_problems(arguments.file, error.problems)
        return 2
    print_problems(arguments.file, warnings, "warning: ")
    print_objects(objects, arguments.output)
    return 0


def _render_all(documents: Sequence[Document], arguments: argparse.Namespace) -> tuple[list[JsonObject], list[Problem]]:
    presets = {each.name: PresetLayer(each.name, each.spec) for each in documents if each.kind == PRESET_KIND}
    objects: dict[tuple[str, str | None, str], JsonObject] = {}
    warnings: list[Problem] = []
    problems: list[Problem] = []
    for document in documents:
        # The server refuses these. Here nothing is stored.
        warnings += secrets_in(document)
        if document.kind == PRESET_KIND:
            warnings += document.warnings
            continue
        namespace = document.namespace or arguments.namespace
        place = Place(arguments.cluster, arguments.environment, namespace, arguments.scrape)
        try:
            rendered = render(document, place, presets.get(document.preset or ""))
        except InvalidInput as error:
            problems += error.problems
            continue
        warnings += rendered.warnings
        for each in rendered.objects:
            kind, name = each["kind"], each["metadata"]["name"]
            if objects.setdefault((kind, namespace, name), each) is not each:
                message = f"an earlier service also has the {kind} {name}; rename one of the services"
                problems.append(document.problem(message, "metadata.name"))
    if problems:
        raise InvalidInput.of(problems)
    if not objects:
        warnings.append(Problem("the file holds only presets, which have no objects of their own"))
    return list(objects.values()), warnings
