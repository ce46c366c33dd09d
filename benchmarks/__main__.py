"""`python -m benchmarks [ROW ...]`. To add a row, write a module with a `measure` function and name it here."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable

from benchmarks import (
    calling,
    crowd,
    forecasting,
    moving,
    painting,
    reporting,
    saving,
    scoring,
    starting,
    touring,
    weight,
)
from benchmarks.figures import Figure
from benchmarks.stage import Stage

Measure = Callable[[Stage], Iterable[Figure]]

ON_EACH_DATABASE: dict[str, Measure] = {
    "save": saving.measure,
    "crowd": crowd.measure,
    "growth": saving.measure_growth,
    "report": reporting.measure,
    "files": moving.measure,
    "start": starting.measure,
    "pages": touring.measure,
    "calls": calling.measure,
}
ONCE: dict[str, Measure] = {
    "paint": painting.measure,
    "weight": weight.measure,
    "score": scoring.measure,
    "replay": forecasting.measure,
}


def main() -> int:
    servers = {"sqlite": ""}
    if url := os.environ.get("WORKBENCH_TEST_POSTGRES"):
        servers["postgresql"] = url
    rows = ON_EACH_DATABASE | ONCE
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure speed against its targets.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(rows)} (default: all)")
    parser.add_argument("--on", choices=servers, help="one database only; postgresql needs WORKBENCH_TEST_POSTGRES")
    parser.add_argument("--tasks", type=int, default=1000, help="the size of the project for pages and calls")
    options = parser.parse_args()
    if unknown := set(options.rows) - rows.keys():
        parser.error(f"there is no row '{min(unknown)}'")

    all_met = True
    print(Figure.HEADING)
    for at, database in enumerate([options.on] if options.on else servers):
        with Stage(servers[database], options.tasks) as stage:
            for name in options.rows or rows:
                if at == 0 or name in ON_EACH_DATABASE:
                    for figure in rows[name](stage):
                        print(figure.line(name, database), flush=True)
                        all_met &= figure.met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
