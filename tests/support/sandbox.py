"""Fixtures for real local clusters, shared by the whole test run. Each cluster starts when a test first asks for it."""

import pytest

from controlplane.sandbox import Sandbox


@pytest.fixture(scope="session")
def empty_sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("sandbox"), []) as started:
        yield started


@pytest.fixture(scope="session")
def staging(empty_sandbox):
    return empty_sandbox.add_cluster("staging")


@pytest.fixture(scope="session")
def production(empty_sandbox):
    return empty_sandbox.add_cluster("production")


@pytest.fixture(scope="session")
def sandbox(empty_sandbox, staging, production):
    """The sandbox with both clusters running."""
    return empty_sandbox


@pytest.fixture(scope="module")
def own_cluster(tmp_path_factory):
    """For a file whose tests alter the whole cluster, as by installing CRDs. It has the namespace `models`."""
    with Sandbox(tmp_path_factory.mktemp("own"), ["own"], namespaces=["models"]) as started:
        yield started.clusters["own"]
