"""What the editor reads while someone types. Nothing here is stored."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from apps.accounts.models import User
from apps.changes.models import Change
from apps.changes.requests import ChangeRequest
from apps.clusters.models import Namespace
from apps.clusters.queries import visible_namespaces
from apps.configs.models import Preset, Service
from apps.configs.queries import get_preset_version, get_revision, visible_presets
from controlplane.domain.documents import read_documents
from controlplane.domain.editing.form import ServiceForm
from controlplane.domain.editing.hints import Hint, hints_for
from controlplane.domain.editing.merging import merge_edit
from controlplane.domain.editing.splicing import NeedsYaml
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer
from controlplane.domain.secrets import secrets_in
from controlplane.domain.spec.document import SERVICE_KIND


def approvals_by_cluster(user: User) -> dict[str, dict[str, int]]:
    """For each of the user's namespaces there. A plan's gates have the last word, since they know the change."""
    clusters: dict[str, dict[str, int]] = defaultdict(dict)
    columns = ("cluster__name", "name", "environment__approvals_required")
    for cluster, namespace, approvals in visible_namespaces(user).values_list(*columns):
        clusters[cluster][namespace] = approvals
    return dict(clusters)


def preset_names(user: User) -> list[str]:
    return sorted(set(visible_presets(user).values_list("name", flat=True)))


def form_hints(user: User, request: ChangeRequest, form: ServiceForm, service: Service | None) -> dict[str, Hint]:
    """`service` is the one that is being edited."""
    namespaces = _namespaces(user, request, form.values["metadata.namespace"])
    name = form.values["spec.preset"]
    if service and not request.upgrade:
        kept = service.rendering.preset_version
        is_kept = kept and (name == kept.preset.name or (not name and service.rendering.preset_is_default))
        preset = kept.layer if kept and is_kept else _preset(user, name, namespaces)
    else:
        preset = _preset(user, name or _default_preset(namespaces), namespaces)
    return hints_for(form, preset, [each.place for each in namespaces] if request.clusters else [])


def faults_anywhere(user: User, request: ChangeRequest) -> list[Problem]:
    """Those that can be told before a cluster is chosen."""
    try:
        first, *others = documents = read_documents(request.manifest)
        namespaces = _namespaces(user, request, first.namespace)
        if first.kind == SERVICE_KIND and not others:
            render(first, Place(), _preset(user, first.preset or _default_preset(namespaces), namespaces))
    except InvalidInput as error:
        return list(error.problems)
    return [problem for document in documents for problem in secrets_in(document)]


def with_its_namespace(request: ChangeRequest, change: Change) -> ChangeRequest:
    """The author may have had only one, which then went without saying. Whoever amends may have several."""
    names = set(change.items.values_list("namespace__name", flat=True))
    is_unsaid = request.clusters and not request.namespace and len(names) == 1
    return replace(request, namespace=names.pop()) if is_unsaid else request


def carried_over(
    stored: Service | Preset, edit: ChangeRequest, present: ChangeRequest
) -> tuple[ChangeRequest, list[str]]:
    """The edit, starting from the present revision, and the fields in which it overrules that revision."""
    if isinstance(stored, Service):
        base = get_revision(stored, edit.base_revision).rendering.document
    else:
        base = get_preset_version(stored, edit.base_revision).document
    with suppress(NeedsYaml):
        merged = merge_edit(base, edit.manifest, present.manifest)
        return replace(edit, manifest=merged.text, base_revision=present.base_revision), merged.overruled
    raise InvalidInput("The two cannot be combined until your text is one readable document. Mend it first.")


def _namespaces(user: User, request: ChangeRequest, named: str | None) -> list[Namespace]:
    found = visible_namespaces(user)
    if request.clusters:
        found = found.filter(cluster__name__in=request.clusters)
    if name := named or request.namespace:
        found = found.filter(name=name)
    return list(found)


def _default_preset(namespaces: list[Namespace]) -> str:
    names = {each.default_preset for each in namespaces}
    return names.pop() if len(names) == 1 else ""


def _preset(user: User, name: str, namespaces: list[Namespace]) -> PresetLayer | None:
    """A team's own comes before everyone's."""
    by_team = {each.team_id: each.current for each in visible_presets(user).filter(name=name)} if name else {}
    versions = (by_team.get(team) for team in (*(each.team_id for each in namespaces), None))
    return next((version.layer for version in versions if version), None)
