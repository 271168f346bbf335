"""The pass that an environment may require in the one before it. Planning warns of it, and releasing waits for it."""

from apps.changes.models import Item, Verdict
from apps.configs.models import Revision
from controlplane.domain.content import content_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import title_of
from controlplane.domain.targets import pod_templates


def verdict_of(revision: Revision) -> str:
    """Empty if it was not verified, or not yet."""
    return next((item.verdict for item in revision.items.all()), "")


def missing_pass(item: Item) -> str:
    """Why the item must wait, or nothing."""
    environment = item.namespace.environment
    if not environment.requires_pass or item.rendering is None or item.restores_id or _runs_already(item):
        return ""
    content = content_of(item.rendering.effective_spec)
    if item.base_revision and content_of(item.base_revision.rendering.effective_spec) == content:
        return ""
    lack = _lack(item, content)
    return lack and f"{environment} requires a pass in {environment.follows}, where this content {lack}."


def _runs_already(item: Item) -> bool:
    """An import takes its workloads as it finds them."""
    added = [body for body in item.objects_to_apply if title_of(body) not in item.takes_over]
    return bool(item.takes_over) and not pod_templates(added)


def _lack(item: Item, content: JsonObject) -> str:
    before = Item.objects.filter(
        name=item.name,
        namespace__team=item.namespace.team_id,
        gate__environment=item.namespace.environment.follows_id,
    )
    replaced = before.exclude(revision__replaced_by=None).values_list(
        "revision__replaced_by", "rendering__effective_spec", "revision__replaced_by__rendering__effective_spec"
    )
    # The latest word counts: what was rolled back for want of memory can pass with more.
    undone_at = max((by or 0 for by, old, new in replaced if content_of(old) == content != content_of(new)), default=0)
    # An inconclusive verdict, after scaling at night for instance, takes nothing from an earlier one.
    judged = before.filter(verdict__in=[Verdict.PASSED, Verdict.FAILED], revision__gt=undone_at)
    for verdict, spec in judged.order_by("-revision_id").values_list("verdict", "rendering__effective_spec"):
        if content_of(spec) == content:
            return "" if verdict == Verdict.PASSED else "failed its verification"
    return "was rolled back or replaced by a hotfix" if undone_at else "has not passed verification yet"
