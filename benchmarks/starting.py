"""From the command to the first page, and the memory of a server process that has been judged on."""

import subprocess
from collections.abc import Iterator
from statistics import median
from time import perf_counter

from benchmarks.clients import Connection
from benchmarks.figures import Figure
from benchmarks.label_studio import LabelStudio
from benchmarks.stage import Stage

ROUNDS, SAVES = 5, 200


def measure(stage: Stage) -> Iterator[Figure]:
    site, peer, seconds, peer_seconds = stage.usual, LabelStudio(stage), [], []
    peer.start()
    peer.stop()
    for _ in range(ROUNDS):
        peer_seconds.append(peer.start())
        peer.stop()
        start = perf_counter()
        process, url = site.serve()
        with Connection(url) as connection:
            connection.fetch("/accounts/login/")
        seconds.append(perf_counter() - start)
        if len(seconds) < ROUNDS:
            process.terminate()
            process.wait()
    own, theirs = median(seconds), median(peer_seconds)
    yield Figure("first page, times sooner than the peer", theirs / own, ">=", 4, f"{own:.2f} s against {theirs:.2f} s")
    [reviewer] = site.clients("cy", url=url)
    reviewer.open()
    for _ in range(SAVES):
        reviewer.save_by_form()
    listing = subprocess.check_output(["ps", "-A", "-o", "ppid=,rss="], text=True)
    sizes = [int(size) / 1024 for parent, size in map(str.split, listing.splitlines()) if int(parent) == process.pid]
    yield Figure("largest server process, MB", max(sizes), "<", 110)
    process.terminate()
