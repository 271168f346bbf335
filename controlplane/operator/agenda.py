"""Which resources are due for a look, and when."""

import math
import threading
import time

# A namespace and a name.
Address = tuple[str, str]


class Agenda:
    """A namespace is handed to one worker at a time, so that no two of its resources race for a name or its GPUs."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Address, float] = {}
        self._resting_until: dict[Address, float] = {}
        self._busy: set[str] = set()
        self._is_closed = False

    def add(self, address: Address, after: float = 0) -> None:
        """However often it is added meanwhile, it is taken once, at the earliest of the times."""
        with self._changed:
            due = max(time.monotonic() + after, self._resting_until.get(address, 0))
            self._due[address] = min(due, self._due.get(address, math.inf))
            self._changed.notify()

    def take(self) -> Address | None:
        """Waits for one, which must then be `finish`ed. None once the agenda is closed."""
        with self._changed:
            while not self._is_closed:
                free = ((due, address) for address, due in self._due.items() if address[0] not in self._busy)
                due, address = min(free, default=(math.inf, None))
                if address and due <= time.monotonic():
                    del self._due[address]
                    self._resting_until.pop(address, None)
                    self._busy.add(address[0])
                    return address
                self._changed.wait(due - time.monotonic() if address else None)
            return None

    def finish(self, address: Address, rest: float = 0) -> None:
        """For `rest` seconds not even an event brings it back."""
        with self._changed:
            if rest:
                self._resting_until[address] = time.monotonic() + rest
                if address in self._due:
                    self._due[address] = max(self._due[address], self._resting_until[address])
            self._busy.remove(address[0])
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
