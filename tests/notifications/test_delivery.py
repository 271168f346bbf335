import contextlib
import json
import threading

import pytest
from celery.contrib.testing.worker import start_worker
from django.db import transaction
from django.utils import timezone

from apps.accounts.models import User
from apps.notifications import tasks
from apps.notifications.actions import notify
from apps.notifications.models import Delivery
from controlplane.celery import app
from controlplane.clients import webhooks
from controlplane.domain.notices import MAX_ATTEMPTS, Undelivered
from tests.support.manual import example


def announce(*teams, event="failed", title="iris failed", text="The image is missing."):
    notify(event, teams, title=title, text=text, path="/changes/7/")


def let_time_pass():
    Delivery.objects.update(due_at=timezone.now(), queued_until=timezone.now())


def log(api, user, query=""):
    return api(user).get(f"notifications/deliveries/?{query}").data["results"]


def test_a_signed_webhook_can_be_verified_by_its_receiver(cast, add_channel, receiver, work):
    secret = add_channel().data["signing_secret"]
    announce(cast.ml)
    work()
    [request] = receiver.got
    names = {}
    exec(example("docs/notifications.md", "def is_genuine"), names)
    assert request.path == "/hook/private-path"
    assert names["is_genuine"](secret, request.headers, request.body)
    assert not names["is_genuine"](secret, request.headers, request.body + b" ")
    body = json.loads(request.body)
    assert set(body) == set(json.loads(example("docs/notifications.md", '"event": "failed"')))
    assert (body["event"], body["title"], body["url"]) == ("failed", "iris failed", "http://127.0.0.1:8000/changes/7/")


@pytest.mark.django_db(transaction=True)
def test_the_sweep_reaches_a_real_worker(cast, add_channel, receiver):
    arrived = threading.Event()
    receiver.answer = lambda handler: (handler.send_response(204), handler.end_headers(), arrived.set())
    add_channel()
    announce(cast.ml)
    with start_worker(app, perform_ping_check=False, shutdown_timeout=60):
        tasks.sweep()
        assert arrived.wait(60)
    assert Delivery.objects.get().state == "sent"


def test_each_channel_hears_only_its_events_and_learns_only_its_team(cast, add_channel, receiver, work):
    for name, values in {
        "ml": {},
        "site": {"team": None},
        "drift": {"events": ["drift"]},
        "off": {"enabled": False},
    }.items():
        add_channel(url=f"{receiver.url}/{name}", **values)
    announce(cast.ml, cast.other)
    announce(cast.other)
    work()
    heard = sorted((request.path, json.loads(request.body)["teams"]) for request in receiver.got)
    assert heard == [("/ml", ["ml"]), ("/site", ["ml", "other"]), ("/site", ["other"])]


def test_what_was_rolled_back_is_not_announced(cast, add_channel):
    add_channel()
    with transaction.atomic():
        announce(cast.ml)
        assert Delivery.objects.exists()
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_peoples_words_stay_text_in_slack_and_secrets_stay_out(cast, add_channel, receiver, work):
    add_channel("slack")
    announce(cast.ml, title="<!channel> @here [a](b) & HF_TOKEN=abc123", text="--api-key abc123 \0" + "&" * 9000)
    work()
    message = json.loads(receiver.got[0].body)
    words = message["blocks"][0]["text"]
    assert (words["type"], len(words["text"])) == ("plain_text", 3000)
    assert words["text"].startswith("&lt;!channel&gt; @here [a](b) &amp; HF_TOKEN=[redacted]\n--api-key [redacted]")
    assert not [mark for mark in ("<!", "@here", "](", "abc123") if mark in message["text"]]


def test_a_failure_is_retried_later_with_the_same_id(api, cast, add_channel, receiver, work):
    add_channel()
    receiver.status = 503
    announce(cast.ml)
    work()
    work()
    [entry] = log(api, cast.viewer)
    assert (entry["state"], entry["attempts"], entry["error"]) == ("pending", 1, "The receiver answered HTTP 503.")
    receiver.status = 200
    let_time_pass()
    work()
    assert [(entry["state"], entry["error"]) for entry in log(api, cast.viewer)] == [("sent", "")]
    assert receiver.got[0].body == receiver.got[1].body


