"""Setting what objects use against a policy."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import format_path
from controlplane.domain.pod_policy.settings import PodPolicy
from controlplane.domain.pod_policy.spots import Spot
from controlplane.domain.pod_policy.uses import Use, unbounded, uncounted, uses
from controlplane.domain.targets import with_children
from controlplane.domain.targets.templates import of_unknown_size


def violations(objects: Iterable[JsonObject], policy: PodPolicy, whose: str = "the namespace's") -> list[Problem]:
    """Everything that the policy forbids. The GPU quota spans services, so it is not checked here."""
    problems, objects = [], list(objects)
    for body in with_children(objects):
        problems += [_problem(body, use, policy, whose) for use in uses(body) if not _allowed(use, policy)]
        if policy.gpu_quota is not None:
            reason = "could take GPUs that the namespace's quota does not count. Remove it."
            problems += [Problem(f"{_where(body, spot)}: this {reason}") for spot in uncounted(body)]
            problems += [
                Problem(f"{_where(body, spot)}: the namespace's GPU quota needs this. Set it.")
                for spot in unbounded(body)
            ]
    if policy.gpu_quota is not None:
        remedy = (
            "Set replicas. Under an autoscaler of your own, give its maximum and add spec.replicas to drift.ignore."
        )
        titles = {f"{each.kind}/{each.name}" for each in of_unknown_size(objects) if each.gpus}
        problems += [Problem(f"{title}: the GPU quota cannot count its pods. {remedy}") for title in sorted(titles)]
    return problems


def _rule(policy: PodPolicy, setting: str) -> bool | Sequence[str]:
    rule: bool | Sequence[str] = getattr(policy, setting)
    narrowed = any("*" not in names for names in (policy.secrets, policy.claims, policy.registries))
    if setting == "serving_runtimes" and (narrowed or policy.gpu_quota is not None):
        # What a serving runtime adds is out of sight, so any at all would be a way round those limits.
        return [pattern for pattern in policy.serving_runtimes if pattern != "*"]
    return rule


def _allowed(use: Use, policy: PodPolicy) -> bool:
    rule = _rule(policy, use.setting)
    if isinstance(rule, bool):
        return rule
    if "*" in rule:
        return True
    if not isinstance(use.name, str) or (use.setting == "host_paths" and ".." in use.name.split("/")):
        return False
    matches = _is_from_registry if use.setting == "registries" else fnmatchcase
    return any(matches(use.name, pattern) for pattern in rule)


def _is_from_registry(image: str, pattern: str) -> bool:
    """Compares step by step, so that `*.example.com` does not match `elsewhere.io/a.example.com`."""
    *steps, last = image.partition("@")[0].split("/")
    if not steps:
        steps = ["docker.io", "library"]
    elif steps[0] != "localhost" and not {".", ":"} & set(steps[0]):
        steps.insert(0, "docker.io")
    steps.append(last.partition(":")[0])
    wanted = pattern.rstrip("/").split("/")
    return len(wanted) <= len(steps) and all(map(fnmatchcase, steps, wanted))


def _problem(body: JsonObject, use: Use, policy: PodPolicy, whose: str) -> Problem:
    rule = _rule(policy, use.setting)
    if isinstance(rule, bool):
        remedy = f"Remove it, or ask a site admin to set {use.setting}"
    elif rule:
        remedy = f"Use one that is allowed ({', '.join(rule)}), or ask a site admin to add it to {use.setting}"
    else:
        remedy = f"Remove it, or ask a site admin to add it to {use.setting}"
    return Problem(f"{_where(body, use.spot)}: {use.what} is not allowed. {remedy} in {whose} pod policy.")


def _where(body: JsonObject, spot: Spot) -> str:
    title = "/".join(str(each.value) for each in Spot(body).find("kind", "metadata.name"))
    return f"{title} at {format_path(spot.path)}"
