"""Runs inside the product: makes its people, and prints their tokens and sessions."""

import json

from django.conf import settings
from django.db import transaction
from django.test import Client

from apps.accounts.models import Role, User
from apps.accounts.teams import assign_role, create_team
from apps.accounts.tokens import create_token


@transaction.atomic
def main() -> None:
    admin = User.objects.get(username="admin")
    team = create_team(actor=admin, name="ml")
    for role in (Role.EDITOR, Role.APPROVER):
        assign_role(admin, User.objects.create_user(role.value), team, role)
    print(json.dumps({user.username: _logins(user) for user in User.objects.all()}))


def _logins(user: User) -> dict[str, str]:
    browser = Client()
    browser.force_login(user)
    return {
        "Authorization": f"Bearer {create_token(actor=user, name='rig')[1]}",
        "Cookie": f"{settings.SESSION_COOKIE_NAME}={browser.session.session_key}",
    }
