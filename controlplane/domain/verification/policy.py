"""What one release must show: the service's own settings and its environment's, the stricter of each."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.amounts import duration_text, seconds_in, share_in, share_text

ERROR_RATE = "error_rate"
TITLES = {ERROR_RATE: "Error rate", "latency": "Latency", "first_token": "Time to first token"}
_SECTIONS = {ERROR_RATE: "errorRate", "latency": "latency", "first_token": "firstToken"}


@dataclass(frozen=True)
class Check:
    """In seconds and in shares from 0 to 1. `max_increase` is over the previous revision."""

    metric: str
    max: float | None = None
    max_increase: float | None = None

    def limit(self, previous: float | None) -> float | None:
        if self.max_increase is None or previous is None:
            return self.max
        allowed = previous + self.max_increase if self.metric == ERROR_RATE else previous * (1 + self.max_increase)
        return _least(self.max, allowed)

    def __str__(self) -> str:
        limits = [] if self.max is None else [value_text(self.metric, self.max)]
        if self.max_increase is not None:
            limits.append(f"{share_text(self.max_increase)} above the previous revision's")
        return f"{TITLES[self.metric]} at most {' and at most '.join(limits)}"


_DEFAULT_CHECKS = (Check(ERROR_RATE, max=0.05),)


@dataclass(frozen=True)
class Policy:
    soak: int = 300
    min_requests: int = 20
    ready_within: int | None = None
    rollback: bool = False
    checks: tuple[Check, ...] = ()

    def to_json(self) -> JsonObject:
        return {**asdict(self), "checks": [asdict(check) for check in self.checks]}

    @classmethod
    def from_json(cls, stored: JsonObject) -> "Policy":
        return cls(**{**stored, "checks": tuple(Check(**check) for check in stored["checks"])})

    @property
    def compares(self) -> bool:
        return any(check.max_increase is not None for check in self.checks)

    def sentences(self) -> list[str]:
        deadline = [f"Pods ready within {duration_text(self.ready_within)}"] if self.ready_within else []
        return [
            *deadline,
            f"Watched for {duration_text(self.soak)}, with at least {self.min_requests} requests",
            *map(str, self.checks),
            "Rolls back by itself if it fails" if self.rollback else "Does not roll back by itself",
        ]


def value_text(metric: str, value: float) -> str:
    return share_text(value) if metric == ERROR_RATE else duration_text(value)


def policy_of(own: JsonObject | None, demanded: JsonObject | None, *, has_previous: bool = True) -> Policy | None:
    """Both are `verification` sections. The environment's defaults are demands too, which the service's are not."""
    sections = [each for each in (demanded, own) if each is not None and each.get("enabled", True)]
    if not sections:
        return None
    first, *others = sections
    policy = _read(first, Policy(), has_previous)
    policy = replace(policy, checks=policy.checks or _DEFAULT_CHECKS)
    return stricter(policy, _read(others[0], policy, has_previous)) if others else policy


def stricter(one: Policy, other: Policy) -> Policy:
    ready_within = _least(one.ready_within, other.ready_within)
    return Policy(
        soak=max(one.soak, other.soak),
        min_requests=max(one.min_requests, other.min_requests),
        ready_within=None if ready_within is None else int(ready_within),
        rollback=one.rollback or other.rollback,
        checks=_combined([*one.checks, *other.checks]),
    )


def _read(section: JsonObject, defaults: Policy, has_previous: bool) -> Policy:
    checks = []
    for metric, key in _SECTIONS.items():
        limits = section.get(key, {})
        read = share_in if metric == ERROR_RATE else seconds_in
        checks.append(
            Check(
                metric,
                read(limits["max"]) if "max" in limits else None,
                share_in(limits["maxIncrease"]) if "maxIncrease" in limits and has_previous else None,
            )
        )
    return Policy(
        soak=round(seconds_in(section["soak"])) if "soak" in section else defaults.soak,
        min_requests=section.get("minRequests", defaults.min_requests),
        ready_within=round(seconds_in(section["readyWithin"])) if "readyWithin" in section else None,
        rollback=section.get("rollback", False),
        checks=_combined(checks),
    )


def _combined(checks: Iterable[Check]) -> tuple[Check, ...]:
    merged = {metric: Check(metric) for metric in TITLES}
    for check in checks:
        known = merged[check.metric]
        merged[check.metric] = Check(
            check.metric, _least(known.max, check.max), _least(known.max_increase, check.max_increase)
        )
    return tuple(check for check in merged.values() if check != Check(check.metric))


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)
