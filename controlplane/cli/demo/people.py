"""The demo's teams and users."""

import json
from pathlib import Path

from django.db import transaction

from apps.accounts.models import Role, Team, User
from apps.accounts.passwords import generated_password
from apps.accounts.teams import assign_role, create_team
from apps.accounts.tokens import create_token, find_token
from apps.audit.actions import SHELL, record
from controlplane.sandbox.private_files import write_private

_MEMBERS = {"editor": ("ml", Role.EDITOR), "approver": ("ml", Role.APPROVER), "outsider": ("other", Role.EDITOR)}


@transaction.atomic
def set_up(saved: Path) -> dict[str, dict[str, str]]:
    """Each user's password and token. Only hashes are in the database, so `saved` keeps them between starts."""
    known = json.loads(saved.read_text()) if saved.exists() else {}
    if not User.objects.exists():
        admin = User.objects.create_superuser("admin")
        record(SHELL, "user.created", admin, is_admin=True)
        for name, (team_name, role) in _MEMBERS.items():
            team = Team.objects.filter(name=team_name).first() or create_team(actor=admin, name=team_name)
            user = User.objects.create_user(name)
            record(admin, "user.created", user)
            assign_role(admin, user, team, role)
    logins = {name: _login(User.objects.get(username=name), known.get(name)) for name in ("admin", *_MEMBERS)}
    write_private(saved, json.dumps(logins))
    return logins


def _login(user: User, known: dict[str, str] | None) -> dict[str, str]:
    """What the demo prints must work, so a password that was changed or a token that was revoked is made anew."""
    password, token = (known["password"], known["token"]) if known else ("", "")
    if not user.check_password(password):
        password = generated_password()
        user.set_password(password)
        user.save(update_fields=["password"])
    return {"password": password, "token": token if find_token(token) else create_token(actor=user, name="demo")[1]}
