"""Searching and sorting services. The fleet page and the REST list take the same parameters."""

import django_filters
from django.db.models import Q, QuerySet

from apps.configs.models import Health, Service, Sync


class ServiceFilter(django_filters.FilterSet):  # type: ignore[misc]
    cluster = django_filters.CharFilter("namespace__cluster__name")
    namespace = django_filters.CharFilter("namespace__name")
    team = django_filters.CharFilter("namespace__team__name")
    environment = django_filters.CharFilter("namespace__environment__name")
    name = django_filters.CharFilter()
    runtime = django_filters.CharFilter()
    set = django_filters.CharFilter("set_name")
    sync = django_filters.ChoiceFilter("status__sync", choices=Sync.choices)
    health = django_filters.ChoiceFilter("status__health", choices=Health.choices)
    search = django_filters.CharFilter(method="matching", label="Part of a name, namespace, cluster or runtime")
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
            "status__checked_at": "checked_at",
        }
    )

    def matching(self, services: QuerySet[Service], name: str, text: str) -> QuerySet[Service]:
        return services.filter(
            Q(name__icontains=text)
            | Q(runtime__icontains=text)
            | Q(namespace__name__icontains=text)
            | Q(namespace__cluster__name__icontains=text)
        )

    def filter_queryset(self, queryset: QuerySet[Service]) -> QuerySet[Service]:
        services: QuerySet[Service] = super().filter_queryset(queryset)
        # The id breaks ties, or rows could repeat from page to page.
        return services.order_by(*services.query.order_by, "id")
