"""Each cause of a failure, on one task whose lists are written out. The grades are model-written."""

import json

import pytest

from judging.domain.reviewing.snippets import check_snippet
from judging.models import Snippet
from tests.projects import compare, person, put, report
from workbench.accounts.projects import create_project

pytestmark = pytest.mark.django_db


def corpus(**texts):
    texts = dict.fromkeys(["answer", "x", "y", "z", "help"], "Text") | texts
    return "\n".join(json.dumps({"id": doc, "text": text}) for doc, text in texts.items() if text)


def project_with(old, new, grades="answer=2", later=None):
    """Results are written `doc` or `doc#anchor`, and each one's snippet is its run's name."""
    project = create_project("case")
    put(project, "policy", 'headline = "nDCG@3"\nwindow = 3')
    put(project, "corpus", corpus())
    graded = (each.split("=") for each in grades.split())
    rows = (",".join(["q", *place.partition("#")[::2], grade]) for place, grade in graded)
    put(project, "judgments", "\n".join(["query,doc,anchor,grade", *rows]))
    if later:
        put(project, "corpus", later)
    for name, results in (("old", old), ("new", new)):
        rows = [",".join(["q", *each.partition("#")[::2], name]) for each in results.split()] or ["q,,,"]
        put(project, "run", "\n".join(["query,doc,anchor,snippet", *rows]), name=name, snapshot="latest")
    return project


def cause(project):
    return report(project)["tasks"][0]["cause"]


@pytest.mark.parametrize(
    ("old", "new", "grades", "expected", "message"),
    [
        ("x", "x", "x=1", "unknown", "No destination has been graded acceptable for this task."),
        (
            "answer",
            "x",
            "answer=2",
            "unretrieved",
            "'answer' was at rank 1 and is no longer returned; the list has 'x' instead.",
        ),
        ("x", "", "answer=2", "unretrieved", "'answer' is not returned; the list is empty."),
        (
            "x answer",
            "x y z answer",
            "answer=2",
            "displaced",
            "'answer' falls from rank 2 to 4, displaced by 'y', 'z'.",
        ),
        ("answer x", "x answer", "answer=2", "displaced", "'answer' falls from rank 1 to 2, displaced by 'x'."),
        (
            "answer help",
            "answer x y help",
            "answer=2 help=1",
            "displaced",
            "partly useful 'help' falls from rank 2 to 4, displaced by 'x', 'y'.",
        ),
        ("answer#a", "answer", "answer#a=2", "anchor", "the list leads to 'answer' on the same page."),
        ("answer#a", "answer#b x y answer#a", "answer#a=2", "anchor", "the list leads to 'answer#b' on the same page."),
        ("answer", "x#a x#b y answer", "answer=2", "crowded", "under several results from one page: 'x#a', 'x#b'."),
        ("answer", "x#a x#b y z answer", "answer=2", "displaced", "displaced by 'x#a', 'x#b', 'y'."),
    ],
)
def test_the_earliest_cause_is_named(old, new, grades, expected, message):
    found = cause(project_with(old, new, grades))
    assert found["cause"] == expected and found["message"].endswith(message)


@pytest.mark.parametrize("text", ["", "Other text"])
def test_an_answer_that_was_removed_or_rewritten_is_a_content_failure(text):
    found = cause(project_with("x", "y", later=corpus(answer=text)))
    assert (found["cause"], found["kind"], found["answer"]) == ("changed", "content", "answer")


@pytest.mark.parametrize(("flagged", "expected"), [("new", "snippet"), ("old", None)])
def test_only_the_candidates_own_snippet_can_fail_it(flagged, expected):
    project = project_with("answer", "answer")
    compare(project)
    check_snippet(person(project, "reviewer"), Snippet.objects.get(text=flagged).key, misleading=True)
    assert (cause(project) or {}).get("cause") == expected


def test_a_task_that_keeps_its_answer_has_no_cause():
    assert cause(project_with("x answer", "answer x")) is None


def test_overlap_diversity_and_empty_lists_are_counted_from_the_windows():
    found = report(project_with("answer x#a y z", "x#a x#b answer"))
    # Two of the four results in the top 3 are shared, and the candidate's three are on two pages.
    assert found["overlap"] == {"queries": 1, "jaccard": 0.5, "identical": 0, "same_first": 0}
    assert found["diversity"] == {"baseline": 1, "candidate": pytest.approx(2 / 3)}
    assert found["no_results"] == []


def test_a_result_that_the_headline_does_not_count_is_not_the_cause():
    project = project_with("help answer", "x y answer", "answer=2 help=1")
    put(project, "policy", 'headline = "RR@3"\nwindow = 3')
    assert cause(project)["message"] == "'answer' falls from rank 2 to 3, displaced by 'x', 'y'."
