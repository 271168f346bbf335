"""The tools that deploy objects and would fight over them or delete them, and how each is made to let go."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS
from controlplane.domain.ownership import passes_metadata_on

TOOLS = {"argocd": "Argo CD", "flux": "Flux", "helm": "Helm"}

_ARGO_ID, _ARGO_INSTANCE = "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"
_INSTANCE, _MANAGED_BY = "app.kubernetes.io/instance", "app.kubernetes.io/managed-by"
_KUSTOMIZE, _HELM_RELEASE = "kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io"
_RELEASE = ("meta.helm.sh/release-name", "meta.helm.sh/release-namespace")


@dataclass(frozen=True)
class Step:
    text: str
    command: str | None = None


@dataclass(frozen=True)
class Claim:
    """A tool's marks on an object. They outlast the tool's interest, so a claim may be stale."""

    tool: str
    kind: str  # Application, Kustomization, HelmRelease or release
    name: str
    namespace: str
    labels: tuple[str, ...]
    annotations: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.tool_title} ({self.kind} {self.name})"

    @property
    def tool_title(self) -> str:
        return TOOLS[self.tool]


def claim_on(live: JsonObject) -> Claim | None:
    """Argo CD and Flux come first, since both can deploy by way of Helm."""
    metadata = live["metadata"]
    labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}

    def claim(tool: str, kind: str, name: str, namespace: str, *keys: str) -> Claim:
        on = (tuple(key for key in keys if key in marks) for marks in (labels, annotations))
        return Claim(tool, kind, name, namespace, *on)

    # Charts set the instance label too, so it is Argo CD's only if Argo CD wrote it and has no other mark.
    is_argos = any(entry.get("manager", "").startswith("argocd") for entry in metadata.get("managedFields") or [])
    if application := annotations.get(_ARGO_ID, "").partition(":")[0] or labels.get(_ARGO_INSTANCE):
        return claim("argocd", "Application", application, "", _ARGO_ID, _ARGO_INSTANCE)
    if is_argos and _INSTANCE in labels:
        return claim("argocd", "Application", labels[_INSTANCE], "", _INSTANCE)
    for group, kind, more in (
        (_HELM_RELEASE, "HelmRelease", (_MANAGED_BY, *_RELEASE)),
        (_KUSTOMIZE, "Kustomization", ()),
    ):
        name, namespace = f"{group}/name", f"{group}/namespace"
        if name in labels:
            return claim("flux", kind, labels[name], labels.get(namespace, "flux-system"), name, namespace, *more)
    if release := annotations.get(_RELEASE[0]):
        namespace = annotations.get(_RELEASE[1], metadata.get("namespace", ""))
        return claim("helm", "release", release, namespace, _MANAGED_BY, *_RELEASE)
    return None


def without_claim(live: JsonObject) -> JsonObject:
    """An object that kept a tool's marks would still be pruned by that tool."""
    claim = claim_on(live)
    if claim is None or passes_metadata_on(live["kind"]):
        return live
    kept = {
        part: {key: value for key, value in (live["metadata"].get(part) or {}).items() if key not in marks}
        for part, marks in (("labels", claim.labels), ("annotations", claim.annotations))
    }
    return {**live, "metadata": {**live["metadata"], **kept}}


def steps_to_let_go(claim: Claim, objects: Sequence[JsonObject]) -> list[Step]:
    """`objects` are those that the tool claims, the workload first. No step deletes or restarts any of them."""
    may_edit = not passes_metadata_on(objects[0]["kind"])
    steps = {"argocd": _argo_steps, "flux": _flux_steps, "helm": _helm_steps}[claim.tool](claim, objects, may_edit)
    if not may_edit:
        text = f"Leave the marks of {claim.tool_title}: KServe restarts the pods when a label or an annotation changes."
        return [*steps, Step(f"{text} Import with take_from set to {claim.tool}.")]
    marks = (("label", claim.labels), ("annotate", claim.annotations))
    commands = [_kubectl(verb, objects, *(f"{key}-" for key in keys)) for verb, keys in marks if keys]
    # A chart's ServiceMonitor often selects its Service by this label.
    caution = f" First see that no ServiceMonitor selects by {_INSTANCE}." if _INSTANCE in claim.labels else ""
    return [*steps, Step(f"Remove the marks of {claim.tool_title}.{caution}", "\n".join(commands))]


def _argo_steps(claim: Claim, objects: Sequence[JsonObject], may_edit: bool) -> list[Step]:
    # An Application outside Argo CD's own namespace is marked NAMESPACE_NAME.
    application = claim.name.replace("_", "/", 1)
    if not may_edit:
        text = (
            "Delete the Application without its objects, which all keep running. If an ApplicationSet or a parent "
            "Application makes it, stop that from syncing first."
        )
        return [Step(text, shlex.join(["argocd", "app", "delete", application, "--cascade=false"]))]
    protection = "argocd.argoproj.io/sync-options=Prune=false,Delete=false"
    return [
        Step(
            "Forbid pruning. If the objects have sync options in Git, add these two there instead, and sync.",
            _kubectl("annotate", objects, "--overwrite", protection),
        ),
        Step(
            "Remove the objects from the Application's source, and have Argo CD read it.",
            shlex.join(["argocd", "app", "get", application, "--hard-refresh"]),
        ),
    ]


def _flux_steps(claim: Claim, objects: Sequence[JsonObject], may_edit: bool) -> list[Step]:
    if claim.kind == "HelmRelease":
        return [
            Step(
                "Set spec.suspend to true in the HelmRelease's source, and wait until this shows it suspended.",
                shlex.join(["flux", "get", "helmrelease", claim.name, "-n", claim.namespace]),
            ),
            Step("Remove the HelmRelease from its source. Flux uninstalls none that is suspended."),
        ]
    reconcile = shlex.join(["flux", "reconcile", "kustomization", claim.name, "-n", claim.namespace, "--with-source"])
    if may_edit:
        protections = (f"{_KUSTOMIZE}/{verb}=disabled" for verb in ("reconcile", "prune"))
        first = Step(
            "Stop Flux from applying and pruning them.", _kubectl("annotate", objects, "--overwrite", *protections)
        )
    else:
        first = Step("Set spec.prune to false in the Kustomization's source, until the next step is done.", reconcile)
    return [first, Step("Remove the objects from the Kustomization's source, and have Flux read it.", reconcile)]


def _helm_steps(claim: Claim, objects: Sequence[JsonObject], may_edit: bool) -> list[Step]:
    text = (
        "Make Helm forget the release, by deleting its records. All of its objects keep running. Never run helm "
        "uninstall: it deletes them, even with helm.sh/resource-policy added by kubectl."
    )
    records = ["kubectl", "-n", claim.namespace, "delete", "secret", "-l", f"owner=helm,name={claim.name}"]
    return [Step(text, shlex.join(records))]


def _kubectl(verb: str, objects: Sequence[JsonObject], *arguments: str) -> str:
    def reference(body: JsonObject) -> str:
        # With its group, since Knative and others have kinds of the same names.
        kind = KINDS[body["kind"]]
        return f"{'.'.join(filter(None, (kind.plural, kind.group)))}/{body['metadata']['name']}"

    return shlex.join(
        ["kubectl", "-n", objects[0]["metadata"]["namespace"], verb, *map(reference, objects), *arguments]
    )
