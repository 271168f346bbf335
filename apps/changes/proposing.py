"""Storing a plan as a change, or in place of an open one. Call these under the workflow lock."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Max

from apps.accounts.access import teams_of
from apps.accounts.models import Role, User
from apps.audit.actions import record
from apps.changes.models import OPEN, UNRELEASED, Action, Change, Gate, IdempotencyKey, Item, PresetEdit, State
from apps.changes.planning import Plan
from apps.changes.progress import ask_for_review
from apps.changes.queries import visible_changes
from apps.changes.requests import ChangeRequest
from apps.configs.models import Preset, Rendering
from controlplane.domain.digests import digest_of
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput

_AUDITED = ("operation", "source_url", "on_behalf_of", "force")


def find_repeated(actor: User, request: ChangeRequest) -> Change | None:
    """The change that an earlier request with the same Idempotency-Key made."""
    used = IdempotencyKey.objects.filter(user=actor, key=request.idempotency_key).first()
    if used and used.request_digest != digest_of(request.to_json()):
        raise Conflict("This Idempotency-Key was used for another request. Use a new key.", code="key_reused")
    return visible_changes(actor).filter(pk=used.change_id).first() if used else None


def remember_key(actor: User, request: ChangeRequest, change: Change) -> None:
    if request.idempotency_key:
        defaults = {"request_digest": digest_of(request.to_json()), "change": change}
        IdempotencyKey.objects.get_or_create(user=actor, key=request.idempotency_key, defaults=defaults)


def find_open_twin(actor: User, plan: Plan) -> Change | None:
    """An open change that has just this left to do. Part of it may have landed since it was posted."""
    changes = visible_changes(actor)
    if plan.is_empty:
        on_the_way = Item.objects.filter(service__in=[item.service for item in plan.items], state=State.APPLYING)
        return changes.filter(pk__in=on_the_way.values("change")).first()
    wanted = {each.digest for each in plan.work} | {each.digest for each in plan.preset_edits}
    sharing = (Item if plan.work else PresetEdit).objects.filter(digest__in=sorted(wanted)[:100])
    # An applied one can match too, when the same request was sent twice at once.
    for change in changes.filter(pk__in=sharing.values("change"), state__in=[*OPEN, State.APPLIED]):
        if (change.not_before, change.request.get("wave_size")) != (plan.change.not_before, plan.request.wave_size):
            continue
        # A rollback that needs no approval now must not queue behind one that did.
        if any(gate.quorum_waived for gate in plan.gates) and change.state == State.PENDING:
            continue
        left = set(change.items.filter(state__in=UNRELEASED).values_list("digest", flat=True))
        left |= set(change.preset_edits.filter(published=False).values_list("digest", flat=True))
        is_whole = not change.items.exclude(state__in=[*OPEN, State.APPLIED]).exists()
        if left == wanted or (is_whole and change.digest == plan.change.digest):
            return change
    return None


def store(actor: User, plan: Plan) -> Change:
    plan.change.save()
    _fill(actor, plan.change, plan, "change.proposed")
    return plan.change


def credit(actor: User, change: Change, plan: Plan, co_authors: Sequence[User]) -> None:
    """Also for an open change that a request has found again: whoever is behind that request may not approve it."""
    added = set() if plan.is_empty else {*co_authors, *_person_behind(plan)} - set(change.authors.all())
    change.authors.add(*added)
    for team in {gate.team for gate in plan.gates} if added else ():
        record(actor, "change.authors_added", change, team=team, authors=sorted(map(str, added)))


def amend(actor: User, change: Change, plan: Plan) -> None:
    """What was released stays as history. All else, with its gates and approvals, gives way to the plan."""
    require_amendable(actor, change)
    change.items.filter(generation=None).delete()
    change.gates.filter(items=None).delete()
    change.preset_edits.filter(published=False).delete()
    change.request, change.not_before = plan.change.request, plan.change.not_before
    change.title = plan.request.title or change.title
    change.digest, change.wave_size = plan.change.digest, plan.change.wave_size
    change.save()
    released = set(change.items.values_list("namespace", "name"))
    items = [
        item for item in plan.items if item.action != Action.NONE or (item.namespace_id, item.name) not in released
    ]
    _fill(actor, change, replace(plan, items=items), "change.amended")


def may_rework(user: User, change: Change) -> bool:
    """Amending and planning again show and replace the whole request, so they take an editor of every team in it."""
    if user.is_superuser:
        return True
    editing = teams_of(user, Role.EDITOR)
    others = change.items.exclude(namespace__team__in=editing).exists()
    return not others and not change.preset_edits.exclude(version__preset__team__in=editing).exists()


def require_amendable(actor: User, change: Change) -> None:
    if not may_rework(actor, change):
        raise Forbidden("Amending a change needs the editor role in every team that it touches.")
    if not change.items.filter(state__in=UNRELEASED).exists():
        raise Conflict("Nothing in this change waits any longer. Propose a new one.", code="not_open")


def _fill(actor: User, change: Change, plan: Plan, event: str) -> None:
    change.authors.add(actor)
    for edit in plan.preset_edits:
        version = edit.version
        version.preset = Preset.objects.get_or_create(team=version.preset.team, name=version.preset.name)[0]
        if version.preset.current != edit.base:
            raise Conflict(f"The preset {version.preset.name} has just been edited. Try again.", code="outdated_base")
        version.number = (version.preset.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version.save()
        edit.change = change
        edit.save()
        record(actor, event, change, team=version.preset.team or "", preset=str(version))
    for gate in plan.gates:
        gate.change = change
    for item in plan.items:
        item.change = change
    Gate.objects.bulk_create(plan.gates)
    Rendering.objects.bulk_create([item.rendering for item in plan.items if item.rendering and not item.rendering.pk])
    Item.objects.bulk_create(plan.items)
    for gate in plan.gates:
        lines = [f"{item.action} {item}" for item in plan.items if item.gate is gate]
        source = {key: value for key in _AUDITED if (value := getattr(plan.request, key))}
        record(actor, event, change, team=gate.team, digest=change.digest, items=lines, **source)
        if gate.quorum_waived:
            detail = {"environment": str(gate.environment), "revision": plan.request.revision}
            record(actor, "gate.quorum_waived", change, team=gate.team, **detail)
        if gate.approvals_required or gate.second_team:
            ask_for_review(gate, f"{actor} asks for a review in {gate.environment}: {change.title}", lines)


def _person_behind(plan: Plan) -> list[User]:
    """A name that matches nobody is refused, since a slip of the pen would let the real author approve."""
    name = plan.request.on_behalf_of
    if not name:
        return []
    colleagues = User.objects.filter(memberships__team__in=teams_of(plan.change.author), is_robot=False)
    people = (colleagues.distinct() | User.objects.filter(is_superuser=True).distinct()).order_by("pk")
    found = [person for person in people if name.lower() in (person.username.lower(), person.email.lower())]
    if not found:
        raise InvalidInput.at("on_behalf_of", "Nobody in your teams has this user name or e-mail address.")
    return found
