"""The `worker` fixture: embedded on SQLite, and on PostgreSQL as in production, two processes over a real Redis."""

import multiprocessing.forkserver
import os
from contextlib import ExitStack, contextmanager
from unittest import mock

import pytest
from django.db import connection

from controlplane.sandbox import Redis
from tests.support.pace import hurry
from tests.support.waiting import wait_for

NAMES = ("first", "second")
# What these fixtures change would not reach another process.
IN_PROCESS_ONLY = {"monkeypatch", "settings"}


def pytest_collection_finish():
    hurry()


@pytest.fixture
def redis_url(tmp_path):
    with Redis(tmp_path / "redis") as server:
        yield server.url


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def forks(broker, django_db_setup):
    """Makes processes that have Modelward loaded already, which saves seconds for each."""
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL")
    server = os.environ["DATABASE_URL"].partition("?")[0].rpartition("/")[0]
    variables = {
        "DATABASE_URL": f"{server}/{connection.settings_dict['NAME']}",
        "REDIS_URL": broker.url,
        "DJANGO_SETTINGS_MODULE": "controlplane.settings",
    }
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "tests.support.worker_process"])
    with mock.patch.dict(os.environ, variables):
        multiprocessing.forkserver.ensure_running()
    return context


def _work(name):
    from tests.support.worker_process import work

    work(name)


@contextmanager
def _sending_to(url):
    from controlplane.celery import app

    def switch(to):
        app.conf.broker_write_url = to
        app._pool = app.amqp._producer_pool = None

    switch(url)
    try:
        yield
    finally:
        switch(None)


@contextmanager
def _separate_workers(forks, broker):
    from apps.drift.leases import live_workers, resign

    broker.flush()
    processes = [forks.Process(target=_work, args=(name,), daemon=True) for name in NAMES]
    for process in processes:
        process.start()
    try:
        wait_for(lambda: live_workers().count() == len(NAMES), "both workers")
        with _sending_to(broker.url):
            yield
        assert all(process.is_alive() for process in processes)
    finally:
        for name, process in zip(NAMES, processes, strict=True):
            process.kill()
            process.join()
            resign(name)


@pytest.fixture
def worker(transactional_db, request):
    """The real Celery worker with its watches. `worker.close()` stops it."""
    from controlplane.worker import embedded_worker

    with ExitStack() as stack:
        if connection.vendor == "postgresql" and not IN_PROCESS_ONLY & set(request.fixturenames):
            stack.enter_context(_separate_workers(*map(request.getfixturevalue, ("forks", "broker"))))
        else:
            stack.enter_context(embedded_worker("tests"))
        yield stack
