"""The addresses that a service's Ingress or HTTPRoute gives it outside the cluster.

A patch can hold anything, so a value of the wrong type is passed over; the API server refuses it.
"""

from collections.abc import Iterator, Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.targets.kserve.children import members_at


def external_urls(objects: Sequence[JsonObject]) -> list[str]:
    readers = {"Ingress": _of_ingress, "HTTPRoute": _of_route}
    found = (url for each in objects if each["kind"] in readers for url in readers[each["kind"]](each))
    # A wildcard is no address.
    return list(dict.fromkeys(url.rstrip("/") for url in found if "://*" not in url))


def _of_ingress(ingress: JsonObject) -> Iterator[str]:
    secured = [host for each in members_at(ingress, "spec", "tls") for host in _names(each.get("hosts"))]
    for rule in members_at(ingress, "spec", "rules"):
        for path in members_at(rule, "http", "paths") if "host" in rule else ():
            yield f"{'https' if rule['host'] in secured else 'http'}://{rule['host']}{path.get('path', '')}"


def _of_route(route: JsonObject) -> Iterator[str]:
    """TLS is the Gateway's business, and the name of its listener is all that the route shows of it."""
    is_secured = any("https" in str(each.get("sectionName")) for each in members_at(route, "spec", "parentRefs"))
    matches = [match for rule in members_at(route, "spec", "rules") for match in members_at(rule, "matches")]
    for host in _names(value_at(route, ("spec", "hostnames"))):
        for match in matches or [{}]:
            yield f"{'https' if is_secured else 'http'}://{host}{value_at(match, ('path', 'value')) or ''}"


def _names(listed: object) -> list[str]:
    return list(map(str, listed)) if isinstance(listed, list) else []
