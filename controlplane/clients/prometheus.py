"""Queries to one Prometheus, or to anything with its HTTP API, such as Thanos or Mimir."""

import json
import math
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from controlplane.clients.guard import RefusedAddress, guard
from controlplane.domain.panels.answers import Answer, Reading, Series

_CONNECT_SECONDS = 3
_AT_ONCE = 4
_HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "modelward"}
_MOST_BYTES = 16 * 2**20
_SLOW = "Prometheus did not answer in time. Try a shorter range, or check its load."
_NOT_PROMETHEUS = "The answer is not from a Prometheus API. Check the URL, which ends before /api/v1."
_REFUSALS = {
    401: "Prometheus refuses the login. Check the credentials and the tenant header.",
    403: "Prometheus forbids the query. Check the credentials and the tenant header.",
    404: _NOT_PROMETHEUS,
    422: "Prometheus could not run the query, which may read too many samples. Try a shorter range.",
    429: "Prometheus is limiting queries. It should recover by itself.",
    503: "Prometheus is not ready, or gave up on the query. Try a shorter range, or check its load.",
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    ca: str = ""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    token: str = field(default="", repr=False)
    username: str = ""
    password: str = field(default="", repr=False)
    allowed_networks: tuple[str, ...] = ()


class _Failure(Exception):
    """Its text is for users, and never holds any of the server's own."""


class PrometheusClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._adapter = _GuardedAdapter(endpoint)

    def read(self, queries: Sequence[str], moments: range, seconds: float) -> Reading:
        """Runs the queries side by side, for `seconds` in all. A failure is an answer too."""
        deadline = time.monotonic() + seconds
        pool = ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="prometheus")
        running = {query: pool.submit(self._answer, query, moments, deadline) for query in queries}
        done, _ = wait(running.values(), seconds)
        pool.shutdown(wait=False, cancel_futures=True)
        answers = {query: each.result() if each in done else Answer(error=_SLOW) for query, each in running.items()}
        return Reading(moments[0], moments[-1], moments.step, answers)

    def _answer(self, query: str, moments: range, deadline: float) -> Answer:
        # Imported late: it is slow to load, and most commands chart nothing.
        from prometheus_api_client import PrometheusConnect

        endpoint, seconds = self._endpoint, max(deadline - time.monotonic(), 0.01)
        session = _Session(self._adapter, deadline)
        connection = PrometheusConnect(
            endpoint.url,
            headers={
                **dict(endpoint.headers),
                **({"Authorization": f"Bearer {endpoint.token}"} if endpoint.token else {}),
            },
            auth=(endpoint.username.encode(), endpoint.password.encode()) if endpoint.username else None,
            session=session,
            timeout=(min(_CONNECT_SECONDS, seconds), seconds),
            method="POST",
        )
        start, end = (datetime.fromtimestamp(moment, UTC) for moment in (moments[0], moments[-1]))
        try:
            result = connection.custom_query_range(
                query, start, end, str(moments.step), {"timeout": math.ceil(seconds)}
            )
            return Answer(tuple(series for series in map(_series, result) if series.values), session.partial)
        except _Failure as failure:
            return Answer(error=str(failure))
        except (requests.RequestException, urllib3.exceptions.HTTPError, OSError) as error:
            return Answer(error=_network_problem(error))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Answer(error=_NOT_PROMETHEUS)


def _series(result: dict[str, Any]) -> Series:
    values = ((round(moment), float(text)) for moment, text in result.get("values", ()))
    return Series(dict(result["metric"]), {moment: value for moment, value in values if math.isfinite(value)})


def _network_problem(error: Exception) -> str:
    cause = getattr(error.args[0], "reason", error.args[0]) if error.args else error
    if isinstance(cause, RefusedAddress):
        return f"The address of Prometheus is refused: {cause.reason}."
    if isinstance(cause, urllib3.exceptions.NameResolutionError):
        return "The name of Prometheus does not resolve. Check its URL."
    if isinstance(cause, urllib3.exceptions.NewConnectionError):
        return "Prometheus cannot be reached: the connection was refused, or there is no route."
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return _SLOW
    if isinstance(error, requests.exceptions.SSLError):
        return "TLS to Prometheus failed. Check the CA, and that its certificate names the host."
    return "The connection to Prometheus broke."


class _GuardedAdapter(HTTPAdapter):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        super().__init__(pool_maxsize=4 * _AT_ONCE)

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        if self._endpoint.url.startswith("https:"):
            options["ssl_context"] = context = ssl.create_default_context(cadata=self._endpoint.ca or None)
            # Python 3.13 would refuse the many private CAs that lack a key usage extension.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        super().init_poolmanager(*arguments, **options)
        guard(self.poolmanager, self._endpoint.allowed_networks)

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """The context verifies. This would add the public CAs to a private one."""


class _Session:
    """What the library lacks: a query in the body, no redirect, proxy or retry, limits, and the warnings."""

    # The library reads these and passes them back. The adapter's own TLS context is what counts.
    verify, cert = True, None

    def __init__(self, adapter: HTTPAdapter, deadline: float) -> None:
        self.partial = False
        self._adapter, self._deadline = adapter, deadline

    def mount(self, prefix: str, adapter: HTTPAdapter) -> None:
        """The library offers an adapter that retries. Every request goes through the guarded one."""

    def request(self, method: str, url: str, **options: Any) -> "_Body":
        headers = {**_HEADERS, **options["headers"]}
        request = requests.Request(method, url, headers, data=options["params"], auth=options["auth"])
        with self._adapter.send(request.prepare(), stream=True, timeout=options["timeout"]) as response:
            if (status := response.status_code) != 200:
                advice = "Give the address that it redirects to." if 300 <= status < 400 else "Check it and its URL."
                raise _Failure(_REFUSALS.get(status, f"Prometheus answered with HTTP status {status}. {advice}"))
            body = json.loads(self._content(response))
        # Remarks on the query itself do not mean that data is missing.
        self.partial = any(not warning.startswith("PromQL ") for warning in body.get("warnings") or ())
        return _Body(body)

    def _content(self, response: requests.Response) -> bytearray:
        content = bytearray()
        while chunk := response.raw.read1(2**16, decode_content=True):
            content += chunk
            if len(content) > _MOST_BYTES:
                raise _Failure("The answer of Prometheus is too large. Try a shorter range, or no split.")
            if time.monotonic() > self._deadline:
                raise _Failure(_SLOW)
        return content


@dataclass(frozen=True)
class _Body:
    """As much of a response as the library reads."""

    parsed: Any
    status_code: int = 200

    def json(self) -> Any:
        return self.parsed
