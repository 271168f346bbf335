import pytest

from tests.metrics.conftest import lab, prometheus, relay  # noqa: F401


@pytest.fixture
def bench(cast, places, api):
    from tests.verification.bench import Bench

    return Bench(cast, places, api)
