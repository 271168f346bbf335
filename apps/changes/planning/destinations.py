"""Where each document goes, as far as its author may send it there."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from apps.accounts.access import teams_of
from apps.accounts.models import Role, User
from apps.changes.requests import ChangeRequest
from apps.clusters.models import Namespace
from apps.clusters.queries import visible_namespaces
from apps.configs.models import Service
from controlplane.domain.documents import Document
from controlplane.domain.errors import Forbidden, InvalidInput, Problem


@dataclass(frozen=True)
class Destination:
    """One document in one namespace. Nobody has just typed a stored one: its preset is edited, or it is restored."""

    document: Document
    namespace: Namespace
    is_stored: bool = False

    @property
    def key(self) -> tuple[int, str]:
        return self.namespace.pk, self.document.name

    def problem(self, found: Problem) -> Problem:
        """Places a fault of the rendered objects in the document."""
        placed = self.document.problem(found.message, found.field or "spec")
        return self.attribute(
            placed if self.is_stored else replace(placed, message=f"In {self.namespace}: {found.message}")
        )

    def attribute(self, problem: Problem) -> Problem:
        """A stored document's lines mean nothing to whoever asks, so its service is named instead."""
        if not self.is_stored:
            return problem
        return Problem(f"For {self.namespace}/{self.document.name}: {problem.message}", problem.field)


class Destinations:
    def __init__(self, actor: User, request: ChangeRequest) -> None:
        self._actor, self._request = actor, request
        self._editable = set(teams_of(actor, Role.EDITOR).values_list("pk", flat=True))
        visible = visible_namespaces(actor).filter(cluster__name__in=request.clusters)
        self._granted: dict[str, dict[str, Namespace]] = {name: {} for name in request.clusters}
        for namespace in visible.select_related("cluster", "team", "environment__second_team"):
            self._granted[namespace.cluster.name][namespace.name] = namespace

    def of(self, document: Document) -> list[Destination]:
        def at_fault(message: str) -> Problem:
            return document.problem(message, "metadata.namespace")

        name = document.namespace or self._request.namespace
        return [Destination(document, self._namespace(cluster, name, at_fault)) for cluster in self._clusters()]

    def onward_from(self, source: Namespace) -> list[Namespace]:
        """For a promotion. Unless one is named: the source's namesake, or else its team's only other namespace."""
        found = []
        for cluster in self._clusters():
            granted = self._granted[cluster].values()
            own = [each.name for each in granted if each.team_id == source.team_id and each != source]
            usual = own[0] if len(own) == 1 else source.name if source.name in own else ""
            found.append(
                self._namespace(cluster, self._request.namespace or usual, partial(Problem, field="namespace"))
            )
        return found

    def stray_overrides(self, destination: Destination) -> Iterator[Problem]:
        """An override with a misspelt place applies nowhere, and nothing else would show that."""
        overrides = [] if destination.is_stored else destination.document.spec.get("overrides", [])
        for index, override in enumerate(overrides):
            for kind, known in self._place_names.items():
                if kind in override and override[kind] not in known:
                    message = f"your teams have no {kind} {override[kind]}; they have {', '.join(known)}"
                    yield destination.document.problem(message, ("spec", "overrides", index, kind))

    @cached_property
    def _place_names(self) -> dict[str, list[str]]:
        places = visible_namespaces(self._actor).order_by()
        return {
            kind: sorted(set(places.values_list(f"{kind}__name", flat=True))) for kind in ("environment", "cluster")
        }

    def _clusters(self) -> list[str]:
        if not self._granted:
            raise InvalidInput.at("clusters", "Name at least one cluster.")
        return list(self._granted)

    def _namespace(self, cluster: str, name: str, at_fault: Callable[[str], Problem]) -> Namespace:
        granted = self._granted[cluster]
        if not granted:
            raise InvalidInput.at("clusters", f"There is no cluster {cluster} in which your teams have a namespace.")
        name = name or (next(iter(granted)) if len(granted) == 1 else "")
        if name not in granted:
            cause = f"Your teams have no namespace {name} in {cluster}" if name else "Name the namespace"
            message = f"{cause}. In {cluster} you can use: {', '.join(sorted(granted))}."
            raise InvalidInput.of([at_fault(message)])
        namespace = granted[name]
        if namespace.team_id not in self._editable:
            raise Forbidden(f"Proposing a change in {namespace} needs the editor role in team {namespace.team}.")
        return namespace


def services_with_history(destinations: Iterable[Destination]) -> dict[tuple[int, str], Service]:
    """Deleted ones too: a namesake continues their numbering."""
    keys = {destination.key for destination in destinations}
    services = Service.objects.filter(namespace__in={key[0] for key in keys}, name__in={key[1] for key in keys})
    related = services.select_related(
        "target_revision__rendering__preset_version__preset", "applied_revision__rendering", "status"
    )
    return {(service.namespace_id, service.name): service for service in related}
