"""Registering a cluster together with its Prometheus, which the lower layer knows nothing of."""

from typing import Any

from django.db import transaction

from apps.accounts.models import User
from apps.clusters.actions import register_cluster
from apps.clusters.models import Cluster
from apps.metrics.sources import set_source
from controlplane.domain.errors import InvalidInput


@transaction.atomic
def register_with_prometheus(*, actor: User, prometheus_url: str = "", **settings: Any) -> Cluster:
    cluster = register_cluster(actor=actor, **settings)
    try:
        if prometheus_url:
            set_source(actor=actor, cluster=cluster, url=prometheus_url)
    except InvalidInput as error:
        raise InvalidInput.at("prometheus_url", error.problems[0].message) from None
    return cluster
