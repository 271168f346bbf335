"""Keeping a long-lived process from spending its time, and the machine's memory, on old objects."""

import ctypes
import gc
import platform

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
_M_ARENA_MAX = -8


def collect_seldom() -> None:
    """Loading code or a batch makes thousands of objects, hardly any in cycles. By default each 700 start a search."""
    gc.set_threshold(20_000, 10, 10)


def settle() -> None:
    """Call it once, when the process has loaded its code."""
    gc.freeze()
    if _IS_GLIBC:
        # Otherwise each thread keeps the high-water mark of its own heap.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Returns to the system what a large plan or rollout has left behind. It is cheap only after `settle`."""
    if not gc.get_freeze_count():
        return
    gc.collect()
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
