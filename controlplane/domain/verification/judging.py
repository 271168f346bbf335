"""From measured values to a verdict. Whatever is missing or in doubt never passes."""

from dataclasses import dataclass, field, replace

from controlplane.domain.panels.answers import Points
from controlplane.domain.verification.amounts import share_text
from controlplane.domain.verification.measuring import REQUESTS, Curve, Totals
from controlplane.domain.verification.policy import TITLES, Check, Policy, value_text

PASSED, FAILED, INCONCLUSIVE = "passed", "failed", "inconclusive"

# Cold pods are slow, and a few early errors may vanish in the whole soak. So failing early takes this much.
_CLEAR_BREACH = 2
_WARM_UP_SHARE, _LONGEST_WARM_UP = 1 / 3, 120
_LEAST_COVERAGE = 0.75
# A rate needs two scrapes, and a new pod may be found only at the next.
_POINTS_TO_START = 3


@dataclass(frozen=True)
class Measurement:
    """One check's evidence. For requests, `value` is a count, `limit` the least, and `points` are per second."""

    metric: str
    result: str
    reason: str
    statistic: str | None = None
    value: float | None = None
    limit: float | None = None
    previous: float | None = None
    query: str | None = None
    previous_query: str | None = None
    points_query: str | None = None
    points: Points = field(default_factory=list)


@dataclass(frozen=True)
class Judgement:
    """`verdict` is empty while the soak goes on."""

    verdict: str
    reason: str
    measurements: tuple[Measurement, ...]


def judge(
    policy: Policy, totals: Totals, curves: dict[str, Curve], previous: Totals | None, *, elapsed: int, soak: int
) -> Judgement:
    traffic = _traffic(policy, totals, curves)
    checks = [_measure(check, policy, totals, curves, previous) for check in policy.checks]
    if traffic.result != PASSED:
        checks = [replace(each, result=INCONCLUSIVE) for each in checks]
    measurements = (traffic, *checks)
    breaches = [each for each in checks if each.result == FAILED]
    if elapsed < soak:
        is_warm = elapsed >= min(soak * _WARM_UP_SHARE, _LONGEST_WARM_UP)
        clear = [each for each in breaches if is_warm and (each.value or 0) > _CLEAR_BREACH * (each.limit or 0)]
        return Judgement(FAILED if clear else "", _reasons(clear), measurements)
    if breaches:
        return Judgement(FAILED, _reasons(breaches), measurements)
    if traffic.result != PASSED:
        return Judgement(INCONCLUSIVE, traffic.reason, measurements)
    if open_questions := [each for each in checks if each.result != PASSED]:
        return Judgement(INCONCLUSIVE, _reasons(open_questions), measurements)
    if (covered := _coverage(traffic.points)) < _LEAST_COVERAGE:
        return Judgement(INCONCLUSIVE, f"Prometheus has data for only {share_text(covered)} of the soak.", measurements)
    return Judgement(PASSED, _reasons(list(measurements)), measurements)


def _traffic(policy: Policy, totals: Totals, curves: dict[str, Curve]) -> Measurement:
    count = None if totals.requests is None else round(totals.requests)
    if totals.problem:
        result, reason = INCONCLUSIVE, totals.problem
    elif count is None:
        result, reason = INCONCLUSIVE, "Prometheus has no data on the new pods. The service's charts say why."
    elif count < policy.min_requests:
        result, reason = INCONCLUSIVE, f"Too little traffic: {count} of the {policy.min_requests} requests needed."
    else:
        result, reason = PASSED, f"{count} requests."
    measured = Measurement(REQUESTS, result, reason, None, count, policy.min_requests)
    return _with_sources(measured, REQUESTS, totals, curves)


def _measure(
    check: Check, policy: Policy, totals: Totals, curves: dict[str, Curve], previous: Totals | None
) -> Measurement:
    metric, title = check.metric, TITLES[check.metric]
    if metric not in totals.figures:
        return Measurement(metric, INCONCLUSIVE, f"Its runtime has no metric for {title.lower()}.", limit=check.max)
    line, value = next(iter(totals.figures[metric].values.items()), ("", None))
    compared = previous.figures.get(metric) if previous and check.max_increase is not None else None
    is_comparable = previous and not previous.problem and round(previous.requests or 0) >= policy.min_requests
    before = compared.values.get(line) if compared and is_comparable else None
    limit, statistic = check.limit(before), line if line in ("p95", "mean") else None
    if value is None:
        result, reason = INCONCLUSIVE, f"Prometheus has no data on {title.lower()}."
    else:
        stated = f"{title}{f' ({statistic})' if statistic else ''} is {value_text(metric, value)}"
        if limit is not None and round(value, 9) > round(limit, 9):
            result, reason = FAILED, f"{stated}, above the limit of {value_text(metric, limit)}."
        elif limit is None or (check.max_increase is not None and before is None):
            result, reason = INCONCLUSIVE, f"{stated}, but the previous revision left too little data to compare with."
        else:
            result, reason = PASSED, f"{stated}, within the limit of {value_text(metric, limit)}."
    measured = Measurement(metric, result, reason, statistic, value, limit, before)
    return _with_sources(replace(measured, previous_query=compared.query if compared else None), line, totals, curves)


def _with_sources(measured: Measurement, line: str, totals: Totals, curves: dict[str, Curve]) -> Measurement:
    measured = replace(measured, query=totals.figures[measured.metric].query)
    if curve := curves.get(measured.metric):
        return replace(measured, points_query=curve.query, points=curve.points.get(line, []))
    return measured


def _coverage(points: Points) -> float:
    counted = points[min(_POINTS_TO_START, len(points) - 1) :]
    return sum(value is not None for _, value in counted) / len(counted) if counted else 0


def _reasons(measurements: list[Measurement]) -> str:
    return " ".join(each.reason for each in measurements)
