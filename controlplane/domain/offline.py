"""Rendering a whole file with no server: its services, with the presets that stand beside them."""

from collections.abc import Sequence
from dataclasses import replace

from controlplane.domain.documents import Document
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer
from controlplane.domain.secrets import secrets_in
from controlplane.domain.spec.document import PRESET_KIND


def render_file(documents: Sequence[Document], place: Place) -> tuple[list[JsonObject], list[Problem]]:
    """The objects, and the warnings. The namespace of `place` is for documents that name none."""
    presets = {each.name: PresetLayer(each.name, each.spec) for each in documents if each.kind == PRESET_KIND}
    objects: dict[tuple[str, str | None, str], JsonObject] = {}
    warnings: list[Problem] = []
    problems: list[Problem] = []
    for document in documents:
        # The server refuses these. Here nothing is stored.
        warnings += secrets_in(document)
        if document.kind == PRESET_KIND:
            warnings += document.warnings
            continue
        namespace = document.namespace or place.namespace
        try:
            rendered = render(document, replace(place, namespace=namespace), presets.get(document.preset or ""))
        except InvalidInput as error:
            problems += error.problems
            continue
        warnings += rendered.warnings
        for each in rendered.objects:
            kind, name = each["kind"], each["metadata"]["name"]
            if objects.setdefault((kind, namespace, name), each) is not each:
                message = f"an earlier service also has the {kind} {name}; rename one of the services"
                problems.append(document.problem(message, "metadata.name"))
    if problems:
        raise InvalidInput.of(problems)
    if not objects:
        warnings.append(Problem("the file holds only presets, which have no objects of their own"))
    return list(objects.values()), warnings
