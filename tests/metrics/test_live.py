"""From a document to a chart, with the real worker, API server, Prometheus and MLServer."""

from apps.metrics.models import Usage
from apps.metrics.sources import set_source
from tests.metrics.lab import latest
from tests.support.documents import answer, service
from tests.support.waiting import wait_for


def test_a_new_service_is_charted_by_revision_and_surveyed_with_no_set_up(site, cast):
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url, scrape_interval=2)
    site.local.start_traffic(site.name)
    site.deploy(service("iris", runtime="mlserver"))
    site.wait_for("iris")

    def is_charted():
        panels = answer(site.client.get(site.route("metrics/?split=revision", "iris")))["panels"]
        lines = latest({panel["id"]: panel for panel in panels})
        return lines.get("requests", {}).get("r1") and lines.get("latency", {}).get("r1 p95")

    wait_for(is_charted, "the traffic to be charted")
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url)
    wait_for(Usage.objects.exclude(surveyed_at=None).exists, "the worker's survey")
    site.local.stop_traffic(site.name)
