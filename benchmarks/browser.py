"""The judging page in Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from benchmarks.stage import SLUG, Site


@contextmanager
def reviewers_page(site: Site, name: str) -> Iterator[tuple[Page, str]]:
    """A blank page that is signed in, and the address of the judging page."""
    [session] = site.inside("sessions", name)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context()
        context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
        yield context.new_page(), f"{site.url}/p/{SLUG}/judge/"
        browser.close()
