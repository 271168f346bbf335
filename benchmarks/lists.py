"""The fleet page and the list route, as the fleet grows tenfold."""

from collections.abc import Iterator

from benchmarks.figures import Figure, p95, seconds_of
from benchmarks.rig import Product

_QUERIES = (
    "",
    "ordering=-name&page=3",
    "health=healthy&ordering=cluster",
    "sync=drifted&ordering=-runtime",
    "cluster=c1&ordering=health",
    "search=model-00&ordering=-revision",
)
_THREE_PAGES = 300
_LISTS = {"Fleet page": "/services/", "List route": "services/"}


def measure(product: Product, services: int, rounds: int) -> Iterator[Figure]:
    times, services = [], max(services, _THREE_PAGES)
    for total in (services, services * 10):
        product.run_inside("benchmarks.seeding", total)
        times.append({name: _time(product, path, rounds) for name, path in _LISTS.items()})
    for name, small in times[0].items():
        work = f"{name} at {services * 10:,} services, filtered and sorted, p95"
        yield Figure(work, times[1][name], "s", small, f"at {services:,}", min(0.1, 2 * small))


def _time(product: Product, path: str, rounds: int) -> float:
    def fetch(query: str) -> None:
        product.send("approver", "GET", f"{path}?{query}").raise_for_status()

    samples = [seconds_of(fetch, query) for _ in range(rounds + 1) for query in _QUERIES]
    # The first round loads templates and opens connections.
    return p95(samples[len(_QUERIES) :])
