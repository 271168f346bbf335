"""`modelward render`: prints the Kubernetes objects of a file's services, offline."""

import argparse

from controlplane.cli.input_files import print_objects, print_problems, read_file
from controlplane.cli.names import kubernetes_name
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput
from controlplane.domain.offline import render_file
from controlplane.domain.rendering import Place
from controlplane.domain.serving_runtimes import serving_runtimes_in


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
    place = Place(arguments.cluster, arguments.environment, arguments.namespace, arguments.scrape)
    try:
        documents = read_documents(read_file(arguments.file))
        objects, warnings = (
            serving_runtimes_in(documents) if arguments.serving_runtimes else render_file(documents, place)
        )
    except InvalidInput as error:
        print_problems(arguments.file, error.problems)
        return 2
    print_problems(arguments.file, warnings, "warning: ")
    print_objects(objects, arguments.output)
    return 0
