"""Narrowing a list of changes. The page and the REST list take the same parameters."""

import re

import django_filters
from django.db.models import Q, QuerySet

from apps.changes.models import OPEN, Action, Change, State
from apps.changes.queries import unreviewed_emergencies, visible_items, waiting_for
from apps.changes.under_way import under_way


class ChangeFilter(django_filters.FilterSet):  # type: ignore[misc]
    state = django_filters.ChoiceFilter(choices=State.choices)
    author = django_filters.CharFilter("author__username")
    search = django_filters.CharFilter(method="matching", label="Part of the title or of a service's name, or the id")
    service = django_filters.NumberFilter(method="touching", label="A service's id", decimal_places=0, max_digits=18)
    view = django_filters.ChoiceFilter(
        method="in_view",
        choices=[
            ("inbox", "Waiting for me"),
            ("open", "Open"),
            ("rollouts", "Rolling out"),
            ("emergencies", "Emergencies to review"),
        ],
    )

    def matching(self, changes: QuerySet[Change], name: str, text: str) -> QuerySet[Change]:
        items = visible_items(self.request.user).filter(name__icontains=text).exclude(action=Action.NONE)
        found = Q(title__icontains=text) | Q(pk__in=items.values("change"))
        if number := re.fullmatch(r"#?([0-9]{1,9})", text):
            found |= Q(pk=number[1])
        return changes.filter(found)

    def touching(self, changes: QuerySet[Change], name: str, service_id: int) -> QuerySet[Change]:
        return changes.filter(pk__in=visible_items(self.request.user).filter(service=int(service_id)).values("change"))

    def in_view(self, changes: QuerySet[Change], name: str, view: str) -> QuerySet[Change]:
        if view == "inbox":
            return changes.filter(pk__in=waiting_for(self.request.user).values("pk"))
        if view == "rollouts":
            return changes.filter(pk__in=under_way(self.request.user).values("pk"))
        if view == "emergencies":
            return changes.filter(pk__in=unreviewed_emergencies(self.request.user).values("change"))
        return changes.filter(state__in=OPEN)
