"""The steps of docs/install.md, from the first login to the first model."""

import re

from controlplane.sandbox.admin import direct_session
from tests.support.manual import example, run_shell


def first_token(url, password):
    with direct_session() as browser:
        browser.get(f"{url}/login/", timeout=60)
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["modelward_csrf"]}
        page = browser.post(f"{url}/login/", form, timeout=60)
        assert page.url == f"{url}/"
        files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
        assert {browser.get(f"{url}{file}", timeout=60).status_code for file in files} == {200}
        headers = {"X-CSRFToken": browser.cookies["modelward_csrf"]}
        return browser.post(f"{url}/api/v1/tokens/", json={"name": "set-up"}, headers=headers, timeout=60).json()[
            "secret"
        ]


def deploy_first_model(folder, url, password, cluster, namespace, programs):
    """Runs the manual's own lines. `programs` gives the words that stand for `kubectl` and `modelward`."""
    cluster.create_namespace(namespace)
    script = example("docs/install.md", "api teams/") + example("docs/install.md", "modelward apply")
    # The demo's model stands in for the manual's, which has to be downloaded.
    script = re.sub(r"modelUri: .*", "modelUri: pvc://demo-models/iris", script)
    script = re.sub(r"runtime: .*", "runtime: tensorflow-serving", script)
    variables = {
        "KUBECONFIG": cluster.kubeconfig,
        "MODELWARD_URL": url,
        "MODELWARD_TOKEN": first_token(url, password),
        "NAMESPACE": namespace,
    }
    output = run_shell(script, folder, programs, **variables)
    assert re.search(rf"east +{namespace} +first +create +1 +applied +healthy", output), output
    assert cluster.admin.find(f"/apis/apps/v1/namespaces/{namespace}/deployments/first")
