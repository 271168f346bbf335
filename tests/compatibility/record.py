"""Records this release for later ones: `./run test tests/compatibility/record.py`. The suite does not run this file.

Run it when a release is cut, and never again for that version. It fails while any table would stay empty.
"""

import json
from datetime import timedelta

from django.utils import timezone

from apps.accounts import identities, invitations, teams
from apps.clusters.actions import update_cluster
from apps.metrics import metering
from apps.metrics.models import GpuDay
from apps.metrics.sources import set_source
from apps.notifications import channels
from apps.operations import backups, counting
from apps.operations.restores import holds, noticing
from controlplane.domain.claims import Claims
from controlplane.version import VERSION
from controlplane.worker import embedded_worker
from tests.compatibility.releases import ALWAYS_EMPTY, FOLDER, KEY, WEBHOOK, present_schema, rows_in
from tests.support.documents import answer, approve, gpus, preset, service
from tests.support.live import server_patch

_PROSE = ("description", "summary")
WEEKLY = {"reason": "Backups", "weekdays": ["sun"], "start_time": "01:00", "end_time": "01:01"}
PRICES = {"currency": "EUR", "gpu_hour_price": "2.5", "idle_days": 7}


def test_record_the_schema():
    (FOLDER / VERSION).mkdir(parents=True, exist_ok=True)
    (FOLDER / VERSION / "openapi.json").write_text(json.dumps(_without_prose(present_schema()), indent=1) + "\n")


def test_record_the_stored_data(settings, open_site, staging, cast, api):
    settings.ENCRYPTION_KEYS = [KEY]
    site, admin = open_site(staging), api(cast.admin)
    _add_people(cast, admin)
    with embedded_worker("recording"):
        _run_services(site)
    _leave_work_waiting(site, cast, api)
    _count_gpus(site, cast, admin)
    noticing.declare_restore("An admin has marked the database as restored.")
    holds.compare_batch(site.cluster.pk)
    holds.take_census(site.cluster.pk)
    counting.store()
    # The file must not lead to a port of whichever machine reads it.
    update_cluster(actor=cast.admin, cluster=site.cluster, server="https://staging.invalid", token="recorded")

    backup = FOLDER / VERSION / "backup.jsonl.gz"
    with backup.open("wb") as file:
        backups.back_up(file)
    assert {model for model, rows in rows_in(backup).items() if not rows} == ALWAYS_EMPTY


def _add_people(cast, admin):
    identities.map_group(actor=cast.admin, group="ml-team", team=cast.ml, role="viewer")
    identities.user_for(Claims("https://id.invalid", "1", "single-sign-on", "sso@example.com", frozenset(["ml-team"])))
    invitations.invite(actor=cast.admin, team=cast.ml, role="viewer", note="Für die Neue")
    teams.set_robot(actor=cast.admin, team=cast.ml, name="ci", role="editor")
    answer(admin.post("users/viewer/password-link/"), 201)


def _run_services(site):
    site.deploy(preset(deployment={"replicas": 1}) + service(preset="shared") + service("gone"))
    site.wait_for()
    image = {"image": "tensorflow/serving:2.18.0"}
    verified = site.deploy(service(preset="shared", deployment=image, verification={"soak": "30s"}))
    site.wait_for()
    site.deploy(service("large", deployment=gpus(1)))
    site.wait_for_change(answer(site.client.delete(site.route(name="gone")), 202))
    site.edit(server_patch(image="tensorflow/serving:2.17.0"))
    site.wait_for(sync="drifted")
    answer(site.client.post(site.route("drift/hold/"), {"minutes": 5}), 202)
    answer(site.client.post(f"changes/{verified['id']}/comments/", {"text": "Größer ist besser 🙂"}), 201)
    site.wait_for("large", sync="in_sync")


def _leave_work_waiting(site, cast, api):
    admin, environment = api(cast.admin), f"environments/{site.environment}/"
    channels.create_channel(
        actor=cast.admin, team=cast.ml, kind="webhook", name="hook", events=["review_requested"], url=WEBHOOK
    )
    answer(admin.patch(environment, {"approvals_required": 2}))
    answer(admin.post(f"{environment}freezes/", WEEKLY), 201)
    body = {"manifest": service("waiting"), "clusters": [site.cluster.name], "namespace": site.name}
    approve(api(cast.approver), answer(site.client.post("changes/", body, HTTP_IDEMPOTENCY_KEY="build-1"), 201))
    answer(site.client.post("changes/", body, HTTP_PREFER="respond-async"), 202)


def _count_gpus(site, cast, admin):
    answer(admin.put("capacity/settings/", {**PRICES, "cluster_prices": {site.cluster.name: "1.2345"}}))
    set_source(actor=cast.admin, cluster=site.cluster, url="https://prometheus.invalid", token="recorded")
    for minutes in (2, 4):
        metering.count_gpu_time(timezone.now() + timedelta(minutes=minutes))
    assert GpuDay.objects.exists()


def _without_prose(value):
    """A field that is itself called `description` or `summary` is an object, and stays."""
    if isinstance(value, dict):
        kept = {key: each for key, each in value.items() if not (key in _PROSE and isinstance(each, str))}
        return {key: _without_prose(each) for key, each in kept.items()}
    return [_without_prose(each) for each in value] if isinstance(value, list) else value
