"""Which network addresses Modelward may call."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

# Cloud metadata services that live outside the link-local ranges.
_METADATA = {ipaddress.ip_address("fd00:ec2::254"), ipaddress.ip_address("100.100.100.200")}


def refusal(address: str, allowed_networks: Sequence[str] = ()) -> str | None:
    """Why this resolved address must not be called, or None. Private ranges are normal for clusters."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address) and parsed.ipv4_mapped:
        parsed = parsed.ipv4_mapped
    if parsed.is_link_local or parsed.is_multicast or parsed.is_unspecified or parsed in _METADATA:
        return f"{parsed} is a link-local, metadata or special address, which Modelward never calls"
    if allowed_networks and not any(parsed in ipaddress.ip_network(each, strict=False) for each in allowed_networks):
        return f"{parsed} is outside MODELWARD_ALLOWED_NETWORKS"
    return None


def url_problem(url: str, schemes: Sequence[str] = ("http", "https")) -> str | None:
    """What is wrong with a URL that an admin typed, or None. A host name is checked when it is resolved."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        return f"Give a URL that starts with {' or '.join(f'{scheme}://' for scheme in schemes)} and names a host."
    if parts.username or parts.password:
        return "Leave the login out of the URL: it would be stored and shown in clear."
    try:
        reason = refusal(parts.hostname or "")
    except ValueError:
        return None
    return f"{reason}." if reason else None


def same_server(first: str, second: str) -> bool:
    """Whether two https URLs differ in spelling alone. The path counts: a proxy may serve many clusters."""

    def key(url: str) -> tuple[str, int, str]:
        parts = urlsplit(url)
        host = (parts.hostname or "").rstrip(".")
        return "127.0.0.1" if host == "localhost" else host, parts.port or 443, parts.path.rstrip("/")

    return key(first) == key(second)
