import pytest

from controlplane import tallies

pytest_plugins = [
    "tests.support.programs",
    "tests.support.sandbox",
    "tests.support.cast",
    "tests.support.browser",
    "tests.support.live",
    "tests.support.workers",
    "tests.support.populated",
]


@pytest.fixture(autouse=True)
def no_pending_counts():
    """A request stores what its process has counted, so an error that one test logs would be a query in the next."""
    with tallies.handing_over():
        pass


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = set(item.fixturenames)
        if fixtures & {"db", "transactional_db"} or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
        if fixtures & {"empty_sandbox", "own_cluster", "demo"}:
            item.add_marker(pytest.mark.cluster)
        if "browser" in fixtures:
            item.add_marker(pytest.mark.browser)
        _choose_one_database(item)


def _choose_one_database(item):
    """Tests with a cluster or a browser are slow, so each runs on one database: by default, in production form."""
    marks = {mark.name for mark in item.iter_markers()}
    if "database" in marks and not marks & {"on_sqlite", "on_postgres"}:
        if "browser" in marks:
            item.add_marker(pytest.mark.on_sqlite)
        elif "cluster" in marks:
            item.add_marker(pytest.mark.on_postgres)
