import pytest

pytest_plugins = [
    "tests.support.sandbox",
    "tests.support.cast",
    "tests.support.browser",
    "tests.support.live",
    "tests.support.programs",
    "tests.support.populated",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = set(item.fixturenames)
        if fixtures & {"db", "transactional_db"} or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
        if fixtures & {"empty_sandbox", "demo"}:
            item.add_marker(pytest.mark.cluster)
        if "browser" in fixtures:
            item.add_marker(pytest.mark.browser)
