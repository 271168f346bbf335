"""The manual's links lead somewhere, and its examples work."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from apps.accounts.tokens import create_token
from apps.changes.models import Change
from tests.support.documents import propose, service

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", Path(page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


def test_the_documents_are_accepted(api, cast, places):
    drift = "".join(f"  {line}\n" for line in blocks("docs/drift.md", "yaml")[0].splitlines())
    for manifest in (*blocks("README.md", "yaml"), *blocks("docs/presets.md", "yaml"), service() + drift):
        assert propose(api(cast.editor), manifest)["id"]


def test_the_api_examples_propose_and_approve(live_server, cast, places, tmp_path):
    (tmp_path / "model.yaml").write_text(service())
    tokens = {
        name: create_token(actor=user, name="docs")[1]
        for name, user in [("TOKEN", cast.editor), ("APPROVER_TOKEN", cast.approver)]
    }

    def run(line, **more):
        variables = {**os.environ, **tokens, **more, "URL": live_server.url, "no_proxy": "*"}
        subprocess.run(line, shell=True, cwd=tmp_path, env=variables, check=True, capture_output=True, timeout=60)

    proposing, approving = blocks("docs/api.md", "sh")
    run(proposing)
    change = Change.objects.get()
    run(approving, ID=str(change.pk), DIGEST=change.digest)
    assert [item.state for item in change.items.all()] == ["applying", "applying"]
