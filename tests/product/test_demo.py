"""The demo, from its first start to a start after `kill -9`."""

import json
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from controlplane.sandbox.admin import direct_session
from tests.support.browser import screenshot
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
    rows = demo.call("editor", "GET", "services/").json()["results"]
    assert [(row["name"], row["cluster"], row["sync"], row["health"]) for row in rows] == [
        ("iris", "staging", "in_sync", "healthy"),
        ("iris", "production", "in_sync", "healthy"),
        ("tiny-llama", "staging", "in_sync", "healthy"),
    ]
    assert demo.call("outsider", "GET", "services/").json()["count"] == 0
    operated = demo.call("editor", "GET", f"services/{rows[-1]['id']}/").json()
    assert [each["kind"] for each in operated["objects"]] == ["ModelServiceConfig"]
    assert direct_session().get(f"{demo.url}/healthz", timeout=10).json() == {"status": "ok"}


def test_from_an_edit_through_approval_and_drift_to_the_chart(demo, visit, kubectl):
    def live():
        return json.loads(kubectl("get", "deploy/iris", "-o", "json"))["spec"]

    editor = visit(demo.url, "editor", demo.password("editor"))
    editor.get_by_role("row").filter(has_text="production").get_by_role("link", name="iris").click()
    service_url = editor.url
    editor.get_by_role("link", name="Edit").click()
    editor.locator(".editor").click()
    editor.keyboard.press("Control+End")
    for key in ("ArrowLeft", "Backspace", "2"):
        editor.keyboard.press(key)
    editor.get_by_role("button", name="Propose").click()
    expect(editor.get_by_text("someone else must approve")).to_be_visible()
    expect(editor.get_by_role("button", name="Approve")).to_have_count(0)
    assert live()["replicas"] == 1

    approver = visit(demo.url, "approver", demo.password("approver"))
    approver.get_by_role("link", name="waits for your review").click()
    approver.get_by_role("link", name="Update iris").click()
    expect(approver.get_by_text("Replicas: 1 → 2")).to_be_visible()
    expect(approver.locator(".diff .added").first).to_contain_text("replicas: 2")
    screenshot(approver, "demo-review")
    approver.get_by_role("button", name="Approve").click()
    expect(editor.locator("#state")).to_contain_text("Applied")
    assert live()["replicas"] == 2
    approved = live()

    editor.goto(f"{service_url}drift/")
    expect(editor.locator("#drift")).to_contain_text("No drift")
    editor.evaluate("() => { window.sameDocument = true }")
    kubectl("set", "image", "deploy/iris", "server=example.com/hotfix:1")
    expect(editor.locator("#drift")).to_contain_text("example.com/hotfix:1")
    expect(editor.locator("#drift")).to_contain_text("kubectl-set")
    expect(editor.locator("#sync")).to_contain_text("Drifted")
    assert editor.evaluate("() => window.sameDocument")
    screenshot(editor, "demo-drift")

    editor.get_by_role("button", name="Revert").click()
    expect(editor.locator("#drift")).to_contain_text("No drift")
    assert live() == approved
    expect(editor.locator("#health")).to_contain_text("2 of 2 pods are ready")

    # The demo sends each service five requests a second, however many pods share them.
    editor.goto(f"{service_url}?range=5m")
    editor.wait_for_function(
        """() => {
            const points = document.querySelector('[data-panel=requests] .js-plotly-plot')?.data?.[0]?.y ?? [];
            const last = points.filter((value) => value !== null).slice(-3);
            return last.length === 3 && last.every((value) => Math.abs(value - 5) < 0.5);
        }""",
        timeout=180_000,
    )
    screenshot(editor, "demo-service")
    editor.goto("/")
    expect(editor.locator("[data-traffic=requests] svg").first).to_be_visible()
    screenshot(editor, "demo-fleet")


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


def test_kill_and_sigterm_leave_nothing_running_and_the_next_start_keeps_the_data(demo):
    before, logins = demo.service("iris", "production"), demo.summary["users"]
    started = descendants(demo.command.process.pid)
    assert len(started) > 10
    demo.command.stop(signal.SIGKILL)
    wait_for(lambda: not still_running(started), "the children to end")

    demo.start()

    assert demo.summary["users"] == logins
    wait_for(lambda: demo.service("iris", "production")["health"] == "healthy", "iris to be healthy again")
    after = demo.service("iris", "production")
    assert (after["id"], after["revision"], after["sync"]) == (before["id"], before["revision"], "in_sync")
    started = descendants(demo.command.process.pid)
    assert demo.command.stop() == 0
    assert not still_running(started)
    assert not (demo.data_dir / "demo.json").exists()
    assert "Traceback" not in demo.command.output
