"""When the operator looks at a resource again."""

from types import SimpleNamespace

import pytest

from controlplane.operator import controller
from controlplane.operator.agenda import Agenda
from controlplane.operator.reconciler import Result


def test_the_agenda_gives_a_namespace_to_one_worker_and_lets_a_fought_over_resource_rest():
    agenda = Agenda()
    for address in [("a", "one"), ("a", "two"), ("a", "one"), ("b", "one")]:
        agenda.add(address)

    assert [agenda.take(), agenda.take()] == [("a", "one"), ("b", "one")]
    agenda.add(("a", "one"), after=-60)
    agenda.finish(("a", "one"), rest=3600)
    assert agenda.take() == ("a", "two")
    agenda.close()
    assert agenda.take() is None


def test_a_fight_over_a_child_slows_down_and_is_forgotten_after_a_calm(monkeypatch):
    # Each look: its time, and whether it finds something to repair.
    looks = [*((second, True) for second in range(11)), (11, False), (12, True), (500, True)]
    turns, rests, now = iter(looks), [], SimpleNamespace()

    class Turns(Agenda):
        def take(self):
            now.seconds, now.repairs = next(turns, (None, None))
            return None if now.seconds is None else ("models", "demo")

        def finish(self, address, rest=0):
            rests.append(rest)

    look = SimpleNamespace(run=lambda memory: Result(is_synced=True, is_in_motion=False, has_repaired=now.repairs))
    monkeypatch.setattr(controller, "Agenda", Turns)
    monkeypatch.setattr(controller, "Reconciliation", lambda *_, **__: look)
    monkeypatch.setattr(controller, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    client = SimpleNamespace(get=lambda *_: {"metadata": {"uid": "1"}})

    controller.Controller(client, None, lambda: True)._work()

    assert rests == pytest.approx([0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 30, 30, 0, 30, 0.1])
