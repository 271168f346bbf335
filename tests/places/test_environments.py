import pytest

from apps.audit.models import AuditEvent
from apps.changes.models import Change, Gate
from apps.clusters.models import Environment

RULES = {
    "approvals_required": 2,
    "approval_expiry_hours": 24,
    "second_team": "other",
    "second_team_above_gpus": 8,
    "emergency_role": "owner",
    "rollback_without_approval": True,
    "follows": None,
    "requires_pass": False,
    "verification": None,
}


def test_an_environment_needs_one_approval_unless_told_otherwise(admin):
    assert admin.post("environments/", {"name": "live"}).json()["approvals_required"] == 1
    assert admin.post("environments/", {"name": "live"}).status_code == 409


def test_every_rule_is_stored_and_a_change_is_audited_with_both_values(admin):
    assert admin.post("environments/", {"name": "live", **RULES}).json() == {"name": "live", **RULES, "frozen": None}
    changed = admin.patch("environments/live/", {"second_team": None}).json()
    assert (changed["approvals_required"], changed["second_team_above_gpus"]) == (2, None)
    assert AuditEvent.objects.first().detail["second_team"] == {"from": "other", "to": None}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"approvals_required": -1}, "approvals_required"),
        ({"approvals_required": 10**30}, "approvals_required"),
        ({"approval_expiry_hours": 0}, "approval_expiry_hours"),
        ({"second_team_above_gpus": 4}, "second_team"),
        ({"emergency_role": "viewer"}, "emergency_role"),
        ({"approvals": 3}, "approvals"),
    ],
)
def test_a_bad_rule_names_its_field_and_changes_nothing(admin, places, change, field):
    before = admin.get("environments/").json()
    for answer in (
        admin.post("environments/", {"name": "live", **change}),
        admin.patch("environments/staging/", change),
    ):
        assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, field)
    assert admin.get("environments/").json() == before


def test_only_an_environment_with_no_namespaces_and_no_history_is_removed(admin, cast, places):
    assert "still has namespaces" in admin.delete("environments/staging/").json()["detail"]
    used = Environment.objects.create(name="used")
    change = Change.objects.create(author=cast.editor, request={})
    Gate.objects.create(change=change, team=cast.ml, environment=used, approvals_required=1)
    assert admin.delete("environments/used/").status_code == 409
    admin.post("environments/", {"name": "unused"})
    assert admin.delete("environments/unused/").status_code == 204
