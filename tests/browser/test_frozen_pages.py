import json

from playwright.sync_api import expect

from tests.browser.steps import hand_is_full, press, saved
from tests.projects import person, pool, put
from workbench.accounts.projects import create_project

HOSTILE = """<html><head><base href="https://remote.example/"><meta http-equiv="refresh" content="0;url=/gone">
<link rel="stylesheet" href="https://remote.example/a.css"><style>@import "https://remote.example/b.css";</style></head>
<body onload="window.ran = 1"><main><h1 id="answer" class="task-break" style="position: fixed; inset: 0">Hostile</h1>
<script>window.ran = 1</script><img src="x" onerror="window.ran = 1"><img srcset="https://remote.example/c.png 1x">
<img src="/p/case/judge/postponed/"><svg onload="window.ran = 1"><image href="https://remote.example/d.png"/></svg>
<iframe src="https://remote.example/"></iframe><video poster="https://remote.example/e.png" autoplay></video>
<table background="https://remote.example/f.png"><tr><td>cell</td></tr></table>
<form id="answer"><input name="item" value="0">
<button name="grade" value="2" aria-keyshortcuts="0">Press</button></form>
<a href="javascript:window.ran = 1" aria-keyshortcuts="0" hx-get="/" data-confirm="x">link</a>
<math><mtext><table><mglyph><style><img src=x onerror="window.ran = 1"></main></body></html>"""


def project_of(html, destinations):
    project = create_project("case")
    title = "<script>window.ran = 1</script>"
    documents = ({"id": doc, "title": title, "url": "javascript:window.ran = 1", "html": html} for doc in "ab")
    put(project, "corpus", "\n".join(map(json.dumps, documents)))
    put(project, "run", "query,doc,anchor\n" + "\n".join(f"<img src=x>,{each}" for each in destinations), name="run")
    pool(project, "run")
    return project


def test_a_hostile_page_runs_nothing_loads_nothing_and_cannot_take_a_key(visit, live_server):
    project = project_of(HOSTILE, ["a,", "b,answer"])
    # With the content policy off, the sanitiser has to hold by itself.
    page = visit(person(project, "reviewer"), "/p/case/", bypass_csp=True)
    requested = []
    page.route(lambda url: not url.startswith(live_server.url), lambda route: route.abort())
    page.on("request", lambda request: requested.append(request.url.removeprefix(live_server.url)))
    page.goto("/p/case/judge/")
    hand_is_full(page)
    for _ in range(2):  # The first card comes with the page, and the second through its script.
        expect(page.locator(".frozen")).to_contain_text("Hostile")
        assert page.locator(".frozen :is([id], [class], [style], [href], [src], form, input, button)").count() == 0
        press(page, "0")
    saved(page)
    assert page.evaluate("window.ran") is None
    assert {url.partition("?")[0] for url in requested if not url.startswith("/static/")} == {
        f"/p/case/judge/{path}" for path in ("", "exchange/", "left/")
    }
    assert list(project.items.values_list("grade", flat=True)) == [0, 0]


def test_each_card_opens_at_its_section(visit):
    filler = "<p>Filler.</p>" * 80
    html = f"<h1>Long</h1>{filler}<h2 id='deep'>Deep</h2><p>The answer.</p><h2>More</h2>{filler}"
    page = visit(person(project_of(html, ["a,deep", "b,deep"]), "reviewer"), "/p/case/judge/")
    for _ in range(2):
        expect(page.locator("[data-section]")).to_be_in_viewport(ratio=1)
        expect(page.locator("[data-section]")).to_have_text("DeepThe answer.")
        press(page, "1")
