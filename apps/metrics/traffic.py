"""The request rate, errors and latency of many services, from three queries for each cluster."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.configs.models import Service
from apps.configs.queries import visible_services
from apps.metrics.charts import subject_for
from apps.metrics.models import Source
from apps.metrics.sharing import StillReading, begin_reading
from controlplane.domain.errors import InvalidInput
from controlplane.domain.panels.answers import Points, Reading
from controlplane.domain.panels.batches import Batch, headline_of
from controlplane.domain.panels.diagnosis import Reason, finding
from controlplane.domain.panels.subject import Subject, cluster_matchers
from controlplane.domain.panels.timing import timing_for

COLUMNS = ("requests", "errors", "latency")
STATES = ("ok", "no_data", "error", "unsupported")
MOST_SERVICES = 200
_SPARKLINE_SECONDS, _SPARKLINE_POINTS = 300, 60


@dataclass(frozen=True)
class Cell:
    """`value` is the latest one. `name` says which latency it is."""

    state: str
    value: float | None = None
    name: str = ""
    points: Points = field(default_factory=list)
    detail: str = ""
    partial: bool = False


def service_ids(text: str) -> list[int]:
    parts = text.split(",")
    if len(parts) > MOST_SERVICES or not all(part.isascii() and part.isdigit() and len(part) < 19 for part in parts):
        raise InvalidInput.at("services", f"Give from 1 to {MOST_SERVICES} service ids, with commas between them.")
    return [int(part) for part in parts]


def with_specs(services: QuerySet[Service]) -> QuerySet[Service]:
    """Loads what `subject_for` reads, without the large parts of a rendering."""
    renderings = ("applied_revision__rendering", "target_revision__rendering")
    large = (f"{each}__{part}" for each in renderings for part in ("document", "values", "objects_to_apply"))
    return services.select_related("namespace", *renderings).defer(*large)


def fleet_traffic(user: User, ids: Iterable[int], patience: float | None = None) -> dict[int, dict[str, Cell]]:
    """Hidden services are left out. With `patience`, so are those whose Prometheus is still being asked."""
    by_cluster: dict[int, dict[int, Subject]] = {}
    for service in with_specs(visible_services(user)).filter(pk__in=ids):
        by_cluster.setdefault(service.namespace.cluster_id, {})[service.pk] = subject_for(service)
    sources = Source.objects.in_bulk(by_cluster)
    rows: dict[int, dict[str, Cell]] = {}
    asked = []
    for cluster_id, subjects in by_cluster.items():
        if source := sources.get(cluster_id):
            timing = timing_for(_SPARKLINE_SECONDS, source.scrape_interval, _SPARKLINE_POINTS)
            cluster = cluster_matchers(source.series_labels)
            batches = [Batch(subjects, cluster, timing, headline_of(column)) for column in COLUMNS]
            queries = [batch.query for batch in batches if batch.query]
            asked.append((subjects, batches, begin_reading(source, queries, timing)))
        else:
            cell = Cell("no_data", detail=finding(Reason.NO_PROMETHEUS).detail)
            rows |= {service_id: dict.fromkeys(COLUMNS, cell) for service_id in subjects}
    for subjects, batches, shared in asked:
        try:
            rows |= _rows(subjects, batches, shared.result(patience))
        except StillReading:
            continue
    return rows


def _rows(subjects: dict[int, Subject], batches: Sequence[Batch], reading: Reading) -> dict[int, dict[str, Cell]]:
    rows: dict[int, dict[str, Cell]] = {service_id: {} for service_id in subjects}
    for column, batch in zip(COLUMNS, batches, strict=True):
        answer = reading.answers.get(batch.query)
        results = batch.results(answer) if answer else {}
        for service_id, row in rows.items():
            if answer is None or service_id not in batch.service_ids:
                row[column] = Cell("unsupported", detail="This runtime does not measure it.")
            elif answer.error:
                row[column] = Cell("error", detail=answer.error)
            elif service_id in results:
                name, series = results[service_id]
                value = series.values.get(reading.end)
                state = "no_data" if value is None else "ok"
                row[column] = Cell(state, value, name, series.points(reading.moments), partial=answer.partial)
            else:
                row[column] = Cell("no_data", partial=answer.partial)
    return rows
