"""The calls that Modelward makes to a cluster."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from controlplane.clients.kubernetes.errors import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.transport import READ_SECONDS, Connection, Transport, network_errors
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS, key_of
from controlplane.domain.ownership import FIELD_MANAGER

_PAGE = 500
_PROBE_SECONDS = 5
_MAX_LOG_BYTES = 1_000_000


class KubeClient:
    """Safe to share between threads. Every method may raise ClusterError."""

    def __init__(self, connection: Connection) -> None:
        self._transport = Transport(connection)

    def version(self) -> str:
        return str(self._call("GET", "/version", read_seconds=_PROBE_SECONDS).get("gitVersion", ""))

    def probe(self) -> None:
        """Shows that the server answers and knows who is calling, which `/version` does not: it is public."""
        self._call("GET", "/api", read_seconds=_PROBE_SECONDS)

    def is_starting(self) -> bool:
        """A server that has yet to load its roles and kinds refuses what it will allow in a moment."""
        try:
            response = self._transport.send("GET", "/readyz", read_seconds=_PROBE_SECONDS)
        except ClusterUnreachable:
            raise
        except ClusterError as error:
            return error.http_status >= 500
        response.drain_conn()
        return False

    def serves(self, api_version: str, plural: str) -> bool:
        try:
            listing = self._call("GET", _root(api_version))
        except ClusterError as error:
            if error.http_status == 404:
                return False
            raise
        return any(resource["name"] == plural for resource in listing.get("resources", []))

    def may(self, verb: str, group: str, resource: str, namespace: str | None) -> bool:
        """`resource` may be `pods/log`. No namespace means all of them."""
        plural, _, subresource = resource.partition("/")
        asked = {"verb": verb, "group": group, "resource": plural, "subresource": subresource, "namespace": namespace}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        return bool(self._call("POST", path, body={"spec": {"resourceAttributes": asked}})["status"]["allowed"])

    def get(self, kind: str, namespace: str, name: str) -> JsonObject | None:
        try:
            return self._call("GET", _path(kind, namespace, name))
        except ClusterError as error:
            if error.http_status == 404:
                return None
            raise

    def find(
        self, kind: str, namespace: str | None, *, labels: str = "", fields: str = "", not_older_than: str = ""
    ) -> list[JsonObject]:
        """With `not_older_than`, a version seen on this kind, the server answers from its cache and spares etcd."""
        found: list[JsonObject] = []
        query: dict[str, object] = {"labelSelector": labels or None, "fieldSelector": fields or None}
        cached = {"resourceVersion": not_older_than, "resourceVersionMatch": "NotOlderThan"}
        query |= cached if not_older_than else {"limit": _PAGE}
        while True:
            page = self._call("GET", _path(kind, namespace), query)
            found += ({"apiVersion": KINDS[kind].api_version, "kind": kind, **each} for each in page["items"] or [])
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return found

    def latest_version(self, kind: str, namespace: str | None) -> str:
        """The version from which a watch misses nothing that happens after this call."""
        return str(self._call("GET", _path(kind, namespace), {"limit": 1})["metadata"]["resourceVersion"])

    def watch(
        self, kind: str, namespace: str | None, *, labels: str, since: str, seconds: int
    ) -> Iterator[tuple[str, JsonObject]]:
        """Events, bookmarks included, until the server ends the watch. An expired `since` raises with status 410."""
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "labelSelector": labels,
            "resourceVersion": since,
            "timeoutSeconds": seconds,
        }
        # The server should end it first; the longer limit on reading ends a connection that has gone silent.
        response = self._transport.send("GET", _path(kind, namespace), query, read_seconds=seconds + _PROBE_SECONDS)
        try:
            with network_errors():
                for line in response:
                    event = _json_object(line)
                    if event["type"] == "ERROR":
                        raise ClusterError(event["object"].get("code", 500), event["object"])
                    yield event["type"], event["object"]
        finally:
            response.close()
            response.release_conn()

    def apply(self, body: JsonObject, *, dry_run: bool = False, warnings: list[str] | None = None) -> JsonObject:
        """A forced server-side apply. The server's warnings are added to `warnings`."""
        query = {**_write_query(dry_run), "force": "true"}
        content_type = "application/apply-patch+yaml"
        return self._call("PATCH", _path_of(body), query, body, warnings, content_type=content_type)

    def create(self, body: JsonObject) -> JsonObject:
        return self._call("POST", _path(body["kind"], body["metadata"]["namespace"]), _write_query(dry_run=False), body)

    def replace_status(self, body: JsonObject) -> JsonObject:
        return self._call("PUT", f"{_path_of(body)}/status", _write_query(dry_run=False), body)

    def try_creating(self, body: JsonObject) -> None:
        """A dry run."""
        query = {**_write_query(dry_run=True), "fieldValidation": "Strict"}
        self._call("POST", _path(body["kind"], body["metadata"]["namespace"]), query, body)

    def replace(self, body: JsonObject, *, dry_run: bool = False, warnings: list[str] | None = None) -> JsonObject:
        return self._call("PUT", _path_of(body), {**_write_query(dry_run), "fieldValidation": "Strict"}, body, warnings)

    def merge(self, live: JsonObject, patch: JsonObject) -> JsonObject:
        query = _write_query(dry_run=False)
        return self._call("PATCH", _path_of(live), query, patch, content_type="application/merge-patch+json")

    def delete(self, live: JsonObject) -> None:
        """Deletes this very object as it was read: not a namesake, and not a later state of it."""
        preconditions = {key: live["metadata"][key] for key in ("uid", "resourceVersion")}
        options = {"preconditions": preconditions, "propagationPolicy": "Background"}
        try:
            self._call("DELETE", _path_of(live), body=options)
        except ClusterError as error:
            if error.http_status != 404:
                raise

    def logs(self, namespace: str, pod: str, container: str, *, lines: int, previous: bool = False) -> str:
        query = {"container": container, "tailLines": lines, "limitBytes": _MAX_LOG_BYTES, "previous": previous or None}
        response = self._transport.send("GET", f"{_path('Pod', namespace, pod)}/log", query)
        with network_errors():
            return response.data.decode(errors="replace")

    def _call(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        warnings: list[str] | None = None,
        *,
        content_type: str = "application/json",
        read_seconds: float = READ_SECONDS,
    ) -> JsonObject:
        response = self._transport.send(method, path, query, body, content_type=content_type, read_seconds=read_seconds)
        if warnings is not None:
            warnings += map(_warning_text, response.headers.getlist("Warning"))
        with network_errors():
            return _json_object(response.data)


def _json_object(text: bytes) -> JsonObject:
    try:
        value: Any = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ClusterUnreachable("the answer is not a Kubernetes API server's")
    return value


def _warning_text(header: str) -> str:
    return header.partition('"')[2].removesuffix('"').replace('\\"', '"')


def _write_query(dry_run: bool) -> dict[str, str | None]:
    return {"fieldManager": FIELD_MANAGER, "dryRun": "All" if dry_run else None}


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def _path(kind: str, namespace: str | None, name: str | None = None) -> str:
    steps = [*(["namespaces", namespace] if namespace else []), KINDS[kind].plural, *([name] if name else [])]
    return "/".join([_root(KINDS[kind].api_version), *(quote(step, safe="") for step in steps)])


def _path_of(body: JsonObject) -> str:
    kind, name = key_of(body)
    return _path(kind, body["metadata"]["namespace"], name)
