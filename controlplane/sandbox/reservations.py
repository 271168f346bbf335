"""Loopback ports and pod address blocks that no other sandbox on this machine is using."""

import json
import random
import socket
import time
from collections.abc import Callable
from pathlib import Path

from controlplane.domain.errors import Unavailable

LOOPBACK = "127.0.0.1"
# Below the ports that Linux gives to outgoing connections, which could take one while its server restarts.
_PORTS = range(20000, 32000)
_BLOCKS = range(16, 250)


class Reservations:
    """Remembers its choices in `file`, and makes the same ones again where they are still free.

    A reservation is an abstract Unix socket: it is seen by every user of this network, and ends with its process.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._held: list[socket.socket] = []

    def port(self, purpose: str) -> int:
        return self._choose(purpose, _PORTS, lambda port: _can_listen(port) and self._hold(f"port-{port}"))

    def address_block(self) -> int:
        """The N of 127.N.0.0/16."""
        return self._choose("address-block", _BLOCKS, lambda block: self._hold(f"block-{block}"))

    def release(self) -> None:
        while self._held:
            self._held.pop().close()

    def _choose(self, purpose: str, choices: range, take: Callable[[int], bool]) -> int:
        chosen: dict[str, int] = json.loads(self._file.read_text()) if self._file.exists() else {}
        if purpose in chosen:
            # The programs of a sandbox that was just killed need a moment to let go.
            for _ in range(20):
                if take(chosen[purpose]):
                    return chosen[purpose]
                time.sleep(0.05)
        for number in random.SystemRandom().sample(choices, 200):
            if take(number):
                draft = self._file.with_suffix(".new")
                draft.write_text(json.dumps({**chosen, purpose: number}))
                draft.replace(self._file)
                return number
        raise Unavailable(f"Nothing is free on the loopback network for the sandbox's {purpose}. Stop other sandboxes.")

    def _hold(self, name: str) -> bool:
        holder = socket.socket(socket.AF_UNIX)
        try:
            holder.bind(f"\0modelward-sandbox-{name}")
        except OSError:
            holder.close()
            return False
        self._held.append(holder)
        return True


def _can_listen(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
