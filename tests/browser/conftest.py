import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("install Chromium to run the browser tests")
    # Playwright runs an event loop in this thread, which Django would take for an asynchronous caller.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Makes a page with cookies and storage of its own. A script error or a broken content policy fails the test."""
    contexts, errors = [], []

    def make(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].on("weberror", lambda error: errors.append(error.error.message))
        contexts[-1].on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return contexts[-1].new_page()

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def visit(browser, live_server, transactional_db, new_page, settings):
    """Opens a path as a reviewer, on a server that shares the test's database."""
    from tests.browser.steps import sign_in

    def open_as(reviewer, path, **options):
        page = new_page(base_url=live_server.url, **options)
        page.goto(path)
        sign_in(page, reviewer.name)
        return page

    return open_as
