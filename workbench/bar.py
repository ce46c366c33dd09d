"""A progress bar for a command that is not a job."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
Report = Callable[[str, int, int], None]  # The stage, how much is done, and of how much; 0 if that is not known.


def silent(stage: str, done: int, total: int) -> None:
    pass


def reported(things: Iterable[T], stage: str, report: Report, total: Callable[[], int] = int) -> Iterator[T]:
    for done, thing in enumerate(things):
        report(stage, done, len(things) if isinstance(things, Sized) else total())
        yield thing


@contextmanager
def terminal_bar() -> Iterator[Report]:
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(file=sys.stderr, leave=False, unit="") as bar:

        def report(stage: str, done: int, total: int) -> None:
            if stage != bar.desc:
                bar.desc, bar.total = stage, total or None
                bar.reset()
            bar.update(done - bar.n)

        yield report
