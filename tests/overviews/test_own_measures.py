import sys
from dataclasses import astuple

import pytest

from tests.overviews.scenes import judge, project_with, run
from tests.projects import compare, put, report
from workbench.errors import Refused

given = []


def junk(ranking):
    """How many results are graded 0."""
    given.append(ranking)
    return ranking.grades.count(0)


def divides(ranking):
    return 1 / 0


def exits(ranking):
    sys.exit(1)


def nan(ranking):
    return float("nan")


def silent(ranking):
    pass


@pytest.fixture
def project(db, monkeypatch):
    names = ("junk", "divides", "exits", "nan", "silent", "absent", "given")
    monkeypatch.setenv("WORKBENCH_MEASURES", ", ".join(f"{name.title()}={__name__}:{name}" for name in names))
    given.clear()
    project = project_with(["t", "u", "secret"], holdout=["secret"])
    run(project, "old", t="bca", u="b", secret="eeee")
    run(project, "new", t="adab", u="a", secret="eeee")
    judge(project, t="a2 b0 c0 f1", u="a2 b0", secret="e1")
    return project


def test_it_is_reported_with_an_interval_a_p_and_its_docstring(project, workbench):
    scores = workbench("report", "p", "old", "new", "-m", "junk@2", "--json").json["measures"]["junk@2"]
    assert [scores[key] for key in ("baseline", "candidate", "interval", "p")] == [1.5, 0, [-2, -1], 0.5]
    assert scores["definition"].startswith("How many results are graded 0.")


@pytest.mark.parametrize(("unjudged", "grades"), [("zero", (2, None, 0)), ("condensed", (2, 0, 0))])
def test_it_is_given_each_unsealed_list_as_the_policy_reads_it(project, unjudged, grades):
    put(project, "policy", f'unjudged = "{unjudged}"')
    report(project, measures=["Junk@3"])
    assert len(given) == 4 and astuple(given[2]) == (grades, (2, 1, 0, 0), 3, 2, 2)


def test_the_report_page_shows_it_or_its_error(project, lead_of):
    lead, url = lead_of(project), f"/p/p/reports/{compare(project).pk}/"
    assert "1.500" in lead.get(url, {"measures": "junk@2"}).text
    failed = lead.get(url, {"measures": "divides"})
    assert failed.status_code == 400 and "ZeroDivisionError" in failed.text


def test_score_takes_it_too(project, workbench, tmp_path):
    (qrels := tmp_path / "qrels").write_text("q 0 a 0\nq 0 b 0\nr 0 a 1\n")
    (results := tmp_path / "run").write_text("q Q0 a 1 3 x\nq Q0 z 2 2 x\nq Q0 b 3 1 x\n")
    lines = workbench("score", qrels, results, "-m", "junk@2", "junk").out.splitlines()
    assert [line.split("\t")[-1] for line in lines[1:]] == ["0.500000", "1.000000"]


def test_it_cannot_be_the_headline(project):
    with pytest.raises(Refused, match="headline cannot be Junk@10: your own measures are reported but cannot gate"):
        put(project, "policy", 'headline = "junk@10"')


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("divides", "raised ZeroDivisionError: division by zero (test_own_measures.py, line"),
        ("exits", "raised SystemExit: 1"),
        ("nan", "must return a finite number, but returned nan, given the grades [0, 0, 2]."),
        ("silent", "must return a finite number, but returned None"),
        ("absent", "cannot be loaded: AttributeError"),
        ("given", "is not a function"),
        ("jonk", "Did you mean Junk?"),
    ],
)
def test_a_broken_one_is_an_error_that_names_the_cause(project, workbench, name, message):
    done = workbench("report", "p", "old", "new", "-m", name, status=2)
    assert message in done.err and not done.out


@pytest.mark.parametrize(("setting", "message"), [("map", "name=module:function"), ("map=os:getcwd", "built-in")])
def test_a_bad_setting_is_explained_and_stops_no_verdict(project, workbench, monkeypatch, setting, message):
    monkeypatch.setenv("WORKBENCH_MEASURES", setting)
    assert message in workbench("report", "p", "old", "new", "-m", "map", "mine", status=2).err
    assert workbench("gate", "p", "old", "new", status=3).out.startswith("REVIEW")
