"""Searching and sorting services. The fleet page and the REST list take the same parameters."""

from functools import reduce
from operator import or_

import django_filters
from django.core.validators import RegexValidator
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.clusters.queries import visible_namespaces
from apps.configs.models import Health, Service, Sync
from apps.configs.queries import picked_from, visible_presets, visible_services

_IDS = RegexValidator(r"^[0-9]{1,19}(,[0-9]{1,19})*\Z", "Give ids with commas between them, such as 3,7.")
_SEARCHED = ("name", "runtime", "namespace__name", "namespace__cluster__name", "namespace__team__name")


class ServiceFilter(django_filters.FilterSet):  # type: ignore[misc]
    # First, so that an id which another filter leaves out does not count as unknown.
    id = django_filters.CharFilter(method="picked", validators=[_IDS], label="Ids, with commas. A hidden one is a 404")
    cluster = django_filters.CharFilter("namespace__cluster__name")
    namespace = django_filters.CharFilter("namespace__name")
    team = django_filters.CharFilter("namespace__team__name")
    environment = django_filters.CharFilter("namespace__environment__name")
    name = django_filters.CharFilter()
    runtime = django_filters.CharFilter()
    preset = django_filters.CharFilter("target_revision__rendering__preset_version__preset__name")
    set = django_filters.CharFilter("set_name")
    sync = django_filters.ChoiceFilter("status__sync", choices=Sync.choices)
    health = django_filters.ChoiceFilter("status__health", choices=Health.choices)
    search = django_filters.CharFilter(
        method="matching", max_length=100, label="Words, each part of a name, runtime, place or team"
    )
    ordering = django_filters.OrderingFilter(
        fields={
            "id": "id",
            "name": "name",
            "runtime": "runtime",
            "namespace__name": "namespace",
            "namespace__cluster__name": "cluster",
            "namespace__team__name": "team",
            "applied_revision__number": "revision",
            "status__sync": "sync",
            "status__health": "health",
            "status__wanted_pods": "wanted_pods",
            "status__checked_at": "checked_at",
        }
    )

    def matching(self, services: QuerySet[Service], name: str, text: str) -> QuerySet[Service]:
        for word in text.replace("/", " ").split():
            services = services.filter(reduce(or_, (Q(**{f"{field}__icontains": word}) for field in _SEARCHED)))
        return services

    def picked(self, services: QuerySet[Service], name: str, text: str) -> QuerySet[Service]:
        return picked_from(services, [int(each) for each in text.split(",")])

    def filter_queryset(self, queryset: QuerySet[Service]) -> QuerySet[Service]:
        services: QuerySet[Service] = super().filter_queryset(queryset)
        # The id breaks ties, or rows could repeat from page to page.
        return services.order_by(*services.query.order_by, "id")


def choices_for(user: User) -> dict[str, dict[str, str]]:
    """For the filters that a menu can offer: each value, with its label."""
    places = list(visible_namespaces(user).values_list("cluster__name", "team__name", "environment__name"))
    names = {
        **{name: [place[index] for place in places] for index, name in enumerate(("cluster", "team", "environment"))},
        "runtime": list(visible_services(user).order_by().values_list("runtime", flat=True).distinct()),
        "preset": list(visible_presets(user).values_list("name", flat=True)),
    }
    states = {"sync": Sync.choices, "health": Health.choices}
    return {name: {each: each for each in sorted(values)} for name, values in names.items()} | {
        name: {value: str(label).capitalize() for value, label in choices} for name, choices in states.items()
    }
