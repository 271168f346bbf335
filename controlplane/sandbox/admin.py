"""A small Kubernetes client with full rights, for the sandbox itself and for tests that play another actor."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import requests
from requests.adapters import HTTPAdapter

from controlplane.domain.json_types import JsonObject

JsonObjects = list[JsonObject]
# A URL path, or an object with at least its apiVersion, kind and metadata.
Target = str | JsonObject

_MANAGER = "sandbox"
_TIMEOUT_SECONDS = 30
_WATCH_SECONDS = 300
_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "json": "application/json-patch+json",
}


class ApiError(Exception):
    """The API server refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def direct_session() -> requests.Session:
    """A session that ignores the proxies and CA bundles of the environment, which are not meant for loopback."""
    session = requests.Session()
    session.trust_env = False
    return session


def answers(session: requests.Session, url: str) -> bool:
    try:
        return session.get(url, timeout=2).ok
    except requests.RequestException:
        return False


class Admin:
    """Further keyword arguments of any method become query parameters, such as `labelSelector` or `dryRun`."""

    def __init__(self, server: str, ca_file: Path, token: str) -> None:
        self._server = server
        self._session = direct_session()
        self._session.verify = str(ca_file)
        self._session.headers["Authorization"] = f"Bearer {token}"
        self._session.mount("https://", HTTPAdapter(pool_maxsize=32))
        self._resources: dict[tuple[str, str], JsonObject] = {}

    def is_ready(self) -> bool:
        return answers(self._session, f"{self._server}/readyz")

    def close(self) -> None:
        self._session.close()

    def path(self, api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
        """The path of one object, or without `name` of a collection."""
        root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
        if (api_version, kind) not in self._resources:
            served = self.get(root)["resources"]
            self._resources |= {(api_version, each["kind"]): each for each in served if "/" not in each["name"]}
        resource = self._resources.get((api_version, kind))
        if resource is None:
            raise ApiError(404, f"{api_version} has no kind {kind}")
        scope = f"namespaces/{namespace}" if namespace and resource["namespaced"] else None
        return "/".join(filter(None, [root, scope, resource["name"], name]))

    def get(self, target: Target, **query: Any) -> JsonObject:
        return self._object("GET", self._locate(target), query)

    def find(self, target: Target) -> JsonObject | None:
        """Like `get`, with None for what does not exist."""
        try:
            return self.get(target)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def list(self, path: str, **query: Any) -> JsonObjects:
        """The items carry their apiVersion and kind, so that each can be passed on as a target."""
        found = self.get(path, **query)
        kind = {"apiVersion": found["apiVersion"], "kind": found["kind"].removesuffix("List")}
        return [kind | item for item in found["items"]]

    def create(self, body: JsonObject, *, path: str | None = None, manager: str = _MANAGER, **query: Any) -> JsonObject:
        path = path or self.path(body["apiVersion"], body["kind"], body["metadata"].get("namespace"))
        return self._object("POST", path, {"fieldManager": manager, **query}, body)

    def apply(self, body: JsonObject, *, manager: str = _MANAGER, force: bool = True, **query: Any) -> JsonObject:
        """Server-side apply."""
        query = {"fieldManager": manager, "force": str(force).lower(), **query}
        return self._object("PATCH", self._locate(body), query, body, "application/apply-patch+yaml")

    def patch(
        self,
        target: Target,
        patch: JsonObject | JsonObjects,
        *,
        type: Literal["merge", "strategic", "json"] = "merge",
        subresource: str | None = None,
        manager: str = _MANAGER,
        **query: Any,
    ) -> JsonObject:
        path = "/".join(filter(None, [self._locate(target), subresource]))
        return self._object("PATCH", path, {"fieldManager": manager, **query}, patch, _PATCH_TYPES[type])

    def replace(self, body: JsonObject, *, manager: str = _MANAGER, **query: Any) -> JsonObject:
        return self._object("PUT", self._locate(body), {"fieldManager": manager, **query}, body)

    def delete(self, target: Target, options: JsonObject | None = None, **query: Any) -> None:
        """`options` are Kubernetes' DeleteOptions. What is already gone is no error."""
        try:
            self.request("DELETE", self._locate(target), query, options)
        except ApiError as error:
            if error.status != 404:
                raise

    def logs(self, pod: Target, **query: Any) -> str:
        return self.request("GET", f"{self._locate(pod)}/log", query).content.decode(errors="replace")

    def watch(self, path: str, version: str, **query: Any) -> Iterator[JsonObject]:
        """The events after resource version `version`, until the server ends the watch."""
        query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": _WATCH_SECONDS, **query}
        timeout = (_TIMEOUT_SECONDS, _WATCH_SECONDS + _TIMEOUT_SECONDS)
        with self._session.get(self._server + path, params=query, stream=True, timeout=timeout) as response:
            for line in _accepted(response).iter_lines(chunk_size=None):
                event = json.loads(line)
                if event["type"] == "ERROR":
                    raise ApiError(event["object"]["code"], event["object"]["message"])
                yield event

    def request(
        self,
        method: str,
        path: str,
        query: JsonObject | None = None,
        body: JsonObject | JsonObjects | None = None,
        content_type: str = "application/json",
    ) -> requests.Response:
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        headers = {"Content-Type": content_type}
        return _accepted(
            self._session.request(
                method, self._server + path, params=query, data=data, headers=headers, timeout=_TIMEOUT_SECONDS
            )
        )

    def _object(self, *request: Any) -> JsonObject:
        found: JsonObject = self.request(*request).json()
        return found

    def _locate(self, target: Target) -> str:
        if isinstance(target, str):
            return target
        metadata = target["metadata"]
        return self.path(target["apiVersion"], target["kind"], metadata.get("namespace"), metadata["name"])


def _accepted(response: requests.Response) -> requests.Response:
    if response.ok:
        return response
    is_status = response.headers.get("Content-Type") == "application/json"
    raise ApiError(response.status_code, response.json().get("message", "") if is_status else response.text)
