"""Keeping a long-lived process from spending its time, and the machine's memory, on old objects."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8


def settle() -> None:
    """Call it once, when the process has loaded its code."""
    # A batch makes thousands of objects, hardly any in cycles. By default each 700 would start a collection.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread keeps the high-water mark of its own heap.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
