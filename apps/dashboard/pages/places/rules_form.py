"""The form for an environment's rules."""

from typing import Any

from django import forms
from django.utils.text import capfirst

from apps.accounts.models import Team
from apps.clusters.models import Environment
from apps.dashboard.form_pages import FoldedForm
from apps.dashboard.pages.places.editing import NAME_HELP
from controlplane.domain.errors import InvalidInput
from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.demands import describe_demand, read_demand

# Where each field stands in the `verification` section.
_VERIFICATION = {
    "error_rate": "errorRate.max",
    "error_rate_increase": "errorRate.maxIncrease",
    "latency": "latency.max",
    "latency_increase": "latency.maxIncrease",
    "first_token": "firstToken.max",
    "first_token_increase": "firstToken.maxIncrease",
    "soak": "soak",
    "min_requests": "minRequests",
    "ready_within": "readyWithin",
    "rollback": "rollback",
}


def _number(name: str, **options: Any) -> forms.IntegerField:
    least, most = Environment.LIMITS[name]
    return forms.IntegerField(min_value=least, max_value=most, **options)


def _amount(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=20, help_text=help_text)


class RulesForm(FoldedForm):
    approvals_required = _number(
        "approvals_required",
        initial=1,
        help_text="From the team's approvers, and never from the change's author. With 0, a change lands at once.",
    )
    approval_expiry_hours = _number(
        "approval_expiry_hours", label="Hours until an approval expires", required=False, help_text="Empty: never."
    )
    second_team = forms.ModelChoiceField(
        Team.objects.all(), required=False, empty_label="None", help_text="One of its approvers must approve too."
    )
    second_team_above_gpus = _number(
        "second_team_above_gpus", label="Ask it only when GPUs grow past", required=False, help_text="Empty: always."
    )
    emergency_role = forms.ChoiceField(
        choices=[("", "Nobody"), *((role, role.capitalize()) for role in Environment.EMERGENCY_ROLES)],
        required=False,
        help_text="The lowest role that may pass approvals and freezes in an emergency, with a reason.",
    )
    rollback_without_approval = forms.BooleanField(
        label="Rollback to the last healthy revision needs no approval", required=False
    )
    follows = forms.ModelChoiceField(
        Environment.objects.all(), required=False, empty_label="None", help_text="The environment before this one."
    )
    requires_pass = forms.BooleanField(
        label="Require a pass there",
        required=False,
        help_text="New content waits until it has passed verification in the environment before.",
    )
    error_rate = _amount("Error rate, at most", "Such as 1%. If you verify with no limit: 5%.")
    error_rate_increase = _amount("Rise in errors, at most", "1% lets 2% become 3%.")
    latency = _amount("Latency, at most", "The 95th percentile, such as 250ms.")
    latency_increase = _amount("Rise in latency, at most", "20% lets 100ms become 120ms.")
    first_token = _amount("Time to first token, at most", "Such as 2s. For vLLM and SGLang.")
    first_token_increase = _amount("Rise in that time, at most", "Such as 20%.")
    soak = _amount("Watch for", "Once the pods are ready. Empty: 5m.")
    min_requests = forms.IntegerField(
        label="Requests, at least", min_value=1, required=False, help_text="Fewer are inconclusive. Empty: 20."
    )
    ready_within = _amount("Pods ready within", "Such as 20m.")
    rollback = forms.BooleanField(label="Roll back by itself on a failed verdict", required=False)

    folded = {
        "Stricter approvals": ("approval_expiry_hours", "second_team", "second_team_above_gpus"),
        "Emergencies and rollback": ("emergency_role", "rollback_without_approval"),
        "Promotion": ("follows", "requires_pass"),
        "Verify every release by its metrics": tuple(_VERIFICATION),
    }

    @classmethod
    def initial_for(cls, environment: Environment) -> dict[str, Any]:
        rules = {name: getattr(environment, name) for name in cls.base_fields.keys() - _VERIFICATION.keys()}
        limits = {name: _at(environment.verification or {}, path) for name, path in _VERIFICATION.items()}
        if describe_demand(environment.verification) and not any(limits.values()):
            # Empty fields would switch off a verification that has only defaults.
            limits["soak"] = "5m"
        return rules | limits

    def clean(self) -> None:
        section: JsonObject = {}
        for name, path in _VERIFICATION.items():
            if value := self.cleaned_data.pop(name, None):
                group, _, key = path.rpartition(".")
                (section.setdefault(group, {}) if group else section)[key] = value
        try:
            self.cleaned_data["verification"] = read_demand(section or None)
        except InvalidInput as error:
            names = {path: name for name, path in _VERIFICATION.items()}
            for problem in error.problems:
                path, _, message = problem.message.partition(": ")
                self.add_error(names.get(path), f"{capfirst(message)}." if path in names else problem.message)


class NewEnvironmentForm(RulesForm):
    name = forms.CharField(max_length=63, help_text=f"Such as staging or production. {NAME_HELP}")
    field_order = ["name"]


def _at(section: JsonObject, path: str) -> object:
    group, _, key = path.rpartition(".")
    return ((section.get(group) or {}) if group else section).get(key)
