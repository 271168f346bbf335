import pytest

from apps.changes.models import Item
from apps.changes.progress import refresh
from apps.configs.models import Service
from tests.support.documents import approve, propose, reread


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


@pytest.fixture
def run(editor, approver):
    """Takes a change, or documents, through approval, and notes that it landed and what came of it."""

    def run_change(change, clusters=("production",), *, outcome="healthy", verdict="", **fields):
        if isinstance(change, str):
            change = propose(editor, change, clusters, **fields)
        if change["state"] == "pending":
            approve(approver, change)
        items = Item.objects.filter(change=change["id"], state="applying")
        for item in items:
            landed = {"applied_revision": item.revision, "applied_generation": item.generation}
            Service.objects.filter(pk=item.service_id).update(**landed)
        assert items.update(state="applied", outcome=outcome, verdict=verdict)
        refresh([change["id"]])
        return reread(editor, change)

    return run_change
