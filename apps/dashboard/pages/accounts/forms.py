"""The forms of the account pages. The rules are in the actions."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from apps.accounts.models import ROBOT_ROLES, Role, Scope, Team
from apps.accounts.passwords import MAX_LENGTH

_ROLE_HELP = "A viewer reads. An editor also proposes changes. An approver also approves. An owner also runs the team."


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, max_length=MAX_LENGTH, strip=False, widget=widget, help_text=help_text)


def _role() -> forms.ChoiceField:
    return forms.ChoiceField(choices=Role.choices, initial=Role.EDITOR, help_text=_ROLE_HELP)


def _username(help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True})
    return forms.CharField(max_length=150, widget=widget, help_text=help_text)


class LoginForm(forms.Form):
    username = _username()
    password = _password("Password", "current-password")


class NewPasswordForm(forms.Form):
    new_password = _password("New password", "new-password", "At least 12 characters, and not a common one.")
    repeated = _password("The same again", "new-password")

    def clean(self) -> None:
        if self.cleaned_data.pop("repeated", None) != self.cleaned_data.get("new_password") and not self.errors:
            self.add_error("repeated", "The two passwords differ.")


class PasswordChangeForm(NewPasswordForm):
    current_password = _password("Current password", "current-password")
    field_order = ["current_password"]


class EmailForm(forms.Form):
    email = forms.EmailField(label="E-mail", max_length=254, required=False, help_text="Optional: for notifications.")


class UserForm(EmailForm):
    username = _username("Lower-case. It can never be changed.")
    field_order = ["username"]


class SignUpForm(UserForm, NewPasswordForm):
    field_order = ["username", "email"]


class UserChangeForm(EmailForm):
    is_admin = forms.BooleanField(label="Site admin", required=False, help_text="Has every role in every team.")
    is_active = forms.BooleanField(
        label="Active", required=False, help_text="Deactivating ends their sessions and revokes their tokens."
    )


class TeamForm(forms.Form):
    name = forms.CharField(max_length=63, help_text="Lower-case letters, digits and hyphens. It can never be changed.")


class RoleForm(forms.Form):
    role = _role()


class MemberForm(RoleForm):
    username = _username()
    field_order = ["username"]


class InvitationForm(RoleForm):
    note = forms.CharField(label="For whom", max_length=100, required=False, help_text="Optional: a note for owners.")


class RobotForm(TeamForm):
    role = forms.ChoiceField(choices=[(role.value, role.label) for role in ROBOT_ROLES], initial=Role.EDITOR)


class GroupMappingForm(RoleForm):
    group = forms.CharField(max_length=255, help_text="Exactly as the identity provider sends it.")
    team = forms.ModelChoiceField(Team.objects.all(), to_field_name="name", empty_label="Choose one")
    field_order = ["group", "team"]


class RobotTokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it.")
    scope = forms.ChoiceField(choices=[(Scope.READ, "Read only"), (Scope.WRITE, "Read and write")], initial=Scope.WRITE)
    expires_at = forms.ChoiceField(
        label="Expires",
        choices=[*((str(days), f"In {days} days") for days in (7, 30, 90, 365)), ("never", "Never")],
        initial="90",
    )

    def clean_expires_at(self) -> datetime | None:
        days = self.cleaned_data["expires_at"]
        return None if days == "never" else timezone.now() + timedelta(days=int(days))


class TokenForm(RobotTokenForm):
    def __init__(self, data: Any, teams: Any) -> None:
        super().__init__(data)
        self.fields["team"] = forms.ModelChoiceField(
            teams,
            to_field_name="name",
            required=False,
            empty_label="All that I may do",
            help_text="A token for one team has no site admin's rights.",
        )
