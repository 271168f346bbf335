"""`modelward crd`: prints the ModelServiceConfig CustomResourceDefinition."""

import argparse
import json
import sys

from controlplane.domain.custom_resource.definition import definition
from controlplane.domain.documents import dump_yaml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", choices=("yaml", "json"), default="yaml")


def run(arguments: argparse.Namespace) -> int:
    text = json.dumps(definition(), indent=2) + "\n" if arguments.output == "json" else dump_yaml(definition())
    sys.stdout.buffer.write(text.encode())
    return 0
