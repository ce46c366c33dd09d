"""From a real log to a pack."""

import gzip
from collections import Counter

from playwright.sync_api import expect

from judging.domain.imports.importing import import_file
from judging.domain.tasks.drafting import Order
from judging.domain.tasks.sampling import sample_log
from tests.browser.test_accessibility import findings
from tests.browser.test_journeys import commit, upload
from tests.data import public_data
from tests.drafting.scenes import pack_of
from tests.projects import person
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project


def test_the_bing_log_becomes_a_pack_of_fifty_and_the_same_seed_gives_the_same_pack(visit):
    log = public_data("exports/queries/bing_QueriesByCountry_2020-01.tsv.gz")
    project, twin = create_project("bing"), create_project("twin")
    page = visit(person(project, "ada", Role.LEAD), "/p/bing/tasks/draft/")
    upload(page, "Import a log", log)
    commit(page)
    page.get_by_role("link", name="Tasks", exact=True).click()
    page.get_by_role("link", name="Draft from a log").click()
    for label, text in {"Tail": "29", "Seed": "7", "Query 1": "emergency number"}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Preview the draft").click()
    page.get_by_role("button", name="Tick all").click()
    spellings = page.get_by_role("group", name="Spellings of coronavirus", exact=True)
    expect(spellings.get_by_label("corona virus spacing")).to_be_checked()
    assert findings(page) == []
    spellings.get_by_label("koronavirus typo").check()
    page.get_by_role("button", name="Add to the pack").click()
    expect(page.get_by_text("a merge made room for another query")).to_be_visible()
    page.get_by_role("button", name="Add to the pack").click()
    expect(page.get_by_text("50 tasks added (1 high-stakes, 20 head, 29 tail, 10 sealed as holdout)")).to_be_visible()

    tasks, searches = list(project.tasks.order_by("id")), Counter()
    for row in gzip.decompress(log.read_bytes()).decode().splitlines()[1:]:
        searches[row.split("\t")[1]] += int(row.split("\t")[4])
    assert {"coronavirus", "corona virus", "coronavírus", "koronavirus"} <= set(tasks[1].queries)
    assert tasks[1].volume == sum(searches[query] for query in tasks[1].queries)
    in_head = {query for task in tasks[1:21] for query in task.queries}
    assert {query for query, _ in searches.most_common(20)} <= in_head
    assert Counter(task.groups[0] for task in tasks if task.holdout) == {"head": 4, "tail": 6}

    with log.open("rb") as stream:
        import_file(twin, "log", log.name, stream, options={})
    variants = {task.queries[0]: task.queries[1:] for task in tasks}
    sample_log(twin, Order(20, 29, holdout=10, seed=7, high_stakes={"emergency number": ""}, variants=variants))
    assert pack_of(twin) == pack_of(project)

    page.get_by_role("link", name="Pack health").click()
    expect(page.locator(".figure")).to_have_text(f"{sum(task.volume for task in tasks) / searches.total():.1%}")
    page.get_by_role("button", name="Make a task").first.click()
    expect(page.get_by_text("1 task added (1 picked)")).to_be_visible()
