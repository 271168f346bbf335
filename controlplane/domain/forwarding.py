"""Finding a request's client behind reverse proxies."""

import ipaddress


def client_address(peer: str, forwarded_for: str, trusted_proxies: int) -> str | None:
    """Each proxy appends the address that it saw, so only the last `trusted_proxies` entries can be believed."""
    hops = [hop.strip() for hop in forwarded_for.split(",")]
    claimed = hops[-trusted_proxies] if 0 < trusted_proxies <= len(hops) else peer
    for candidate in (claimed, _without_port(claimed), peer):
        try:
            return str(ipaddress.ip_address(candidate.partition("%")[0]))
        except ValueError:
            continue
    return None


def _without_port(address: str) -> str:
    return address.rpartition(":")[0].strip("[]")
