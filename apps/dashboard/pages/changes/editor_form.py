"""What the editor posts: a document, as YAML or as the fields of a form over it, and where and how it should go."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django import forms
from django.http import QueryDict

from apps.changes.requests import MAX_WAVE_SIZE, TITLE_LENGTH, ChangeRequest
from apps.dashboard.pages.changes.editor_inputs import labels_of
from apps.dashboard.pages.changes.proposals import FORCE_LABEL
from controlplane.domain.editing.form import ServiceForm
from controlplane.domain.editing.placing import field_for
from controlplane.domain.editing.splicing import NeedsYaml
from controlplane.domain.errors import Problem

FORM, YAML = "form", "yaml"
# Left empty, these get messages that are worded for YAML.
_REQUIRED = ("metadata.name", ".maxReplicas")
_RARELY_USED = ("not_before", "wave_size", "upgrade", "force")


class OptionsForm(forms.Form):
    """The page's script shows the faults, so that they look the same as the document's."""

    clusters = forms.MultipleChoiceField(required=False)
    namespace = forms.ChoiceField(required=False)
    title = forms.CharField(
        max_length=TITLE_LENGTH, required=False, widget=forms.TextInput({"placeholder": "Optional", "dir": "auto"})
    )
    not_before = forms.DateTimeField(
        label="Not before (UTC)",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        help_text="Once approved, the change waits for this time.",
    )
    wave_size = forms.IntegerField(
        label="Services at once",
        min_value=1,
        max_value=MAX_WAVE_SIZE,
        required=False,
        help_text="Empty: a tenth of those that restart, and at least 5.",
    )
    upgrade = forms.BooleanField(label="Move to the latest preset and defaults", required=False)
    force = forms.BooleanField(label=FORCE_LABEL, required=False)
    base_revision = forms.IntegerField(min_value=0, max_value=2**31 - 1, required=False, widget=forms.HiddenInput)

    def __init__(
        self,
        data: QueryDict | None,
        start: ChangeRequest,
        places: Mapping[str, Mapping[str, int]],
        fixed: Sequence[str],
    ) -> None:
        """`places` has the approvals that each namespace of each cluster needs. `fixed` fields are left out."""
        super().__init__(data, initial=asdict(start) | ({"clusters": list(places)} if len(places) == 1 else {}))
        self._start, self._places = start, places
        namespaces = sorted({name for names in places.values() for name in names})
        unset = [("", "Not chosen")] if len(namespaces) > 1 or (start.clusters and not start.namespace) else []
        self.fields["clusters"].choices = [(each, each) for each in places]  # type: ignore[attr-defined]
        self.fields["namespace"].choices = unset + [(each, each) for each in namespaces]  # type: ignore[attr-defined]
        for name in fixed:
            del self.fields[name]

    def request_for(self, manifest: str) -> ChangeRequest:
        """With those of its values that are valid."""
        self.is_valid()
        shown = {"clusters": self.initial["clusters"]} if "clusters" in self.fields else {}
        return replace(self._start, manifest=manifest, **getattr(self, "cleaned_data", shown))

    def problems(self) -> list[Problem]:
        return [Problem(str(message), name) for name, messages in self.errors.items() for message in messages]

    def cluster_choices(self) -> list[dict[str, Any]]:
        ticked = self["clusters"].value() or ()
        # Waves go through the clusters in the order of the boxes, so an amendment keeps its own.
        named = [name for name in self._start.clusters if name in self._places]
        others = sorted(self._places.keys() - set(named), key=lambda name: (min(self._places[name].values()), name))
        return [
            {"name": name, "is_ticked": name in ticked, "needs": _needs(list(self._places[name].values()))}
            for name in (*named, *others)
        ]

    def fixed_place(self) -> dict[str, str] | None:
        for cluster in () if "clusters" in self.fields else self._start.clusters:
            namespace = self._start.namespace
            return {"name": f"{cluster}/{namespace}", "needs": _needs([self._places[cluster][namespace]])}
        return None

    def rare_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in _RARELY_USED if name in self.fields]

    def uses_rare_fields(self) -> bool:
        return any(each.value() for each in self.rare_fields())


def _needs(approvals: list[int]) -> str:
    least, most = min(approvals), max(approvals)
    count = f"{least} to {most}" if least < most else most or "no"
    return f"{count} approval{'s' if most > 1 else ''}"


@dataclass(frozen=True)
class Typed:
    """The document as it stands. `form` is None in YAML, and `reason` then says why, unless YAML was asked for."""

    text: str
    form: ServiceForm | None = None
    reason: str = ""
    # Of the form that was posted, which the browser still shows.
    posted_names: frozenset[str] = frozenset()
    posted_rows: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def shown_as(cls, mode: str, text: str) -> "Typed":
        try:
            return cls(text, ServiceForm(text) if mode == FORM else None)
        except NeedsYaml as refusal:
            return cls(text, reason=str(refusal))

    @classmethod
    def posted(cls, data: QueryDict) -> "Typed":
        # Browsers send every line break as CRLF, which would show as a change of each line.
        base = cls.shown_as(data.get("mode", YAML), data.get("manifest", "").replace("\r\n", "\n"))
        if base.form is None:
            return base
        written = base.form.write({name: data.get(name, "") for name in data})
        return replace(cls.shown_as(FORM, written.text), posted_names=frozenset(data), posted_rows=written.rows)

    @property
    def mode(self) -> str:
        return FORM if self.form else YAML

    def placed(self, problems: Sequence[Problem], options: OptionsForm) -> list[dict[str, Any]]:
        """Each with the `input` that it belongs to and its `label`, or else with its line if that is on the page."""
        names = self.posted_names or (self.form.values.keys() if self.form else set())
        labels = labels_of(self.form) if self.form else {}
        placed = []
        for problem in problems:
            name = field_for(problem.field, names, self.posted_rows) if self.form else None
            option = "namespace" if self.form and problem.field == "metadata.namespace" else problem.field
            if self.form and name and (name != "metadata.namespace" or self.form.values[name]):
                is_missing = name.endswith(_REQUIRED) and not self.form.values.get(name)
                message = "is required" if is_missing else problem.message
                placed.append({"input": name, "label": labels.get(name.partition("[")[0], name), "message": message})
            elif option and option in options.fields:
                placed.append({"input": option, "label": str(options[option].label), "message": problem.message})
            else:
                placed.append(asdict(replace(problem, line=None) if self.form else problem))
        return placed
