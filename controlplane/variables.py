"""Reading MODELWARD_* variables. A bad value stops the start with the remedy, and is never echoed."""

import ipaddress
import os
import sys
from collections.abc import Sequence
from typing import NoReturn
from urllib.parse import urlsplit

from cryptography.fernet import Fernet

from controlplane.domain.addresses import url_problem

KEY_RECIPE = "Make one with: openssl rand -base64 32"


def stop(variable: str, remedy: str) -> NoReturn:
    print(f"Modelward cannot start. {variable}: {remedy}", file=sys.stderr)
    raise SystemExit(2)


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"MODELWARD_{name}") or default


def required(name: str, because_of: str) -> str:
    return text(name) or stop(f"MODELWARD_{name}", f"Set it too, or unset MODELWARD_{because_of}.")


def words(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def number(name: str, default: int, lowest: int, highest: int) -> int:
    value = text(name, str(default)).strip()
    if not (value.isdecimal() and len(value) < 10 and lowest <= int(value) <= highest):
        stop(f"MODELWARD_{name}", f"Give a whole number from {lowest} to {highest}.")
    return int(value)


def choice(name: str, default: str, choices: Sequence[str]) -> str:
    value = text(name, default).strip().lower()
    if value not in choices:
        stop(f"MODELWARD_{name}", f"Give one of: {', '.join(choices)}.")
    return value


def url(name: str, default: str = "") -> str:
    value = text(name, default)
    if value and (problem := url_problem(value)):
        stop(f"MODELWARD_{name}", problem)
    return value


def origin(name: str, default: str) -> str:
    parts = urlsplit(url(name, default))
    if parts.path.strip("/") or parts.query or parts.fragment:
        stop(f"MODELWARD_{name}", "Give only the scheme, host and port: Modelward cannot be served under a path.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def networks(name: str) -> tuple[str, ...]:
    for position, network in enumerate(words(name), 1):
        try:
            ipaddress.ip_network(network, strict=False)
        except ValueError:
            stop(f"MODELWARD_{name}", f"Entry {position} is not a network. Write each like 10.0.0.0/8.")
    return tuple(words(name))


def checked_keys(keys: list[str], source: str) -> list[str]:
    """In the URL-safe alphabet that Fernet wants; openssl writes the other one."""
    keys = [key.replace("+", "-").replace("/", "_") for key in keys]
    for position, key in enumerate(keys or [""], 1):
        try:
            Fernet(key)
        except ValueError:
            stop(source, f"Key {position} is not 32 bytes in base64. {KEY_RECIPE}")
    return keys
