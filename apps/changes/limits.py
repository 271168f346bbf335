"""A namespace's pod policy and GPU quota. Planning checks them, and releasing checks them again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from django.db.models import Sum

from apps.changes.models import Item
from apps.clusters.models import Namespace
from apps.configs.models import Service
from controlplane.domain.errors import Problem
from controlplane.domain.pod_policy import violations


def policy_problems(item: Item) -> list[Problem]:
    if item.rendering is None:
        return []
    return violations(item.rendering.objects_to_apply, item.namespace.policy)


def quota_problems(items: Sequence[Item], promised: Mapping[int, int] = MappingProxyType({})) -> list[Problem]:
    """A namespace that is over its quota may still shrink, or stay as it is. `promised` is growth not yet stored."""
    growth: dict[Namespace, int] = defaultdict(int)
    for item in items:
        growth[item.namespace] += item.gpus_after - item.gpus_before
    problems = []
    for namespace, more in growth.items():
        quota = namespace.policy.gpu_quota if more > 0 else None
        if quota is not None and (total := _gpus_in(namespace) + promised.get(namespace.pk, 0) + more) > quota:
            message = f"{namespace} would have {total} GPUs, and its quota is {quota}. Use fewer, or ask an admin."
            problems.append(Problem(message, "spec"))
    return problems


def _gpus_in(namespace: Namespace) -> int:
    running = Service.objects.filter(namespace=namespace, removal="")
    return running.aggregate(gpus=Sum("target_revision__rendering__gpus"))["gpus"] or 0
