import base64
import os
import re
import runpy
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OIDC = {"OIDC_ISSUER": "https://id.example.com", "OIDC_CLIENT_ID": "modelward", "OIDC_CLIENT_SECRET": "s"}
SMTP = {"SMTP_HOST": "mail.example.com", "SMTP_FROM": "modelward@example.com"}


@pytest.fixture
def environment(monkeypatch, tmp_path):
    def set_to(**variables):
        for name in [name for name in os.environ if name.startswith(("MODELWARD_", "DATABASE_URL", "DJANGO_"))]:
            monkeypatch.delenv(name)
        for name, value in {"DATA_DIR": str(tmp_path), **variables}.items():
            monkeypatch.setenv(name if name in ("DATABASE_URL", "REDIS_URL") else f"MODELWARD_{name}", value)

    return set_to


def load():
    return {
        **runpy.run_path(ROOT / "controlplane/settings.py"),
        **runpy.run_path(ROOT / "controlplane/login_settings.py"),
    }


def test_the_deployment_check_is_clean_in_production(environment, tmp_path):
    key = base64.b64encode(b"\xfb\xff" + secrets.token_bytes(30)).decode()
    environment(URL="https://models.example.com", SECRET_KEY=secrets.token_urlsafe(48), ENCRYPTION_KEYS=key, **OIDC)
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.stderr, result.stdout) == ("", "System check identified no issues (0 silenced).\n")
    assert not list(tmp_path.glob("*.key"))


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"URL": "models.example.com"}, "MODELWARD_URL: Give a URL"),
        ({"URL": "https://example.com/models"}, "under a path"),
        ({"ALLOWED_HOSTS": "https://example.com"}, "not URLs"),
        ({"SECRET_KEY": "hunter2"}, "too short"),
        ({"ENCRYPTION_KEYS": "hunter2"}, "MODELWARD_ENCRYPTION_KEYS: Key 1"),
        ({"DATA_DIR": __file__}, "MODELWARD_DATA_DIR"),
        ({"KUBECONFIG_DIR": __file__}, "no such folder"),
        ({"ALLOWED_NETWORKS": "10.0.0.0/8,intranet"}, "Entry 2"),
        ({"LOG_LEVEL": "loud"}, "debug, info"),
        ({"TRUSTED_PROXIES": "-1"}, "from 0 to 10"),
        ({"DATABASE_URL": "postgress://user:hunter2@host/name"}, "DATABASE_URL"),
        ({"REDIS_URL": "host:6379"}, "REDIS_URL"),
        ({"SMTP_HOST": "mail.example.com"}, "MODELWARD_SMTP_FROM: Set it too"),
        ({**SMTP, "SMTP_HOST": "mail.example.com:25"}, "MODELWARD_SMTP_PORT"),
        ({**SMTP, "SMTP_SECURITY": "ssl"}, "starttls, tls, none"),
        ({"OIDC_CLIENT_ID": "modelward"}, "MODELWARD_OIDC_ISSUER: Set it too"),
        ({**OIDC, "OIDC_CLIENT_SECRET": ""}, "MODELWARD_OIDC_CLIENT_SECRET"),
        ({**OIDC, "OIDC_ISSUER": "http://id.example.com"}, "https://"),
    ],
)
def test_a_bad_value_stops_the_start_with_the_remedy(environment, capsys, variables, complaint):
    environment(**variables)
    with pytest.raises(SystemExit, match="2"):
        load()
    said = capsys.readouterr().err
    assert complaint in said
    assert "hunter2" not in said


def test_mail_is_encrypted_unless_told_otherwise(environment):
    environment(**SMTP)
    assert [load()[name] for name in ("EMAIL_USE_TLS", "EMAIL_PORT")] == [True, 587]


def test_every_key_in_the_key_file_is_used(environment, tmp_path):
    keys = [base64.urlsafe_b64encode(secrets.token_bytes(32)).decode() for _ in range(2)]
    (tmp_path / "encryption.key").write_text("\n".join(keys))
    environment()
    assert load()["ENCRYPTION_KEYS"] == keys


def test_the_manual_lists_every_variable():
    source = "".join(path.read_text() for path in (ROOT / "controlplane").glob("*settings.py"))
    read = set(re.findall(r'variables\.(?!stop)\w+\("(\w+)"', source))
    assert len(read) > 20
    assert read <= set(re.findall(r"`MODELWARD_(\w+)`", (ROOT / "docs/settings.md").read_text()))
