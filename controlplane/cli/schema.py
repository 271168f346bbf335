"""`modelward schema`: prints the document's JSON Schema, or the reference page that is generated from it."""

import argparse
import json

from controlplane.domain.spec.publishing import json_schema, reference_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", choices=("json", "markdown"), default="json")


def run(arguments: argparse.Namespace) -> int:
    print(reference_page().rstrip() if arguments.output == "markdown" else json.dumps(json_schema(), indent=2))
    return 0
