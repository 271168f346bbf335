"""One line for each pod, role, revision or model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from controlplane.domain.panels.scope import ROLE, TEMPLATE_HASH, Renaming, Scope
from controlplane.domain.panels.subject import Subject


class Split(StrEnum):
    POD = "pod"
    ROLE = "role"
    REVISION = "revision"
    MODEL = "model"


def splits_of(subject: Subject) -> list[Split]:
    """Those that can tell this service's series apart."""
    useful = {Split.ROLE: subject.disaggregated, Split.MODEL: bool(subject.catalogue.model_label)}
    return [split for split in Split if useful.get(split, True)]


def split_scope(subject: Subject, scope: Scope, split: Split | None, hashes: Mapping[int, Sequence[str]]) -> Scope:
    """`hashes` are the pod template hashes of each revision."""
    match split:
        case Split.POD:
            return replace(scope, by=("pod",), front=())
        case Split.ROLE:
            return replace(scope, by=(ROLE,), front=())
        case Split.REVISION:
            return replace(scope, by=(TEMPLATE_HASH,), renamings=_revision_names(hashes))
        case Split.MODEL if subject.catalogue.model_label:
            return replace(scope, by=(subject.catalogue.model_label,))
    return scope


def _revision_names(hashes: Mapping[int, Sequence[str]]) -> tuple[Renaming, ...]:
    """Revisions that only scale share their pods, and so their line."""
    numbers_of, hashes_of = defaultdict(list), defaultdict(list)
    for number in sorted(hashes):
        for template in hashes[number]:
            numbers_of[template].append(number)
    for template, numbers in numbers_of.items():
        hashes_of[", ".join(f"r{number}" for number in numbers)].append(template)
    return tuple(Renaming(TEMPLATE_HASH, tuple(templates), name) for name, templates in hashes_of.items())
