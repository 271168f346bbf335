"""What a change does, in words."""

from controlplane.domain.summary import describe_rollout, summarise
from tests.diffs.test_reading import objects
from tests.support.documents import gpus


def test_an_edited_config_file_is_no_removal():
    assert summarise(objects(), objects(monitoring={"path": "/other"}), []) == ["A config file changes"]
    assert summarise(objects(), objects(monitoring={"enabled": False}), [])[0].startswith("Removes ConfigMap/")


def test_only_the_roles_that_restart_need_spare_gpus():
    def split(*args):
        return objects(runtime="vllm", prefillDeployment=gpus(4), decodeDeployment=gpus(8, args=list(args)))

    sentences = describe_rollout(split("--enforce-eager"), restarts=True, before=split())
    assert sentences == ["Extra GPUs during the rollout: up to 8", "Pods restart"]
