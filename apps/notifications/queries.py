"""Channels and deliveries, as far as a user may see them. Site-wide ones are for site admins."""

from django.db.models import QuerySet

from apps.accounts.access import teams_of
from apps.accounts.models import User
from apps.accounts.queries import one
from apps.notifications.models import Channel, Delivery


def visible_channels(user: User) -> QuerySet[Channel]:
    channels = Channel.objects.select_related("team")
    return channels if user.is_superuser else channels.filter(team__in=teams_of(user))


def get_channel(user: User, channel_id: int) -> Channel:
    return one(visible_channels(user), pk=channel_id)


def visible_deliveries(user: User) -> QuerySet[Delivery]:
    deliveries = Delivery.objects.select_related("team")
    return deliveries if user.is_superuser else deliveries.filter(team__in=teams_of(user))
