"""The processor time and memory of Modelward's own processes, from /proc."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.rig import Product


def cpu_seconds(product: Product) -> float:
    ticks = sum(int(fields[11]) + int(fields[12]) for _, fields in _processes(product))
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(product: Product, *, peak: bool = False) -> float:
    label = "VmHWM:" if peak else "VmRSS:"
    lines = (line for folder, _ in _processes(product) for line in (folder / "status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(label)) * 1024 / 1e6


def _processes(product: Product) -> Iterator[tuple[Path, list[str]]]:
    """Each is the leader of a group, which holds gunicorn's children too."""
    groups = {str(process.pid) for process in product.processes}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
            if fields[2] in groups:
                yield folder, fields
