"""What the settings of a cluster's Prometheus must be like."""

import re
import ssl
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from controlplane.domain.addresses import url_problem
from controlplane.domain.errors import Problem
from controlplane.domain.panels.promql import LABEL_NAME
from controlplane.domain.panels.scope import ROLE, SERVICE, TEMPLATE_HASH

MOST_PAIRS = 10
LONGEST_SCRAPE_INTERVAL = 300
_RESERVED_HEADERS = re.compile(
    r"(proxy-)?authorization|cookie|host|connection|upgrade|expect|te|transfer-encoding|(content|accept)-.*", re.I
)
_RESERVED_LABELS = {"namespace", "pod", "container", "le", SERVICE, ROLE, TEMPLATE_HASH}
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")


def address_problems(url: str, ca: str) -> Iterator[Problem]:
    if problem := url_problem(url):
        yield Problem(problem, "url")
    elif "?" in url or "#" in url:
        yield Problem("Leave out the query and the fragment. A path prefix is fine.", "url")
    if ca:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=ca)
        except (ssl.SSLError, TypeError, ValueError):
            yield Problem("Give one or more certificates in PEM form.", "ca")
        if "PRIVATE KEY" in ca:
            yield Problem("This holds a private key. Give only the certificate.", "ca")


def login_problems(token: str, username: str, password: str) -> Iterator[Problem]:
    if token and (username or password):
        yield Problem("Give a token, or a user name and password, but not both.", "token")
    if token and not _HEADER_VALUE.fullmatch(token):
        yield Problem("A token is one line of ASCII characters.", "token")
    if bool(username) != bool(password):
        yield Problem("A basic login needs both a user name and a password.", "password" if username else "username")
    if ":" in username:
        yield Problem("A user name cannot hold a colon.", "username")


def pair_problems(headers: Mapping[str, str], series_labels: Mapping[str, str]) -> Iterator[Problem]:
    for field, pairs in (("headers", headers), ("series_labels", series_labels)):
        if len(pairs) > MOST_PAIRS or any(len(name) > 100 or len(value) > 500 for name, value in pairs.items()):
            yield Problem(f"Give at most {MOST_PAIRS}, with names of up to 100 characters and values of 500.", field)
            return
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not _HEADER_VALUE.fullmatch(value):
            yield Problem(f"{name!r} needs a plain name and one line of ASCII as its value.", "headers")
        elif _RESERVED_HEADERS.fullmatch(name):
            yield Problem(f"{name} cannot be set. A login has fields of its own, which are encrypted.", "headers")
    for name, value in series_labels.items():
        if not LABEL_NAME.fullmatch(name) or not value or not value.isprintable():
            yield Problem(f"{name!r} needs a Prometheus label name and a value, as in cluster=eu-1.", "series_labels")
        elif name in _RESERVED_LABELS:
            yield Problem(
                f"{name} already has a meaning in queries. Use a label that names the cluster.", "series_labels"
            )


def store_of(url: str, headers: Mapping[str, str]) -> object:
    """Equal for two settings that read the same series."""
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    return parts.hostname, port, parts.path, {name.lower(): value for name, value in headers.items()}


def told_apart(labels: Mapping[str, str], other_labels: Mapping[str, str]) -> bool:
    return any(labels[name] != other_labels[name] for name in labels.keys() & other_labels.keys())
