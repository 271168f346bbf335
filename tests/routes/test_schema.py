"""The API against its own OpenAPI schema."""

import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command
from urllib3.exceptions import NewConnectionError

from apps.accounts.models import ApiToken
from apps.accounts.tokens import create_token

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
parameters = {{ "path.id" = {id}, "path.service_id" = {id}, "path.number" = 1 }}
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
