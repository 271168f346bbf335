"""The real programs that only the tests need."""

import socket

import pytest

from controlplane.sandbox.installation import program
from controlplane.sandbox.tools import KUBECTL


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def kubectl_program():
    return program(KUBECTL, "kubectl")
