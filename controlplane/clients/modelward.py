"""Modelward's own REST API, as the client commands call it."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any
from uuid import uuid4

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from controlplane.domain.errors import Conflict, Forbidden, InvalidInput, ModelwardError, NotFound, Problem, Unavailable
from controlplane.domain.json_types import JsonObject

# To connect, and to answer. Planning a large folder asks its clusters about every object.
TIMEOUTS = {"GET": (10, 60), "POST": (10, 300)}
# Writes are repeated too: the server answers a repeated one with the change that the first made.
RETRY = Retry(
    total=4,
    other=0,
    backoff_factor=0.5,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=30,
)
_PAGE_SIZE = 1000
_POLL_SECONDS = 0.5
_PLAN_SECONDS = 30 * 60
_UNTRUSTED = re.compile(r"certificate verify failed: (.+?)\.? \(_ssl")
_ERRORS: dict[int, type[ModelwardError]] = {400: InvalidInput, 403: Forbidden, 404: NotFound, 409: Conflict}

Query = Mapping[str, Any]


def _error_from(body: JsonObject, kind: type[ModelwardError]) -> ModelwardError:
    error = kind(body["detail"])
    error.code = body["code"]
    error.problems = tuple(Problem(each["message"], each["field"], each["line"]) for each in body["errors"])
    return error


class Api:
    def __init__(self, url: str, token: str, ca_file: str | None = None) -> None:
        self.url, self._token, self._ca_file = url, token, ca_file
        self._session = requests.Session()
        # As a plain header, the token would give way to a login in ~/.netrc.
        self._session.auth = self._sign
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def get(self, route: str, query: Query | None = None) -> JsonObject:
        return self._json(self._call("GET", route, params=query))

    def rows(self, route: str, query: Query | None = None, limit: int | None = None) -> Iterator[JsonObject]:
        """By page number: behind a proxy, `next` may name a host that must not be given the token."""
        size = min(limit or _PAGE_SIZE, _PAGE_SIZE)
        for number in count(1):
            page = self.get(route, {**(query or {}), "page": number, "page_size": size})
            yield from page["results"][: limit and limit - (number - 1) * size]
            if not page["next"] or (limit and number * size >= limit):
                return

    def download(self, route: str, query: Query, media_type: str) -> str:
        response = self._call("GET", route, params=query)
        if not response.headers.get("Content-Type", "").startswith(media_type):
            raise self._stranger(response)
        return response.content.decode(errors="replace")

    def post(self, route: str, body: JsonObject) -> tuple[JsonObject, bool]:
        """The answer, and whether the request made it. A field that is None is left out."""
        response = self._post(route, body)
        return self._json(response), response.status_code == 201

    def propose(self, body: JsonObject, on_progress: Callable[[JsonObject], None]) -> tuple[JsonObject, bool]:
        """As `post`. The server plans a large proposal in the background, and this follows it there."""
        response = self._post("changes/", body, Prefer="respond-async, wait=10")
        if response.status_code != 202:
            return self._json(response), response.status_code == 201
        plan, deadline = self._json(response), time.monotonic() + _PLAN_SECONDS
        while plan["state"] == "planning":
            if time.monotonic() > deadline:
                raise Unavailable("The plan is still not done, and may yet make its change. Check that a worker runs.")
            on_progress(plan["progress"])
            time.sleep(_POLL_SECONDS)
            plan = self.get(f"plans/{plan['id']}/")
        if plan["error"]:
            raise _error_from(plan["error"], _ERRORS.get(plan["status"], ModelwardError))
        return plan["change"], plan["status"] == 201

    def _post(self, route: str, body: JsonObject, **headers: str) -> requests.Response:
        body = {name: value for name, value in body.items() if value is not None}
        return self._call("POST", route, json=body, headers={"Idempotency-Key": str(uuid4()), **headers})

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _call(self, method: str, route: str, **options: Any) -> requests.Response:
        url, verify = f"{self.url}/api/v1/{route}", self._ca_file or True
        try:
            response = self._session.request(
                method, url, timeout=TIMEOUTS[method], verify=verify, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            if cause := _UNTRUSTED.search(str(error)):
                remedy = "If it is from your own authority, name that in --ca-file."
                raise ModelwardError(f"The certificate of {self.url} is not trusted: {cause[1]}. {remedy}") from None
            raise Unavailable(f"{self.url} does not answer. Check the URL, the network and any proxy.") from None
        if response.status_code >= 300:
            raise self._error_of(response)
        return response

    def _json(self, response: requests.Response) -> JsonObject:
        try:
            body = response.json()
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise self._stranger(response)
        return body

    def _error_of(self, response: requests.Response) -> ModelwardError:
        status = response.status_code
        if response.is_redirect:
            target = response.headers["Location"].partition("/api/v1/")[0].partition("?")[0]
            return ModelwardError(f"{self.url} redirects to {target}. The token is not sent on: give the final URL.")
        is_passing = status in (RETRY.status_forcelist or ())
        try:
            return _error_from(response.json(), Unavailable if is_passing else _ERRORS.get(status, ModelwardError))
        except (ValueError, KeyError, TypeError):
            if status == 413:
                return InvalidInput("A proxy refused the request as too large. Raise its limit, or send fewer files.")
            return Unavailable(f"{self.url} answered HTTP {status}.") if is_passing else self._stranger(response)

    def _stranger(self, response: requests.Response) -> ModelwardError:
        return ModelwardError(
            f"{self.url} answered HTTP {response.status_code}, but not as Modelward does. Check the URL."
        )
