"""The real programs that only the tests need."""

import socket

import pytest

from controlplane.sandbox.installation import Installation, to_standard_error
from controlplane.sandbox.tools import KUBECTL, cache_directory


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def installed(tool, program):
    installation = Installation(cache_directory(), to_standard_error)
    installation.begin([tool])
    return installation.finish(tool) / "bin" / program


@pytest.fixture(scope="session")
def kubectl_program():
    return installed(KUBECTL, "kubectl")
