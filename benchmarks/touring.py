"""Every page that a lead can reach by links, on a lopsided project, beside the floor."""

import re
from collections.abc import Iterator
from statistics import median
from time import sleep
from urllib.parse import urldefrag, urljoin

import httpx2
from selectolax.lexbor import LexborHTMLParser

from benchmarks.figures import Figure, against_floor, seconds_of
from benchmarks.stage import SLUG, Stage

TIMES = 5
HOME = f"/p/{SLUG}/"
DOWNLOAD = re.compile(r"/(download|export|bundle|fixture)\b.|\.csv|[?&](download|format)=|/judge/grid/(\?|$)")
# These score a whole comparison or search a whole log, so they are held to the two seconds of any page.
WORKED_OUT = re.compile(r"/reports/(\d|candidates|trend)|/decisions/\d|/spellings/")


def measure(stage: Stage) -> Iterator[Figure]:
    site = stage.skewed
    [session] = site.inside("sessions", "lead")
    with httpx2.Client(base_url=site.url, cookies={"sessionid": session}, timeout=120) as lead:
        tour = _Tour(lead)
    lists = {path.removeprefix(HOME[:-1]): median(each) for path, each in tour.times.items()}
    lists = {path: seconds for path, seconds in lists.items() if not WORKED_OUT.search(path)}
    yield from against_floor("lists and dashboards", lists, stage.floor_seconds())
    worst = max(tour.times, key=lambda path: max(tour.times[path]))
    yield Figure("slowest of any page's visits, seconds", max(tour.times[worst]), "<=", 2, worst)
    for path, seconds in tour.jobs.items():
        yield Figure(f"job for {path.removeprefix(HOME)[:28]}, seconds", seconds)


class _Tour:
    """One path for each kind of page, with the seconds of each visit and of any job that it had to wait for."""

    def __init__(self, lead: httpx2.Client) -> None:
        self.lead, self.times, self.jobs = lead, dict[str, list[float]](), dict[str, float]()
        paths, kinds = [HOME], set()
        for path in paths:
            kind = re.sub(r"/(\d+|[0-9a-f]{16})(?=/)", "/N", path.partition("?")[0]), *re.findall(r"queue=\w+", path)
            if kind not in kinds and path.startswith(HOME) and not DOWNLOAD.search(path):
                kinds.add(kind)
                links = (node.attributes["href"] or "" for node in LexborHTMLParser(self._visit(path)).css("a[href]"))
                paths += (urldefrag(urljoin(path, link)).url for link in links)

    def _visit(self, path: str) -> str:
        first, reply = seconds_of(self.lead.get, path)
        if "/jobs/" in (job := reply.headers.get("Location", "")):
            self.jobs[path], _ = seconds_of(self._wait_for, job)
        visits = [seconds_of(self.lead.get, path) for _ in range(TIMES - 1)]
        self.times[path], last = [first, *(seconds for seconds, _ in visits)], visits[-1][1]
        return "" if last.is_redirect else last.raise_for_status().text

    def _wait_for(self, job: str) -> None:
        while "<progress" in self.lead.get(job).text:
            sleep(0.25)
