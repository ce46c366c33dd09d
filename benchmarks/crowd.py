"""Eight reviewers save as fast as they can."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import perf_counter

from benchmarks.clients import Client, FloorClient
from benchmarks.figures import Figure
from benchmarks.stage import SLUG, Stage

NAMES = [f"crowd{n}" for n in range(8)]
ROUNDS, SECONDS = 7, 1.5


def measure(stage: Stage) -> Iterator[Figure]:
    clients, floors = stage.usual.clients(*NAMES), [stage.floor_client() for _ in NAMES]
    rates: dict[str, list[float]] = {"floor": [], "form": [], "exchange": []}
    for _ in range(ROUNDS):
        rates["form"].append(_rate(clients, [each.save_by_form for each in clients]))
        rates["floor"].append(_rate(floors, [each.save for each in floors]))
        rates["exchange"].append(_rate(clients, [each.save_by_exchange for each in clients]))
    for way in ("form", "exchange"):
        ratio = median(one / other for one, other in zip(rates[way], rates["floor"], strict=True))
        source = f"{median(rates[way]):.0f} a second against {median(rates['floor']):.0f}"
        yield Figure(f"{way}, 8 reviewers: rate / floor", ratio, ">=", 0.4, source)

    rows = list(csv.DictReader(stage.usual.python("manage.py", "export", "judgments", SLUG).splitlines()))
    saved, stored = sum(each.saved for each in clients), sum(row["reviewer"] in NAMES for row in rows)
    surplus = sum(reviews > 2 for reviews in Counter((row["task"], row["doc"]) for row in rows).values())
    yield Figure("grades lost, doubled or over-assigned", abs(saved - stored) + surplus, "<=", 0, f"of {saved:,}")


def _rate(clients: Sequence[Client | FloorClient], saves: list[Callable[[], None]]) -> float:
    for client in clients:
        client.open()
    start = perf_counter()

    def keep_saving(save: Callable[[], None]) -> int:
        done = 0
        while perf_counter() - start < SECONDS:
            save()
            done += 1
        return done

    with ThreadPoolExecutor(len(saves)) as threads:
        return sum(threads.map(keep_saving, saves)) / (perf_counter() - start)
