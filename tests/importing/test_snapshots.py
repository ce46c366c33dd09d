import pytest

from judging.domain.configuring import configure
from judging.domain.status import blank_cards, status
from judging.models import Document, Judgment
from tests.importing.sites import corpus, everything, run_of, small_project, states
from tests.projects import item_of, pool, put, report
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
GRADES = "task,doc,grade\nt,a,2\nt,b,0\n"
SETTLED = {"a": ("settled", 2), "b": ("settled", 0)}


def test_the_digest_follows_the_content_and_not_the_order_of_the_file():
    files = corpus(a="1", b="2"), corpus(b="2", a="1"), corpus(a="1", b="3")
    digests = [small_project(file, slug=f"p{n}").snapshots.get().digest for n, file in enumerate(files)]
    assert digests[0] == digests[1] != digests[2]


def test_the_same_corpus_again_changes_nothing():
    project = small_project()
    before = everything()
    assert not put(project, "corpus", corpus(c="Gamma", a="Alpha", b="Beta")).changed
    assert everything() == before


def test_a_named_snapshot_cannot_be_given_other_content():
    with pytest.raises(Refused, match="a snapshot never changes"):
        put(small_project(), "corpus", corpus(a="Other"), name="first")


def test_unchanged_documents_are_stored_once():
    project = small_project()
    put(project, "corpus", corpus(a="Alpha", b="Changed", c="Gamma"))
    assert (Document.objects.count(), status(project)["documents"]) == (4, 3)


def test_a_grade_goes_stale_with_its_text_and_comes_back_with_it():
    project = small_project()
    put(project, "judgments", GRADES)
    put(project, "corpus", corpus(a="Changed", b=" Beta\n"))
    assert states(project) == SETTLED | {"a": ("stale", None)}
    put(project, "corpus", corpus(a="Alpha", b="Beta"))
    assert states(project) == SETTLED
    assert Judgment.objects.count() == 2


def test_a_new_site_version_in_every_title_stales_nothing_and_a_new_title_does():
    def site(version, a="Alpha"):
        return corpus(*({"id": d, "title": f"{t} — Acme {version}", "text": "x"} for d, t in (("a", a), ("b", "B"))))

    project = small_project(site(1))
    put(project, "judgments", GRADES)
    put(project, "corpus", site(2))
    assert states(project) == SETTLED
    put(project, "corpus", site(2, a="Renamed"))
    assert states(project)["a"] == ("stale", None)


def test_only_a_displayed_field_stales_a_grade():
    def shop(price):
        return corpus({"id": "a", "text": "Kettle", "price": price}, b="Beta")

    project = small_project(shop(10))
    put(project, "judgments", GRADES)
    configure(project, shown_fields=["price"])
    assert states(project) == SETTLED
    put(project, "corpus", shop(12))
    assert states(project)["a"] == ("stale", None)
    configure(project, shown_fields=[])
    assert states(project) == SETTLED


def test_a_risk_flag_stands_on_changed_content():
    project = small_project()
    put(project, "judgments", "task,doc,grade,risk,reason\nt,a,0,yes,Loses data\n")
    put(project, "corpus", corpus(a="Changed", b="Beta"))
    assert item_of(project, "t", "a").flagged


def test_grades_made_before_any_snapshot_bind_to_the_first_that_holds_the_document():
    project = small_project("")
    put(project, "judgments", GRADES)
    put(project, "corpus", corpus(a="Alpha"))
    put(project, "corpus", corpus(a="Alpha", b="Beta"))
    assert states(project) == SETTLED
    put(project, "corpus", corpus(a="Alpha", b="Changed"))
    assert states(project)["b"] == ("stale", None)
    assert report(project, "old", "old")["verdict"] == "ship"


def test_results_known_only_by_url_find_their_documents_in_the_first_snapshot():
    project = small_project("", pooled=())
    put(project, "run", run_of("https://docs.example.org/a/index.html", column="url"), name="old")
    put(project, "judgments", "task,url,grade\nt,https://docs.example.org/a?utm_source=x,2\n")
    put(project, "corpus", corpus(a="Alpha"))
    assert states(project) == {"a": ("settled", 2)}
    assert report(project, "old", "old")["measures"]["nDCG@10"]["baseline"] == 1


def test_a_first_corpus_that_holds_none_of_the_results_is_refused_whole():
    project = small_project("")
    before = everything()
    with pytest.raises(Refused, match="IDs seem to be of different kinds"):
        put(project, "corpus", corpus(x="Other"))
    assert everything() == before


def test_pooling_cards_that_would_be_blank_says_what_to_supply():
    project = small_project("")
    assert "no text and no link for 2 of the items" in blank_cards(project)
    configure(project, link_template="https://docs.example.org/{id}")
    assert blank_cards(project) == ""


def test_an_item_is_judged_once_whichever_snapshots_hold_it():
    project = small_project()
    put(project, "corpus", corpus(a="Alpha", b="Changed"))
    put(project, "run", run_of("a", "b"), name="new", snapshot="latest")
    pool(project, "new")
    queued = project.items.filter(queued=True).values_list("destination__doc", "document__text")
    assert sorted(queued) == [("a", "Alpha"), ("b", "Beta"), ("b", "Changed")]


def test_a_graded_document_that_leaves_the_snapshot_is_no_current_item():
    project = small_project(pooled=())
    put(project, "judgments", GRADES)
    put(project, "corpus", corpus(a="Alpha"))
    assert states(project) == {"a": ("settled", 2)}
