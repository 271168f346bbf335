"""Every release's data passes through today's migrations, and then works. They were recorded on SQLite."""

import pytest
from django.apps import apps
from django.test import Client

from apps.accounts.models import User
from apps.accounts.sealing import unseal
from apps.audit.models import AuditEvent
from apps.changes.models import Change
from apps.clusters.models import Cluster
from apps.configs.models import Service
from apps.notifications.models import Channel
from apps.operations import backups
from controlplane.domain.backup_file import Reader
from tests.compatibility.releases import KEY, RELEASES, WEBHOOK, rows_in
from tests.support.cast import PASSWORD
from tests.support.documents import answer, approve, propose


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_backup_restores_and_works(transactional_db, settings, api, release):
    settings.ENCRYPTION_KEYS, recorded = [KEY], rows_in(release / "backup.jsonl.gz")
    with (release / "backup.jsonl.gz").open("rb") as file:
        backups.restore(Reader(file), replace=True, forget_lost=False)
    Cluster.objects.update(reachable=False)

    for model in apps.get_models():
        assert model._base_manager.count() >= len(recorded.get(model._meta.label_lower, [])), model
    first = recorded["audit.auditevent"][0]
    assert str(AuditEvent.objects.get(pk=first["id"]).at) == first["at"]
    assert unseal(Channel.objects.get().credentials)["url"] == WEBHOOK
    people = {user.username: user for user in User.objects.all()}
    assert people["editor"].check_password(PASSWORD)

    browser, editor = Client(), api(people["editor"])
    browser.force_login(people["admin"])
    services = list(Service.objects.filter(deleted_at=None))
    pages = [each.get_absolute_url() for each in (*services, *Change.objects.all())]
    pages += [f"{each.get_absolute_url()}{tab}/" for each in services for tab in ("drift", "timeline")]
    for page in (
        "/services/",
        "/changes/",
        "/presets/",
        "/capacity/",
        "/audit/",
        "/notifications/",
        "/restore/",
        *pages,
    ):
        assert browser.get(page).status_code == 200, page

    # An upgrade must not turn an unchanged document into a change, or keep an old one from landing.
    for each in services:
        place = {"clusters": [each.namespace.cluster.name], "namespace": each.namespace.name}
        assert propose(editor, each.rendering.document, status=200, **place)["id"] is None
    (waiting,) = answer(editor.get("changes/", {"state": "pending"}))["results"]
    answer(api(people["admin"]).post(f"restore/changes/{waiting['id']}/resume/"))
    approved = approve(api(people["second_approver"]), answer(editor.get(f"changes/{waiting['id']}/")))
    assert approved["state"] in ("applying", "approved")
    assert len(approved["approvals"]) == 2
    resnet = next(each for each in services if each.name == "resnet")
    rollback = answer(editor.post(f"services/{resnet.pk}/rollback/", {"revision": 1}), 201)
    assert rollback["id"] > max(row["id"] for row in recorded["changes.change"])
