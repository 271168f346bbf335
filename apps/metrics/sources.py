"""Setting, checking and reaching each cluster's Prometheus."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings
from django.db import transaction

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.accounts.sealing import seal, unseal
from apps.audit.actions import record
from apps.clusters.models import Cluster, Installation
from apps.clusters.queries import get_cluster
from apps.metrics.models import Source
from controlplane.clients.prometheus import Endpoint, PrometheusClient
from controlplane.domain.errors import Conflict, InvalidInput, NotFound, Problem, Unavailable
from controlplane.domain.panels import source_rules
from controlplane.domain.panels.answers import Reading
from controlplane.domain.panels.promql import selector
from controlplane.domain.panels.subject import cluster_matchers

QUERY_SECONDS = 8
_CHECK_SECONDS = 4


@dataclass(frozen=True)
class SourceCheck:
    url: str
    answers: bool
    detail: str
    targets: int = 0


def administered_cluster(user: User, name: str) -> Cluster:
    cluster = get_cluster(user, name)
    require_admin(user)
    return cluster


def source_of(cluster: Cluster) -> Source | None:
    return Source.objects.filter(cluster=cluster).first()


@transaction.atomic
def set_source(
    *,
    actor: User,
    cluster: Cluster,
    url: str,
    token: str | None = None,
    username: str | None = None,
    password: str | None = None,
    ca: str | None = None,
    headers: Mapping[str, str] | None = None,
    scrape_interval: int | None = None,
    series_labels: Mapping[str, str] | None = None,
) -> Source:
    """What is None stays as it is, except that a new URL clears the stored login. An empty token clears it too."""
    require_admin(actor)
    # One row to lock, so that two admins cannot each add one of a pair that cannot be told apart.
    Installation.objects.select_for_update().get_or_create(pk=1)
    source = source_of(cluster) or Source(cluster=cluster)
    url = url.rstrip("/")
    login = {"token": token or "", "username": username or "", "password": password or ""}
    replaces_login = url != source.url or (token, username, password) != (None, None, None)
    source.url = url
    source.ca = source.ca if ca is None else ca
    source.headers = dict(source.headers if headers is None else headers)
    source.series_labels = dict(source.series_labels if series_labels is None else series_labels)
    source.scrape_interval = source.scrape_interval if scrape_interval is None else scrape_interval
    if problems := [
        *source_rules.address_problems(url, source.ca),
        *source_rules.login_problems(**login),
        *source_rules.pair_problems(source.headers, source.series_labels),
    ]:
        raise InvalidInput.of(problems)
    _require_told_apart(source)
    if replaces_login:
        source.credentials = seal({name: value for name, value in login.items() if value})
        source.login = Source.Login.BEARER if token else Source.Login.BASIC if username else Source.Login.NONE
    source.survey_due_at = None
    source.save()
    record(
        actor,
        "prometheus.set",
        cluster,
        url=url,
        login=source.login,
        login_replaced=replaces_login,
        headers=sorted(source.headers),
        series_labels=source.series_labels,
        scrape_interval=source.scrape_interval,
    )
    return source


def _require_told_apart(source: Source) -> None:
    store = source_rules.store_of(source.url, source.headers)
    for other in Source.objects.exclude(cluster=source.cluster).select_related("cluster"):
        shared = source_rules.store_of(other.url, other.headers) == store
        if shared and not source_rules.told_apart(source.series_labels, other.series_labels):
            message = (
                f"Cluster {other.cluster} uses this Prometheus too, and their series could not be told apart. Give "
                f"both the same series label with different values, such as cluster={other.cluster} there."
            )
            raise Conflict(message, code="indistinct_clusters", problems=[Problem(message, "series_labels")])


@transaction.atomic
def remove_source(*, actor: User, cluster: Cluster) -> None:
    require_admin(actor)
    if not Source.objects.filter(cluster=cluster).delete()[0]:
        raise NotFound("This cluster has no Prometheus.")
    record(actor, "prometheus.removed", cluster)


def check_source(cluster: Cluster) -> SourceCheck:
    source = source_of(cluster)
    if source is None:
        return SourceCheck("", False, "No Prometheus is set for this cluster.")
    query = f"count({selector('up', *cluster_matchers(source.series_labels))})"
    now = int(time.time())
    answer = read(source, [query], range(now, now + 1), _CHECK_SECONDS).answers[query]
    if answer.error:
        return SourceCheck(source.url, False, answer.error)
    targets = round(sum(series.values.get(now, 0) for series in answer.series))
    hint = " Check the series labels and the scrape config." if not targets else ""
    detail = f"Prometheus answers. Scrape targets in this cluster: {targets}.{hint}"
    return SourceCheck(source.url, True, detail, targets)


def read(source: Source, queries: Sequence[str], moments: range, seconds: float) -> Reading:
    """Asks Prometheus. It uses no database, so any thread may call it."""
    try:
        login = unseal(source.credentials)
    except Unavailable as error:
        return Reading.failed(queries, moments, error.detail)
    endpoint = Endpoint(
        source.url,
        source.ca,
        tuple(sorted(source.headers.items())),
        allowed_networks=settings.ALLOWED_NETWORKS,
        **login,
    )
    return _client(endpoint).read(queries, moments, seconds)


_client = lru_cache(maxsize=256)(PrometheusClient)
