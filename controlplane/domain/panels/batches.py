"""One query for many services of a cluster."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from controlplane.domain.panels.answers import Answer, Series
from controlplane.domain.panels.panel import Catalogue, Line
from controlplane.domain.panels.promql import match, side_by_side
from controlplane.domain.panels.scope import SERVICE, Scope
from controlplane.domain.panels.subject import Subject, line_queries
from controlplane.domain.panels.timing import Timing

_CLAUSE = "clause"

# The names and expressions to ask for one runtime's services, the most wanted first.
Asker = Callable[[Catalogue, Scope], Sequence[tuple[str, str]]]


@dataclass(frozen=True)
class _Clause:
    name: str
    expression: str
    service_ids: Mapping[tuple[str, str], int]


class Batch:
    """Services with the same panels share a clause. `query` is empty when there is nothing to ask."""

    def __init__(self, subjects: Mapping[int, Subject], cluster: tuple[str, ...], timing: Timing, ask: Asker) -> None:
        groups: dict[Subject, dict[tuple[str, str], int]] = {}
        for service_id, subject in sorted(subjects.items()):
            kind = Subject("", "", subject.catalogue) if not subject.own_labels else subject
            groups.setdefault(kind, {})[subject.namespace, "" if subject.own_labels else subject.name] = service_id
        self._clauses = [
            _Clause(name, expression, members)
            for kind, members in groups.items()
            for name, expression in ask(kind.catalogue, _scope(kind, list(members), cluster, timing))
        ]
        self.service_ids = {each for clause in self._clauses for each in clause.service_ids.values()}
        self.query = side_by_side(_CLAUSE, (clause.expression for clause in self._clauses)) if self._clauses else ""

    def results(self, answer: Answer) -> dict[int, tuple[str, Series]]:
        """Each service's first expression that has data. Namesakes that were not asked for are dropped."""
        found: dict[int, tuple[str, Series]] = {}
        for position, clause in enumerate(self._clauses):
            for series in answer.at(_CLAUSE, position):
                key = (series.labels.get("namespace", ""), series.labels.get(SERVICE, ""))
                if key in clause.service_ids:
                    found.setdefault(clause.service_ids[key], (clause.name, series))
        return found


def _scope(kind: Subject, members: Sequence[tuple[str, str]], cluster: tuple[str, ...], timing: Timing) -> Scope:
    if kind.own_labels:
        return replace(kind.scope(cluster, timing), by=("namespace",))
    namespaces, names = zip(*members, strict=True)
    return Scope(cluster, match("namespace", *namespaces), (match(SERVICE, *names),), timing, by=("namespace", SERVICE))


def headline_of(panel_id: str) -> Asker:
    """A panel's main line, and then its fallback."""

    def ask(catalogue: Catalogue, scope: Scope) -> list[tuple[str, str]]:
        panel = catalogue.get(panel_id)
        if panel is None:
            return []
        lines: list[Line] = [*[line for line in panel.lines if not line.minor][:1], *panel.fallback]
        return list(zip((line.name for line in lines), line_queries(catalogue, panel, lines, scope), strict=True))

    return ask
