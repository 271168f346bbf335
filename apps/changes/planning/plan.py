"""A plan: the rows that a change would have, not yet saved."""

from dataclasses import dataclass

from apps.changes.models import Action, Change, Gate, Item, PresetEdit
from apps.changes.requests import ChangeRequest


@dataclass(frozen=True)
class Plan:
    request: ChangeRequest
    change: Change
    gates: list[Gate]
    items: list[Item]
    preset_edits: list[PresetEdit]

    @property
    def work(self) -> list[Item]:
        return [item for item in self.items if item.action != Action.NONE]

    @property
    def is_empty(self) -> bool:
        return not self.work and not self.preset_edits
