"""What a resource has beyond a document: its pinned inputs and its status."""

from typing import Annotated

from controlplane.domain.spec.scalars import Count, Key, LabelValue, Positive, Section, choice, optional, required
from controlplane.domain.spec.service import Spec


class Pinned(Section):
    """What keeps a rendering the same, whichever operator makes it."""

    defaults_version: Positive | None = optional("Default: the one in the status, or the newest for a new resource.")
    scrape: Annotated[str, *choice("annotations", "podmonitor")] | None = optional("Default: the operator's --scrape.")
    monitor_labels: dict[Key, LabelValue] | None = optional("For the PodMonitor. Read only beside `scrape`.")


class ResourceSpec(Spec):
    """A model service."""

    pinned: Pinned | None = optional("Inputs of the rendering that the operator would otherwise choose.")


class Condition(Section):
    """One aspect of the state."""

    type: str = required("Synced: the objects match the spec. Ready: the pods serve it.")
    status: Annotated[str, *choice("True", "False", "Unknown")] = required("Whether it holds.")
    reason: str = required("One word, for programs.")
    message: str = required("The cause and the next step, for people.")
    observed_generation: int = required("The generation that this is about.")
    last_transition_time: str = required("When `status` last changed.")


class Status(Section):
    """What the operator last found."""

    observed_generation: int | None = optional("The generation that the operator last looked at.")
    defaults_version: Positive | None = optional("The runtime defaults in use. A newer operator keeps them.")
    gpus: Count | None = optional("The most that the pods can ask for, outside a rollout.")
    ready_pods: Count | None = optional("Of all roles.")
    wanted_pods: Count | None = optional("Of all roles.")
    conditions: list[Condition] | None = optional("Synced and Ready.")


class Resource(Section):
    """A model service, which Modelward's operator turns into pods."""

    spec: ResourceSpec = required("Its settings.")
    status: Status | None = optional("What the operator last found.")
