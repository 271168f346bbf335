"""Paths, redaction, and the health of states that the sandbox's node cannot produce."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controlplane.domain.differences import differences
from controlplane.domain.health import Observed, Surroundings, assess
from controlplane.domain.paths import Member, format_path, parse_path
from controlplane.domain.redaction import redact, redact_echoes, redact_text
from controlplane.domain.rendering import Workload

members = st.from_regex(r"[A-Za-z0-9/._-]{1,12}", fullmatch=True).map(Member)


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.lists(st.text(max_size=8) | members, min_size=1, max_size=5))
def test_a_path_reads_back_as_it_was_written(steps):
    assert parse_path(format_path(tuple(steps))) == tuple(steps)


@pytest.mark.parametrize("text", ["", ".a", "a..b", "a[", "a.b c", 'a["b]'])
def test_a_malformed_path_says_where(text):
    with pytest.raises(ValueError, match="at character"):
        parse_path(text)


@pytest.mark.parametrize(("live", "count"), [("2048Mi", 0), ("2G", 1)])
def test_quantities_of_a_custom_resource_are_compared_by_value(live, count):
    def group(memory):
        return {"metadata": {}, "spec": {"resources": {"limits": {"memory": memory}}}}

    assert len(differences(group("2Gi"), group(live))) == count


@pytest.mark.parametrize(
    "text",
    [
        "HF_TOKEN=s3cr3t",
        "SECRET_VALUE=s3cr3t DB_PASS=s3cr3t API_KEY_2=s3cr3t",
        "--api-key s3cr3t",
        '"args":["--api-key","s3cr3t"]',
        '{"name":"DB_PASSWORD","value":"s3cr3t and more"}',
        'core.EnvVar{Name:"API_KEY", Value:"s3cr3t", ValueFrom:nil}',
        "apiKey: 's3cr3t'",
        "Authorization: Bearer s3cr3t-s3cr3t",
        "https://me:s3cr3t@example.com/x",
        "https://example.com/x?access_token=s3cr3t&page=2",
        "using hf_s3cr3ts3cr3ts3cr3ts3cr3t now",
    ],
)
def test_a_credential_in_text_is_redacted_once(text):
    assert "s3cr3t" not in redact_text(text)
    assert redact_text(redact_text(text)) == redact_text(text)


@pytest.mark.parametrize(
    "value",
    [
        'secret "keys" not found',
        ["--max-num-batched-tokens=512", "--tokenizer", "a/b", "--api-key=$(KEY)", "--disable-token-auth", "--x"],
        {"name": "TOKENIZERS_PARALLELISM", "value": "false"},
        {"secret": {"secretName": "keys"}, "automountServiceAccountToken": False, "key": "token"},
        {"disable_token_authorization": "true"},
        ["sk-learn-fraud-detection-v2", "uses bearer authentication", "--sep-token=[SEP]", "--mask-token", "<mask>"],
        ["postgres://$(USER):$(PASSWORD)@db/x", "Authorization=Bearer $(TOKEN)", "export HF_TOKEN=$(cat /run/token)"],
        [{"name": "HF_HUB_DISABLE_IMPLICIT_TOKEN", "value": "1"}, {"name": "TLS_PRIVATE_KEY", "value": "/certs/a.key"}],
    ],
)
def test_what_only_looks_like_a_credential_is_kept(value):
    assert redact(value) == value


def test_a_credential_that_is_repeated_without_its_name_is_redacted_too():
    container = {"args": ["--api-key=first-one", "--x=kept"], "env": [{"name": "DB_PASSWORD", "value": "second one"}]}
    assert redact_echoes("first-one, kept, second one", container) == "[redacted], kept, [redacted]"


def health_of(*pods, template_hash="new"):
    workload = Workload("server", "Deployment", "a", {}, "server", False)
    live = {"metadata": {}, "spec": {"replicas": 1}, "status": {"replicas": 2, "updatedReplicas": 1}}
    return assess(
        [Observed(workload, live, pods, template_hash)], Surroundings(lambda pod: [], list, lambda *which: "")
    )


def pod(group, template_hash="new", **ended):
    status = {"name": "fetch", "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": ended}}
    return {
        "metadata": {"name": "p", "labels": {"pod-template-hash": template_hash}},
        "spec": {"containers": []},
        "status": {group: [status]},
    }


def test_running_out_of_memory_is_told_from_other_crashes():
    found = health_of(pod("containerStatuses", reason="OOMKilled", exitCode=137))
    assert (found.health, "out of memory" in found.reason, "limits.memory" in found.reason) == ("degraded", True, True)


def test_a_crashing_download_names_its_init_container_and_hides_what_it_printed_of_a_token():
    reason = health_of(pod("initContainerStatuses", exitCode=1, message="denied\nHF_TOKEN=s3cr3t")).reason
    assert reason.startswith("Init container fetch keeps crashing (exit code 1)")
    assert reason.endswith("denied\nHF_TOKEN=[redacted]")


def test_a_crashing_pod_of_the_old_template_does_not_condemn_the_rollout_that_replaces_it():
    assert health_of(pod("containerStatuses", "old", exitCode=1)).health == "progressing"


def test_a_leader_worker_set_is_counted_in_pods_and_not_in_groups():
    workload = Workload("server", "LeaderWorkerSet", "a", {}, "server", False)
    status = {"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2}
    live = {"metadata": {}, "spec": {"replicas": 2, "leaderWorkerTemplate": {"size": 4}}, "status": status}
    found = assess([Observed(workload, live, [])], Surroundings(list, list, str))
    assert (found.health, found.wanted, found.reason) == ("healthy", 8, "8 of 8 pods are ready.")
