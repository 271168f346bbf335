"""Verifications as people read them. The page and the API both show this."""

from dataclasses import dataclass

from django.db.models import Case, QuerySet, When

from apps.accounts.models import User
from apps.changes.models import Change, Item, Verdict, Verification
from apps.changes.queries import visible_items
from apps.changes.rollout import progress_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.drawing import Drawing, draw
from controlplane.domain.verification.policy import TITLES


@dataclass(frozen=True)
class Query:
    """One question to Prometheus behind a verdict, with its answer."""

    id: str
    title: str
    text: str
    value: float | None
    at: str


@dataclass(frozen=True)
class VerificationReview:
    """An item's verification, from its plan to its verdict."""

    item: Item

    STATES = ("waiting", "soaking", *Verdict.values, "skipped")

    @property
    def watch(self) -> Verification | None:
        return getattr(self.item, "verification", None) if self.item.pk else None

    @property
    def state(self) -> str:
        if self.item.verdict:
            return self.item.verdict
        if self.watch and self.watch.soak_from:
            return "soaking"
        return "waiting" if progress_of(self.item.state, self.item.outcome) in ("waiting", "rolling") else "skipped"

    @property
    def reason(self) -> str:
        if self.watch and self.item.verdict:
            return self.watch.reason
        if self.state == "waiting" and self.watch and self.item.service:
            return f"Waiting for the pods. {self.item.service.status.health_reason}".strip()
        return {
            "waiting": "It starts when the new pods are ready.",
            "soaking": "The new pods are ready, and their metrics are being watched.",
            "skipped": "The revision did not land.",
        }[self.state]

    @property
    def rollback(self) -> Item | None:
        return getattr(self.item, "undone_by", None) if self.item.verdict == Verdict.FAILED else None

    @property
    def evidence(self) -> JsonObject:
        nothing: JsonObject = {"measured_at": None, "previous_measured_at": None, "measurements": []}
        return (self.watch and self.watch.evidence) or nothing

    @property
    def queries(self) -> list[Query]:
        """Those of a failed measurement first."""
        evidence, found = self.evidence, []
        for each in sorted(evidence["measurements"], key=lambda each: each["result"] != Verdict.FAILED):
            name, title = f"query-{self.item.pk}-{each['metric']}", TITLES.get(each["metric"], "Requests")
            found.append(Query(name, title, each["query"], each["value"], evidence["measured_at"]))
            earlier = each["previous_query"], each["previous"], evidence["previous_measured_at"]
            found.append(Query(f"{name}-previous", f"{title} of the previous revision", *earlier))
        return [query for query in found if query.text]

    @property
    def drawings(self) -> list[Drawing]:
        if not (self.watch and self.watch.soak_from and self.watch.soak_until):
            return []
        soak = self.watch.soak_from.timestamp(), self.watch.soak_until.timestamp()
        return [draw(measurement, *soak) for measurement in self.evidence["measurements"]]


def verified_items(user: User, change: Change) -> QuerySet[Item]:
    """Those that need attention first."""
    items = visible_items(user).filter(change=change, verification_policy__isnull=False)
    urgency = Case(
        When(verdict=Verdict.FAILED, then=0),
        When(verdict=Verdict.INCONCLUSIVE, then=1),
        When(awaits_outcome=True, then=2),
        When(verdict=Verdict.PASSED, then=3),
        default=4,
    )
    related = items.select_related("namespace__cluster", "revision", "service__status", "verification")
    return related.order_by(urgency, "stage", "pk")
