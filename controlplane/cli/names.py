"""The type of a command's option that names something in Kubernetes."""

import argparse
import re

from controlplane.domain.spec.scalars import NAME_PATTERN


def kubernetes_name(text: str) -> str:
    if not re.fullmatch(NAME_PATTERN, text):
        raise argparse.ArgumentTypeError("use at most 63 lower-case letters, digits and inner hyphens")
    return text
