import pytest

from tests.capturing.shop import SECRET, Shop
from tests.mocks import MockServer
from tests.pages.forms import fields_of, html, submit
from tests.projects import put
from tests.routes import crawl
from workbench.jobs import running


@pytest.fixture
def lead(world, signed_in, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    return signed_in(world.people["lead"])


@pytest.fixture
def shop(world):
    with Shop() as mock:
        put(world.project, "ranker", mock.file())
        mock.page = f"/p/world/rankers/{world.project.rankers.get(name='shop').pk}/"
        yield mock


def test_a_query_is_tried_on_unsaved_settings_and_stores_nothing(world, lead):
    page = submit(lead, "/p/world/rankers/new/sqlite-fts5/", do="try", sections="on", **{"try-query": "part"})
    assert html(page).css_first("#results .place").text() == "a#part"
    assert world.project.rankers.count() == 1


def test_a_saved_credential_is_used_but_is_on_no_page(world, lead, shop):
    assert "not in the snapshot" in submit(lead, shop.page, do="try", **{"try-query": "tea"}).text
    assert SECRET in shop.received[0].headers["Authorization"]
    assert SECRET not in str(crawl(lead, world.samples))


@pytest.mark.parametrize("copied", [False, True])
def test_a_saved_credential_is_not_sent_to_another_host(world, lead, shop, copied):
    url = f"/p/world/rankers/new/json/?like={shop.page.split('/')[-2]}" if copied else shop.page
    with MockServer({"results": []}) as other:
        submit(lead, url, do="try", url=other.url + "/?q={{query}}", **{"try-query": "tea"})
    assert "Authorization" not in other.received[0].headers


def test_editing_a_ranker_in_the_browser_ends_the_operators_trust_in_it(world, lead, shop):
    submit(lead, shop.page, do="save")
    assert world.project.rankers.values_list("by_operator", "secret").get(name="shop") == (False, SECRET)


def test_a_python_function_cannot_be_set_up_or_run_from_the_browser(world, lead):
    assert lead.get("/p/world/rankers/new/python/").status_code == 404
    put(world.project, "ranker", 'name = "own"\nengine = "python"\nfunction = "shlex:split"')
    url = f"/p/world/rankers/{world.project.rankers.get(name='own').pk}/"
    for action in ("try", "save"):
        assert "only from the command line" in submit(lead, url, do=action, **{"try-query": "a"}).text


def test_a_capture_is_cancelled_and_tried_again_from_its_page(world, lead):
    url = submit(lead, "/p/world/rankers/").redirect_chain[-1][0]
    assert "stored nothing" in submit(lead, url, do="cancel").text
    submit(lead, url, do="retry")
    running.run(world.project.jobs.last().pk)
    assert "holds 4 lists" in lead.get(url).text


def test_a_variant_is_listed_only_once_pooled_and_its_weights_can_be_kept(world, lead):
    url = f"/p/world/trials/{world.samples['trial_id'][0]}/"
    variant = html(lead.get(url)).css_first("[name=adopt]").attributes["value"]
    assert "title=3" not in lead.get("/p/world/data/").text
    lead.post(url, fields_of(lead.get(url), "main form") | {"runs": variant})
    assert "title=3" in lead.get("/p/world/data/").text
    lead.post(url, {"adopt": variant})
    assert world.project.rankers.get().settings["weights"]["title"] == 3
