"""Converting on the command line, over REST and in the browser."""

import io
import json

import pytest
import yaml
from playwright.sync_api import expect

from apps.changes.models import Change
from controlplane.cli.main import main
from tests.conversion.samples import converted, deployment, service, text_of
from tests.support.browser import screenshot
from tests.support.documents import answer, propose

SOURCE = text_of(deployment(), service())
FAULTY = SOURCE.replace("replicas: 2", "replicas: two")
MARKUP = '<img src=x onerror="window.broken=1">'


def test_the_command_prints_documents_and_keeps_notes_and_problems_apart(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SOURCE.encode())))
    assert main(["convert", "-"]) == 0
    as_yaml, notes = capsys.readouterr()
    assert notes.startswith("<stdin>:1: note: monitoring is off")

    (path := tmp_path / "my model é.yaml").write_text(SOURCE)
    assert main(["convert", str(path), "-o", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["items"] == [yaml.safe_load(as_yaml)]

    path.write_text(FAULTY)
    assert main(["convert", str(path)]) == 2
    assert capsys.readouterr() == ("", f"{path}:6: spec.replicas: must be a whole number, with no quotes\n")


def test_the_route_takes_an_envelope_or_a_raw_body(api, cast):
    client, expected = api(cast.viewer), converted(deployment(), service())
    result = answer(client.post("convert/", {"manifest": SOURCE}))
    assert result == answer(client.post("convert/", SOURCE.encode("utf-16"), content_type="application/yaml"))
    assert (result["manifest"], result["notes"][0]["line"]) == (expected.text, 1)
    assert result["documents"] == [
        {
            "kind": "ModelServiceConfig",
            "name": "flowers",
            "namespace": None,
            "runtime": "tensorflow-serving",
            "exact": True,
            "document": expected.data,
        }
    ]
    (error,) = answer(client.post("convert/", {"manifest": FAULTY}), 400)["errors"]
    assert (error["line"], error["field"]) == (6, "spec.replicas")


def test_a_change_cannot_move_an_imported_selector(api, cast, places):
    text = converted(deployment()).text
    propose(api(cast.editor), text, ["staging"])
    refusal = propose(api(cast.editor), text.replace("app: flowers", "app: other"), ["staging"], status=400)
    assert "can never change" in refusal["detail"]


@pytest.mark.usefixtures("transactional_db", "places")
def test_an_uploaded_file_is_mended_converted_and_proposed(live_server, visit):
    page = visit(live_server.url, "editor")
    page.goto("/changes/new/")
    page.get_by_role("link", name="Convert manifests").click()
    upload = {"name": "in.yaml", "mimeType": "text/yaml", "buffer": FAULTY.encode("utf-16")}
    page.get_by_label("Or a file").set_input_files(upload)
    page.get_by_role("button", name="Convert").click()
    expect(page.get_by_role("alert")).to_contain_text("Line 6: spec.replicas")
    expect(page.get_by_label("Manifests")).to_have_value(FAULTY)
    screenshot(page, "convert-refused")

    page.get_by_label("Manifests").fill(text_of(deployment(annotations={"note": MARKUP}), service()))
    page.get_by_role("button", name="Convert").click()
    expect(page.get_by_role("region", name="flowers")).to_contain_text(MARKUP)
    expect(page.get_by_text("It renders Deployment flowers, Service flowers-front as given.")).to_be_visible()
    screenshot(page, "convert-done")

    page.get_by_role("button", name="Open in the editor").click()
    page.get_by_label("production").check()
    page.get_by_role("button", name="Propose", exact=True).click()
    expect(page.get_by_text("0 of 1 approval")).to_be_visible()
    assert "name: flowers-front" in Change.objects.get().request["manifest"]
