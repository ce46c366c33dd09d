import pytest

from judging.domain.configuring import configure
from judging.domain.content.lists import unpack_list
from judging.domain.results.runs import find_run
from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.pooling import set_open
from judging.domain.reviewing.queue import expose
from judging.models import Destination
from tests.importing.sites import corpus, run_of, small_project, states
from tests.projects import item_of, person, pool, put, report
from workbench.errors import BadFile, Refused

pytestmark = pytest.mark.django_db
SITE = "https://docs.example.org"
SECTIONS = corpus(*({"id": name, "url": f"{SITE}/page/#{name}", "text": name} for name in ("one", "two")))


def listed(project, name="new"):
    packed = find_run(project, name).lists.get().destinations
    return [str(Destination.objects.get(pk=abs(each))) for each in unpack_list(bytes(packed))]


def imported(file, documents=None):
    project = small_project(documents, pooled=())
    put(project, "run", file, name="new")
    return listed(project)


def test_ids_are_exact_text_less_the_spaces_around_a_cell():
    ids = ["007", "7", "7.0", "1e5", "A", "a", "a#b", "a b"]
    assert imported(run_of(*(f" {each} " for each in ids)), "") == ids
    assert set(Destination.objects.values_list("anchor", flat=True)) == {""}


def test_a_url_is_split_at_its_anchor_and_matched_to_the_snapshot():
    urls = f"{SITE}/a#one", f"{SITE}/a/index.html#two", "/b/", f"{SITE}/A"
    assert imported(run_of(*urls, column="url")) == ["a#one", "a#two", "b", f"{SITE}/A"]


@pytest.mark.parametrize("row", [f",{SITE}/page#two", f"two,{SITE}/page#two", "two,"])
def test_a_section_that_is_a_document_is_one_destination_however_it_is_named(row):
    assert imported(run_of(row, column="doc,url"), SECTIONS) == ["two"]


def test_a_section_graded_before_the_snapshot_made_it_a_document_keeps_its_grade():
    project = small_project("", pooled=())
    put(project, "run", run_of(f"two,{SITE}/page#two", column="doc,url"), name="new")
    put(project, "judgments", f"task,doc,url,grade\nt,two,{SITE}/page#two,2\n")
    put(project, "corpus", SECTIONS)
    assert (listed(project), states(project)) == (["two"], {"two": ("settled", 2)})


def test_declaring_base_urls_equivalent_matches_runs_and_grades_already_stored():
    project = small_project(pooled=())
    put(project, "run", run_of("http://staging.example.org/a", f"{SITE}/b", column="url"), name="new")
    put(project, "judgments", "task,url,grade\nt,http://staging.example.org/a,2\n")
    pool(project, "new")
    configure(project, equivalent_urls=[[SITE, "http://staging.example.org"]])
    assert listed(project) == ["a", "b"]
    assert states(project) == {"a": ("settled", 2), "b": ("unjudged", None)}


def test_two_items_that_turn_out_to_be_one_keep_rulings_exposures_and_each_reviewers_last_grade():
    project, staging = small_project(pooled=()), "http://staging.example.org"
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,0,ann\n")
    put(project, "judgments", f"task,url,grade,reviewer\nt,{staging}/a,2,ann\n")
    put(project, "judgments", f"task,url,grade\nt,{staging}/a,1\n", final=True)
    expose(eve := person(project, "eve"), [item_of(project, "t", f"{staging}/a").pk])
    configure(project, equivalent_urls=[[SITE, staging]])
    merged = project.items.get()
    assert states(project) == {"a": ("settled", 1)}
    assert list(merged.judgments.order_by("id").values_list("grade", "current")) == [(0, False), (2, True)]
    assert [each.item for each in eve.exposures.all()] == [merged]


def test_a_title_on_a_card_has_lost_the_markup_that_would_tell_its_engine():
    project = small_project("", pooled=())
    put(project, "run", run_of("a,<em>Reset</em> a List<Key>", column="doc,title"), name="new")
    pool(project, "new")
    assert card_of(project, project.items.get()).title == "Reset a List<Key>"


def test_ignoring_anchors_scores_whole_pages_and_can_be_undone():
    project = small_project(pooled=())
    put(project, "run", run_of("a,one", "a,two", column="doc,anchor"), name="new")
    put(project, "judgments", "task,doc,anchor,grade\nt,a,one,2\nt,a,two,2\n")
    configure(project, ignore_anchors=True)
    put(project, "judgments", "task,doc,anchor,grade\nt,a,one,1\n")
    assert (listed(project), states(project)) == (["a", "a"], {"a": ("settled", 1)})
    assert report(project, "new", "new")["measures"]["nDCG@10"]["baseline"] == 1
    configure(project, ignore_anchors=False)
    assert listed(project) == ["a#one", "a#two"]
    assert states(project)["a#one"] == ("settled", 2)


def test_a_trec_run_is_ordered_by_score_then_id_and_says_when_its_ranks_disagree():
    project = small_project("", pooled=())
    outcome = put(project, "run", "t Q0 10 1 1.0 x\nt Q0 9 2 1.0 x\nt Q0 5 3 2.0 x\n", name="new")
    assert listed(project) == ["5", "9", "10"]
    assert "rank column disagrees" in outcome.notes[0]


def test_reusing_a_name_makes_a_version_and_leaves_the_first_as_it_was():
    project = small_project()
    put(project, "run", run_of("c"), name="old")
    assert (listed(project, "old"), listed(project, "old@1")) == (["c"], ["a", "b"])
    with pytest.raises(Refused, match="no run 'old@3'"):
        find_run(project, "old@3")


def test_with_several_snapshots_a_run_must_say_which_it_was_made_on():
    project = small_project()
    put(project, "corpus", corpus(a="Changed"), name="second")
    with pytest.raises(Refused, match="Say which snapshot"):
        put(project, "run", run_of("a"), name="new")
    for given, taken in (("first", "first"), ("latest", "second")):
        put(project, "run", run_of("a"), name="new", snapshot=given)
        assert find_run(project, "new").snapshot.name == taken
    with pytest.raises(Refused, match="run both on one snapshot"):
        pool(project, "old", "new")


def test_a_run_that_matches_nothing_in_the_snapshot_is_refused_as_a_mix_up():
    with pytest.raises(BadFile, match="IDs seem to be of different kinds"):
        imported(run_of("A", "B"))


def test_a_pool_is_the_union_of_the_top_results_over_a_tasks_queries():
    project = small_project("", pooled=(), pack="task,query\nt,one\nt,two\n")
    put(project, "run", "query,doc\none,a\none,deep\ntwo,b\n", name="old")
    put(project, "run", "query,doc\none,b\ntwo,c\n", name="new")
    pool(project, "old", "new", depth=1)
    assert sorted(states(project)) == ["a", "b", "c"]


def test_closing_a_pool_takes_off_the_queue_what_no_other_pool_holds():
    project = small_project()
    put(project, "run", run_of("b", "c"), name="new")
    pool(project, "new")
    set_open(project.pools.first(), False)
    assert sorted(project.items.filter(queued=True).values_list("destination__doc", flat=True)) == ["b", "c"]
    pool(project, "old")
    assert project.items.filter(queued=True).count() == 3
