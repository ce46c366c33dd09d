import io
import json
from contextlib import contextmanager
from statistics import fmean

import openpyxl
import pytest
import pytrec_eval
from django.core.management import call_command
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evaluation.reporting.exports import FORMATS
from judging.domain.exports.exporting import formats_of
from judging.domain.reviewing import disputes
from judging.domain.reviewing.grading import Action
from judging.domain.reviewing.reviewers import set_aside
from judging.domain.tasks.packs import current_tasks
from judging.formats.records import clean_query
from judging.models import RawHits
from judging.models.task import DETAILS
from tests.exchange import files
from tests.exchange.files import said, take
from tests.importing.sites import small_project
from tests.projects import grade, item_of, load_case, person, report
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db

PIECES = [*"=+-@'\",;|\t\n #*:\\{é中😀", "007", "1e5", "_x0041_", "<r>", "</r>", "qid:1", "~repeat~2", "docid="]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).map(str.strip).filter(bool)
WORD = TEXT.filter(lambda text: len(text.split()) == 1)
NATIVE = ["csv", "xlsx", "jsonl"]


@contextmanager
def two_projects():
    with transaction.atomic():
        yield create_project("p"), create_project("copy")
        transaction.set_rollback(True)


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def contents(project):
    tasks = [(task.case_id, task.values(DETAILS)) for task in current_tasks(project)]
    lists = RawHits.objects.filter(ranked_list__run__project=project).values_list("query", "hits")
    return tasks, sorted(lists), said(project, "item__destination__anchor", "risk", "reason")


@pytest.mark.parametrize("format", NATIVE)
@settings(max_examples=8)
@given(cells=st.lists(TEXT, min_size=7, max_size=7))
@example(cells=["'=a", "=1+1", "<r>a</r>", "_x0041_", "@x", "two\nlines\x01" + "." * 200, "1234567890123456789"])
def test_native_files_rebuild_the_pack_a_run_and_the_judgments(format, cells):
    task, query, doc, anchor, reviewer, text, other = cells
    with two_projects() as (project, copy):
        details = {"acceptance": text, "role": other, "group": [other], "critical": True, "volume": 1.234}
        take(project, "pack", lines({"task": task, "query": query, **details}, {"task": "none", "query": "none"}))
        hits = ({"task": task, "doc": each, "anchor": anchor, "snippet": text} for each in (doc, other, doc))
        take(project, "run", lines(*hits, {"task": "none"}), name="r")
        row = {"task": task, "doc": doc, "anchor": anchor, "reviewer": reviewer, "reason": text}
        take(project, "judgments", lines(row | {"grade": 0, "risk": True}))
        take(copy, "pack", files.given(project, "pack", format))
        take(copy, "run", files.given(project, "run", format, name="r"), name="r")
        take(copy, "judgments", files.given(project, "judgments", format))
        assert contents(copy) == contents(project)


@pytest.mark.parametrize("format", ["quepid", "rre", "rank_eval", "opensearch", "ranklib"])
@settings(max_examples=12)
@given(
    rated=st.dictionaries(
        TEXT.map(clean_query), st.dictionaries(TEXT, st.integers(0, 2), max_size=2), min_size=1, max_size=2
    )
)
@example(rated={"=a": {"-1": 2, "007": 0}, "c# *2": {}})
def test_other_tools_files_read_back_or_are_refused(format, rated):
    with two_projects() as (project, copy):
        rows = [{"query": q, "doc": doc, "grade": g} for q, docs in rated.items() for doc, g in docs.items()]
        take(
            project,
            "judgments",
            lines({"query": "plain", "doc": "d", "grade": 1}, *({"query": q} for q in rated), *rows),
        )
        try:
            file = files.given(project, "judgments", format)
        except Refused as error:
            assert format in ("ranklib", "quepid") and "cannot hold" in str(error)
            return
        take(copy, "judgments", file)
        found = {
            task.queries[0]: dict(task.items.values_list("destination__doc", "grade")) for task in copy.tasks.all()
        }
        assert found == rated | {"plain": {"d": 1}}


@settings(max_examples=15)
@given(task=WORD.map("t{}t".format), query=TEXT, docs=st.lists(WORD, min_size=1, max_size=3))
def test_trec_topics_runs_and_qrels_read_back(task, query, docs):
    with two_projects() as (project, copy):
        take(project, "pack", lines({"task": task, "query": query}))
        take(project, "run", lines(*({"task": task, "doc": doc} for doc in [*docs, docs[0]])), name="r")
        take(project, "judgments", lines({"task": task, "doc": docs[0], "grade": 2}))
        take(copy, "pack", files.given(project, "pack", "trec"), format="trec")
        take(copy, "run", files.given(project, "run", "trec", name="r"), name="r")
        take(copy, "judgments", files.given(project, "judgments", "trec"))
        assert contents(copy) == contents(project)


