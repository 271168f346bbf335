"""Which network addresses Modelward may call."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

# Cloud metadata services that live outside the link-local ranges.
_METADATA = set(
    map(ipaddress.ip_address, ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "192.0.0.192"))
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def refusal(address: str, allowed_networks: Sequence[str] = ()) -> str | None:
    """Why this resolved address must not be called, or None. Private ranges are normal for clusters."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address) and parsed.ipv4_mapped:
        parsed = parsed.ipv4_mapped
    behind = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed
    if behind.is_link_local or behind.is_multicast or behind.is_unspecified or behind in _METADATA:
        return f"{parsed} is a link-local, metadata or special address, which Modelward never calls"
    try:
        networks = [ipaddress.ip_network(each, strict=False) for each in allowed_networks]
    except ValueError:
        return "MODELWARD_ALLOWED_NETWORKS must list networks such as 10.0.0.0/8, so nothing is called"
    if networks and not any(parsed in network for network in networks):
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
    if "@" in parts.netloc:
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
