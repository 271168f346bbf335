"""`modelward convert`: prints other people's manifests as documents, offline."""

import argparse

from controlplane.cli.input_files import print_objects, print_problems, read_file
from controlplane.domain.convert import convert_file
from controlplane.domain.errors import InvalidInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="manifests as YAML or JSON, or a TorchServe config.properties; - is standard input"
    )
    parser.add_argument("-o", "--output", choices=("yaml", "json"), default="yaml", help="json is one List")


def run(arguments: argparse.Namespace) -> int:
    try:
        conversion = convert_file(read_file(arguments.file))
    except InvalidInput as error:
        print_problems(arguments.file, error.problems)
        return 2
    print_problems(arguments.file, conversion.notes, "note: ")
    print_objects([each.for_reading for each in conversion.documents], arguments.output)
    return 0
