"""Narrowing the delivery log. The page and the REST list take the same parameters."""

import django_filters

from apps.notifications.models import State


class DeliveryFilter(django_filters.FilterSet):  # type: ignore[misc]
    state = django_filters.ChoiceFilter(choices=State.choices, empty_label="Any state")
    event = django_filters.CharFilter()
    team = django_filters.CharFilter("team__name")
    channel = django_filters.CharFilter("channel_name")
