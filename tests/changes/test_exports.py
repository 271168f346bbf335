"""Exported files, read back by `render` and by a change."""

import io
import zipfile

import pytest
import yaml

from controlplane.cli.main import main
from controlplane.domain.documents import read_documents
from controlplane.domain.exporting import ExportedPreset, ExportedService, as_documents
from tests.support.documents import answer, preset, propose, service

pytestmark = pytest.mark.on_postgres


def export(client, route="services/export/", **query):
    response = client.get(route, query)
    assert response.status_code == 200, response.content
    return response.content


def objects_in(text):
    return sorted(yaml.safe_load_all(text), key=lambda body: (body["kind"], body["metadata"]["name"]))


def test_documents_render_to_the_manifests_and_can_be_posted_back(cast, places, api, tmp_path, capfd):
    editor = api(cast.editor)
    propose(api(cast.admin), preset("everyones", deployment={"replicas": 3}), [])
    places.staging.models.default_preset = "everyones"
    places.staging.models.save()
    own = preset("own", deployment={"replicas": 2}) + service("named", preset="own")
    propose(editor, own + service("defaulted") + "# Why it is so.\n", ["staging"])
    propose(api(cast.outsider), service("hidden"), ["staging"])

    documents, manifests = (export(api(cast.viewer), form=form).decode() for form in ("documents", "manifests"))

    assert "# Why it is so." in documents
    assert "hidden" not in documents + manifests
    (tmp_path / "all.yaml").write_text(documents)
    assert main(["render", str(tmp_path / "all.yaml")]) == 0
    assert objects_in(capfd.readouterr().out) == objects_in(manifests)
    assert [body["spec"]["replicas"] for body in objects_in(manifests) if body["kind"] == "Deployment"] == [3, 2]
    again = propose(editor, documents, ["staging"])
    # Naming its default preset is a new revision, of the same objects.
    assert [(item["action"], item["diff"]) for item in again["items"]] == [("update", ""), ("none", "")]
    assert again["presets"] == []
    elsewhere = propose(editor, documents, ["production"])["items"]
    assert [item["name"] for item in elsewhere if item["action"] == "create"] == ["defaulted", "named"]


def test_an_old_version_of_a_preset_is_exported_under_another_name(cast, places, api):
    from apps.configs.models import Preset

    editor = api(cast.editor)
    propose(editor, preset("own", deployment={"replicas": 2}) + service(preset="own"), ["staging"])
    stored, later = Preset.objects.get(), preset("own", deployment={"replicas": 5})
    stored.current = stored.versions.create(
        number=2, document=later, spec=read_documents(later)[0].spec, author=cast.editor
    )
    stored.save()

    old, user = read_documents(export(editor))

    assert (old.name, old.team, old.spec, user.preset) == ("own-v1", "ml", {"deployment": {"replicas": 2}}, "own-v1")


def test_several_clusters_take_an_archive_and_filters_narrow_it(cast, places, api):
    editor = api(cast.editor)
    places.production.environment.approvals_required = 0
    places.production.environment.save()
    change = propose(editor, service("one") + service("two", runtime="mlserver"), ["staging", "production"])

    assert answer(editor.get("services/export/"), 400)["code"] == "several_clusters"
    assert answer(editor.get("services/export/?name=three"), 404)
    assert answer(editor.get("services/export/?form=helm"), 400)["errors"][0]["field"] == "form"
    archive = zipfile.ZipFile(io.BytesIO(export(editor, archive="true", runtime="mlserver")))
    found = {name: [each.name for each in read_documents(archive.read(name))] for name in archive.namelist()}
    assert found == {"staging/models.yaml": ["two"], "production/models.yaml": ["two"]}
    (one,) = read_documents(export(editor, f"services/{change['items'][0]['service']}/export/"))
    assert (one.name, one.namespace) == ("one", "models")


def test_the_manifests_of_an_operators_service_need_no_operator(cast, places, api):
    editor = api(cast.editor)
    propose(editor, service(target="operator"), ["staging"])
    objects = objects_in(export(editor, form="manifests"))
    assert [body["kind"] for body in objects] == ["ConfigMap", "Deployment", "Service"]
    assert not any("ownerReferences" in body["metadata"] for body in objects)


HEAD = "apiVersion: modelward.dev/v1\nkind: ModelServiceConfig\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}metadata:\n    name: a  # first\nspec: {{runtime: custom}}",
        f"{HEAD}metadata: {{name: a}}\nspec:\n  runtime: custom\n",
        f"{HEAD}metadata:\n  name: a\n  namespace: '123'\nspec: {{runtime: custom}}\n",
        '--- {"apiVersion": "modelward.dev/v1", "kind": "ModelServiceConfig", "metadata": {"name": "a"}, "spec": {}}',
    ],
)
def test_however_a_document_was_typed_it_gets_its_namespace_and_its_own_preset(text):
    typed = read_documents(text)[0].text
    presets = [ExportedPreset("gpu", team, read_documents(preset("gpu"))[0].text) for team in (None, "ml")]
    services = [
        ExportedService(*place) for place in [("123", typed, None), ("no", typed, presets[0]), ("z", typed, presets[1])]
    ]

    found = [(each.name, each.namespace or each.team, each.preset) for each in read_documents(as_documents(services))]

    assert found == [
        ("gpu", None, None),
        ("gpu-2", "ml", None),
        ("a", "123", None),
        ("a", "no", "gpu"),
        ("a", "z", "gpu-2"),
    ]
