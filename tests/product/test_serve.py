"""`modelward serve`, on a real cluster."""

import re
import signal
import uuid

from controlplane.sandbox.admin import direct_session
from tests.support.documents import service
from tests.support.waiting import wait_for


class Browser:
    """Logs in as a person does, and then calls the API with that session."""

    def __init__(self, command, password):
        command.wait_to_say("Modelward is at")
        self.url, self.session = re.search(r"is at (\S+)", command.output)[1], direct_session()
        self.session.get(f"{self.url}/login/", timeout=30)
        form = {
            "username": "admin",
            "password": password,
            "csrfmiddlewaretoken": self.session.cookies["modelward_csrf"],
        }
        assert self.session.post(f"{self.url}/login/", form, timeout=30).url == f"{self.url}/"

    def call(self, method, route, body=None):
        headers = {"X-CSRFToken": self.session.cookies["modelward_csrf"]}
        response = self.session.request(method, f"{self.url}/api/v1/{route}", json=body, headers=headers, timeout=60)
        assert response.ok, response.text
        return response.json()


def test_a_change_that_was_approved_but_not_applied_lands_after_kill_9(modelward, production, tmp_path):
    namespace = f"t-{uuid.uuid4().hex[:8]}"
    production.create_namespace(namespace)
    first = modelward("serve", "--data-dir", tmp_path / "data", "--port", 0)
    first.wait_to_say("only this once")
    password = re.search(r"the password (\S+)", first.output)[1]
    admin = Browser(first, password)
    admin.call("POST", "teams/", {"name": "ml"})
    admin.call("POST", "environments/", {"name": "lab", "approvals_required": 0})
    admin.call("POST", "clusters/", {"name": "own", "kubeconfig": production.kubeconfig.read_text()})
    admin.call("POST", "clusters/own/namespaces/", {"name": namespace, "team": "ml", "environment": "lab"})

    production.stop_api_server()
    try:
        change = admin.call("POST", "changes/", {"manifest": service(deployment={"replicas": 0}), "clusters": ["own"]})
        first.stop(signal.SIGKILL)
    finally:
        production.start_api_server()
    deployment = f"/apis/apps/v1/namespaces/{namespace}/deployments/resnet"
    assert (change["state"], production.admin.find(deployment)) == ("applying", None)

    second = modelward("serve", "--data-dir", tmp_path / "data", "--port", 0)
    admin = Browser(second, password)
    wait_for(lambda: admin.call("GET", f"changes/{change['id']}/")["state"] == "applied", "the change to land")
    assert production.admin.find(deployment)
    assert second.stop(signal.SIGINT) == 0
    assert "password" not in second.output
