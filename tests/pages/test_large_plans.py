"""The editor, for a proposal that is planned in the background. The test is the worker, so that it can look midway."""

import pytest
from playwright.sync_api import expect

from apps.changes.models import Change, PlanJob
from apps.changes.planning import planner
from apps.configs.models import Preset
from apps.releases import plan_jobs
from tests.support.browser import screenshot
from tests.support.documents import preset, propose, service
from tests.support.editing import document_in, write

MARKUP = '<img src=x onerror="window.broken=1">'
COUNT = plan_jobs.LARGE_ABOVE + 2


@pytest.fixture(autouse=True)
def no_messages(places, monkeypatch):
    monkeypatch.setattr(plan_jobs, "enqueue", lambda *message: None)


def fleet(count=COUNT, **spec):
    return "".join(service(f"model-{number}", **spec) for number in range(count))


def work():
    plan_jobs.plan(PlanJob.objects.get(state="planning").pk)


def test_a_large_proposal_shows_progress_and_then_its_faults_its_preview_or_its_change(live_server, visit, monkeypatch):
    page = visit(live_server.url, "editor")
    typed = {"Title": MARKUP, "Not before (UTC)": "2099-01-02T03:04", "Services at once": "7"}
    ticked = ("production", "Move to the latest preset", "Force")

    def send(text, button):
        write(page, text)
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_role("progressbar", name="Waiting for a worker")).to_be_visible()

    def assert_nothing_is_lost(text):
        assert document_in(page) == text
        assert {label: page.get_by_label(label).input_value() for label in typed} == typed
        assert all(page.get_by_label(label).is_checked() for label in ticked)
        assert not Change.objects.exists()

    page.goto("/changes/new/")
    page.get_by_text("More options").click()
    for label, value in typed.items():
        page.get_by_label(label).fill(value)
    for label in ticked:
        page.get_by_label(label).check()
    faulty = f"\n# Mine.\n{service('lost', preset='nowhere')}{fleet()}"
    send(faulty, "Propose")
    work()
    expect(page.get_by_role("alert")).to_contain_text("no preset nowhere")
    assert_nothing_is_lost(faulty)

    send(fleet(), "Preview")
    item_for = planner.item_for

    def look_midway(destination, *arguments, **options):
        if destination.document.name == "model-30":
            expect(page.get_by_role("progressbar", name=f"Rendering the services: 30 of {COUNT}")).to_be_visible()
            screenshot(page, "planning")
        return item_for(destination, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(plan_jobs, "_REPORT_SECONDS", 0)
        patch.setattr(planner, "item_for", look_midway)
        work()
    expect(page.get_by_text(f"To create: {COUNT}.")).to_contain_text("team ml needs 1 approval")
    page.get_by_role("link", name="Next").click()
    page.get_by_text(f"Create model-{COUNT - 1}").click()
    expect(page.get_by_text("Replicas: 1", exact=True).last).to_be_visible()
    screenshot(page, "large-preview")
    assert_nothing_is_lost(fleet())

    send(fleet(), "Propose")
    work()
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert (Change.objects.get().items.count(), Change.objects.get().wave_size) == (COUNT, 7)
    expect(page.get_by_text("already does the same")).to_have_count(0)


def test_large_preset_edits_and_amendments_are_planned_in_the_background(client, api, cast, monkeypatch):
    monkeypatch.setattr(plan_jobs, "LARGE_ABOVE", 1)
    propose(api(cast.editor), preset() + fleet(2, preset="shared"), ["staging"])
    client.force_login(cast.editor)

    def finish(path, **fields):
        address = client.post(path, fields).url
        assert "Waiting for a worker" in client.get(address).text
        work()
        return client.get(address, follow=True).text

    editor, edit = f"/presets/{Preset.objects.get().pk}/edit/", preset(deployment={"replicas": 2})
    assert "To update: 2." in finish(editor, manifest=edit, preview="")
    assert "Edit preset shared" in finish(editor, manifest=edit)
    assert "already does the same" in finish(editor, manifest=edit)
    assert "There is nothing to change" in finish(editor, manifest=edit, preview="")

    change = Change.objects.get(pk=propose(api(cast.editor), service())["id"])
    amended = finish(f"/changes/{change.pk}/amend/", manifest=fleet(2), clusters="staging", namespace="models")
    assert "The change is amended" in amended
    assert list(change.items.values_list("name", "state")) == [("model-0", "applying"), ("model-1", "applying")]

    client.force_login(cast.approver)
    for named in (PlanJob.objects.first().pk, "nonsense"):
        assert client.get(f"/changes/new/?plan={named}").status_code == 404
