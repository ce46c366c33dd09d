"""Every API call that reads, and every command that reads, on a lopsided project."""

import re
from collections.abc import Iterator
from statistics import median
from typing import Any

import httpx2

from benchmarks.figures import Figure, against_floor, seconds_of
from benchmarks.stage import SLUG, Site, Stage

TIMES = 3
GIVEN = {"{slug}": SLUG, "{what}": "judgments", "{report_format}": "markdown"}
# These score, count or send a whole project, so they are not held to the floor.
WORKED_OUT = re.compile(r"/(exports|report|priorities|narrowing|corrected|record|bundle|status|estimate)\b")
PAIR = "run-0", "run-1"
COMMANDS = [
    *([name, SLUG] for name in ("status", "health", "queue", "trend", "audit", "withdraw")),
    *([name, SLUG, *PAIR] for name in ("report", "gate", "estimate")),
    *(["export", what, SLUG] for what in ("judgments", "rulings", "pack", "corpus", "sheet")),
    ["export", "run", SLUG, "--name", PAIR[0]],
]
SHOWN = 5


def measure(stage: Stage) -> Iterator[Figure]:
    site = stage.skewed
    times = dict(_calls(site))
    lists = {path: median(each) for path, each in times.items() if not WORKED_OUT.search(path)}
    yield from against_floor("lists and single things", lists, stage.floor_seconds())
    for path in sorted(times, key=lambda path: -max(times[path]))[:SHOWN]:
        yield Figure(f"GET {path[:35]}, seconds", max(times[path]))
    for command in COMMANDS:
        name = " ".join(command[: command.index(SLUG)])
        yield Figure(f"workbench {name}, seconds", seconds_of(site.command, *command)[0])


def _calls(site: Site) -> Iterator[tuple[str, list[float]]]:
    """An operation's ID comes from the last row of the list above it. One with no such row is left out."""
    token = site.python("manage.py", "token", "create", "lead").strip()
    with httpx2.Client(base_url=site.url, headers={"Authorization": f"Bearer {token}"}, timeout=600) as client:
        known = dict(GIVEN)
        for template, operations in client.get("/api/v1/openapi.json").json()["paths"].items():
            path = "/".join(known.get(part, part) for part in template.split("/"))
            if "get" not in operations or "{" in path:
                continue
            visits = [
                seconds_of(client.get, f"{path}?task=t1" if "observations" in path else path) for _ in range(TIMES)
            ]
            if (reply := visits[0][1]).status_code == 200:
                yield path.removeprefix(f"/api/v1/projects/{SLUG}"), [seconds for seconds, _ in visits]
                known.update(_ids_in(template, reply) | known)


def _ids_in(template: str, reply: httpx2.Response) -> dict[str, Any]:
    if not (reply.text.startswith('{"results": [{') and (last := reply.json()["results"][-1])):
        return {}
    noun = template.rpartition("/")[2].removesuffix("s")
    return {"{key}": last["item"]} if noun == "item" else {f"{{{noun}_id}}": str(last.get("id"))}
