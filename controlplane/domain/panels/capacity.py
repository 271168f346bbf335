"""How many GPUs a service holds, and whether it is idle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels.answers import Reading
from controlplane.domain.panels.batches import Batch, headline_of
from controlplane.domain.panels.panel import Catalogue
from controlplane.domain.panels.scope import Scope
from controlplane.domain.panels.subject import Subject, with_signs_of_life
from controlplane.domain.panels.timing import DAY, Timing
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import pod_templates

_HOUR = 3600
_WELL_SCRAPED = 0.95


def gpus_held(objects: Sequence[JsonObject], workloads: Sequence[Workload], pods: int) -> float:
    """The GPUs of `pods` pods. Those of roles with a fixed size are counted first; autoscaled ones have the rest."""
    autoscaled = {workload.name: workload.autoscaled for workload in workloads}
    templates = [template for template in pod_templates(objects) if template.name in autoscaled]
    fixed = [template for template in templates if not autoscaled[template.name]]
    scaled = [template for template in templates if autoscaled[template.name]]
    in_fixed = min(pods, sum(template.pods for template in fixed)) if scaled else pods
    held = 0.0
    for group, count in ((fixed, in_fixed), (scaled, pods - in_fixed)):
        if most := sum(template.pods for template in group):
            held += count * sum(template.pods * template.gpus for template in group) / most
    return held


def seconds_by_day(start: datetime, end: datetime) -> Iterator[tuple[date, float]]:
    while start < end:
        day = start.astimezone(UTC).date()
        until = min(end, datetime.combine(day + timedelta(days=1), time(), UTC))
        yield day, (until - start).total_seconds()
        start = until


@dataclass(frozen=True)
class Activity:
    """Totals over the idle period. None is no data."""

    requests: float | None
    tokens: float | None
    idle: bool


class Survey:
    """The totals of many services at one moment, and how well they were scraped in each hour before it."""

    def __init__(
        self, subjects: Mapping[int, Subject], cluster: tuple[str, ...], days: int, scrape_interval: int
    ) -> None:
        self._subjects, self._seconds = subjects, days * DAY
        # One window over the whole period: a counter then shows even what happened while nobody was scraping.
        whole = Timing(0, _HOUR, self._seconds, scrape_interval)
        self._totals = [Batch(subjects, cluster, whole, headline_of(panel)) for panel in ("requests", "tokens")]
        hourly = Timing(self._seconds, _HOUR, _HOUR, scrape_interval)
        self._scraping = Batch(subjects, cluster, hourly, _share_scraped)
        self.questions = (
            ([batch.query for batch in self._totals if batch.query], whole),
            ([self._scraping.query], hourly),
        )

    def activities(self, totals: Reading, scraping: Reading) -> dict[int, Activity]:
        requests, tokens = (self._total(batch, totals) for batch in self._totals)
        complete = not any(each.error or each.partial for r in (totals, scraping) for each in r.answers.values())
        shares = self._scraping.results(scraping.answers[self._scraping.query])
        found = {}
        for service in self._subjects:
            counts = [count for count in (requests.get(service), tokens.get(service)) if count is not None]
            well_scraped = service in shares and _well_scraped(shares[service][1].values, scraping.moments)
            idle = complete and well_scraped and bool(counts) and not any(counts)
            found[service] = Activity(requests.get(service), tokens.get(service), idle)
        return found

    def _total(self, batch: Batch, reading: Reading) -> dict[int, float]:
        results = batch.results(reading.answers[batch.query]) if batch.query else {}
        return {service: sum(series.values.values()) * self._seconds for service, (_, series) in results.items()}


def _share_scraped(catalogue: Catalogue, scope: Scope) -> list[tuple[str, str]]:
    up = f"{scope.series('up')}[{scope.window}]"
    good = scope.combine("sum", with_signs_of_life(catalogue, scope, f"sum_over_time({up})"))
    return [("scraped", f"({good} / {scope.combine('sum', f'count_over_time({up})')})")]


def _well_scraped(shares: Mapping[int, float], hours: range) -> bool:
    """From the very start of the period to its end, and nearly always in between."""
    return bool(shares.get(hours[0]) and shares.get(hours[-1])) and sum(shares.values()) / len(hours) >= _WELL_SCRAPED
