"""Notification channels and the delivery log."""

from datetime import datetime
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.queries import chosen_team, one
from apps.api.base import Route
from apps.notifications import actions, channels, queries
from apps.notifications.filters import DeliveryFilter
from apps.notifications.models import EVENTS, Channel, Delivery, Kind, State


class ChannelSettingsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    events = serializers.ListField(child=serializers.ChoiceField(list(EVENTS)), min_length=1, max_length=len(EVENTS))
    enabled = serializers.BooleanField(default=True)
    recipients = serializers.ListField(
        child=serializers.EmailField(max_length=254), max_length=channels.MAX_RECIPIENTS, default=list
    )
    to_approvers = serializers.BooleanField(default=False, help_text="Also mail the team's approvers and owners.")
    url = serializers.CharField(
        max_length=channels.MAX_URL, write_only=True, required=False, help_text="Of a webhook. Site admins only."
    )


class ChannelSerializer(ChannelSettingsSerializer):
    id = serializers.IntegerField(read_only=True)
    team = serializers.CharField(max_length=63, allow_null=True, help_text="Null: every team. Site admins only.")
    kind = serializers.ChoiceField(Kind.choices)


class SavedChannelSerializer(ChannelSerializer):
    signing_secret = serializers.CharField(
        allow_null=True, help_text="Shown only this once, when a signed webhook's URL is set."
    )


class NotificationDeliverySerializer(serializers.Serializer[Delivery]):
    id = serializers.IntegerField()
    team = serializers.CharField(allow_null=True)
    channel = serializers.CharField(source="channel_name")
    recipient = serializers.CharField(allow_blank=True)
    event = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    state = serializers.ChoiceField(State.choices)
    attempts = serializers.IntegerField()
    error = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()
    next_attempt_at = serializers.SerializerMethodField()
    sent_at = serializers.DateTimeField(allow_null=True)

    def get_next_attempt_at(self, delivery: Delivery) -> datetime | None:
        return delivery.due_at if delivery.state == State.PENDING else None


class ChannelTestSerializer(serializers.Serializer[Any]):
    deliveries = NotificationDeliverySerializer(many=True)


def _saved(channel: Channel, secret: str) -> dict[str, Any]:
    return {**ChannelSerializer(channel).data, "signing_secret": secret or None}


class Channels(Route):
    filter_backends = ()

    @extend_schema(responses=ChannelSerializer(many=True), summary="List your teams' channels")
    def get(self, request: Request) -> Response:
        return self.page_of(queries.visible_channels(self.user), ChannelSerializer)

    @extend_schema(request=ChannelSerializer, responses={201: SavedChannelSerializer}, summary="Add a channel (owners)")
    def post(self, request: Request) -> Response:
        values = self.valid(ChannelSerializer)
        values["team"] = chosen_team(self.user, values["team"])
        return Response(_saved(*channels.create_channel(actor=self.user, **values)), status=201)


class OneChannel(Route):
    @extend_schema(responses=ChannelSerializer, summary="Read a channel")
    def get(self, request: Request, id: int) -> Response:
        return Response(ChannelSerializer(queries.get_channel(self.user, id)).data)

    @extend_schema(
        request=ChannelSettingsSerializer, responses=SavedChannelSerializer, summary="Change a channel (owners)"
    )
    def patch(self, request: Request, id: int) -> Response:
        channel = queries.get_channel(self.user, id)
        values = self.valid(ChannelSettingsSerializer, partial=True)
        return Response(_saved(*channels.update_channel(actor=self.user, channel=channel, **values)))

    @extend_schema(responses={204: None}, summary="Delete a channel (owners)")
    def delete(self, request: Request, id: int) -> Response:
        channels.delete_channel(actor=self.user, channel=queries.get_channel(self.user, id))
        return Response(status=204)


class ChannelTest(Route):
    @extend_schema(request=None, responses={202: ChannelTestSerializer}, summary="Send a test (owners)")
    def post(self, request: Request, id: int) -> Response:
        deliveries = actions.send_test(actor=self.user, channel=queries.get_channel(self.user, id))
        return Response(ChannelTestSerializer({"deliveries": deliveries}).data, status=202)


class Deliveries(Route):
    queryset = Delivery.objects.none()
    filterset_class = DeliveryFilter

    @extend_schema(responses=NotificationDeliverySerializer(many=True), summary="The delivery log, newest first")
    def get(self, request: Request) -> Response:
        return self.page_of(queries.visible_deliveries(self.user), NotificationDeliverySerializer)


class DeliveryRetry(Route):
    @extend_schema(
        request=None, responses={202: NotificationDeliverySerializer}, summary="Send a failed delivery again (owners)"
    )
    def post(self, request: Request, id: int) -> Response:
        delivery = one(queries.visible_deliveries(self.user), pk=id)
        actions.retry_delivery(actor=self.user, delivery=delivery)
        return Response(NotificationDeliverySerializer(delivery).data, status=202)


urlpatterns = [
    path("notifications/channels/", Channels.as_view(), name="channels"),
    path("notifications/channels/<int:id>/", OneChannel.as_view(), name="channel"),
    path("notifications/channels/<int:id>/test/", ChannelTest.as_view(), name="channel-test"),
    path("notifications/deliveries/", Deliveries.as_view(), name="deliveries"),
    path("notifications/deliveries/<int:id>/retry/", DeliveryRetry.as_view(), name="delivery-retry"),
]
