"""The steps of planning, in order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from apps.accounts.models import User
from apps.changes.gates import gates_for
from apps.changes.limits import policy_problems, quota_problems
from apps.changes.models import Action, Change, Item, PlanStep, PresetEdit, State
from apps.changes.passes import missing_passes
from apps.changes.planning.comebacks import guard_replaced
from apps.changes.planning.destinations import Destination, Destinations, services_with_history
from apps.changes.planning.dry_run import Work, dry_run
from apps.changes.planning.items import item_for, item_to_delete
from apps.changes.planning.operations import planned_operations
from apps.changes.planning.plan import Plan
from apps.changes.planning.presets import Presets
from apps.changes.planning.promotions import planned_promotions
from apps.changes.planning.rework import Rework
from apps.changes.planning.rollbacks import planned_rollback
from apps.changes.planning.rollout import plan_rollout
from apps.changes.planning.sets import deletions_for, mark_members
from apps.changes.planning.steps import OnProgress, counted, unwatched
from apps.changes.planning.titles import title_for
from apps.changes.progress import state_of
from apps.changes.requests import ChangeRequest, Operation
from apps.configs.queries import get_editable_service, get_preset
from controlplane.domain.digests import digest_of
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import Conflict, InvalidInput, Problem
from controlplane.domain.secrets import secrets_in
from controlplane.domain.spec.document import PRESET_KIND
from controlplane.domain.summary import describe_rollout


def make_plan(
    actor: User, request: ChangeRequest, earlier: Change | None = None, on_progress: OnProgress = unwatched
) -> Plan:
    """`earlier` is the change that is being amended or planned again."""
    rework = Rework(request, earlier)
    edits: list[PresetEdit] = []
    if request.delete is not None:
        items = [item_to_delete(get_editable_service(actor, request.delete), keep_objects=request.keep_objects)]
        rework.refuse_undoing(items[0])
    elif request.rollback is not None:
        planned = [planned_rollback(get_editable_service(actor, request.rollback), request.revision)]
        rework.refuse_undoing(planned[0][0])
        items = _checked(request, rework, planned)
    elif request.promote is not None:
        planned = planned_promotions(actor, get_editable_service(actor, request.promote), request, rework)
        items = _checked(request, rework, planned)
    elif request.operation:
        items = _checked(request, rework, planned_operations(actor, request, rework), on_progress=on_progress)
    else:
        items, edits = _plan_documents(actor, request, rework, on_progress)
    _check_base(request, items, edits)
    gates = gates_for(items)
    work = [item for item in items if item.action != Action.NONE]
    if request.not_before and edits and not work:
        raise InvalidInput.at("not_before", "This preset edit changes no service, so there is nothing to schedule.")
    parts = sorted([*(item.digest for item in work), *(edit.digest for edit in edits)])
    change = Change(
        title=request.title or title_for(request, work, edits),
        author=actor,
        source_url=request.source_url,
        request=request.to_json(),
        not_before=request.not_before,
        digest=digest_of([parts, request.not_before and request.not_before.timestamp()]),
        state=state_of(item.state for item in work) if work or not edits else State.APPROVED,
    )
    plan_rollout(change, work, request.clusters, request.wave_size)
    return Plan(request, change, gates, items, edits)


def _plan_documents(
    actor: User, request: ChangeRequest, rework: Rework, on_progress: OnProgress
) -> tuple[list[Item], list[PresetEdit]]:
    documents = read_documents(request.manifest)
    problems = [problem for document in documents for problem in secrets_in(document)]
    destinations = Destinations(actor, request)
    presets = Presets(actor, get_preset(actor, request.preset) if request.preset else None)
    wanted: dict[tuple[int, str], Destination] = {}
    for document in counted(PlanStep.READING, documents, on_progress):
        with _collecting(problems):
            if document.kind == PRESET_KIND:
                if rework.includes_preset(document.name):
                    presets.add(document, request.namespace)
                continue
            for destination in filter(rework.includes, destinations.of(document)):
                if wanted.setdefault(destination.key, destination) is not destination:
                    problems.append(document.problem("Another document names the same service.", "metadata.name"))
    _refuse(problems)
    deletions = deletions_for(request, list(wanted.values()), rework.earlier)
    for destination in presets.users():
        if destination.key not in deletions:
            wanted.setdefault(destination.key, destination)

    services = services_with_history(wanted.values())
    planned: Work = []
    for key, destination in counted(PlanStep.RENDERING, wanted.items(), on_progress):
        with _collecting(problems, destination):
            upgrade, is_hotfix = (each and not destination.is_stored for each in (request.upgrade, request.is_hotfix))
            item = item_for(destination, services.get(key), presets, upgrade=upgrade, is_hotfix=is_hotfix)
            item.warnings += [asdict(each) for each in destinations.stray_overrides(destination)]
            planned.append((item, destination))
    if problems:
        _refuse([*problems, *_policy_problems(planned)])
    mark_members(request, planned)
    return _checked(request, rework, planned, list(deletions.values()), on_progress), presets.edits


def _checked(
    request: ChangeRequest,
    rework: Rework,
    planned: Work,
    deletions: Sequence[Item] = (),
    on_progress: OnProgress = unwatched,
) -> list[Item]:
    """The checks that all new content passes, wherever it comes from."""
    if request.rollback is None:
        # Asking again for a size that a rollback has replaced is as deliberate as forcing.
        is_sized = request.operation in (Operation.SCALE, Operation.STOP, Operation.START)
        guard_replaced(planned, force=request.force or is_sized, earlier=rework.earlier)
    _refuse(_policy_problems(planned))
    work = [(item, destination) for item, destination in planned if item.action != Action.NONE]
    for item, destination in work:
        if not destination.is_stored:
            rework.refuse_undoing(item)
    freeing = [item for item in deletions if item.action != Action.NONE]
    _refuse(quota_problems([*(item for item, _ in work), *freeing]), code="quota_exceeded")
    _refuse(dry_run(work, request.take_from, on_progress), code="dry_run_failed")
    for (item, _), lack in zip(work, missing_passes([item for item, _ in work]), strict=True):
        # A silent planner is taken for dead.
        on_progress(PlanStep.DRY_RUN, len(work), len(work))
        if item.action == Action.UPDATE:
            before = item.base_revision.rendering.objects_to_apply if item.base_revision else []
            item.summary += describe_rollout(item.objects_to_apply, restarts=item.restarts, before=before)
        if lack:
            item.warnings.append(asdict(Problem(f"{lack} It will wait for that.")))
    return [*(item for item, _ in planned), *deletions]


def _policy_problems(planned: Work) -> list[Problem]:
    work = ((item, destination) for item, destination in planned if item.action != Action.NONE)
    return [destination.problem(each) for item, destination in work for each in policy_problems(item)]


@contextmanager
def _collecting(problems: list[Problem], destination: Destination | None = None) -> Iterator[None]:
    """All faults are reported at once, so one document's does not stop the others."""
    try:
        yield
    except InvalidInput as error:
        problems += [destination.attribute(each) if destination else each for each in error.problems]


def _refuse(problems: list[Problem], code: str | None = None) -> None:
    if problems:
        raise InvalidInput.of(problems, code=code)


def _check_base(request: ChangeRequest, items: list[Item], edits: list[PresetEdit]) -> None:
    if request.base_revision is None:
        return
    # Only presets are posted with no cluster. One that is posted as it stands overwrites nothing.
    is_of_presets = bool(request.manifest) and not request.clusters
    if is_of_presets and not edits:
        return
    if len(edits if is_of_presets else items) != 1:
        raise InvalidInput.at("base_revision", "This is for a change of one service in one cluster, or of one preset.")
    if is_of_presets:
        subject, unit, present = str(edits[0].version.preset), "version", edits[0].base.number if edits[0].base else 0
    else:
        base = items[0].base_revision
        subject, unit, present = str(items[0]), "revision", base.number if base else 0
    if present != request.base_revision:
        raise Conflict(
            f"This edit starts from {unit} {request.base_revision}, but {subject} is now at {unit} {present}. "
            "Read the present document and make your edit again.",
            code="outdated_base",
        )
