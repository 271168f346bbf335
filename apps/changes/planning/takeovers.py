"""The part of a dry run that imports objects which run already."""

from dataclasses import asdict, dataclass, field, replace

from apps.changes.models import Item
from apps.changes.planning.items import digest_of_item
from apps.clusters.models import Namespace
from apps.configs.models import Service
from apps.configs.renderings import objects_by_key
from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.clients.kubernetes.converge import converge
from controlplane.domain.diffs.writing import objects_diff
from controlplane.domain.drift import Goal
from controlplane.domain.errors import Conflict, Problem
from controlplane.domain.importing import takeover
from controlplane.domain.importing.tools import claim_on
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of, title_of
from controlplane.domain.ownership import Owner

_NO_RIGHTS = (
    "Modelward may only read here, so it compared the objects itself. The import waits for write rights, and makes its "
    "dry run then."
)


@dataclass(frozen=True)
class Takeovers:
    """For new services of one namespace. `holders` are the services that have objects of theirs in the inventory."""

    take_from: str
    holders: dict[Key, str] = field(default_factory=dict)
    _only_compared: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, namespace: Namespace, items: list[Item], take_from: str) -> "Takeovers":
        names = {name for item in items if _is_new(item) for _, name in objects_by_key(item.rendering)}
        # The inventory belongs to a higher layer, so it is reached through the relation.
        held = Service.objects.filter(namespace=namespace, inventory__name__in=names)
        rows = held.values_list("inventory__kind", "inventory__name", "name")
        return cls(take_from, {(kind, name): service for kind, name, service in rows})

    def find(self, client: KubeClient, item: Item, body: JsonObject) -> JsonObject | None:
        """What is to be imported has no label to be listed by. Reading it takes no write rights, as trying would."""
        if item.rendering and "imported" in item.rendering.effective_spec and _is_new(item):
            return client.get(body["kind"], item.namespace.name, body["metadata"]["name"])
        return None

    def is_asked(self, item: Item, live: JsonObject) -> bool:
        assert item.rendering is not None
        return _is_new(item) and takeover.asks_for(live, item.name, item.rendering.effective_spec)

    def rehearse(self, client: KubeClient, item: Item, owner: Owner, goal: Goal) -> list[str]:
        """Notes the object on the item, and returns the warnings. Raises Conflict if it cannot be had as it is."""
        seen: list[JsonObject] = []

        def may_write(live: JsonObject) -> None:
            if (holder := self.holders.get(key_of(live), item.name)) != item.name:
                raise Conflict(f"{title_of(live)} belongs to the service {holder}.")
            if refusal := takeover.obstacle_to(live, owner) or takeover.unanswered_claim(live, self.take_from):
                raise Conflict(refusal)
            seen.append(live)

        # As if applied before, so that what is left to an autoscaler keeps its live value.
        goal = replace(goal, previous=goal.body)
        try:
            # Starting from nothing tries an apply too, which is stricter than the replacement that follows.
            after = converge(client, goal, None, may_write=may_write, is_clean=lambda live: False, dry_run=True)
            if not seen:
                return []
            before = seen[-1]
        except ClusterError as error:
            if error.is_immutable_field:
                fields = ", ".join(error.fields) or "a fixed field"
                raise Conflict(takeover.refusal_to_alter(goal.body, fields)) from None
            kind, name = key_of(goal.body)
            if not (
                takeover.lacks_write_rights(error.detail) and (live := client.get(kind, item.namespace.name, name))
            ):
                raise
            may_write(live)
            before, after = takeover.comparable(live, goal)
            self._only_compared.add(item.name)
        if refusal := takeover.alteration(before, after):
            raise Conflict(refusal)
        item.takes_over = {**item.takes_over, title_of(goal.body): takeover.planned_state(goal, seen[-1])}
        warnings = []
        if claim := claim_on(seen[-1]):
            warnings.append(f"It is taken from {claim}. Unless that has let go, it may undo or delete it.")
        if dropped := takeover.dropped_metadata(before, after):
            warnings.append(f"It loses or changes these labels and annotations: {', '.join(dropped)}.")
        return warnings

    def announce(self, item: Item) -> None:
        """The plan was made as if all objects were new."""
        item.restarts = False
        item.summary = [f"Imports {', '.join(item.takes_over)} as found: no change, no restart", *item.summary]
        item.diff = objects_diff([], [body for body in item.objects_to_apply if title_of(body) not in item.takes_over])
        item.digest = digest_of_item(item)
        if item.name in self._only_compared:
            item.dry_run, item.warnings = "skipped", [*item.warnings, asdict(Problem(_NO_RIGHTS))]


def _is_new(item: Item) -> bool:
    """A service whose import has failed is still new."""
    return item.service is None or item.service.applied_revision_id is None
