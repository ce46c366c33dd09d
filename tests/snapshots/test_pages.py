import pytest
from selectolax.lexbor import LexborHTMLParser

from judging.domain.content.changes import word_changes
from judging.domain.reviewing.known_answers import search_snapshot
from judging.models import State
from tests.importing.sites import corpus, states
from tests.mocks import MockServer
from tests.projects import put
from tests.snapshots.making import frozen, page, texts
from workbench.jobs import running

PACK = "task,query,acceptance,version\nold,reset key,Works in v1.,v1\nnew,other key,Works.,v2\n"
GRADES = "task,doc,grade\nold,a,2\nnew,a,1"


def shown(response, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(response.text).css(selector)]


def worked(project):
    job = project.jobs.last()
    running.run(job.pk)
    job.refresh_from_db()
    return job


@pytest.mark.parametrize(
    ("text", "docs"),
    [
        ("ÉCOLE", ["b", "a"]),
        ("strasse москва", ["a"]),
        ("grün", ["c"]),
        ("colour", []),
        ("u00", []),
        ("école c", ["b", "a"]),
    ],
)
def test_both_searches_ignore_case_in_any_script_and_read_values_but_not_field_names(project, lead, text, docs):
    records = [
        {"id": "a", "text": "Une e\u0301cole, Straße, МОСКВА"},
        {"id": "b", "title": "École"},
        {"id": "c", "colour": "GRÜN"},
    ]
    put(project, "corpus", corpus(*records))
    assert [each.doc for each in search_snapshot(project, text)] == docs
    assert shown(lead.get(f"/p/docs/data/snapshots/{project.snapshots.get().pk}/", {"q": text}), ".place") == docs


def test_a_document_lists_its_sections_and_shows_the_text_that_an_anchor_stands_for(project, lead):
    html = "<h1 id=top>Keys</h1><h2 id=s-make><a id=make></a>Make<a class=headerlink href=#make>¶</a></h2><p>New<h2>End"
    put(project, "corpus", corpus({"id": "a", "html": html}))
    url = f"/p/docs/data/snapshots/{project.snapshots.get().pk}/{frozen(project)['a'].pk}/"
    assert shown(lead.get(url), "#sections li") == ["Keys #top", "Make #make #s-make"]
    assert shown(lead.get(url, {"anchor": "make"}), ".frozen > *") == ["Make", "New"]


def test_comparing_two_snapshots_gives_the_words_that_changed_and_the_grades_that_go_stale(project, lead):
    def pages(days, menu, other):
        html = f"<nav>{menu}</nav><h2 id=x>X</h2><p>Lasts {days} days</p><h2 id=y>Y</h2><p>Same"
        return corpus({"id": "a", "html": html}, {"id": "b", "html": f"<nav>{menu}</nav>B"}, **{other: "Text"})

    put(project, "corpus", pages(30, "Old", "c"))
    put(project, "judgments", "query,doc,anchor,grade\nq,a,x,2\nq,a,y,2\nq,b,,1\nq,c,,1")
    put(project, "corpus", pages(7, "New", "d"))
    seen = lead.get(f"/p/docs/data/snapshots/{project.snapshots.last().pk}/changes/")
    assert shown(seen, ".figures div") == ["Changed1", "Added1", "Removed1", "Read the same1"]
    assert (shown(seen, "del"), shown(seen, "ins")) == (["30"], ["7"])
    assert shown(seen, "#rows p:last-child") == ["Stales: q #x", "Was graded for: q"]


def test_two_small_changes_far_apart_in_a_long_page_are_shown_as_words():
    middle = " ".join(f"Sentence number {n}." for n in range(2000))
    pieces = word_changes(f"One {middle} Ends here", f"Two {middle} Ends there")
    assert [text for kind, text in pieces if kind != "same"] == ["One", "Two", "here", "there"]


def test_a_lead_saves_a_source_and_freezes_it_again_without_seeing_its_credential(project, lead, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    with MockServer(page("First")) as site:
        form = {
            "name": "Live",
            "url": site.url,
            "most_pages": 5,
            "per_second": 1000,
            "secret": "sesame",
            "do": "freeze",
        }
        assert "not a CSS selector" in lead.post("/p/docs/data/sources/new/crawl/", form | {"selector": "["}).text
        lead.post("/p/docs/data/sources/new/crawl/", form)
        assert worked(project).state == "done"
        site.reply, url = page("Second"), f"/p/docs/data/sources/{project.sources.get().pk}/"
        assert lead.post(f"{url}freeze/").url == lead.post(f"{url}freeze/").url
        worked(project)
    assert (project.snapshots.count(), list(texts(project).values())) == (2, ["Second"])
    assert "sesame" not in lead.get(url).text
    lead.post(url, {"do": "delete"})
    assert (project.sources.count(), project.snapshots.count()) == (0, 2)


@pytest.fixture
def graded(project):
    put(project, "corpus", corpus(a="Alpha"))
    put(project, "pack", PACK)
    put(project, "judgments", GRADES)
    return project


def test_retiring_a_version_reopens_its_tasks_and_no_others(graded, lead):
    told = lead.post("/p/docs/tasks/versions/", {"version": "v1", "successor": "v3"}, follow=True)
    items = graded.items.filter(current=True).values_list("task__version", "state")
    assert dict(items) == {"v3": State.STALE, "v2": State.SETTLED}
    for said in ("1 task, with 1 stale item", "new runs", "still mentions v1"):
        assert said in told.text


def test_a_version_with_no_successor_has_its_tasks_retired_only_when_that_is_asked_for(graded, lead):
    assert "Either name the version" in lead.post("/p/docs/tasks/versions/", {"version": "v1"}).text
    lead.post("/p/docs/tasks/versions/", {"version": "v1", "retire": "on"})
    assert (graded.tasks.get(retired=True).case_id, states(graded)) == ("old", {"a": ("settled", 1)})


def test_a_task_that_the_successor_already_has_is_not_counted_twice(graded, lead):
    put(graded, "pack", "task,query,acceptance,version\ntwin,other key,Works.,v3")
    lead.post("/p/docs/tasks/versions/", {"version": "v2", "successor": "v3"})
    assert sorted(graded.tasks.filter(retired=False).values_list("case_id", flat=True)) == ["old", "twin"]
