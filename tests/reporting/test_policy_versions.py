import pytest

from evaluation.domain import comparing
from judging.domain.configuring import configure
from tests.importing.sites import everything, run_of, small_project
from tests.projects import compare, load_case, put, report
from workbench.accounts.projects import default_rubric
from workbench.errors import BadFile, Refused

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    """The one answer falls from first to second."""
    made = small_project()
    put(made, "run", run_of("b", "a", "c"), name="new")
    put(made, "judgments", "task,doc,grade\nt,a,2\nt,b,0\n")
    return made


def test_a_project_with_no_policy_gets_the_defaults(project):
    assert report(project)["policy"] == {
        "headline": "nDCG@10",
        "tolerance": 0.01,
        "threshold": 2,
        "gain": "exp",
        "weighting": "task",
        "unjudged": "zero",
        "window": 10,
        "critical_depth": 3,
        "critical": "relative",
        "max_lost": None,
    }


def test_a_comparison_keeps_the_policy_that_it_began_under(project):
    put(project, "policy", 'headline = "RR@2"')
    assert report(project)["verdict"] == "hold"
    put(project, "policy", 'headline = "RR@2"\ntolerance = 0.5\nwindow = 2\ncritical_depth = 1')
    kept = report(project)
    assert (kept["verdict"], kept["basis"]["policy"]) == ("hold", 1)
    assert "The newest is 2" in kept["notes"][0]
    assert report(project, "new", "old")["basis"]["policy"] == 2


def test_judging_under_a_later_policy_is_marked_and_does_not_stick(project):
    comparison = compare(project)
    put(project, "policy", 'headline = "RR@2"\ntolerance = 0.5\nwindow = 2\ncritical_depth = 1')
    later = comparing.report(comparison, policy_version="latest")
    assert later["verdict"] == "ship"
    assert later["notes"] == ["Judged under policy 2, though it began under policy 1."]
    assert report(project)["basis"]["policy"] == 1


def test_a_later_policy_with_a_deeper_window_pools_it(project):
    put(project, "policy", 'headline = "Success@2"\nwindow = 2\ncritical_depth = 1')
    assert report(project)["verdict"] == "ship"
    put(project, "policy", 'headline = "Success@2"\nwindow = 3')
    deeper = comparing.report(compare(project), policy_version="2")
    assert (deeper["verdict"], deeper["open"]["unjudged"]) == ("review", 1)


def test_an_earlier_or_unknown_policy_is_refused(project):
    put(project, "policy", "tolerance = 0.9")
    put(project, "policy", "tolerance = 0")
    for version, message in (("1", "cannot use an earlier one"), ("7", "no policy version '7'")):
        with pytest.raises(Refused, match=message):
            comparing.report(compare(project), policy_version=version)


def test_the_same_policy_again_makes_no_version(project):
    put(project, "policy", "tolerance = 0.02")
    assert not put(project, "policy", "# a comment\ntolerance = 2e-2").changed
    assert project.policies.count() == 1


def test_the_window_is_as_deep_as_the_headline_and_the_critical_depth(project):
    put(project, "policy", 'headline = "P@5"\nwindow = 2')
    assert list(report(project)["measures"]) == ["P@5", "Success@5"]


@pytest.mark.parametrize(
    "text", ["tolerence = 0.1", "threshold = 3", "window = 5000", "tolerance =", 'headline = "AP"']
)
def test_a_bad_policy_is_refused_and_stores_nothing(project, text):
    before = everything()
    with pytest.raises(BadFile, match=r"policy\.txt"):
        put(project, "policy", text)
    assert everything() == before


@pytest.mark.django_db
def test_a_policy_follows_a_scale_that_shrinks_before_anything_is_graded():
    project = load_case("better-average")
    compare(project)
    configure(project, rubric=default_rubric(1))
    assert report(project)["policy"]["threshold"] == 1
