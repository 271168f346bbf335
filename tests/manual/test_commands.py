"""The manual's shell examples, run as they stand."""

import json

import psycopg
import pytest
import yaml

from apps.accounts.tokens import create_token
from apps.changes.models import Change
from apps.metrics.sources import source_of
from controlplane.sandbox import Postgres
from tests.importing.workloads import create, deployment, front
from tests.support.documents import answer, preset, service
from tests.support.manual import example, run_shell
from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_sqlite


@pytest.fixture
def run_as(live_server, tmp_path):
    def run(user, script, programs=None, **variables):
        __tracebackhide__ = True
        token = create_token(actor=user, name="manual")[1]
        url = live_server.url.replace("localhost", "127.0.0.1")
        return run_shell(script, tmp_path, programs, MODELWARD_URL=url, MODELWARD_TOKEN=token, **variables)

    return run


def test_a_change_is_proposed_approved_and_audited(run_as, cast, places, tmp_path):
    (tmp_path / "model.yaml").write_text(service())
    proposed = json.loads(run_as(cast.editor, example("docs/api.md", "@model.yaml")))
    run_as(cast.approver, example("docs/api.md", "approve/"), ID=proposed["id"], DIGEST=proposed["digest"])
    assert [item.state for item in Change.objects.get().items.all()] == ["applying", "applying"]
    trail = run_as(cast.viewer, example("docs/audit.md", "audit/export"))
    assert "change.approved" in [json.loads(line)["action"] for line in trail.splitlines()]


def test_an_owner_makes_a_robot_and_its_token(run_as, cast, api):
    run_as(cast.owner, example("docs/access.md", "robots/ci/"))
    tokens = answer(api(cast.owner).get("teams/ml/robots/ci/tokens/"))["results"]
    assert [each["name"] for each in tokens] == ["release pipeline"]


def test_a_prometheus_is_connected(run_as, cast, places):
    run_as(cast.admin, example("docs/metrics.md", "prometheus/"), PROMETHEUS="http://127.0.0.1:9/prometheus")
    assert source_of(places.production.cluster).headers == {"X-Scope-OrgID": "ml"}


def test_a_preset_becomes_a_serving_runtime(tmp_path):
    (tmp_path / "presets.yaml").write_text(preset(runtime="tensorflow-serving"))
    run_shell(example("docs/kserve.md", "--serving-runtimes"), tmp_path)
    assert yaml.safe_load((tmp_path / "runtimes.yaml").read_text())["kind"] == "ClusterServingRuntime"


def test_a_workload_is_converted_imported_and_let_go_and_a_folder_is_applied(
    run_as, site, cast, kubectl_program, tmp_path
):
    def run(script, **variables):
        kubectl = [kubectl_program, "--kubeconfig", site.local.kubeconfig]
        return run_as(cast.editor, script.replace("-n models", f"-n {site.name}"), {"kubectl": kubectl}, **variables)

    before, _ = create(site, deployment("resnet"), front("resnet", "resnet"))
    assert "kind: Deployment" in run(example("docs/convert.md", "kubectl get"))

    run(example("docs/import.md", "discovered/").replace("/models/", f"/{site.name}/"))
    imported = site.wait_for("resnet")
    leave, _, stay = example("docs/import.md", "keep_objects").rpartition("kubectl apply")
    run(leave, ID=imported["id"])
    wait_for(lambda: not site.services(), "the deletion")
    run(f"kubectl apply{stay}")
    assert site.live()["metadata"]["uid"] == before["metadata"]["uid"]
    assert len(site.all("ReplicaSet")) == 1

    (tmp_path / "models").mkdir()
    (tmp_path / "models/detector.yaml").write_text(service("detector"))
    run(example("docs/cli.md", "modelward get services"))
    site.wait_for("detector")


def test_the_operator_runs_a_resource(own_cluster, kubectl_program, tmp_path):
    kubectl = [kubectl_program, "--cache-dir", tmp_path]
    script = "trap 'kill $!' EXIT\n" + example("docs/operator.md", "modelward crd")
    listed = run_shell(script, tmp_path, {"kubectl": kubectl}, KUBECONFIG=own_cluster.kubeconfig)
    assert "Healthy" in listed.splitlines()[-1]


def test_the_sandboxs_sample_test_passes(staging):
    names = {}
    exec(example("docs/sandbox.md", "def test_"), names)
    (sample,) = (value for name, value in names.items() if name.startswith("test_"))
    sample(staging)


def test_data_is_backed_up_restored_and_moved_to_postgresql(tmp_path):
    run_shell("modelward manage migrate --verbosity 0", tmp_path)
    assert "admin" in run_shell(example("docs/access.md", "recover_admin"), tmp_path)
    run_shell(example("docs/backup.md", "modelward restore --replace"), tmp_path)
    with Postgres(tmp_path / "postgres") as postgres:
        moving = example("docs/backup.md", "move.jsonl.gz").replace(
            "postgresql://USER:PASSWORD@HOST/NAME", postgres.url
        )
        run_shell(moving, tmp_path)
        with psycopg.connect(postgres.url) as moved:
            assert moved.execute("select username from accounts_user").fetchall() == [("admin",)]
