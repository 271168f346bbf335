"""What someone asks for, in a form that can be stored and planned again."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum

from controlplane.domain.errors import InvalidInput
from controlplane.domain.json_types import JsonObject
from controlplane.domain.plain_text import shortened
from controlplane.domain.redaction import redact_text

TITLE_LENGTH = 200
MAX_REVISION = 2**31 - 1
MAX_WAVE_SIZE = 10_000


class Operation(StrEnum):
    """What can be done to a service with no document at hand."""

    SCALE = "scale"
    STOP = "stop"
    START = "start"
    RESTART = "restart"
    UPGRADE = "upgrade"


@dataclass(frozen=True)
class ChangeRequest:
    """Documents for some clusters, an operation on some services, or the deletion, rollback or promotion of one."""

    manifest: str = ""
    clusters: list[str] = field(default_factory=list)
    namespace: str = ""
    # Move to the present version of the preset and of the runtime defaults, which an edit otherwise keeps.
    upgrade: bool = False
    # The revision that the edit started from. If the service has moved on, the request is refused.
    base_revision: int | None = None

    # The preset that the edit started from, since one name can be that of several.
    preset: int | None = None

    # The named set that the documents stand for, and whether its other services are deleted.
    set_name: str = ""
    prune: bool = False
    max_deletions: int | None = None

    # The tool whose objects may be imported although it still claims them.
    take_from: str = ""

    # An Operation, and the services that it is done to. Scaling takes a size for each role that it names.
    operation: str = ""
    services: list[int] = field(default_factory=list)
    sizes: dict[str, JsonObject] = field(default_factory=dict)

    delete: int | None = None
    keep_objects: bool = False

    # The service that goes back to `revision`, or whose `revision` goes to the clusters.
    rollback: int | None = None
    promote: int | None = None
    revision: int | None = None
    # The document adopts drift, so the content that it replaces must not come back unasked.
    is_hotfix: bool = False
    # Bring back what a rollback or a hotfix replaced.
    force: bool = False

    title: str = ""
    source_url: str = ""
    on_behalf_of: str = ""
    not_before: datetime | None = None
    wave_size: int | None = None
    idempotency_key: str = ""

    def __post_init__(self) -> None:
        if redact_text(self.source_url) != self.source_url:
            raise InvalidInput.at("source_url", "Leave the login or token out of the URL: it would be shown to all.")
        object.__setattr__(self, "title", shortened(redact_text(self.title), TITLE_LENGTH))

    def to_json(self) -> JsonObject:
        return {**asdict(self), "not_before": self.not_before and self.not_before.isoformat()}

    @classmethod
    def from_json(cls, stored: JsonObject) -> "ChangeRequest":
        not_before = stored.get("not_before")
        return cls(**{**stored, "not_before": not_before and datetime.fromisoformat(not_before)})
