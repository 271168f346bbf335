"""A Celery worker in a process of its own, over a real Redis."""

import os
import sys
from pathlib import Path

import pytest
from django.db import connection

from controlplane.sandbox.process import Process
from tests.support.documents import answer, service


@pytest.fixture
def separate_worker(idle_site, redis_url, tmp_path):
    name = connection.settings_dict["NAME"]
    server = (
        os.environ["DATABASE_URL"].partition("?")[0].rpartition("/")[0]
        if connection.vendor == "postgresql"
        else "sqlite://"
    )
    variables = {
        "DATABASE_URL": f"{server}/{name}",
        "REDIS_URL": redis_url,
        "DJANGO_SETTINGS_MODULE": "controlplane.settings",
    }
    command = [sys.executable, "-m", "celery", "-A", "controlplane.worker", "worker", "--without-mingle"]
    worker = Process("worker", command, log=tmp_path / "worker.log", cwd=Path.cwd(), env={**os.environ, **variables})
    yield
    worker.stop()
    assert "Traceback" not in (tmp_path / "worker.log").read_text()


def test_it_applies_watches_and_reverts(idle_site, separate_worker):
    idle_site.wait_for_change(idle_site.propose(service()), outcome="healthy")
    idle_site.edit({"spec": {"replicas": 2}})
    idle_site.wait_for(sync="drifted")
    answer(idle_site.client.post(idle_site.route("drift/revert/")), 202)
    idle_site.wait_for()
    assert idle_site.live()["spec"]["replicas"] == 1
