import pytest

from apps.changes.models import Item
from apps.changes.progress import refresh


@pytest.fixture
def editor(api, cast):
    return api(cast.editor)


@pytest.fixture
def approver(api, cast):
    return api(cast.approver)


@pytest.fixture
def rules(places):
    """Sets production's rules."""

    def set_rules(**fields):
        type(places.production.environment).objects.filter(name="production").update(**fields)

    return set_rules


@pytest.fixture
def land():
    """These tests end at the release, and their clusters do not exist. tests/delivery has the real landing."""

    def mark_applied():
        Item.objects.filter(state="applying").update(state="applied")
        refresh(Item.objects.values_list("change", flat=True))

    return mark_applied
