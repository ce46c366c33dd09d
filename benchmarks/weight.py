"""What the judging page loads."""

from collections.abc import Iterator

from playwright.sync_api import Response

from benchmarks.browser import reviewers_page
from benchmarks.figures import Figure
from benchmarks.stage import Stage


def measure(stage: Stage) -> Iterator[Figure]:
    with reviewers_page(stage.small, "weigher") as (page, address):
        responses: list[Response] = []
        page.on("response", lambda response: responses.append(response))
        page.goto(address, wait_until="networkidle")
        sizes = [len(each.body()) for each in responses if each.request.resource_type in ("script", "stylesheet")]
    yield Figure("JS and CSS, uncompressed kB", sum(sizes) / 1000, "<", 120, f"{len(sizes)} files")
