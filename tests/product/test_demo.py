"""The demo, from an interrupted first start to a start after `kill -9`."""

import json
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from controlplane.sandbox.admin import direct_session
from tests.support.browser import review, screenshot
from tests.support.manual import example, run_shell
from tests.support.waiting import wait_for


@pytest.fixture
def kubectl(demo, kubectl_program, tmp_path):
    def run(*words):
        options = ["--kubeconfig", demo.summary["clusters"]["production"]["kubeconfig"], "--cache-dir", tmp_path]
        command = [kubectl_program, *options, "-n", "models", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout

    return run


def descendants(pid):
    children = [int(each) for task in Path(f"/proc/{pid}/task").glob("*/children") for each in task.read_text().split()]
    return {*children, *(grandchild for child in children for grandchild in descendants(child))}


def still_running(pids):
    def state(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
        except OSError:
            return "Z"

    return {pid for pid in pids if state(pid) != "Z"}


def test_the_demo_has_its_people_places_and_running_models(demo):
    assert stat.S_IMODE((demo.data_dir / "demo.json").stat().st_mode) == 0o600
    assert set(demo.summary["users"]) == {"admin", "editor", "approver", "outsider"}
    assert all(demo.password(user) in demo.command.output for user in demo.summary["users"])
    assert {name: set(each) for name, each in demo.summary["clusters"].items()} == {
        name: {"kubeconfig", "prometheus"} for name in ("staging", "production")
    }
    assert demo.call("outsider", "GET", "services/").json()["count"] == 0
    for name, cluster in [("iris", "staging"), ("iris", "production"), ("tiny-llama", "staging")]:
        row = demo.service(name, cluster)
        assert (row["sync"], row["health"], row["revision"]) == ("in_sync", "healthy", 1)
        assert demo.call("editor", "GET", f"changes/?view=open&service={row['id']}").json()["count"] == 0
    operated = demo.call("editor", "GET", f"services/{row['id']}/").json()
    assert [each["kind"] for each in operated["objects"]] == ["ModelServiceConfig"]
    assert direct_session().get(f"{demo.url}/healthz", timeout=10).json() == {"status": "ok"}


def test_the_demo_opens_on_a_review_a_pending_pod_drift_and_a_history(demo):
    def attention():
        found = demo.call("approver", "GET", "attention/").json()
        return found if found["services"]["healthy"] == 9 and not found["rollouts"]["count"] else None

    found = wait_for(attention, "the demo to settle")
    (waiting,), (pending,), (drifted,) = (found[name]["results"] for name in ("reviews", "unhealthy", "drifted"))
    assert "support-bot" in waiting["title"]
    assert "needs 16 GPUs on one node and the largest has 8" in pending["health_reason"]
    assert (drifted["service"]["name"], drifted["difference_count"], drifted["managers"]) == (
        "fraud-score",
        2,
        ["kubectl-edit"],
    )
    rows = demo.call("editor", "GET", "services/").json()["results"]
    assert {row["runtime"] for row in rows} == {
        "mlserver",
        "llama.cpp",
        "torchserve",
        "tensorflow-serving",
        "triton",
        "vllm",
    }
    changes = demo.changes()
    assert len(set(changes)) == len(changes) == 11
    assert [title for title, state in changes if state != "applied"] == [waiting["title"]]


def test_from_the_home_page_through_approval_and_drift_to_the_chart(demo, visit, kubectl):
    def live(name):
        return json.loads(kubectl("get", f"deploy/{name}", "-o", "json"))["spec"]

    page = visit(demo.url, "approver", demo.password("approver"))
    page.on("dialog", lambda dialog: dialog.accept())
    review(page, "demo-home")
    page.locator("#reviews").get_by_role("link", name="support-bot").click()
    expect(page.get_by_text("Replicas: 1 → 2").first).to_be_visible()
    screenshot(page, "demo-review")
    assert live("support-bot")["replicas"] == 1
    page.get_by_role("button", name="Approve", exact=True).click()
    wait_for(lambda: demo.service("support-bot", "production")["ready_pods"] == 2, "the second replica")
    assert live("support-bot")["replicas"] == 2

    page.goto("/")
    page.locator("#drifted").get_by_role("link", name="fraud-score").click()
    expect(page.locator("#drift")).to_contain_text("kubectl-edit")
    page.evaluate("() => { window.sameDocument = true }")
    kubectl("set", "image", "deploy/fraud-score", "server=example.com/hotfix:1")
    expect(page.locator("#drift")).to_contain_text("example.com/hotfix:1")
    expect(page.locator("#drift")).to_contain_text("kubectl-set")
    assert page.evaluate("() => window.sameDocument")
    screenshot(page, "demo-drift")
    page.get_by_role("button", name="Revert").click()
    expect(page.locator("#drift")).to_contain_text("No drift")
    (server,) = live("fraud-score")["template"]["spec"]["containers"]
    assert (server["image"].partition(":")[0], server["resources"]["limits"]) == (
        "tensorflow/serving",
        {"memory": "2Gi"},
    )

    # The demo sends each real service five requests a second.
    page.goto(f"/services/{demo.service('iris', 'production')['id']}/?range=5m")
    page.wait_for_function(
        """() => {
            const points = document.querySelector('[data-panel=requests] .js-plotly-plot')?.data?.[0]?.y ?? [];
            const last = points.filter((value) => value !== null).slice(-3);
            return last.length === 3 && last.every((value) => Math.abs(value - 5) < 0.5);
        }""",
        timeout=180_000,
    )
    screenshot(page, "demo-service")
    page.goto("/services/")
    expect(page.locator("[data-traffic=requests] svg").first).to_be_visible()
    screenshot(page, "demo-fleet")

    page.goto(f"/services/{demo.service('search-embedder', 'staging')['id']}/")
    expect(page.locator("#pod-event")).to_contain_text("only marked ready")


def test_the_tutorial(demo, visit, tmp_path):
    page = visit(demo.url, "editor", demo.password("editor"))
    page.get_by_role("link", name="New service").first.click()
    page.wait_for_selector("#editor[data-ready]")
    page.get_by_label("Name", exact=True).fill("flowers")
    page.get_by_label("Runtime").select_option(label="MLServer")
    page.get_by_label("Model location").fill("pvc://demo-models/iris")
    page.get_by_role("checkbox", name="staging", exact=True).check()
    expect(page.locator("#plan")).to_contain_text("Dry run passed")
    screenshot(page, "demo-editor")
    page.get_by_role("button", name="Propose", exact=True).click()
    expect(page.locator(".arrivals .startup .done").last).to_have_text("Ready")

    route = f"services/{demo.service('flowers', 'staging')['id']}/"
    assert demo.call("editor", "GET", route).json()["document"] == example("docs/tutorial.md", "modelUri")
    page.goto(f"/{route}")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Promote").click()
    page.get_by_role("checkbox", name="production").check()
    page.get_by_role("button", name="Propose", exact=True).click()
    expect(page.locator("#progress")).to_contain_text("0 of 1 approval")
    approver = visit(demo.url, "approver", demo.password("approver"))
    approver.locator("#reviews").get_by_role("link", name="flowers").click()
    approver.get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator(".arrivals .startup .done").last).to_have_text("Ready")
    page.close()
    approver.close()

    (tmp_path / ".local/share/modelward").mkdir(parents=True)
    (tmp_path / ".local/share/modelward/demo").symlink_to(demo.data_dir)
    (tmp_path / "run").symlink_to(tmp_path / "bin/modelward")
    logging_in = example("docs/tutorial.md", "demo.json")
    assert "MLSERVER_DEBUG" in run_shell(logging_in + example("docs/tutorial.md", "./run export"), tmp_path)
    assert demo.service("flowers", "staging")["revision"] == 3
    assert "was rolled back" in run_shell(logging_in + "! ./run apply -f flowers.yaml -c staging 2>&1", tmp_path)


def test_a_second_demo_on_the_same_port_or_directory_says_so_in_one_line(demo, modelward, tmp_path):
    port = demo.url.rpartition(":")[2]
    for words, line in [
        (["--data-dir", tmp_path / "other", "--port", port], f"Port {port} is already in use"),
        (["--data-dir", demo.data_dir, "--port", 0], "Another Modelward is using"),
    ]:
        command = modelward("demo", *words)
        assert command.process.wait(60) == 1
        assert (line in command.output, command.output.count("\n")) == (True, 1)
    assert (demo.data_dir / "demo.json").exists()


def test_the_data_of_a_real_installation_is_left_alone(modelward, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/modelward.sqlite3").touch()
    command = modelward("demo", "--data-dir", tmp_path / "real", "--port", 0)
    wait_for(lambda: command.output, "the first line")
    assert "is not a demo's" in command.output
    assert command.process.wait(60) == 1
    assert not (tmp_path / "real/sandbox").exists()


def test_kill_and_sigterm_leave_nothing_running_and_the_next_start_keeps_the_data(demo):
    before, logins = demo.service("iris", "production"), demo.summary["users"]
    changes, drift = demo.changes(), demo.service("fraud-score", "production")["sync"]
    started = descendants(demo.command.process.pid)
    assert len(started) > 10
    demo.command.stop(signal.SIGKILL)
    wait_for(lambda: not still_running(started), "the children to end")

    demo.start()

    assert demo.summary["users"] == logins
    wait_for(lambda: demo.service("iris", "production")["health"] == "healthy", "iris to be healthy again")
    after = demo.service("iris", "production")
    assert (after["id"], after["revision"], after["sync"]) == (before["id"], before["revision"], "in_sync")
    assert (demo.changes(), demo.service("fraud-score", "production")["sync"]) == (changes, drift)
    started = descendants(demo.command.process.pid)
    assert demo.command.stop() == 0
    assert not still_running(started)
    assert not (demo.data_dir / "demo.json").exists()
    assert "Traceback" not in demo.command.output
