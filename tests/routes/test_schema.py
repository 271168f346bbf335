"""The API against its own OpenAPI schema."""

import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command
from drf_spectacular.generators import SchemaGenerator
from playwright.sync_api import expect
from urllib3.exceptions import NewConnectionError

from apps.accounts.models import ApiToken
from apps.accounts.tokens import create_token
from apps.api.base import Route
from tests.support.browser import review, screenshot

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CONFIG = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", "503"]

[parameters]
"path.team" = "ml"
"path.username" = "viewer"
"path.cluster" = "production"
"path.environment" = "production"
"path.namespace" = "models"
"""
BY_ID = """
[[operations]]
include-path-regex = "^/api/v1/{kind}/"
parameters = {{ "path.id" = {id}, "path.number" = 1 }}
"""


@pytest.fixture
def no_other_hosts(monkeypatch):
    """Generated input names hosts for the product to call. None of them is looked up, let alone called."""

    def refuse(connection, allowed_networks):
        raise NewConnectionError(connection, "no host is called in this test")

    monkeypatch.setattr("controlplane.clients.guard._connect", refuse)


def test_the_schema_is_valid_and_generates_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/changes/{id}/approve/" in (tmp_path / "schema.yaml").read_text()


def test_every_route_says_what_it_does_in_words_of_its_own():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    operations = {(method, path): each for path, methods in paths.items() for method, each in methods.items()}
    assert [route for route, each in operations.items() if not each.get("summary")] == []
    assert Route.__doc__ not in str(paths)
    assert operations["post", "/api/v1/convert/"]["summary"] == "Convert manifests to documents"


@pytest.mark.usefixtures("transactional_db", "places")
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_reference_page_is_part_of_the_dashboard_and_can_send_a_request(live_server, visit, theme):
    page = visit(live_server.url, "editor", color_scheme=theme)
    page.get_by_role("link", name="REST API").click()
    page.get_by_role("heading", name="clusters").click()
    expect(page.get_by_text("List clusters", exact=True)).to_be_visible()
    review(page, "api-reference")

    page.get_by_text("List clusters", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text('"name": "staging"')
    screenshot(page, f"api-answer-{theme}")
    expect(page.get_by_role("link", name="Fleet", exact=True)).to_be_visible()


@pytest.mark.on_postgres
@pytest.mark.usefixtures("transactional_db", "no_other_hosts")
def test_generated_requests_get_no_500_and_no_answer_outside_the_schema(live_server, cast, populated, tmp_path):
    token, secret = create_token(actor=cast.admin, name="fuzzing")
    ids = {"services": populated.service, "changes": populated.change["id"], "presets": populated.preset}
    # The run must not revoke its own token.
    ids["tokens"] = populated.token
    config = CONFIG + "".join(BY_ID.format(kind=kind, id=id) for kind, id in ids.items())
    (tmp_path / "schemathesis.toml").write_text(config)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/schema/"]
    options = ["--seed", "1", "--max-examples", "8", "--phases", "fuzzing", "--checks", CHECKS]
    options += ["--generation-database", "none", "--suppress-health-check", "all", "--no-shrink"]

    run = subprocess.run(
        [*command, *options, "--header", f"Authorization: Bearer {secret}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=900,
    )

    assert run.returncode == 0, run.stdout[-8000:] + run.stderr
    assert ApiToken.objects.get(pk=token.pk).last_used_at
