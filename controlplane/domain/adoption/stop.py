"""The edit that scales a service to zero."""

from controlplane.domain.adoption.draft import Draft, child
from controlplane.domain.rendering import Place


def stopped_document(text: str, place: Place, *, has_one_role: bool) -> str:
    draft = Draft(text)
    if has_one_role:
        role = draft.role("deployment", ("replicas", "autoscaling"), place)
        role.pop("autoscaling", None)
        role["replicas"] = 0
    else:
        # An override's `deployment` reaches every role, and leaves a role that the document omits as it is.
        child(draft.spec, "overrides", []).append({"cluster": place.cluster, "spec": {"deployment": {"replicas": 0}}})
    return draft.text()
