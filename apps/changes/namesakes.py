"""One model in every place: the services of one name, as far as a user may see them."""

from dataclasses import dataclass

from apps.accounts.models import User
from apps.changes.models import UNRELEASED, Item
from apps.clusters.models import Namespace
from apps.configs.models import Service
from apps.configs.queries import visible_services
from controlplane.domain.content import content_of
from controlplane.domain.layers.merging import ROLE_KEYS


@dataclass(frozen=True)
class Namesake:
    """A service, by the revision that its cluster has accepted."""

    service: Service
    # What brought that revision, with its verdict.
    item: Item | None
    # Whether it runs what the service that was asked about runs. None while either runs nothing.
    same_content: bool | None
    waiting_change: int | None

    @property
    def model_uri(self) -> str | None:
        revision = self.service.applied_revision
        return revision.rendering.effective_spec.get("modelUri") if revision else None

    @property
    def images(self) -> list[str]:
        spec = self.service.applied_revision.rendering.effective_spec if self.service.applied_revision else {}
        return sorted({spec[key]["image"] for key in ROLE_KEYS.values() if "image" in spec.get(key, {})})


def namesakes_of(user: User, service: Service) -> list[Namesake]:
    """The service itself too, in the order of the environments."""
    services = list(visible_services(user).filter(name=service.name).select_related("applied_revision__rendering"))
    released = Item.objects.filter(revision__in=[each.applied_revision_id for each in services])
    items = {item.service_id: item for item in released}
    waiting = dict(Item.objects.filter(service__in=services, state__in=UNRELEASED).values_list("service", "change"))
    contents = {
        each.pk: content_of(each.applied_revision.rendering.effective_spec)
        for each in services
        if each.applied_revision
    }
    depth = {each: len(each.earlier) for each in {each.namespace.environment for each in services}}
    return [
        Namesake(
            each,
            items.get(each.pk),
            contents[each.pk] == contents[service.pk] if {each.pk, service.pk} <= contents.keys() else None,
            waiting.get(each.pk),
        )
        for each in sorted(services, key=lambda each: (depth[each.namespace.environment], str(each)))
    ]


def onward_places(service: Service) -> list[Namespace]:
    """Where the service could be promoted to."""
    source = service.namespace
    others = source.team.namespaces.exclude(pk=source.pk).exclude(environment__in=source.environment.earlier)
    return list(others.select_related("cluster", "environment"))
