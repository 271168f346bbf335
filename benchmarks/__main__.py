"""Runs the benchmarks, and prints a Markdown table for each form of the product."""

import argparse
import itertools
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import baselines, crowd, lists, panels, rollout, usage
from benchmarks.figures import HEADER, Figure
from benchmarks.fleet import HEALING, NAMESPACE, fresh_cluster
from benchmarks.managing import Managing
from benchmarks.rig import Embedded, Product, Production
from controlplane.sandbox import SandboxCluster

FORMS: dict[str, type[Product]] = {"embedded": Embedded, "production": Production}
_ON_THE_FLEET = ("rollout", "growth", "change", "panels", "restart", "idle", "drift", "takeover")
PARTS = (*_ON_THE_FLEET, "lists", "crowd")
_QUICK_PARTS = ("rollout", "change", "restart", "idle", "drift", "lists")


@dataclass
class Bench:
    directory: Path
    services: int
    parts: tuple[str, ...]
    quick: bool
    idle_seconds: int

    def __post_init__(self) -> None:
        self._numbers = itertools.count()

    def figures(self, form: type[Product]) -> Iterator[Figure]:
        if set(self.parts) & set(_ON_THE_FLEET):
            yield from self._on_the_fleet(form)
        if "lists" in self.parts:
            with form(self._folder()) as product:
                yield from lists.measure(product, self.services, rounds=3 if self.quick else 20)
        if "crowd" in self.parts and form is Production:
            with self._installed(form) as (product, _):
                yield from crowd.measure(product, self.services, calm_seconds=20)

    @cached_property
    def _baselines(self) -> baselines.Baselines:
        return baselines.measure(self._folder(), self.services)

    def _on_the_fleet(self, form: type[Product]) -> Iterator[Figure]:
        # Taken first, so that nothing else runs beside them.
        plain = self._baselines if "rollout" in self.parts else None
        tenth = self._tenth(form) if "growth" in self.parts else None
        with self._installed(form) as (product, local):
            empty = usage.megabytes(product)
            done = rollout.measure(product, self.services)
            if plain:
                yield from _rollout_figures(self.services, done, plain)
            if tenth:
                time, memory = done.planning + done.applying, usage.megabytes(product, peak=True)
                of = f"{self.services // 10} services"
                yield Figure("Ten times the fleet: planning and applying", time, "s", tenth[0], of, 10 * tenth[0])
                yield Figure("Ten times the fleet: peak memory", memory, "MB", tenth[1], of, 10 * tenth[1])
            managing = Managing(product, local, self.services, 5 if self.quick else HEALING, self.idle_seconds)
            if "idle" in self.parts:
                yield from managing.idle()
                yield managing.memory(empty)
            if "change" in self.parts:
                yield from managing.one_change()
            if "restart" in self.parts:
                yield from managing.restart()
            if "drift" in self.parts:
                yield from managing.drift()
                yield from managing.mass_drift()
            if "panels" in self.parts:
                yield from panels.measure(product, local, samples=7)
            if "takeover" in self.parts:
                yield from managing.takeover()

    def _tenth(self, form: type[Product]) -> tuple[float, float]:
        with self._installed(form) as (product, _):
            done = rollout.measure(product, self.services // 10)
            return done.planning + done.applying, usage.megabytes(product, peak=True)

    @contextmanager
    def _installed(self, form: type[Product]) -> Iterator[tuple[Product, SandboxCluster]]:
        with fresh_cluster(self._folder()) as local, form(self._folder()) as product:
            product.register(local, NAMESPACE)
            yield product, local

    def _folder(self) -> Path:
        return self.directory / str(next(self._numbers))


def _rollout_figures(services: int, done: rollout.Rollout, plain: baselines.Baselines) -> Iterator[Figure]:
    work = f"{services:,} new services, from approval to all applied"
    yield Figure(work, done.applying, "s", plain.kubectl, "kubectl", plain.kubectl)
    yield Figure("The same, against the API server's limit", done.applying, "s", plain.bare_threads, "8 bare threads")
    yield Figure("Planning that change", done.planning, "s", plain.kubectl, "kubectl", 0.6 * plain.kubectl)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="100 services and few samples, in about two minutes")
    parser.add_argument("--form", choices=FORMS, help="default: both")
    parser.add_argument("--services", type=int, help="the fleet's size (default: 1000)")
    parser.add_argument("--idle-seconds", type=int, help="default: 300, in which every service is read again")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    if arguments.services is not None and arguments.services < 4 * HEALING:
        parser.error(f"--services must be at least {4 * HEALING}")
    return arguments


def main() -> int:
    arguments = _arguments()
    quick = arguments.quick
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    missed = 0
    with tempfile.TemporaryDirectory(prefix="modelward-bench-") as directory:
        bench = Bench(
            Path(directory),
            services=arguments.services or (100 if quick else 1000),
            parts=tuple(arguments.parts) or (_QUICK_PARTS if quick else PARTS),
            quick=quick,
            idle_seconds=arguments.idle_seconds or (5 if quick else 300),
        )
        for name in [arguments.form] if arguments.form else FORMS:
            print(f"\n{name.capitalize()} form\n\n{HEADER}", flush=True)
            for figure in bench.figures(FORMS[name]):
                print(figure.row(), flush=True)
                missed += figure.is_missed
    print(f"\nTargets missed: {missed}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
