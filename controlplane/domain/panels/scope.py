"""Whose series a query reads, over which window, and how it groups them."""

from dataclasses import dataclass, replace

from controlplane.domain.panels.promql import any_of, label_name, relabel, selector
from controlplane.domain.panels.timing import Timing
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL

SERVICE = label_name(SERVICE_LABEL)
ROLE = label_name(ROLE_LABEL)
TEMPLATE_HASH = "pod_template_hash"
POD = "namespace, pod"
NOT_PREFILL = f'{ROLE}!="prefill"'


@dataclass(frozen=True)
class Renaming:
    """Series with one of `values` in `label` count as one, under `name`."""

    label: str
    values: tuple[str, ...]
    name: str


@dataclass(frozen=True)
class Scope:
    """`cluster` and `pods` are matchers. `front` are those of the pods in which a request is counted."""

    cluster: tuple[str, ...]
    namespace: str
    pods: tuple[str, ...]
    timing: Timing | None  # None leaves the window to Grafana
    front: tuple[str, ...] = (NOT_PREFILL,)
    by: tuple[str, ...] = ()
    renamings: tuple[Renaming, ...] = ()
    # An expression with a series for each group in which a missing counter means zero.
    reporting: str = ""

    @property
    def window(self) -> str:
        return f"{self.timing.window}s" if self.timing else "$__rate_interval"

    def in_front(self) -> "Scope":
        return replace(self, pods=(*self.pods, *self.front), front=())

    def series(self, name: str, *matchers: str) -> str:
        return selector(name, *self.cluster, self.namespace, *self.pods, *matchers)

    def combine(self, operator: str, expression: str, *also_by: str) -> str:
        for renaming in self.renamings:
            expression = relabel(expression, renaming.label, renaming.name, renaming.label, any_of(renaming.values))
        labels = ", ".join((*self.by, *also_by))
        return f"{operator} by ({labels}) ({expression})" if labels else f"{operator}({expression})"

    def or_zero(self, expression: str) -> str:
        return f"({expression} or 0 * {self.reporting})" if self.reporting else expression
