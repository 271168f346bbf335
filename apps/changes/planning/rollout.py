"""How a change's items will roll out: in which order, how many at once, and how each is verified."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from apps.changes.models import Change, Item
from controlplane.domain.digests import digest_of
from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.panels.catalogue import catalogue_for
from controlplane.domain.rendering import Place
from controlplane.domain.verification.measuring import obstacles
from controlplane.domain.verification.policy import Policy, policy_of
from controlplane.domain.waves import default_wave_size


def plan_rollout(change: Change, work: Sequence[Item], clusters: Sequence[str], asked_size: int | None) -> None:
    """Fills in the change and its items, and adds what it decided to the digest."""
    for item in work:
        _plan_verification(item)
    policies = sorted([str(item), digest_of(item.verification_policy)] for item in work if item.verification_policy)
    restarts = sum(item.restarts for item in work)
    places = len({(item.namespace.environment_id, item.namespace.cluster_id) for item in work})
    change.wave_size = asked_size or default_wave_size(restarts=restarts, verified=len(policies), places=places)
    order = _arrange(work, clusters, paces_all=asked_size is not None) if change.wave_size else []
    if policies or order:
        change.digest = digest_of([change.digest, policies, change.wave_size, asked_size, order])


def policy_for(item: Item) -> Policy | None:
    """Under its environment's rules as they are now."""
    if item.rendering is None or item.undoes_id or not any(map(sum, _pod_counts(item.rendering.effective_spec))):
        return None
    own, demanded = item.rendering.effective_spec.get("verification"), item.namespace.environment.verification
    policy = policy_of(own, demanded, has_previous=item.base_revision_id is not None)
    return policy and replace(policy, rollback=policy.rollback and _going_back_could_help(item))


def _plan_verification(item: Item) -> None:
    if item.rendering is None:
        return
    spec, base = item.rendering.effective_spec, item.base_revision
    if base and base.rendering.effective_spec.get("verification") != spec.get("verification"):
        item.summary.append("The verification settings change")
    if policy := policy_for(item):
        item.verification_policy = policy.to_json()
        monitoring = spec.get("monitoring") or {}
        catalogue = catalogue_for(spec["runtime"], monitoring)
        found = obstacles(policy, catalogue, monitored=monitoring.get("enabled") is not False)
        item.warnings += [asdict(Problem(f"It cannot pass its verification. {each}")) for each in found]


def _going_back_could_help(item: Item) -> bool:
    """Never for what answers an incident: a rollback, an adopted hotfix, a restart, or more of the same pods."""
    if item.restores_id or item.is_hotfix or not item.base_revision or not item.rendering:
        return False
    if Place(**item.rendering.place).last_restart != Place(**item.base_revision.rendering.place).last_restart:
        return False
    before, after = (_pod_counts(each.effective_spec) for each in (item.base_revision.rendering, item.rendering))
    return item.restarts or any(new[0] < old[0] or new[1] < old[1] for old, new in zip(before, after, strict=False))


def _pod_counts(spec: JsonObject) -> list[tuple[int, int]]:
    """The least and the most pods of each role."""
    counts = []
    for role in (spec[key] for key in ROLE_KEYS.values() if key in spec):
        fixed, scaling = role.get("replicas", 1), role.get("autoscaling") or {}
        counts.append((scaling.get("minReplicas", fixed), scaling.get("maxReplicas", fixed)))
    return counts or [(1, 1)]


def _arrange(work: Sequence[Item], clusters: Sequence[str], *, paces_all: bool) -> list[list[str]]:
    """Gives each item its stage, and returns the stages in order."""
    depths = {each: len(each.earlier) for each in {item.namespace.environment for item in work}}

    def place(item: Item) -> tuple[int, int, int, str, str]:
        environment, cluster = item.namespace.environment, item.namespace.cluster.name
        named = clusters.index(cluster) if cluster in clusters else len(clusters)
        return depths[environment], named, environment.approvals_required, environment.name, cluster

    places = sorted(set(map(place, work)))
    for item in work:
        item.stage, item.is_paced = places.index(place(item)), paces_all or item.restarts
    return [list(each[-2:]) for each in places]
