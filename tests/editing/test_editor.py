"""The editor's page: what it answers, and that a browser never loses what was typed."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from apps.audit.models import AuditEvent
from apps.changes.models import Change, PlanJob
from apps.configs.models import Preset, Rendering, Service
from apps.dashboard.pages.changes.editor import LIVE_UP_TO
from tests.support.browser import review
from tests.support.cast import PASSWORD
from tests.support.documents import preset, propose, service
from tests.support.editing import document_in, role, switch_to, write

MARKUP = '<img src=x onerror="window.broken=1"> שלום'


@pytest.fixture
def ask(client, cast, places):
    """Posts as the page's script does."""
    client.force_login(cast.editor)
    return lambda path="/changes/new/", **data: client.post(path, data, headers={"X-Requested-With": "editor"}).json()


def test_a_live_preview_stores_nothing_and_leaves_a_large_plan_to_the_button(ask):
    events = AuditEvent.objects.count()
    plan = ask(live="", mode="form", manifest=service(), clusters="production", **{"spec.deployment.replicas": "3"})
    assert "Replicas: 3" in plan["plan"]
    assert "team ml needs 1 approval" in plan["plan"]
    many = "".join(service(f"m{number}") for number in range(LIVE_UP_TO + 1))
    assert "too many to plan as you type" in ask(live="", manifest=many, clusters="staging")["plan"]
    assert [model.objects.count() for model in (Change, PlanJob, Rendering, AuditEvent)] == [0, 0, 0, events]


def test_faults_are_told_before_a_cluster_is_chosen(ask):
    assert "Tick a cluster" in ask(live="", manifest=service())["plan"]
    assert (
        'data-input="spec.modelUri"' in ask(live="", mode="form", manifest=service(), **{"spec.modelUri": ""})["plan"]
    )
    scaling = {"spec.deployment.autoscaling": "on", "spec.deployment.autoscaling.maxReplicas": ""}
    autoscaled = ask(live="", mode="form", manifest=service(), **scaling)
    assert "Max replicas</a>: <span>is required" in autoscaled["plan"]
    assert 'data-input="clusters"' in ask(manifest=service())["plan"]
    assert 'data-input="not_before"' in ask(manifest=service(), clusters="staging", not_before="soon")["plan"]


def test_placeholders_come_from_the_namespaces_default_preset_and_never_from_another_teams(ask, api, cast, places):
    propose(api(cast.editor), preset(deployment={"image": "ours:1"}), ["staging"])
    propose(api(cast.outsider), preset("theirs", deployment={"image": "theirs:1"}), ["staging"])
    places.staging.models.default_preset = "shared"
    places.staging.models.save()

    def image(**fields):
        hints = ask(live="", mode="form", manifest=service(), clusters="staging", **fields)["hints"]
        return hints["spec.deployment.image"]["placeholder"]

    assert image() == "ours:1"
    assert image(**{"spec.preset": "theirs"}).startswith("tensorflow/serving")


def test_a_refusal_without_the_script_is_the_whole_page_with_what_was_typed(client, cast, places):
    client.force_login(cast.editor)
    page = client.post("/changes/new/", {"mode": "form", "manifest": service(), "spec.deployment.replicas": "many"})
    assert page.status_code == 400
    assert 'value="many"' in page.text
    assert 'data-input="spec.deployment.replicas"' in page.text


def test_a_service_cannot_be_renamed_and_an_amendment_keeps_its_order_of_clusters(ask, client, api, cast):
    propose(api(cast.editor), service(), ["staging"])
    editor = f"/services/{Service.objects.get().pk}/edit/"
    assert "keeps its name" in ask(editor, manifest=service("other"), base_revision=1)["plan"]
    propose(api(cast.editor), service("other"), ["staging"])
    assert "keeps its name" in ask(editor, manifest=service("other", modelId="x"), base_revision=1)["plan"]
    change = propose(api(cast.editor), service("both"), ["production", "staging"])
    page = client.get(f"/changes/{change['id']}/amend/").text
    assert page.index('name="clusters" value="production"') < page.index('name="clusters" value="staging"')


def test_an_admin_who_amends_finds_the_namespace_that_the_author_did_not_have_to_name(client, api, cast, places):
    change = propose(api(cast.editor), service())
    client.force_login(cast.admin)
    assert '<option value="models" selected>' in client.get(f"/changes/{change['id']}/amend/").text


def test_an_edit_of_a_preset_is_carried_onto_a_later_version(ask, api, cast):
    propose(api(cast.editor), preset(deployment={"image": "serving:1", "replicas": 1}), [])
    propose(api(cast.approver), preset(deployment={"image": "serving:1", "replicas": 4}), [])
    editor = f"/presets/{Preset.objects.get().pk}/edit/"
    stale = {"manifest": preset(deployment={"image": "serving:2", "replicas": 1}), "base_revision": 1}
    assert "Carry my edits over" in ask(editor, **stale)["plan"]

    carried = ask(editor, **stale, show="yaml", carry_over="")

    for part in ("on top of version 2", "image: serving:2", "replicas: 4"):
        assert part in carried["document"]
    assert 'name="base_revision" value="2"' in carried["options"]


