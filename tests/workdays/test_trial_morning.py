"""A trial morning: from an empty installation, by its guide, to an imported model with a chart, and out again.

The API server, kubectl and Prometheus are real. Argo CD's tracking annotation stands in for Argo CD. The sandbox cannot
run TensorFlow Serving, so its pod is only marked ready, and a small exporter answers the scrapes in its place.
"""

import os
import re
import subprocess
import uuid

import pytest
import yaml
from playwright.sync_api import expect

from apps.accounts.actions import ensure_first_admin
from controlplane.domain.kinds import KINDS
from tests.importing.workloads import deployment, front
from tests.support.browser import review, screenshot
from tests.support.waiting import wait_for
from tests.workdays.tensorflow_stand_in import exporting

NOTE = "<img src=x onerror=alert(1)> مراجِع 審査"
APPLICATION = "<b>shop</b>"
UNKNOWN_TO_THE_FORM = {"hostAliases": [{"ip": "192.0.2.7", "hostnames": ["features.internal"]}]}


class Estate:
    """A namespace with 40 model servers, of which Argo CD owns 12. Only `resnet` has a pod."""

    def __init__(self, cluster, kubectl, folder):
        self.cluster, self.name, self._folder = cluster, f"trial-{uuid.uuid4().hex[:6]}", folder
        self._kubectl = f'kubectl() {{ "{kubectl}" --cache-dir "{folder}" "$@"; }}'
        cluster.create_namespace(self.name)
        self._create(front("resnet", "resnet"))
        self._create(deployment("resnet", args=["--model_name=resnet"], pod=UNKNOWN_TO_THE_FORM), replicas=1)
        for number in range(39):
            mark = {"argocd.argoproj.io/tracking-id": f"{APPLICATION}:apps/Deployment:{self.name}/ranker-{number}"}
            metadata = {"annotations": mark} if number < 12 else {}
            self._create(deployment(f"ranker-{number:02}", metadata=metadata), replicas=0)

    def _create(self, body, **spec):
        body["metadata"]["namespace"] = self.name
        body["spec"] |= spec
        self.cluster.admin.create(body, manager="kubectl-create")

    def run(self, commands):
        """As the cluster's admin, in the folder to which the browser saves."""
        command = ["bash", "-ec", f"{self._kubectl}\n{commands}"]
        variables = {**os.environ, "KUBECONFIG": str(self.cluster.kubeconfig)}
        done = subprocess.run(command, env=variables, cwd=self._folder, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def save(self, page, link):
        with page.expect_download() as download:
            press(page, link)
        download.value.save_as(file := self._folder / download.value.suggested_filename)
        return file

    def all(self, kind):
        return self.cluster.admin.list(self.cluster.admin.path(KINDS[kind].api_version, kind, self.name))

    def only_pod(self):
        pods = [each for each in self.all("Pod") if not each["metadata"].get("deletionTimestamp")]
        assert [bool(each["status"].get("podIP")) for each in pods] == [True]
        return pods[0]


@pytest.fixture
def estate(staging, kubectl_program, tmp_path):
    made = Estate(staging, kubectl_program, tmp_path)
    yield made
    staging.admin.delete(f"/api/v1/namespaces/{made.name}")


def press(page, name):
    main = page.get_by_role("main")
    main.get_by_role("button", name=name, exact=True).or_(main.get_by_role("link", name=name, exact=True)).first.click()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"#id_{name}").fill(value)


def give_rights(page, estate):
    """With the download and the command that the page offers."""
    estate.save(page, "Download")
    estate.run(page.locator("#rbac-apply").inner_text())
    press(page, "Check the rights")


def approve(approver, author):
    author.wait_for_url(re.compile(r"/changes/\d+/"))
    expect(author.get_by_role("button", name="Approve", exact=True)).to_have_count(0)
    approver.goto(author.url)
    press(approver, "Approve")


