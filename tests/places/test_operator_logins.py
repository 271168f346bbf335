"""Logins that the operator provides: a kubeconfig file, perhaps with an exec plugin, and the pod's own account."""

import json
import sys
from urllib.parse import urlsplit

import pytest

from apps.clusters.connections import client_for
from apps.clusters.models import Cluster
from controlplane.clients.kubernetes import ClusterUnreachable, sign_in
from tests.places.kubeconfigs import kubeconfig

PLUGIN = """
import json, os, pathlib, sys
request = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
with open("runs", "a") as runs:
    print(json.dumps({**request["spec"], "key": os.environ.get("MODELWARD_SECRET_KEY")}), file=runs)
status = {"token": pathlib.Path(os.environ["TOKEN_FILE"]).read_text(), "expirationTimestamp": sys.argv[1]}
print(json.dumps({"apiVersion": request["apiVersion"], "kind": "ExecCredential", "status": status}))
"""


@pytest.fixture
def folder(settings, tmp_path):
    settings.KUBECONFIG_DIR = str(tmp_path / "kubeconfigs")
    (tmp_path / "kubeconfigs").mkdir()
    return tmp_path / "kubeconfigs"


@pytest.fixture
def register(admin, folder, staging):
    def with_user(user):
        (folder / "cloud").write_text(json.dumps(kubeconfig(server=staging.server, ca=staging.ca, user=user)))
        answer = admin.post("clusters/", {"name": "cloud", "kubeconfig_file": "cloud"}).json()
        assert (answer["login"], answer["server"], answer["context"]) == ("file", staging.server, "main")
        return client_for(Cluster.objects.get(name="cloud"))

    return with_user


def plugin(program=PLUGIN, expiry="2199-01-01T00:00:00Z", command=sys.executable):
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": command,
            "args": ["-S", "-c", program, expiry],
            "env": [{"name": "TOKEN_FILE", "value": "token"}],
            "provideClusterInfo": True,
        }
    }


def runs(folder):
    return [json.loads(line) for line in (folder / "runs").read_text().splitlines()]


def test_a_plugin_runs_once_for_many_calls_and_sees_none_of_our_keys(register, admin, folder, account, monkeypatch):
    monkeypatch.setenv("MODELWARD_SECRET_KEY", "ours")
    (folder / "token").write_text(account.token)
    register(plugin())
    assert admin.post("clusters/cloud/check/").json()["ready"]
    [run] = runs(folder)
    assert (run["interactive"], run["cluster"]["server"], run["key"]) == (False, account.login["server"], None)


def test_a_plugin_runs_again_when_its_token_has_expired(register, folder, account):
    (folder / "token").write_text(account.token)
    client = register(plugin(expiry="2001-01-01T00:00:00Z"))
    client.probe()
    client.probe()
    assert len(runs(folder)) == 2


def test_the_files_that_it_names_are_found_beside_it(admin, folder, account):
    (folder / "ca.crt").write_text(account.login["ca"])
    by_name = {"certificate-authority": "ca.crt"}
    config = kubeconfig(server=account.login["server"], ca="", cluster=by_name, user={"token": account.token})
    (folder / "cloud").write_text(json.dumps(config))
    admin.post("clusters/", {"name": "cloud", "kubeconfig_file": "cloud"})
    assert admin.post("clusters/cloud/check/").json()["reachable"]


@pytest.mark.parametrize("user", [plugin(), {"tokenFile": "token"}])
def test_a_refused_token_is_fetched_anew(register, folder, account, user):
    (folder / "token").write_text("revoked")
    client = register(user)
    with pytest.raises(ClusterUnreachable, match="refuses the credentials"):
        client.probe()
    (folder / "token").write_text(f"{account.token}\n")
    assert client.may("list", "", "pods", account.granted)


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        (plugin("raise SystemExit(3)"), "failed with status 3"),
        (plugin("print('Please log in')"), "printed no ExecCredential"),
        (plugin(command="./absent"), "cannot be started"),
        ({"exec": {"args": []}}, "needs a command"),
        ({"tokenFile": "absent"}, "absent cannot be read"),
    ],
)
def test_a_login_that_fails_says_why(register, admin, user, cause):
    register(user)
    check = admin.post("clusters/cloud/check/").json()
    assert not check["reachable"]
    assert cause in check["problem"]


def test_a_plugin_that_hangs_is_ended(register, monkeypatch):
    monkeypatch.setattr(sign_in, "PLUGIN_SECONDS", 0.2)
    with pytest.raises(ClusterUnreachable, match="did not finish in time"):
        register(plugin("import signal; signal.pause()")).probe()


def test_only_a_file_of_the_folder_itself_can_be_named(admin, folder, settings):
    outside = folder.parent / "outside"
    for file in (outside, folder / ".hidden", folder / "inside"):
        file.write_text(json.dumps(kubeconfig()))
    for name in ("../outside", str(outside), "./inside", ".hidden", "..", "absent"):
        answer = admin.post("clusters/", {"name": "cloud", "kubeconfig_file": name})
        assert (answer.status_code, "It holds: inside." in answer.json()["detail"]) == (400, True)
    settings.KUBECONFIG_DIR = ""
    answer = admin.post("clusters/", {"name": "cloud", "kubeconfig_file": "inside"})
    assert "Set MODELWARD_KUBECONFIG_DIR" in answer.json()["detail"]


def test_an_upload_never_runs_its_plugin(admin, tmp_path):
    mark = tmp_path / "ran"
    upload = json.dumps(kubeconfig(user=plugin(f"open({str(mark)!r}, 'w')")))
    assert admin.post("clusters/", {"name": "cloud", "kubeconfig": upload}).status_code == 400
    assert not mark.exists()


def test_in_a_pod_its_own_account_is_used_and_its_namespace_is_kept_back(admin, places, account, tmp_path, monkeypatch):
    for name, text in {"token": account.token, "ca.crt": account.login["ca"], "namespace": "platform"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(sign_in, "POD_ACCOUNT", tmp_path)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    assert admin.post("clusters/", {"name": "home", "login": "in_cluster"}).status_code == 201
    assert "run in a pod" in admin.post("clusters/home/check/").json()["problem"]

    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(urlsplit(account.login["server"]).port))

    assert admin.post("clusters/home/check/").json()["reachable"]
    answer = admin.post("clusters/home/namespaces/", {"name": "platform", "team": "ml", "environment": "staging"})
    assert "Modelward's own credentials" in answer.json()["detail"]