@pytest.mark.usefixtures("transactional_db", "places")
def test_nothing_typed_is_lost_to_a_switch_a_refusal_an_outage_a_reload_or_a_rivals_edit(live_server, visit, api, cast):
    page = visit(live_server.url, "editor")
    pods, plan = role(page), page.locator("#plan")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    # A pasted document opens as YAML, with its faults at their lines.
    page.goto("/changes/new/")
    page.wait_for_selector("#editor[data-ready]")
    expect(plan).to_contain_text("The plan appears here")
    review(page, "editor-new")
    faulty = f"# {MARKUP}\n{service(deployment={'replcas': 2})}"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", faulty)
    page.get_by_label("Name", exact=True).press("Control+v")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("11")
    page.get_by_label("staging").check()
    page.get_by_label("Title").fill(MARKUP)
    press("Propose")
    expect(page.get_by_role("alert")).to_contain_text("Line 11: spec.deployment.replcas")
    assert document_in(page) == faulty
    expect(page.locator(".ace_gutter-active-line.ace_error")).not_to_have_css("background-image", "none")
    review(page, "editor-refused")

    write(page, service("a") + service("b"))
    press("Form")
    expect(page.get_by_text("stays in YAML. This holds several documents.")).to_be_visible()
    text = f"# {MARKUP}\n{service(deployment={'replicas': 2}, drift={'policy': 'heal'})}"
    write(page, text)
    switch_to(page, "Form")
    expect(page.get_by_text("The document also holds drift.")).to_be_visible()
    switch_to(page, "YAML")
    assert document_in(page) == text

    # The plan follows the typing, and leaves the focus where it is.
    switch_to(page, "Form")
    pods.get_by_text("Image, arguments and environment").click()
    for name in ("GONE", "GREETING"):
        pods.get_by_role("button", name="Add a variable").click()
        page.keyboard.type(name)
    pods.get_by_label("Variable value").last.fill(MARKUP)
    pods.get_by_role("button", name="Remove this variable").first.click()
    memory = pods.get_by_label("Memory", exact=True)
    memory.fill("4GB")
    expect(memory).to_have_accessible_description(
        "Such as 4Gi Kubernetes does not know the unit in 4GB; write 4Gi (powers of 1024) or 4G (powers of 1000)"
    )
    memory.fill("4Gi")
    expect(plan).to_contain_text("memory: 4Gi")
    expect(memory).to_be_focused()
    expect(memory).not_to_have_attribute("aria-invalid", "true")

    # An answer that is not Modelward's, an expired login and a reload.
    page.route("**/changes/new/", lambda route: route.fulfill(body="Bad gateway"), times=1)
    press("Propose")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    Session.objects.all().delete()
    press("Propose")
    expect(page.get_by_role("alert")).to_contain_text("Your login has expired")
    page.reload()
    page.get_by_label("Username").fill("editor")
    page.get_by_label("Password").fill(PASSWORD)
    press("Log in")
    expect(page.get_by_text("This is what you typed here")).to_be_visible()
    expect(pods.get_by_label("Variable value")).to_have_value(MARKUP)
    press("Propose")
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert page.evaluate("() => Object.keys(localStorage).filter((key) => key.includes('draft'))") == []
    stored = Service.objects.get().target.document
    assert (stored.startswith(f"# {MARKUP}\n"), "GONE" in stored, "\r" in stored) == (True, False, False)

    # Someone else changes the service during an edit.
    page.goto(f"/services/{Service.objects.get().pk}/edit/")
    page.wait_for_selector("#editor[data-ready]")
    propose(api(cast.approver), stored.replace("replicas: 2", "replicas: 5"), ["staging"])
    memory.fill("8Gi")
    press("Carry my edits over")
    expect(pods.get_by_label("Replicas", exact=True)).to_have_value("5")
    expect(plan).to_contain_text("from revision 2")
    review(page, "editor-carried-over")
    switch_to(page, "YAML")
    press("Propose")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Update resnet")
    assert Service.objects.get().target.document == stored.replace("replicas: 2", "replicas: 5").replace("4Gi", "8Gi")

    page.goto("/changes/new/")
    expect(page.get_by_role("button", name="YAML")).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("() => window.broken") is None


@pytest.mark.usefixtures("transactional_db", "places")
def test_cancelling_another_text_leaves_the_draft(live_server, visit):
    page = visit(live_server.url, "editor")
    page.goto("/changes/new/")
    write(page, service("mine"))
    page.goto("/convert/")
    page.evaluate(
        """() => {
            const form = Object.assign(document.createElement("form"), { action: "/changes/new/", method: "post" });
            form.append(Object.assign(document.createElement("input"), { name: "draft", value: "# Converted" }));
            document.body.appendChild(form).submit();
        }"""
    )
    expect(page.get_by_text("There is also a draft")).to_be_visible()
    page.get_by_role("link", name="Cancel").click()
    expect(page).to_have_url("/services/")
    page.goto("/changes/new/")
    expect(page.get_by_text("This is what you typed here")).to_be_visible()
    assert document_in(page) == service("mine")
