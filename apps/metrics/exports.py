"""The files for Grafana and Prometheus, in general or with one cluster's labels and scrape interval."""

import json

from apps.accounts.models import User
from apps.clusters.queries import get_cluster
from apps.metrics.models import Source
from apps.metrics.sources import source_of
from controlplane.domain.documents import dump_yaml
from controlplane.domain.errors import NotFound
from controlplane.domain.panels.catalogue import CATALOGUES
from controlplane.domain.panels.exports import alerts, grafana, scrape
from controlplane.domain.panels.subject import cluster_matchers


class Exports:
    def __init__(self, user: User, cluster_name: str = "") -> None:
        source = (source_of(get_cluster(user, cluster_name)) if cluster_name else None) or Source()
        self._labels, self._interval = source.series_labels, source.scrape_interval

    def dashboard(self, runtime: str) -> str:
        if runtime not in CATALOGUES:
            raise NotFound(f"There is no such dashboard. Choose from: {', '.join(CATALOGUES)}.")
        return json.dumps(grafana.dashboard(runtime, cluster_matchers(self._labels)), indent=2)

    def alert_rules(self) -> str:
        rules = alerts.alert_rules(cluster_matchers(self._labels), tuple(sorted(self._labels)), self._interval)
        return dump_yaml(rules)

    def scrape_config(self) -> str:
        return dump_yaml(scrape.scrape_config(self._labels, self._interval))
