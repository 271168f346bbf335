"""From what an admin gives for a cluster's login to the columns that hold it."""

import re
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypedDict

from django.conf import settings

from apps.accounts.sealing import seal
from apps.clusters.models import Cluster
from controlplane.domain.cluster_login import Credentials, Endpoint
from controlplane.domain.errors import InvalidInput
from controlplane.domain.kubeconfig import MAX_SIZE, Kubeconfig


class LoginSettings(TypedDict, total=False):
    """One of: `kubeconfig`; `server` and the like; `kubeconfig_file`; or `login="in_cluster"`."""

    login: str
    kubeconfig: str | bytes
    kubeconfig_file: str
    context: str
    server: str
    ca: str
    tls_server_name: str
    token: str
    client_certificate: str
    client_key: str


_ENDPOINT = [each.name for each in fields(Endpoint)]
_CREDENTIALS = [each.name for each in fields(Credentials)]
_BLANK = dict.fromkeys([*_ENDPOINT, "credentials", "kubeconfig_file", "context"], "")


def login_columns(cluster: Cluster, given: dict[str, Any]) -> dict[str, str]:
    """Every login column, after `given`. What is not given stays, except credentials meant for another endpoint."""
    if given.get("kubeconfig"):
        _refuse_others(cluster, given, Cluster.Login.STORED, "an uploaded kubeconfig", ["kubeconfig", "context"])
        endpoint, credentials = Kubeconfig.read(given["kubeconfig"]).login(given.get("context", ""))
        return _stored(endpoint, _sealed(credentials))
    match given.get("login") or _implied_login(cluster, given):
        case Cluster.Login.IN_CLUSTER:
            _refuse_others(cluster, given, Cluster.Login.IN_CLUSTER, "the in-cluster login", [])
            return {**_BLANK, "login": Cluster.Login.IN_CLUSTER}
        case Cluster.Login.FILE:
            _refuse_others(cluster, given, Cluster.Login.FILE, "a kubeconfig file", ["kubeconfig_file", "context"])
            return _from_file(cluster, given)
        case _:
            _refuse_others(cluster, given, Cluster.Login.STORED, "a stored login", [*_ENDPOINT, *_CREDENTIALS])
            return _from_values(cluster, given)


def kubeconfig_files() -> list[str]:
    """The only files that a cluster may name. They may be links, as the files of a mounted Secret are."""
    try:
        paths = list(Path(settings.KUBECONFIG_DIR).iterdir()) if settings.KUBECONFIG_DIR else []
        return sorted(path.name for path in paths if re.fullmatch(r"[^.].*", path.name) and path.is_file())
    except OSError:
        return []


def _implied_login(cluster: Cluster, given: dict[str, Any]) -> str:
    if given.get("kubeconfig_file"):
        return Cluster.Login.FILE
    return Cluster.Login.STORED if any(map(given.get, _CREDENTIALS)) else cluster.login


def _refuse_others(cluster: Cluster, given: dict[str, Any], login: str, title: str, used: list[str]) -> None:
    """A value that would be ignored is an error, unless it only repeats what is stored."""
    for name, value in given.items():
        if value and name not in used and value != (login if name == "login" else getattr(cluster, name, None)):
            raise InvalidInput.at(name, f"This does not go with {title}. Give one way to log in.")


def _from_values(cluster: Cluster, given: dict[str, Any]) -> dict[str, str]:
    before = Endpoint(cluster.server, cluster.ca, cluster.tls_server_name)
    endpoint = replace(before, **{name: given[name] for name in _ENDPOINT if name in given}).checked()
    sealed = _sealed(Credentials(**{name: given[name] for name in _CREDENTIALS if name in given}).checked())
    if not sealed and (cluster.pk is None or cluster.login != Cluster.Login.STORED):
        raise InvalidInput.at("token", "Give a token, or a client certificate and its key.")
    return _stored(endpoint, sealed or (cluster.credentials if endpoint == before else ""))


def _from_file(cluster: Cluster, given: dict[str, Any]) -> dict[str, str]:
    name = given.get("kubeconfig_file", cluster.kubeconfig_file)
    if not settings.KUBECONFIG_DIR:
        raise InvalidInput.at("kubeconfig_file", "Set MODELWARD_KUBECONFIG_DIR to the folder that holds the file.")
    if name not in (names := kubeconfig_files()):
        listing = ", ".join(names) or "none"
        raise InvalidInput.at("kubeconfig_file", f"Name a file in MODELWARD_KUBECONFIG_DIR. It holds: {listing}.")
    try:
        with Path(settings.KUBECONFIG_DIR, name).open("rb") as file:
            kubeconfig = Kubeconfig.read(file.read(MAX_SIZE + 1), "kubeconfig_file")
    except OSError as error:
        raise InvalidInput.at("kubeconfig_file", f"Modelward cannot read this file: {error.strerror}.") from None
    # The name is stored, so that a later `use-context` on the file cannot point Modelward at another cluster.
    context = kubeconfig.choose(given.get("context", cluster.context if name == cluster.kubeconfig_file else ""))
    try:
        server = Endpoint(str(kubeconfig.entry("cluster", context).get("server"))).checked().server
    except InvalidInput as error:
        raise InvalidInput.at("kubeconfig_file", error.problems[0].message) from None
    return {**_BLANK, "login": Cluster.Login.FILE, "kubeconfig_file": name, "context": context, "server": server}


def _stored(endpoint: Endpoint, sealed: str) -> dict[str, str]:
    return {**_BLANK, "login": Cluster.Login.STORED, **asdict(endpoint), "credentials": sealed}


def _sealed(credentials: Credentials) -> str:
    return seal({name: value for name, value in asdict(credentials).items() if value})
