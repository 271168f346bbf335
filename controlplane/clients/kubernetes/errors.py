"""What went wrong with a cluster, and whether trying again can help."""

from controlplane.domain.errors import Unavailable
from controlplane.domain.json_types import JsonObject
from controlplane.domain.redaction import redact_text

# Server-side apply reports these faults of the request itself as HTTP 500.
_BAD_INPUT = ("failed to create typed patch object", "failed to convert new object")
_MAX_MESSAGE = 2000


class ClusterError(Unavailable):
    """The API server refused a request. `answer` is its Status object, as far as it sent one."""

    code = "cluster_error"

    def __init__(self, http_status: int, answer: JsonObject) -> None:
        message = str(answer.get("message") or f"the API server answered with HTTP {http_status}")
        super().__init__(redact_text(message)[:_MAX_MESSAGE])
        self.http_status = http_status
        details = answer.get("details") or {}
        self.fields: list[str] = [cause["field"] for cause in details.get("causes") or [] if cause.get("field")]
        # A 404 names what is missing, unless the server does not know the kind at all.
        self.kind_is_unknown = http_status == 404 and not details.get("name")
        self.namespace_is_missing = http_status == 404 and details.get("kind") == "namespaces"

    @property
    def is_bad_input(self) -> bool:
        return self.http_status in (400, 413, 422) or any(text in self.detail for text in _BAD_INPUT)

    @property
    def is_permanent(self) -> bool:
        """A quota or a namespace on its way out also answers 403, but passes."""
        passing = "exceeded quota" in self.detail or "being terminated" in self.detail
        return self.is_bad_input or (self.http_status in (403, 404, 405) and not passing)

    @property
    def is_immutable_field(self) -> bool:
        if self.http_status == 403:  # from KServe's webhook
            return "deploymentMode cannot be changed" in self.detail
        return self.http_status == 422 and ("field is immutable" in self.detail or "may not change" in self.detail)


class ClusterUnreachable(ClusterError):
    """No answer, or none that shows that Modelward is signed in."""

    code = "cluster_unreachable"

    def __init__(self, cause: str) -> None:
        super().__init__(0, {"message": cause})
