"""The edit that turns a service's metrics on."""

from controlplane.domain.adoption.draft import Draft
from controlplane.domain.rendering import Place


def monitored_document(text: str, place: Place) -> str:
    draft = Draft(text)
    draft.role("monitoring", ("enabled",), place)["enabled"] = True
    return draft.text()
