import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.domain.content.changes import Change, changes_since_graded, word_changes
from judging.domain.reviewing.grading import Action
from judging.domain.tasks.packs import Grades
from tests.judging.scenes import first, new_snapshot, offered, people, rule, scene, standing
from tests.projects import grade, item_of, person, put


@pytest.mark.django_db
def test_changed_text_goes_stale_and_shows_the_change_while_the_rest_carries_over():
    project = scene(docs=3)
    ann, eve = people(project, "ann eve")
    grade(ann, first(project), 2)
    grade(ann, item_of(project, "t0", "d1"), 1)
    rule(eve, item_of(project, "t0", "d2"), 0)
    new_snapshot(project, docs=3, d0="Text figure 0.", d2="Other words.")
    states = [standing(item_of(project, "t0", f"d{n}")) for n in range(3)]
    assert states == [("stale", None), ("settled", 1), ("stale", None)]
    assert sorted(offered(ann)) == ["t0/d0", "t0/d2"]
    pieces = [("same", "Text"), ("removed", "number"), ("added", "figure"), ("same", "0.")]
    assert changes_since_graded(project, first(project)) == [Change("text", pieces)]


@pytest.mark.django_db
def test_changed_conditions_are_shown_on_the_stale_item():
    project = scene()
    grade(person(project, "ann"), first(project), 2)
    put(project, "pack", "task,query,acceptance\nt0,query 0,Need 0 is exceeded.", grades=Grades.REGRADE)
    pieces = [("same", "Need 0 is"), ("removed", "met."), ("added", "exceeded.")]
    assert standing(first(project)) == ("stale", None)
    assert changes_since_graded(project, first(project)) == [Change("acceptance", pieces)]


@pytest.mark.django_db
def test_changed_text_that_nobody_graded_is_merely_unjudged():
    project = scene()
    new_snapshot(project, d0="Rewritten.")
    assert (standing(first(project)), changes_since_graded(project, first(project))) == (("unjudged", None), [])


@pytest.mark.django_db
def test_changed_text_of_which_someone_could_not_tell_is_not_stale():
    project = scene()
    grade(person(project, "ann"), first(project), action=Action.UNSURE, reason="Which version?")
    new_snapshot(project, d0="Rewritten.")
    assert standing(first(project)) == ("unjudged", None)


texts = st.lists(st.sampled_from("abcd"), max_size=20).map(" ".join)


@given(texts, texts)
def test_the_pieces_of_a_change_spell_both_texts(before, after):
    pieces = word_changes(before, after)
    assert " ".join(text for kind, text in pieces if kind != "added") == before
    assert " ".join(text for kind, text in pieces if kind != "removed") == after


def test_a_small_change_in_a_long_page_is_shown_with_a_little_context():
    words = [f"w{n}" for n in range(50_000)]
    pieces = word_changes(" ".join(words), " ".join([*words[:30_000], "new", *words[30_000:]]))
    assert [(kind, len(text.split())) for kind, text in pieces] == [("same", 25), ("added", 1), ("same", 25)]
