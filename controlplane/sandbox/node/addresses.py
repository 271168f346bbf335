"""Pod addresses. All pods share this machine's network, so each gets loopback addresses of its own."""

from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class PodAddress:
    ip: str

    @property
    def private(self) -> str:
        """Plays the pod's own 127.0.0.1, so that what binds to that is not reachable at the pod IP."""
        first, block, high, low = self.ip.split(".")
        return f"{first}.{block}.{int(high) + 128}.{low}"


class AddressPool:
    """Hands out the address that has rested longest, so that a new pod is not mistaken for an old one."""

    def __init__(self, block: int) -> None:
        self._prefix = f"127.{block}."
        self._free = deque(f"{self._prefix}{high}.{low}" for high in range(128) for low in range(1, 255))

    def take(self, previous: str | None) -> PodAddress:
        if previous and previous.startswith(self._prefix) and previous in self._free:
            self._free.remove(previous)
            return PodAddress(previous)
        return PodAddress(self._free.popleft())

    def give_back(self, address: PodAddress) -> None:
        self._free.append(address.ip)
