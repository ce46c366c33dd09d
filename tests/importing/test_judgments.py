import pytest

from judging.domain.configuring import configure
from judging.domain.status import status
from judging.models import Judgment, Ruling, Suggestion
from tests.importing.sites import corpus, everything, small_project, states
from tests.projects import grade, item_of, person, put
from workbench.accounts.projects import default_rubric
from workbench.errors import BadFile, Refused

pytestmark = pytest.mark.django_db
GRADES = "task,doc,grade\nt,a,2\nt,b,0\n"


@pytest.fixture
def project():
    return small_project()


def test_a_grade_is_by_the_rows_reviewer_else_the_importers_else_imported(project):
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,2,Ann\nt,b,1,\n", reviewer="Bo")
    put(project, "judgments", "task,doc,grade\nt,c,0\n")
    assert dict(Judgment.objects.values_list("reviewer__name", "grade")) == {"Ann": 2, "Bo": 1, "imported": 0}


@pytest.mark.parametrize("options", [{}, {"final": True}, {"model": "m"}])
def test_importing_a_file_twice_changes_nothing(project, options):
    file = "task,doc,grade,risk,reason\nt,a,2,,\nt,b,0,yes,Harmful\nt,a,1,,\n"
    put(project, "judgments", file, **options)
    before = everything()
    assert not put(project, "judgments", file, **options).changed
    assert everything() == before


def test_a_later_file_supersedes_without_erasing_and_says_how_many(project):
    put(project, "judgments", GRADES)
    outcome = put(project, "judgments", "task,doc,grade\nt,a,1\nt,b,0\nt,c,0\n")
    assert outcome.summary == "The file adds 2 judgments, superseding 1 earlier grade. Already there: 1."
    assert (Judgment.objects.count(), status(project)["judgments"], states(project)["a"]) == (4, 3, ("settled", 1))


def test_the_last_row_for_a_reviewer_and_item_wins(project):
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,2,Ann\nt,a,0,ann\n")
    assert Judgment.objects.get().grade == 0


@pytest.mark.parametrize("options", [{}, {"final": True}, {"model": "m"}])
def test_an_old_file_does_not_grade_content_that_has_since_changed(project, options):
    put(project, "judgments", GRADES, **options)
    put(project, "corpus", corpus(a="Changed", b="Beta"))
    assert not put(project, "judgments", GRADES, **options).changed


def test_an_old_file_does_not_undo_a_correction(project):
    put(project, "judgments", GRADES, reviewer="ann")
    grade(person(project, "ann"), item_of(project, "t", "a"), 1)
    put(project, "judgments", GRADES, reviewer="ann")
    assert states(project)["a"] == ("settled", 1)


def test_grades_can_name_the_earlier_snapshot_that_they_were_given_on(project):
    put(project, "corpus", corpus(a="Changed", b="Beta"))
    put(project, "judgments", GRADES, snapshot="first")
    assert states(project) == {"a": ("stale", None), "b": ("settled", 0)}


def test_differing_grades_are_a_dispute_at_the_lowest_until_a_final_grade_rules(project):
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,2,Ann\nt,a,2,Bo\nt,a,0,Cy\n")
    assert states(project)["a"] == ("disputed", 0)
    put(project, "judgments", "task,doc,grade\nt,a,1\n", final=True)
    assert (states(project)["a"], Ruling.objects.count(), status(project)["judgments"]) == (("settled", 1), 1, 3)


def test_a_models_grades_are_suggestions_and_never_reviews(project):
    put(project, "judgments", GRADES, model="some-model")
    assert set(Suggestion.objects.values_list("model", "grade")) == {("some-model", 2), ("some-model", 0)}
    assert (set(states(project).values()), status(project)["judgments"]) == ({("unjudged", None)}, 0)
    with pytest.raises(Refused, match="neither final nor"):
        put(project, "judgments", GRADES, model="some-model", final=True)


def test_a_blank_grade_is_unjudged_but_its_row_still_creates_the_task(project):
    put(project, "judgments", "query,doc,grade\nreset key,a,\nbrand new,,\n")
    assert (states(project)["a"], status(project)["tasks"]) == (("unjudged", None), 2)


@pytest.mark.parametrize("value", ["1.5", "3", "-1", "good", "1_0", "NaN"])
def test_a_fractional_or_off_scale_grade_is_an_error_unless_mapped(project, value):
    file = f"task,doc,grade\nt,a,2.0\nt,b,{value}\n"
    with pytest.raises(BadFile, match=r"line 3: the grade .* is not on this project's scale"):
        put(project, "judgments", file)
    put(project, "judgments", file, mapping=f"{value}=1")
    assert states(project) == {"a": ("settled", 2), "b": ("settled", 1)}


def test_a_mapping_is_applied_once_and_can_leave_a_value_unjudged(project):
    put(project, "judgments", "task,doc,grade\nt,a,100\nt,b,n/a\nt,c,2\n", mapping="100=2, 2=0, n/a=")
    assert states(project) == {"a": ("settled", 2), "b": ("unjudged", None), "c": ("settled", 0)}


@pytest.mark.parametrize("mapping", ["100", "100=3", "=1", "1=x"])
def test_a_mapping_that_makes_no_sense_is_refused(project, mapping):
    with pytest.raises(Refused, match="is not a mapping"):
        put(project, "judgments", GRADES, mapping=mapping)


def test_a_file_with_no_risk_column_takes_no_flag_back(project):
    put(project, "judgments", "task,doc,grade,risk,reason\nt,a,0,yes,Loses data\n")
    put(project, "judgments", GRADES)
    assert item_of(project, "t", "a").flagged
    put(project, "judgments", "task,doc,grade,risk\nt,a,2,no\n")
    assert not item_of(project, "t", "a").flagged


def test_the_scale_is_fixed_once_there_are_judgments(project):
    configure(project, rubric=default_rubric(3))
    put(project, "judgments", "task,doc,grade\nt,a,3\n")
    with pytest.raises(Refused, match="scale cannot change"):
        configure(project, rubric=default_rubric(2))
