"""Notification channels and the delivery log."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import require_admin, teams_of
from apps.accounts.models import Role, Team, User
from apps.accounts.queries import one
from apps.dashboard.base import PageRequest, live_part, page_of, refusals_as_messages, refusals_on
from apps.dashboard.form_pages import Crumbs, form_page, posted, shown_once
from apps.notifications import actions, channels, queries
from apps.notifications.filters import DeliveryFilter
from apps.notifications.models import EVENTS, Channel, Kind
from controlplane.domain.errors import Forbidden, NotFound


class ChannelForm(forms.Form):
    """Holds only the fields that this kind of channel has, and that this user may set."""

    name = forms.CharField(max_length=100)
    team = forms.ModelChoiceField(Team.objects.none(), to_field_name="name", required=False, empty_label="All teams")
    url = forms.CharField(label="URL", max_length=channels.MAX_URL, help_text="Stored encrypted, and never shown.")
    recipients = forms.CharField(required=False, max_length=6000, help_text="Addresses, separated by commas.")
    to_approvers = forms.BooleanField(label="Send to the team's approvers and owners", required=False, initial=True)
    events = forms.MultipleChoiceField(
        choices=list(EVENTS.items()), widget=forms.CheckboxSelectMultiple, initial=list(EVENTS)
    )
    enabled = forms.BooleanField(required=False, initial=True)

    def __init__(self, data: Any, user: User, kind: str, channel: Channel | None = None) -> None:
        super().__init__(data)
        self.fields["url"].widget.attrs["autocomplete"] = "off"
        if channel:
            self.initial = {**forms.model_to_dict(channel), "recipients": ", ".join(channel.recipients)}
            self.fields["url"].required = False
            renewal = " Entering it again makes a new signing secret." if kind == Kind.WEBHOOK else ""
            self.fields["url"].help_text = f"Leave it empty to keep the stored one.{renewal}"
            del self.fields["team"]
        else:
            self._offer_teams(user)
        if kind != Kind.EMAIL:
            del self.fields["recipients"], self.fields["to_approvers"]
        if kind == Kind.EMAIL or not user.is_superuser:
            del self.fields["url"]

    def _offer_teams(self, user: User) -> None:
        field = self.fields["team"]
        assert isinstance(field, forms.ModelChoiceField)
        if not user.is_superuser:
            field.required, field.empty_label = True, None
        field.queryset = teams_of(user, Role.OWNER)

    def clean_recipients(self) -> list[str]:
        address = forms.EmailField(max_length=254)
        return [address.clean(each) for each in self.cleaned_data["recipients"].replace(",", " ").split()]


def _crumbs() -> Crumbs:
    return [(reverse("notifications"), "Notifications")]


def _log(request: PageRequest) -> dict[str, Any]:
    filters = DeliveryFilter(request.GET, queries.visible_deliveries(request.user))
    owned = set(teams_of(request.user, Role.OWNER).values_list("pk", flat=True))
    return {"filters": filters, "page": page_of(request, filters.qs), "owned": owned}


def overview(request: PageRequest) -> HttpResponse:
    context = _log(request)
    addable = [Kind.SLACK, Kind.WEBHOOK] if request.user.is_superuser else []
    if settings.EMAIL_HOST and (addable or context["owned"]):
        addable.insert(0, Kind.EMAIL)
    context |= {"channels": queries.visible_channels(request.user), "addable": addable}
    return render(request, "notifications/overview.html", {**context, "has_mail": bool(settings.EMAIL_HOST)})


def deliveries(request: PageRequest) -> HttpResponse:
    return live_part(request, "notifications/log.html", _log(request))


def _saved(request: PageRequest, channel: Channel, secret: str) -> HttpResponse:
    if secret:
        advice = "The receiver needs it to check the header X-Modelward-Signature."
        return shown_once(request, secret, title=f"Signing secret of {channel}", advice=advice, crumbs=_crumbs())
    messages.success(request, f"{channel} is saved.")
    return redirect("notifications")


def new_channel(request: PageRequest, kind: str) -> HttpResponse:
    if kind not in Kind.values:
        raise NotFound
    if kind != Kind.EMAIL:
        require_admin(request.user)
    elif not request.user.is_superuser and not teams_of(request.user, Role.OWNER).exists():
        raise Forbidden("Only a team's owner may add a channel.")
    form = ChannelForm(posted(request), request.user, kind)
    if form.is_valid():
        with refusals_on(form):
            return _saved(request, *channels.create_channel(actor=request.user, kind=kind, **form.cleaned_data))
    return form_page(request, form, f"New channel: {Kind(kind).label}", _crumbs(), submit="Add channel")


def edit_channel(request: PageRequest, channel_id: int) -> HttpResponse:
    channel = queries.get_channel(request.user, channel_id)
    channels.require_manager(request.user, channel.team)
    form, title = ChannelForm(posted(request), request.user, channel.kind, channel), f"Channel {channel}"
    if form.is_valid():
        with refusals_on(form):
            return _saved(request, *channels.update_channel(actor=request.user, channel=channel, **form.cleaned_data))
    return form_page(request, form, title, _crumbs(), intro=channel.get_kind_display())


@require_POST
def delete_channel(request: PageRequest, channel_id: int) -> HttpResponse:
    channels.delete_channel(actor=request.user, channel=queries.get_channel(request.user, channel_id))
    messages.success(request, "The channel is deleted.")
    return redirect("notifications")


@require_POST
def send_test(request: PageRequest, channel_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        actions.send_test(actor=request.user, channel=queries.get_channel(request.user, channel_id))
        messages.success(request, "The test is on its way. The delivery log shows how it went.")
    return redirect("notifications")


@require_POST
def retry(request: PageRequest, delivery_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        actions.retry_delivery(
            actor=request.user, delivery=one(queries.visible_deliveries(request.user), pk=delivery_id)
        )
    return redirect("notifications")


urlpatterns = [
    path("notifications/", overview, name="notifications"),
    path("notifications/deliveries/", deliveries, name="deliveries"),
    path("notifications/deliveries/<int:delivery_id>/retry/", retry, name="delivery-retry"),
    path("notifications/channels/new/<str:kind>/", new_channel, name="channel-new"),
    path("notifications/channels/<int:channel_id>/", edit_channel, name="channel-edit"),
    path("notifications/channels/<int:channel_id>/delete/", delete_channel, name="channel-delete"),
    path("notifications/channels/<int:channel_id>/test/", send_test, name="channel-test"),
]