def test_retries_end_and_an_owner_can_start_them_again(api, cast, add_channel, receiver, work):
    add_channel()
    receiver.status = 429
    announce(cast.ml)
    for _ in range(MAX_ATTEMPTS + 1):
        work()
        let_time_pass()
    [entry] = log(api, cast.owner, "state=failed")
    assert len(receiver.got) == entry["attempts"] == MAX_ATTEMPTS
    answers = [
        api(user).post(f"notifications/deliveries/{entry['id']}/retry/") for user in (cast.outsider, cast.editor)
    ]
    answers += [api(cast.owner).post(f"notifications/deliveries/{entry['id']}/retry/") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [404, 403, 202, 409]
    assert log(api, cast.outsider) == []


@pytest.mark.parametrize("status", [307, 404])
def test_a_redirect_or_refusal_is_final_and_its_words_are_not_echoed(api, cast, add_channel, receiver, work, status):
    add_channel()
    receiver.status = status
    announce(cast.ml)
    work()
    [entry] = log(api, cast.admin)
    assert (entry["state"], len(receiver.got)) == ("failed", 1)
    assert str(status) in entry["error"]
    assert "private" not in entry["error"]


def test_a_receiver_outside_the_allowed_networks_is_not_called(cast, add_channel, receiver, work, settings):
    add_channel()
    settings.ALLOWED_NETWORKS = ("192.0.2.0/24",)
    announce(cast.ml)
    work()
    assert "MODELWARD_ALLOWED_NETWORKS" in Delivery.objects.get(state="failed").error
    assert not receiver.got


def endless(start):
    def answer(handler):
        with contextlib.suppress(OSError):
            handler.wfile.write(start)
            while not threading.Event().wait(0.01):
                handler.wfile.write(b"0")

    return answer


def test_a_receiver_that_never_finishes_cannot_hold_a_worker(receiver, monkeypatch):
    receiver.answer = endless(b"HTTP/1.1 200 OK\r\n\r\n")
    webhooks.post(receiver.url, b"{}", {}, ())
    monkeypatch.setattr(webhooks, "TIMEOUT", 0.2)
    receiver.answer = endless(b"HTTP/")
    with pytest.raises(Undelivered, match="in time"):
        webhooks.post(receiver.url, b"{}", {}, ())


def test_an_https_url_is_never_called_in_clear(receiver):
    with pytest.raises(Undelivered):
        webhooks.post(receiver.url.replace("http", "https"), b"{}", {}, ())
    assert not receiver.got


def test_a_repeated_message_sends_once_and_a_lost_one_is_sent_again(cast, add_channel, receiver, queued):
    add_channel()
    announce(cast.ml)
    tasks.sweep()
    tasks.sweep()
    assert len(queued) == 1
    let_time_pass()
    tasks.sweep()
    assert len(queued) == 2
    for batch in queued:
        tasks.deliver(batch)
    assert len(receiver.got) == 1


def test_a_worker_that_dies_while_sending_loses_nothing(cast, add_channel, receiver, work, monkeypatch):
    def die(delivery):
        raise SystemExit

    add_channel()
    announce(cast.ml)
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "send", die)
        with pytest.raises(SystemExit):
            work()
    tasks.deliver([Delivery.objects.get().pk])
    assert not receiver.got
    let_time_pass()
    work()
    assert Delivery.objects.get().state == "sent"


def test_failing_receivers_get_few_threads_and_one_try_each(cast, add_channel, receiver, queued, work):
    for _ in range(tasks.MAX_LANES + 1):
        add_channel()
    receiver.status = 500
    for _ in range(3):
        announce(cast.ml)
    tasks.sweep()
    tasks.sweep()
    assert len(queued) == tasks.MAX_LANES
    work()
    work()
    assert len(receiver.got) == tasks.MAX_LANES + 1


def test_an_idle_sweep_is_one_query(db, django_assert_num_queries):
    with django_assert_num_queries(1):
        tasks.sweep()


def test_a_deleted_channel_gets_nothing_more(api, cast, add_channel, receiver, work):
    made = add_channel()
    announce(cast.ml)
    api(cast.owner).delete(f"notifications/channels/{made.data['id']}/")
    work()
    assert [entry["error"] for entry in log(api, cast.owner)] == ["The channel was deleted."]
    assert not receiver.got


def test_the_test_button_gives_a_verdict_at_once(api, cast, add_channel, receiver, work):
    receiver.status = 500
    answer = api(cast.owner).post(f"notifications/channels/{add_channel(enabled=False).data['id']}/test/")
    work()
    assert answer.data["deliveries"][0]["id"] == log(api, cast.owner, "state=failed&event=test")[0]["id"]


@pytest.fixture
def addresses(cast):
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user}@example.com", is_active=user != cast.second_approver)


def test_mail_reaches_the_teams_active_approvers_once_each(cast, addresses, mail, add_channel, work):
    add_channel("email", recipients=["list@example.com", "owner@example.com"])
    announce(cast.ml, event="review_requested")
    work()
    assert mail.recipients == ["approver@example.com", "list@example.com", "owner@example.com"]
    assert mail.got[0][1].get_content().splitlines()[-1] == "http://127.0.0.1:8000/changes/7/"


def test_an_emergency_reaches_the_approvers_with_no_channel(cast, addresses, mail, work):
    announce(cast.ml, event="applied")
    announce(cast.ml, event="emergency")
    work()
    assert mail.recipients == ["approver@example.com", "owner@example.com"]


def test_peoples_words_stay_text_in_mail_headers(cast, mail, add_channel, work):
    add_channel("email", recipients=["list@example.com"])
    announce(cast.ml, title="größer\r\nBcc: thief@example.com =?utf-8?q?=0A?=")
    work()
    [(recipients, message)] = mail.got
    assert (recipients, message["Bcc"]) == (["list@example.com"], None)
    assert message["Subject"].strip() == "[Modelward] größer Bcc: thief@example.com = ?utf-8?q?=0A?="


def test_one_refused_address_does_not_stop_the_others(cast, mail, add_channel, work):
    mail.refusals = {"gone@example.com": "550 private words", "full@example.com": "452 private words"}
    add_channel("email", recipients=["gone@example.com", "here@example.com", "full@example.com"])
    announce(cast.ml)
    work()
    assert list(Delivery.objects.order_by("id").values_list("state", "error")) == [
        ("failed", "The mail server refused the address (SMTP 550)."),
        ("sent", ""),
        ("pending", "The mail server refused the address (SMTP 452)."),
    ]


def test_mail_is_not_sent_in_clear_when_the_server_offers_no_tls(cast, mail, add_channel, work, settings):
    settings.EMAIL_USE_TLS = True
    add_channel("email", recipients=["list@example.com"])
    announce(cast.ml)
    work()
    assert "TLS" in Delivery.objects.get(state="pending").error
    assert not mail.got
