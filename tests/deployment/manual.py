"""The steps of docs/install.md, from the first login to the first model."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from controlplane.sandbox.admin import direct_session


def shell_block(page, containing):
    (block,) = (
        each for each in re.findall(r"```sh\n(.*?)```", Path(page).read_text(), re.DOTALL) if containing in each
    )
    return block


def first_token(url, password):
    with direct_session() as browser:
        browser.get(f"{url}/login/", timeout=60)
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["modelward_csrf"]}
        page = browser.post(f"{url}/login/", form, timeout=60)
        assert page.url.endswith("/services/")
        files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
        assert {browser.get(f"{url}{file}", timeout=60).status_code for file in files} == {200}
        headers = {"X-CSRFToken": browser.cookies["modelward_csrf"]}
        return browser.post(f"{url}/api/v1/tokens/", json={"name": "set-up"}, headers=headers, timeout=60).json()[
            "secret"
        ]


def deploy_first_model(folder, url, password, cluster, namespace, programs):
    """Runs the manual's own lines. `programs` gives the words that stand for `kubectl` and `modelward`."""
    cluster.create_namespace(namespace)
    functions = "".join(f'{name}() {{ {shlex.join(map(str, words))} "$@"; }}\n' for name, words in programs.items())
    script = shell_block("docs/install.md", "api teams/") + shell_block("docs/install.md", "modelward apply")
    # The demo's model stands in for the manual's, which has to be downloaded.
    script = re.sub(r"modelUri: .*", "modelUri: pvc://demo-models/iris", script)
    script = re.sub(r"runtime: .*", "runtime: tensorflow-serving", script)
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": folder,
        "KUBECONFIG": cluster.kubeconfig,
        "MODELWARD_URL": url,
        "MODELWARD_TOKEN": first_token(url, password),
        "NAMESPACE": namespace,
    }
    command = ["bash", "-euo", "pipefail", "-c", functions + script]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(rf"east +{namespace} +first +create +1 +applied +healthy", done.stdout), done.stdout
    assert cluster.admin.find(f"/apis/apps/v1/namespaces/{namespace}/deployments/first")
