"""What the trial morning leaves out: taking a workload from another tool, and exporting the fleet."""

import html
import re

from tests.importing.workloads import create, deliver, deployment, front


def test_a_workload_is_taken_from_argo_cd_only_when_asked_and_then_exported(idle_site, client, cast):
    mark = {"argocd.argoproj.io/tracking-id": "shop:apps/Deployment:models/legacy"}
    create(idle_site, deployment(metadata={"annotations": mark}), front())
    client.force_login(cast.editor)
    url = f"/discovery/clusters/{idle_site.cluster}/namespaces/{idle_site.name}/Deployment/legacy/"
    asked = {"service": "legacy", "take_from": "on"}

    assert "0 changes, 0 restarts" not in client.get(url).text
    assert "0 changes, 0 restarts" in client.post(url, {**asked, "preview": ""}).text
    assert idle_site.services() == {}
    assert "Import legacy" in client.post(url, asked, follow=True).text
    deliver(idle_site)

    assert "argocd" not in str(idle_site.live(name="legacy")["metadata"]["annotations"])
    links = re.findall(r'href="(/api/v1/services/export/[^"]*)"', client.get("/services/export/?search=leg").text)
    documents = next(link for link in map(html.unescape, links) if "archive" not in link and "manifests" not in link)
    assert "name: legacy" in client.get(documents).text
