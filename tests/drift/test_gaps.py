"""What happens in the cluster while no watch can report it."""

import pytest

from controlplane.clients.kubernetes import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from tests.support.documents import service


@pytest.mark.on_sqlite
def test_a_deletion_that_is_lost_with_an_expired_watch_is_noticed_all_the_same(site, monkeypatch):
    watch, lost = KubeClient.watch, []

    def expiring(client, kind, namespace, **options):
        for event, body in watch(client, kind, namespace, **options):
            if (kind, event) == ("Service", "DELETED"):
                lost.append(body["metadata"]["name"])
                raise ClusterError(410, {"reason": "Expired", "message": "too old resource version"})
            yield event, body

    monkeypatch.setattr(KubeClient, "watch", expiring)
    site.deploy(service(deployment={"replicas": 0}))
    site.wait_for(sync="in_sync", health="stopped")
    site.check_again()

    site.admin.delete(site.path("Service", "resnet"))

    site.wait_for(sync="drifted")
    assert (lost, [each["kind"] for each in site.drift()["differences"]]) == (["resnet"], ["Service"])
