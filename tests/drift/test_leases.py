"""How workers share clusters."""

import pytest
from django.db.models import F

from apps.clusters.models import Cluster
from apps.drift.leases import LEASE, live_workers, renew, resign, take_share
from apps.drift.models import WatchLease, Worker


@pytest.fixture
def clusters(db):
    return {Cluster.objects.create(name=f"c{number}", server=f"https://c{number}.invalid").pk for number in range(5)}


def rounds(*names):
    """Each worker's clusters, once all have had time to give up and to take."""
    for _ in range(3):
        for name in names:
            renew(name)
        shares = [take_share(name) for name in names]
    return shares


def fall_silent(name):
    Worker.objects.filter(name=name).update(seen_at=F("seen_at") - LEASE * 2)
    WatchLease.objects.filter(holder=name).update(expires_at=F("expires_at") - LEASE * 2)


def test_a_new_worker_gets_its_share(clusters):
    assert rounds("a") == [clusters]
    first, second = rounds("a", "b")
    assert (len(first), len(second)) == (3, 2)
    assert first | second == clusters


def test_nothing_moves_once_the_shares_are_even(clusters):
    assert rounds("a", "b", "c") == rounds("c", "b", "a")[::-1]


def test_a_silent_workers_clusters_go_to_the_others_and_it_cannot_take_them_by_force(clusters):
    rounds("a", "b")
    fall_silent("a")
    assert rounds("b") == [clusters]
    assert [worker.name for worker in live_workers()] == ["b"]
    renew("a")
    assert take_share("a") == set()


def test_a_worker_that_stops_hands_over_at_once(clusters):
    rounds("a", "b")
    resign("a")
    assert take_share("b") == clusters
