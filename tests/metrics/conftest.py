import pytest

from tests.metrics.lab import Lab
from tests.metrics.relay import running_relay
from tests.metrics.series import running_prometheus


@pytest.fixture(scope="session")
def prometheus(tmp_path_factory):
    with running_prometheus(tmp_path_factory.mktemp("prometheus"), {}) as started:
        yield started


@pytest.fixture
def lab(prometheus, cast, places, api):
    return Lab(prometheus, cast, places, api)


@pytest.fixture
def relay(lab):
    """Staging's queries pass through it."""
    with running_relay(lab.prometheus.url) as started:
        lab.connect(started.url)
        yield started
