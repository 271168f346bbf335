"""A worker that is killed at each step of a release, and started again."""

import os
import signal
from importlib import import_module
from pathlib import Path

import pytest
from django.utils import timezone

from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_postgres

# The worker dies when one of these has returned, its transaction still open; or, marked False, just before the call.
POINTS = {
    ("apps.releases.release", "_release"): True,
    ("apps.delivery.batches", "write_back"): False,
    ("apps.releases.outcomes", "refresh"): True,
    ("apps.releases.verification.phases", "_begin"): True,
    ("apps.releases.verification.looks", "begin_soak"): True,
    ("apps.releases.verification.looks", "_note"): False,
    ("apps.releases.verification.automatic_rollback", "begin"): True,
    ("apps.releases.verification.automatic_rollback", "note_landing"): True,
    ("apps.releases.waves", "notify"): True,
}


def work_until_a_new_point(graves):
    """Each point kills once for each number of revisions, so a delivery is cut short for the rollback too."""
    from apps.configs.models import Revision
    from tests.support.worker_process import work

    def arm(module, name, is_after):
        real = getattr(module, name)

        def die_once():
            if not (grave := Path(graves) / f"{name}-{Revision.objects.count()}").exists():
                grave.touch()
                os.kill(os.getpid(), signal.SIGKILL)

        def armed(*arguments, **options):
            if not is_after:
                die_once()
            result = real(*arguments, **options)
            die_once()
            return result

        setattr(module, name, armed)

    for (module, name), is_after in POINTS.items():
        arm(import_module(module), name, is_after)
    work("mortal")


def test_a_death_at_every_step_ends_as_an_undisturbed_release_does(site, worker, cast, forks, prometheus, tmp_path):
    from apps.changes.models import Change, Verification
    from apps.configs.models import Service, ServiceStatus
    from apps.delivery.models import Delivery
    from apps.metrics.sources import set_source
    from tests.metrics.series import Target
    from tests.support.documents import reread, service
    from tests.verification.releases import MARK, assert_rolled_back_once, audited, listen, settled, told

    listen(cast.ml)
    set_source(actor=cast.admin, cluster=site.cluster, url=prometheus.url, scrape_interval=2)
    settled(site.client, site.propose(service("before") + service("bad") + service("after")))
    worker.close()
    labels = {"namespace": site.name, "pod": "bad-a", "modelward_dev_service": "bad", "modelward_dev_role": "server"}
    pod = Target(prometheus, labels, since=-20, until=400, every=2).gauge("up", 1)
    pod.counter(":tensorflow:serving:request_count", 10, model_name="bad", status="INTERNAL")
    rules, edit = {"soak": "10s", "rollback": True}, {"deployment": {"env": [{"name": "MODE", "value": MARK}]}}
    documents = service("before", **edit) + service("bad", verification=rules, **edit) + service("after", **edit)
    change = site.propose(documents, wave_size=1)
    processes = []

    def has_ended():
        if not processes or not processes[-1].is_alive():
            # Only to spare the test the wait for the dead worker's claims to run out.
            Delivery.objects.exclude(lease="").update(lease_expires_at=timezone.now())
            Verification.objects.update(claimed_until=None)
            ServiceStatus.objects.update(check_due_at=timezone.now())
            processes.append(forks.Process(target=work_until_a_new_point, args=(str(tmp_path),), daemon=True))
            processes[-1].start()
        return Change.objects.filter(pk=change["id"], outcome="rolled_back", gates__paused_at__isnull=False).exists()

    try:
        wait_for(has_ended, "the release to end", timeout=300)
    finally:
        processes[-1].kill()
        processes[-1].join()

    ended = reread(site.client, change)
    graves = [each.name.rpartition("-")[0] for each in tmp_path.iterdir()]
    assert set(graves) >= {name for _, name in POINTS}
    assert graves.count("write_back") >= 3
    assert {each.exitcode for each in processes} == {-signal.SIGKILL}
    assert_rolled_back_once(site, ended, "bad")
    assert ended["rollout"]["state"] == "stopped"
    assert [item["outcome"] for item in ended["items"]] == ["healthy", "rolled_back", None]
    assert dict(Service.objects.values_list("name", "generation")) == {"before": 2, "bad": 3, "after": 1}
    assert len(audited("change.stopped")) == len(told("stopped")) == len(told("verdict")) == 1
