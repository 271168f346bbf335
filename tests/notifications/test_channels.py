import pytest

from apps.audit.models import AuditEvent
from apps.notifications.models import Channel


def path_of(answer, tail=""):
    return f"notifications/channels/{answer.data['id']}/{tail}"


def test_a_webhooks_url_and_secret_are_write_only(api, cast, client, add_channel):
    made = add_channel()
    client.force_login(cast.admin)
    readable = [
        api(cast.admin).get("notifications/channels/").content,
        api(cast.admin).patch(path_of(made), {"name": "renamed"}).content,
        client.get("/notifications/").content,
        client.get(f"/{path_of(made)}").content,
        list(Channel.objects.values()),
        list(AuditEvent.objects.values()),
    ]
    assert "private-path" not in str([made.data, readable])
    assert made.data["signing_secret"] not in str(readable)


def test_only_an_admin_sets_a_url_and_a_new_one_brings_a_new_secret(api, cast, add_channel, receiver):
    assert add_channel(by=cast.owner).status_code == 403
    made, change = add_channel(), {"url": f"{receiver.url}/other"}
    assert api(cast.owner).patch(path_of(made), change).status_code == 403
    assert api(cast.admin).patch(path_of(made), change).data["signing_secret"] not in (
        None,
        made.data["signing_secret"],
    )


def test_an_owner_manages_the_rest_and_a_change_keeps_what_it_does_not_name(api, cast, add_channel):
    made = add_channel(enabled=False)
    changed = api(cast.owner).patch(path_of(made), {"events": ["failed"]}).data
    assert (changed["events"], changed["enabled"], changed["name"]) == (["failed"], False, "alerts")
    assert api(cast.owner).delete(path_of(made)).status_code == 204
    assert AuditEvent.objects.filter(action__startswith="channel.", team="ml").count() == 3


@pytest.mark.parametrize(
    ("who", "team", "status"), [("approver", "ml", 403), ("outsider", "ml", 404), ("owner", None, 404)]
)
def test_others_cannot_touch_a_channel(api, cast, add_channel, who, team, status):
    made, client = add_channel(team=team), api(getattr(cast, who))
    answers = [client.patch(path_of(made), {}), client.post(path_of(made, "test/")), client.delete(path_of(made))]
    assert [answer.status_code for answer in answers] == [status] * 3
    assert client.get("notifications/channels/").data["count"] == (status == 403)


def test_owners_add_mail_channels_for_their_own_team_only(cast, add_channel, mail):
    assert [add_channel("email", cast.owner, team=team).status_code for team in ("ml", None, "other")] == [
        201,
        403,
        400,
    ]
    assert add_channel("email", cast.approver).status_code == 403


def test_mail_channels_need_a_mail_server(add_channel):
    assert "MODELWARD_SMTP_HOST" in add_channel("email").data["detail"]


@pytest.mark.parametrize(
    ("kind", "values", "field"),
    [
        ("slack", {"url": "ftp://receiver.invalid/"}, "url"),
        ("slack", {"url": "https://me:pw@receiver.invalid/"}, "url"),
        ("slack", {"recipients": ["a@example.com"]}, "recipients"),
        ("slack", {"events": []}, "events"),
        ("email", {"url": "https://receiver.invalid/"}, "url"),
        ("email", {"to_approvers": False}, "recipients"),
        ("email", {"recipients": ["a@example.com\nBcc: b@example.com"]}, "recipients.0"),
    ],
)
def test_bad_settings_are_refused_by_field(add_channel, settings, kind, values, field):
    settings.EMAIL_HOST = "mail.invalid"
    assert add_channel(kind, **values).data["errors"][0]["field"] == field
    assert not Channel.objects.exists()


def test_an_owners_form_has_no_url_and_ignores_one(cast, client, add_channel):
    made = add_channel()
    sealed = Channel.objects.get().credentials
    client.force_login(cast.owner)
    client.post(f"/{path_of(made)}", {"name": "mine", "events": ["drift"], "url": "https://receiver.invalid/"})
    assert Channel.objects.values_list("name", "credentials").get() == ("mine", sealed)


def test_an_edit_of_a_channel_is_audited_with_both_values(api, cast, add_channel):
    api(cast.owner).patch(f"notifications/channels/{add_channel().data['id']}/", {"enabled": False})
    assert AuditEvent.objects.get(action="channel.updated").detail["enabled"] == {"from": True, "to": False}
