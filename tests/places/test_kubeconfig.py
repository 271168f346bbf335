import json

import pytest

from controlplane.domain.cluster_login import Credentials, Endpoint
from controlplane.domain.documents.writing import dump_yaml
from controlplane.domain.errors import InvalidInput
from controlplane.domain.kubeconfig import MAX_SIZE, Kubeconfig
from tests.places.kubeconfigs import SERVER, TOKEN, encoded, kubeconfig
from tests.places.servers import AUTHORITY, CLIENT

TEXT = dump_yaml(kubeconfig())


def login(content, context=""):
    return Kubeconfig.read(content if isinstance(content, str | bytes) else dump_yaml(content)).login(context)


def refusal(content, context=""):
    with pytest.raises(InvalidInput) as caught:
        login(content, context)
    text = " ".join(map(str, caught.value.problems))
    assert TOKEN not in text
    return text


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(TEXT.encode("utf-8-sig"), id="BOM"),
        pytest.param(f"\ufeff{TEXT}", id="BOM in text"),
        pytest.param(TEXT.replace("\n", "\r\n").encode("utf-16"), id="PowerShell"),
        pytest.param(TEXT.encode("utf-16-be"), id="UTF-16 with no BOM"),
        pytest.param(f"---\n{TEXT}---\n", id="document markers"),
        pytest.param(json.dumps(kubeconfig(), indent="\t").encode("utf-8-sig"), id="JSON with tabs"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert login(saved) == (Endpoint(SERVER, AUTHORITY.certificate), Credentials(TOKEN))


@pytest.mark.parametrize(
    ("part", "key", "value", "remedy"),
    [
        ("user", "exec", {"command": "aws"}, "MODELWARD_KUBECONFIG_DIR"),
        ("user", "auth-provider", {"name": "gcp"}, "token"),
        ("user", "tokenFile", "token.txt", "token itself"),
        ("user", "client-key", "key.pem", "--flatten"),
        ("user", "client-certificate", "certificate.pem", "--flatten"),
        ("user", "password", "x", "token"),
        ("user", "as", "admin", "Remove it"),
        ("user", "token", "REDACTED", "--flatten"),
        ("user", "token", ["a"], "must be text"),
        ("cluster", "certificate-authority", "ca.pem", "--flatten"),
        ("cluster", "certificate-authority-data", "DATA+OMITTED", "--flatten"),
        ("cluster", "certificate-authority-data", "bm8=", "PEM"),
        ("cluster", "proxy-url", "http://proxy.invalid", "directly"),
        ("cluster", "insecure-skip-tls-verify", True, "certificate-authority-data"),
        ("cluster", "server", "http://cluster.invalid", "https://"),
    ],
)
def test_what_cannot_be_copied_is_refused_by_name_with_the_remedy(part, key, value, remedy):
    text = refusal(kubeconfig(**{part: {key: value}}))
    assert f"`{key}`" in text
    assert remedy in text


def test_harmless_extras_and_the_users_of_other_contexts_are_passed_over():
    config = kubeconfig(cluster={"extensions": [{"name": "minikube"}], "insecure-skip-tls-verify": False})
    config["users"].append({"name": "cloud", "user": {"exec": {"command": "aws"}}})
    config["contexts"].append({"name": "cloud", "context": {"cluster": "one", "user": "cloud"}})
    assert login(config, "main")[1].token == TOKEN


def test_of_several_contexts_one_must_be_named():
    config = kubeconfig(contexts=["staging", "production"])
    assert "Choose one of: staging, production" in refusal(config)
    assert "no such context" in refusal(config, "test")


def test_a_client_certificate_must_come_with_its_own_key():
    user = {"client-certificate-data": encoded(CLIENT.certificate), "client-key-data": encoded(CLIENT.key)}
    assert login(kubeconfig(user=user))[1] == Credentials("", CLIENT.certificate, CLIENT.key)
    assert "another certificate" in refusal(kubeconfig(user={**user, "client-key-data": encoded(AUTHORITY.key)}))
    assert "private key" in refusal(kubeconfig(user={**user, "client-key-data": ""}))


def test_a_key_pasted_along_with_the_ca_is_dropped():
    assert Endpoint(SERVER, AUTHORITY.key + AUTHORITY.certificate).checked().ca == AUTHORITY.certificate


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a kubeconfig"),
        ("contexts: 3", "not a kubeconfig"),
        (f"token: {TOKEN}\ntoken: {TOKEN}x", "Line 2 of the kubeconfig: duplicate key"),
        (f"a: [{TOKEN}", "not valid YAML"),
        ("a: !!python/name:print", "is not supported"),
        ("# Zürich".encode("cp1252"), "save the file as UTF-8"),
        pytest.param("[" * 5000, "nest", id="deep"),
        pytest.param("#" * (MAX_SIZE + 1), "larger than 512 KiB", id="large"),
        pytest.param(f"{TEXT}---\n{TEXT}", "several kubeconfigs", id="joined"),
        ({**kubeconfig(), "users": []}, "the user `robot`, which is not in the file"),
        (kubeconfig(contexts=["a", "a"]), "Two contexts are called a"),
        (kubeconfig(user={}), "no credentials"),
    ],
)
def test_a_broken_file_gets_its_cause_and_is_never_quoted(content, cause):
    assert cause in refusal(content)
