"""The manual's documents and request bodies are accepted, and its sample answers have the real shape."""

import json
from textwrap import indent

import pytest
import yaml

from apps.configs.models import Service
from tests.support.documents import answer, propose, service
from tests.support.manual import example, examples

pytestmark = pytest.mark.on_sqlite

DOCUMENTS = [
    *examples("README.md", "yaml"),
    *examples("docs/tutorial.md", "yaml"),
    *examples("docs/document.md", "yaml"),
    *examples("docs/runtimes.md", "yaml"),
    *examples("docs/presets.md", "yaml"),
    *examples("docs/promotion.md", "yaml"),
    *examples("docs/verification.md", "yaml"),
    example("docs/kserve.md", "kind: ModelServiceConfig"),
    service(target="kserve", kserve={"mode": "Knative"}) + indent(example("docs/kserve.md", "patches:"), "  "),
    service() + indent(example("docs/drift.md", "policy: heal"), "  "),
]


def completed(text):
    """A fragment gets the head of a document, and a runtime if it shows something else."""
    if "apiVersion" in text:
        return text
    spec = yaml.safe_load(text)["spec"]
    return service(**{"runtime": None, "modelUri": None, **spec} if {"runtime", "modelId"} & set(spec) else spec)


@pytest.mark.parametrize("text", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_a_document_is_accepted(text, api, cast, places):
    assert propose(api(cast.editor), completed(text))["id"]


def test_freezes_and_a_pod_policy_are_set(api, cast, places):
    admin = api(cast.admin)
    for line in example("docs/policy.md", '"time_zone"').splitlines():
        answer(admin.post("environments/production/freezes/", json.loads(line)), 201)
    body = json.loads(example("docs/policy.md", '"pod_policy"'))
    stored = answer(admin.patch("clusters/production/namespaces/models/", body))["pod_policy"]
    assert stored.items() >= body["pod_policy"].items()


def test_an_emergency_rollback_is_released(api, cast, places):
    editor = api(cast.editor)
    answer(api(cast.admin).patch("environments/staging/", {"emergency_role": "editor"}))
    for tag in (1, 2):
        propose(editor, service(deployment={"image": f"server:{tag}"}), ["staging"])
    answer(api(cast.admin).patch("environments/staging/", {"approvals_required": 1}))
    body = json.loads(example("docs/rollback.md", '"emergency"'))
    assert answer(editor.post(f"services/{Service.objects.get().pk}/rollback/", body), 201)["state"] == "applying"


def test_a_rollout_has_the_shown_fields(api, cast, places):
    shown = json.loads(example("docs/waves.md", '"rollout"'))
    change = propose(api(cast.editor), service("a") + service("b"), wave_size=1)
    assert set(shown) <= set(change)
    assert set(shown["rollout"]) == set(change["rollout"])
