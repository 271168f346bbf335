"""Revert, adopt, hold and heal."""

import json
from datetime import timedelta

from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.drift.models import DriftEpisode, Healing
from controlplane.domain import healing
from tests.support.documents import answer, service
from tests.support.live import server_of, server_patch
from tests.support.waiting import wait_for

HEALING = {"drift": {"policy": "heal"}}


def replicas(site):
    return site.live()["spec"]["replicas"]


def test_drift_is_reported_with_both_values_and_left_alone_until_reverted(site):
    site.deploy(service())
    site.edit({"spec": {"replicas": 3}})
    site.wait_for(sync="drifted")

    (difference,) = site.drift()["differences"]
    assert difference.pop("at")
    assert difference == {
        "kind": "Deployment",
        "name": "resnet",
        "path": "spec.replicas",
        "desired": 1,
        "live": 3,
        "manager": "kubectl-edit",
    }
    site.check_again()
    assert replicas(site) == 3

    answer(site.client.post(site.route("drift/revert/")), 202)
    site.wait_for()
    assert (replicas(site), site.drift()["differences"]) == (1, [])
    (episode,) = answer(site.client.get(site.route("drift/history/")))["results"]
    assert (episode["ending"], episode["differences"][0]["live"]) == ("reverted", 3)


def test_adopting_writes_the_live_values_into_the_document_and_restarts_nothing(site, shell):
    site.deploy(service().replace("spec:", "# the owner's remark\nspec:"))
    shell("kubectl set env deploy/resnet DEBUG=1; kubectl set resources deploy/resnet --limits=memory=1Gi")
    shell("kubectl scale deploy/resnet --replicas=2; kubectl annotate svc/resnet team=ml")
    wait_for(lambda: len(site.drift()["differences"]) == 4, "all four differences")
    template = site.live()["spec"]["template"]

    change = answer(site.client.post(site.route("drift/adopt/")), 201)
    site.wait_for_change(change, outcome="healthy")

    assert (site.wait_for()["revision"], change["items"][0]["restarts"]) == (2, False)
    assert site.live()["spec"]["template"] == template
    stored = answer(site.client.get(site.route()))
    assert "# the owner's remark" in stored["document"]
    assert stored["effective_spec"]["deployment"]["env"] == [{"name": "DEBUG", "value": "1"}]
    assert stored["effective_spec"]["patches"] == [
        {"kind": "Service", "patch": {"metadata": {"annotations": {"team": "ml"}}}}
    ]
    assert answer(site.client.post(site.route("drift/adopt/")), 409)["code"] == "no_drift"


def test_adopting_passes_the_pod_policy_like_any_change(site):
    site.deploy(service())
    site.edit({"spec": {"template": {"spec": {"hostPID": True}}}})
    site.wait_for(sync="drifted")
    assert "hostPID" in answer(site.client.post(site.route("drift/adopt/")), 400)["detail"]


def test_a_credential_typed_into_a_live_object_is_stored_and_shown_nowhere(site):
    site.deploy(service(deployment={"env": [{"name": "MODE", "value": "a"}]}))
    args = [*server_of(site.live())["args"], "--api-key", "open-sesame-2"]
    site.edit(server_patch(env=[{"name": "HF_TOKEN", "value": "open-sesame-1"}], args=args))
    site.wait_for(sync="drifted")

    refusal = answer(site.client.post(site.route("drift/adopt/")), 400)

    assert {each["field"].rpartition(".")[2] for each in refusal["errors"]} == {"args", "env[HF_TOKEN]"}
    stored = [*DriftEpisode.objects.values_list("differences"), *AuditEvent.objects.values_list("detail")]
    everything = json.dumps([site.drift(), refusal, stored])
    assert "HF_TOKEN" in everything
    assert "open-sesame" not in everything


def test_heal_reverts_by_itself_but_not_during_a_hold(site):
    site.deploy(service(**HEALING))
    site.edit(server_patch(env=[{"name": "DEBUG", "value": "1"}]))
    wait_for(lambda: DriftEpisode.objects.filter(ending="healed").exists(), "the heal")
    assert "env" not in server_of(site.live())

    held = answer(site.client.post(site.route("drift/hold/"), {"minutes": 120}), 202)
    site.edit({"spec": {"replicas": 3}})
    site.wait_for(sync="drifted")
    site.check_again()
    assert (held["held_by"], replicas(site), site.services()["resnet"]["sync"]) == ("editor", 3, "drifted")

    Healing.objects.update(held_until=timezone.now() + timedelta(seconds=1))
    site.check_again()
    wait_for(lambda: replicas(site) == 1, "the heal after the hold")


def test_heal_gives_up_a_fight_and_names_the_other_writer(site, monkeypatch):
    monkeypatch.setattr(healing, "MAX_STREAK", 2)
    site.deploy(service(**HEALING))

    def fight():
        if replicas(site) == 1:
            site.edit({"spec": {"replicas": 0}}, manager="night-scaler")
        return site.drift()["healing_stopped"]

    assert "night-scaler" in wait_for(fight, "healing to stop")
    site.check_again()
    assert replicas(site) == 0
    assert AuditEvent.objects.filter(action="service.reverted").count() == 2

    answer(site.client.post(site.route("drift/revert/")), 202)
    site.wait_for()
    assert site.drift()["healing_stopped"] is None


def test_an_ignored_field_survives_a_later_change_unless_that_change_sets_it(site):
    ignoring = {"drift": {"ignore": [{"path": "spec.replicas"}]}}
    site.deploy(service(**ignoring))
    site.edit({"spec": {"replicas": 3}})

    site.deploy(service(deployment={"image": "tensorflow/serving:2.19.0"}, **ignoring))
    assert replicas(site) == 3

    site.deploy(service(deployment={"replicas": 2}, **ignoring))
    assert replicas(site) == 2


def test_a_namesake_from_someone_else_is_drift_that_revert_will_not_overwrite(site, shell):
    site.deploy(service())
    shell("kubectl delete svc/resnet; kubectl create service clusterip resnet --tcp=80")
    wait_for(lambda: "someone else" in str(site.drift()["differences"]), "the namesake to be seen")

    answer(site.client.post(site.route("drift/revert/")), 202)

    wait_for(lambda: "leaves it alone" in (site.wait_for(sync="drifted")["sync_reason"] or ""), "the refusal")
    assert site.live("Service")["spec"]["ports"][0]["port"] == 80


def test_dropping_an_ignore_rule_brings_the_field_back_to_the_document(site):
    site.deploy(service(drift={"ignore": [{"path": "spec.replicas"}]}))
    site.edit({"spec": {"replicas": 3}})
    site.check_again()
    site.deploy(service())
    assert replicas(site) == 1
