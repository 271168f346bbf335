"""Planning a change's request a second time must not undo what others have done since."""

from django.db.models import F, Q

from apps.changes.models import Action, Change, Item, State
from apps.changes.planning.destinations import Destination
from apps.changes.requests import ChangeRequest
from controlplane.domain.errors import Conflict


class Rework:
    """With the same documents, only what is left undone is planned. With others, all is, if nothing has moved."""

    def __init__(self, request: ChangeRequest, earlier: Change | None) -> None:
        self._items: dict[tuple[int, str], Item] = {}
        self._is_repeat = False
        self.earlier = earlier
        if earlier:
            before = ChangeRequest.from_json(earlier.request)
            self._is_repeat = bool(request.operation) or _content(before) == _content(request)
            self._added_clusters = set() if request.operation else set(request.clusters) - set(before.clusters)
            self._items = {(item.namespace_id, item.name): item for item in earlier.items.select_related("service")}
            # One that is current is posted unchanged, which brings up the services that the edit did not reach.
            edits = earlier.preset_edits.filter(Q(published=False) | Q(version__preset__current=F("version")))
            self._presets = set(edits.values_list("version__preset__name", flat=True))

    def includes_preset(self, name: str) -> bool:
        return not self._is_repeat or name in self._presets

    def includes(self, destination: Destination) -> bool:
        if not self._is_repeat or destination.namespace.cluster.name in self._added_clusters:
            return True
        item = self._items.get(destination.key)
        if item is None or item.action == Action.NONE:
            return False
        has_moved_on = item.service is not None and item.service.generation != item.generation
        return item.generation is None or (item.state == State.FAILED and not has_moved_on)

    def refuse_undoing(self, item: Item) -> None:
        earlier = self._items.get((item.namespace_id, item.name))
        if earlier is None or (earlier.generation is None and earlier.action != Action.NONE):
            return
        if item.base_generation != (earlier.generation or earlier.base_generation):
            raise Conflict(
                f"Another change has reached {item} since this one did, and this would undo it. "
                "Leave out that cluster, or propose a new change.",
                code="outdated_base",
            )


def _content(request: ChangeRequest) -> tuple[str, str, bool]:
    return request.manifest.replace("\r\n", "\n"), request.namespace, request.upgrade