@pytest.mark.parametrize(
    "format", [each for each in formats_of("judgments") if each not in (*NATIVE, "trec-per-query")]
)
def test_sections_and_tasks_with_several_queries_come_back_in_every_format(format):
    pack = "task,query\nt,reset key\nt,new key\n"
    project, copy = small_project(pooled=(), pack=pack), small_project(pooled=(), pack=pack, slug="copy")
    take(project, "judgments", "task,doc,anchor,grade\nt,a,one,2\nt,a,,0\n")
    take(copy, "judgments", files.given(project, "judgments", format))
    assert said(copy, "item__destination__anchor") == {("a", "imported", 2, "one"), ("a", "imported", 0, "")}
    assert copy.tasks.count() == 1


@pytest.mark.parametrize(
    ("rows", "format", "cause"),
    [
        *(("t,q,a,,1\nu,q,a,,0", each, "both have “q”") for each in ("quepid", "rre", "opensearch", "ranklib")),
        ("t,q,a,b,1\nt,q,a#b,,0", "rank_eval", "would stand for two results"),
        ("t,q,a b,,1", "ranklib", "cannot hold the document ID"),
    ],
)
def test_what_a_format_cannot_carry_is_refused(rows, format, cause):
    project = create_project("p")
    take(project, "judgments", f"task,query,doc,anchor,grade\n{rows}")
    with pytest.raises(Refused, match=cause):
        files.given(project, "judgments", format)


@pytest.mark.parametrize("case", ["anchors", "better-average"])
def test_pytrec_eval_gives_our_numbers_on_our_trec_files(case):
    project = load_case(case, judged=True)
    qrels = pytrec_eval.parse_qrel(files.given(project, "judgments", "trec-per-query").decode().splitlines())
    gains = {query: {doc: 2**each - 1 for doc, each in docs.items()} for query, docs in qrels.items()}
    ours = json.loads("".join(FORMATS["json"].write(report(project, measures=["nDCG@3"]))))["measures"]["nDCG@3"]
    for name, side in (("old", "baseline"), ("new", "candidate")):
        run = pytrec_eval.parse_run(files.given(project, "run", "trec-per-query", name=name).decode().splitlines())
        scores = pytrec_eval.RelevanceEvaluator(gains, {"ndcg_cut.3"}).evaluate(run)
        by_task = {}
        for query in qrels:
            by_task.setdefault(query.partition("~")[0], []).append(scores.get(query, {}).get("ndcg_cut_3", 0))
        assert ours[side] == pytest.approx(fmean(map(fmean, by_task.values())), abs=1e-6)


def test_holdout_lists_stay_out_of_a_run_and_the_command_says_so():
    project = small_project(pooled=(), pack="task,query,holdout\nt,open,\nh,sealed,yes\n")
    take(project, "run", "task,doc\nt,a\nh,b\n", name="r")
    out, notes = io.StringIO(), io.StringIO()
    call_command("export", "run", "small", "--name", "r", "--format", "trec", stdout=out, stderr=notes)
    assert (out.getvalue(), notes.getvalue()) == ("t Q0 a 1 1 r\n", "Left out the lists of 1 holdout task.\n")
    assert [json.loads(line)["doc"] for line in files.given(project, "run", "jsonl", name="r").splitlines()] == ["a"]


def test_a_workbook_holds_no_formula_and_keeps_ids_as_text():
    project = create_project("p")
    take(project, "judgments", "query,doc,grade\n=1+1,007,2\n")
    row = openpyxl.load_workbook(io.BytesIO(files.given(project, "judgments", "xlsx"))).active[2]
    assert [(cell.value, cell.data_type) for cell in (row[1], row[2], row[5])] == [
        ("=1+1", "s"),
        ("007", "s"),
        (2, "n"),
    ]


def test_a_set_aside_reviewers_standing_flags_are_exported_without_their_grades():
    project, copy = small_project(pooled="abc"), create_project("copy")
    take(project, "judgments", "task,doc,grade,risk,reason\nt,a,2,x,Unsafe\nt,b,1,x,Old\nt,c,0,,\n", reviewer="Ann")
    set_aside(project.reviewers.get(), True)
    editor = person(project, "ed", Role.EDITOR)
    disputes.rule(editor, {item_of(project, "t", "b").key: 0}, grade=None, risk=False, reason="Harmless")
    take(copy, "judgments", files.given(project, "judgments"))
    assert said(copy, "risk", "reason") == {("a", "Ann", None, True, "Unsafe")}
    assert not take(project, "judgments", files.given(project, "judgments")).changed


def test_doubts_leave_and_come_back_with_their_reasons():
    project, copy = small_project(), create_project("copy")
    grade(person(project, "ann"), item_of(project, "t", "a"), action=Action.UNSURE, reason="Which key?")
    take(copy, "judgments", files.given(project, "unsure"))
    assert said(copy, "unsure", "reason") == {("a", "ann", None, True, "Which key?")}