def test_a_trial_morning(estate, worker, live_server, visit):
    page = visit(live_server.url, "admin", ensure_first_admin())
    page.on("dialog", lambda dialog: dialog.accept())
    main, pod = page.get_by_role("main"), wait_for(estate.only_pod, "the model's pod")

    # 1. The guide leads to a cluster with read-only rights, and the check says what is there.
    expect(main.get_by_role("heading", name="Set up Modelward")).to_be_visible()
    review(page, "trial-empty")
    press(page, "Register a cluster")
    account = estate.save(page, "Download the RBAC manifest")
    assert "Role" not in account.read_text()
    estate.run(page.locator("#rbac-apply").inner_text())
    estate.run("kubectl -n modelward wait secret/modelward-token --for=jsonpath={.data.token}")
    server, ca, token = estate.run(page.locator("#rbac-login").inner_text()).split()
    fill(page, name="east", server=server, ca=ca, token=token)
    review(page, "trial-register")
    press(page, "Register")
    expect(main).to_contain_text("Modelward is logged in.")
    press(page, "Next: add a team")
    fill(page, name="vision")
    press(page, "Add team")
    press(page, "Next: create an environment")
    fill(page, name="production", approvals_required="1")
    screenshot(page, "trial-environment")
    press(page, "Create")
    press(page, "Next: grant a namespace")
    fill(page, name=estate.name)
    press(page, "Grant")
    press(page, "only to read")
    review(page, "trial-rights")
    give_rights(page, estate)
    expect(main).to_contain_text("Modelward may read here, but not write.")
    expect(main).to_contain_text(re.compile(r"Kubernetes v1\.\d+"))
    expect(main.get_by_role("row", name=estate.name)).to_contain_text("Create, update, patch, delete")
    expect(main.get_by_role("row", name="InferenceService").first).to_contain_text("Not installed")
    expect(main).not_to_contain_text("can read every Secret")
    review(page, "trial-check")

    press(page, "Connect one")
    fill(page, url=estate.cluster.prometheus_url, scrape_interval="2")
    press(page, "Save")
    expect(main).to_contain_text("Prometheus answers.")
    press(page, "Set-up")
    expect(main).to_contain_text("nobody approves their own")
    screenshot(page, "trial-last-step")
    press(page, "Invite an approver")
    fill(page, note=NOTE)
    press(page, "Make link")
    approver = visit(live_server.url)
    approver.goto(page.locator("#secret").inner_text())
    press(page, "Done")
    expect(main.get_by_text(NOTE)).to_be_visible()
    fill(approver, username="approver", new_password="a long enough phrase", repeated="a long enough phrase")
    press(approver, "Make my account")
    expect(approver.get_by_text("You are now in team vision.")).to_be_visible()

    # 2. Discovery shows 40 services, and will not take one of Argo CD's 12 unasked.
    press(page, "Import a running model")
    expect(main.locator("tbody tr")).to_have_count(40)
    expect(main.get_by_role("row", name=f"Argo CD Application {APPLICATION} must let go first")).to_have_count(12)
    review(page, "trial-discovery")
    press(page, "ranker-00")
    press(page, "Import")
    expect(main.get_by_role("alert")).to_have_text("Make Argo CD let go first, or tick this.")
    review(page, "trial-argo")

    # 3. The import's plan changes and restarts nothing, and keeps what the form has no field for.
    press(page, "Cancel")
    main.get_by_label("Name or image").fill("resnet")
    main.get_by_label("Name or image").press("Enter")
    expect(main.locator("tbody tr")).to_have_count(1)
    press(page, "resnet")
    expect(page.locator("#plan")).to_contain_text("0 changes, 0 restarts")
    expect(page.locator("#plan")).to_contain_text("The import waits for write rights")
    expect(page.locator("#plan")).to_contain_text("features.internal")
    review(page, "trial-import")
    press(page, "Import")
    approve(approver, page)

    # 4. The chart offers the fix. With write rights that is a ConfigMap, a mount, a flag and one restart.
    press(page, "resnet")
    expect(page.locator("#sync")).to_contain_text("the import waits and the model runs as before")
    expect(page.locator("#chart-notice")).to_contain_text("The server exports no metrics")
    review(page, "trial-read-only")
    service = page.url
    press(page, "Turn monitoring on")
    expect(main).to_contain_text("Modelward may not write")
    page.goto("/clusters/east/rbac/")
    give_rights(page, estate)
    expect(main).to_contain_text("Modelward has all the rights that it needs.")
    page.goto(service)
    expect(page.locator("#sync")).to_contain_text("In sync")
    assert estate.only_pod()["metadata"]["uid"] == pod["metadata"]["uid"]
    replica_sets = len(estate.all("ReplicaSet"))

    press(page, "Turn monitoring on")
    for words in ("ConfigMap", f"namespace: {estate.name}", "mountPath", "--monitoring_config_file", "Pods restart"):
        expect(main).to_contain_text(words)
    screenshot(page, "trial-fix")

    # 5. After approval the request rate appears, and the export needs no Modelward.
    approve(approver, page)
    page.goto(service)
    wait_for(lambda: pod["metadata"]["uid"] not in {each["metadata"]["uid"] for each in estate.all("Pod")}, "a restart")
    restarted = wait_for(estate.only_pod, "the new pod")
    assert len(estate.all("ReplicaSet")) == replica_sets + 1
    assert restarted["spec"]["hostAliases"] == UNKNOWN_TO_THE_FORM["hostAliases"]
    with exporting(restarted, estate.all("ConfigMap")):
        requests = main.get_by_role("figure").filter(has=page.get_by_role("heading", name="Requests"))
        expect(requests.locator("[data-part=latest]")).to_contain_text(re.compile(r"[1-9]"))
    screenshot(page, "trial-charted")

    press(page, "Config")
    press(page, "Export")
    exported = estate.save(page, "Download the manifests")
    assert {each["kind"] for each in yaml.safe_load_all(exported.read_text())} == {"ConfigMap", "Deployment", "Service"}
    estate.run(f"kubectl apply --dry-run=server -f {exported.name}")
    page.goto("/")
    expect(main.get_by_role("heading", name="Set up Modelward")).to_have_count(0)
    argos = (each for each in estate.all("Deployment") if each["metadata"]["name"].startswith("ranker"))
    assert not any("modelward" in str(each["metadata"]["managedFields"]) for each in argos)
