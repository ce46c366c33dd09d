"""One reviewer saves a grade and gets the next card."""

from collections.abc import Callable, Iterator
from statistics import mean, median, mode
from time import perf_counter

from benchmarks.clients import Client, FloorClient
from benchmarks.figures import Figure
from benchmarks.stage import Site, Stage

ROUNDS, WARM_ROUNDS = 24, 4
SAVES = 25  # One batch, so that every round pays for claiming one.

Way = tuple[Client | FloorClient, Callable[[], None]]


def measure(stage: Stage) -> Iterator[Figure]:
    floor = stage.floor_client()
    times = _interleaved({"floor": (floor, floor.save), **_ways(stage.usual)})
    for way in ("form", "exchange"):
        yield _ratio(f"{way}, 100,000 items: time / floor", times[way], times["floor"], 2.5)
    counts = stage.usual.inside("statements", "ann")
    source = f"usually {mode(counts)}; {max(counts)} when a batch is claimed"
    yield Figure("statements a save, mean", mean(counts), "<=", 12, source)


def measure_growth(stage: Stage) -> Iterator[Figure]:
    larger = {f"{name} tenfold": way for name, way in _ways(stage.tenfold).items()}
    times = _interleaved(_ways(stage.usual) | larger)
    for way in ("form", "exchange"):
        yield _ratio(f"{way}: time at 1,000,000 / at 100,000", times[f"{way} tenfold"], times[way], 1.3)


def _ways(site: Site) -> dict[str, Way]:
    ann, bob = site.clients("ann", "bob")
    return {"form": (ann, ann.save_by_form), "exchange": (bob, bob.save_by_exchange)}


def _interleaved(ways: dict[str, Way]) -> dict[str, list[float]]:
    """Each way's mean milliseconds a save in each round. The order alternates, and so who gives the second review."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    for at in range(WARM_ROUNDS + ROUNDS):
        for name in reversed(ways) if at % 2 else ways:
            client, save = ways[name]
            client.open()
            start = perf_counter()
            for _ in range(SAVES):
                save()
            times[name].append(1000 * (perf_counter() - start) / SAVES)
    return {name: each[WARM_ROUNDS:] for name, each in times.items()}


def _ratio(what: str, times: list[float], base: list[float], target: float) -> Figure:
    ratio = median(one / other for one, other in zip(times, base, strict=True))
    return Figure(what, ratio, "<=", target, f"{median(times):.2f} ms against {median(base):.2f} ms")
