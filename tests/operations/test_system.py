"""What a site admin sees of Modelward itself, and the backup that they may download."""

import io

from apps.accounts.models import User
from apps.audit.models import AuditEvent
from apps.clusters.models import Cluster
from apps.drift.leases import renew, take_share
from apps.operations import backups
from controlplane.domain.backup_file import Reader
from tests.support.documents import propose, service


def test_the_system_page_and_route_show_workers_backlog_and_settings(cast, places, api, client, settings):
    settings.KEEP_DRIFT_DAYS, settings.METRICS_TOKEN = 7, "the-metrics-token"
    propose(api(cast.editor), service("resnet", "models"), ["staging"])
    Cluster.objects.update(reachable=True)
    renew("first")
    take_share("first")

    system = api(cast.admin).get("system/").json()

    assert system["workers"] == [{"name": "first", "clusters": ["production", "staging"]}]
    assert {queue["name"]: queue["length"] for queue in system["queues"]}["deliveries"] == 1
    assert (system["retention"]["drift_days"], system["retention"]["audit_days"]) == (7, None)
    client.force_login(cast.admin)
    page = client.get("/system/").text
    assert "Watches production, staging" in page
    assert "the-metrics-token" not in page + str(system)


def test_a_downloaded_backup_restores_all_but_the_passwords(transactional_db, cast, places, api, client):
    client.force_login(cast.admin)
    assert "attachment" in client.post("/system/backup/").headers["Content-Disposition"]
    backup = api(cast.admin).post("system/backup/").getvalue()
    assert [event.actor for event in AuditEvent.objects.filter(action="backup.made")] == ["admin", "admin"]
    assert api(cast.admin).get("system/").json()["backed_up_at"]
    assert User.objects.get(username="admin").has_usable_password()

    backups.restore(Reader(io.BufferedReader(io.BytesIO(backup))), replace=True, forget_lost=False)

    assert {user.password for user in User.objects.all()} == {"!"}
    assert api(cast.editor).get("clusters/").json()["count"] == 2
