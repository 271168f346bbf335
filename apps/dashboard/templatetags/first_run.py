"""The guide from an empty installation to its first service. Neither tag draws anything after that."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.template.context import Context
from django.urls import reverse

from apps.operations.first_run import FirstRun, first_run_for

register = template.Library()


@dataclass(frozen=True)
class Step:
    """`made` is the thing that completes it. It has no `url` while it needs an earlier step."""

    name: str
    action: str
    purpose: str
    url: str
    made: object = None


def _steps(run: FirstRun) -> list[Step]:
    may_grant = run.team and run.environment
    return [
        Step(
            "Cluster",
            "Register a cluster",
            "Where the models run. Read-only rights are enough to look around.",
            reverse("cluster-register"),
            run.cluster,
        ),
        Step("Team", "Add a team", "The people who own the models and review changes.", reverse("team-new"), run.team),
        Step(
            "Environment",
            "Create an environment",
            "A stage such as staging, with the approvals that a change needs there.",
            reverse("environment-create"),
            run.environment,
        ),
        Step(
            "Namespace",
            "Grant a namespace",
            "The team's place in the cluster. Modelward touches no other.",
            reverse("namespace-grant", args=[run.cluster.name]) if run.cluster and may_grant else "",
            run.namespace,
        ),
        Step(
            "First model",
            "Deploy a model",
            "Describe a new one, or import one that runs already. An import restarts nothing.",
            reverse("propose") if run.namespace else "",
        ),
    ]


def _progress(context: Context) -> dict[str, Any]:
    request = context["request"]
    if not (run := first_run_for(request.user)):
        return {}
    steps = _steps(run)
    current = next(step for step in steps if not step.made)
    return {"run": run, "steps": steps, "current": current, "user": request.user, "path": request.path}


@register.inclusion_tag("first_run/guide.html", takes_context=True)
def first_run_guide(context: Context) -> dict[str, Any]:
    return _progress(context)


@register.inclusion_tag("first_run/progress.html", takes_context=True)
def first_run_progress(context: Context) -> dict[str, Any]:
    """For a site admin, on the page of each step: where they are, and the way on."""
    return _progress(context) if context["request"].user.is_superuser else {}
