"""The demo's story, checked on the real ranker's output with arithmetic that shares nothing with the product."""

import csv
import math
import re
import sqlite3
import tomllib
from collections import defaultdict
from contextlib import closing
from itertools import product
from statistics import mean

import pytest
from selectolax.lexbor import LexborHTMLParser

from evaluation.demo import loading, sample
from judging.models import RawHits
from tests.demo_ranking import rank, sections

WINDOW = 5
CRITICAL_DEPTH = 3
A, B = "model-written A", "model-written B"

LOST_QUERY = "leaked api key"
LOST_ANSWER = ("leaked-key", "incidents", "exposed")
DECIDING_ITEM = ("leaked-key", "api-keys", "names")
DISPUTE = ("rate-limit", "errors", "e429")
# What is left for the newcomer, with the grade that a sensible one gives.
UNJUDGED = {
    DECIDING_ITEM: 0,
    ("download-invoice", "invoices", "download"): 2,
    ("download-invoice", "invoices", "tax"): 0,
    ("allow-addresses", "troubleshooting", "refused"): 1,
}


def read(name):
    with (sample.FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


PACK = read("pack.csv")
JUDGMENTS = read("judgments.csv")
TASK_OF = {row["query"]: row["task"] for row in PACK}
TASKS = {row["task"]: row for row in PACK if row["acceptance"]}
CRITICAL = {task for task, row in TASKS.items() if row["critical"] == "yes"}


def item_of(row):
    return row["task"], row["doc"], row["anchor"]


def grades_by(reviewer):
    return {item_of(row): int(row["grade"]) for row in JUDGMENTS if row["reviewer"] == reviewer}


def windows(ranker):
    return {
        found.query: [(TASK_OF[found.query], hit.doc, hit.anchor) for hit in found.hits[:WINDOW]]
        for found in rank(sample.RANKERS[ranker]["weights"], list(TASK_OF))
    }


@pytest.fixture(scope="module")
def plain():
    return windows("plain")


@pytest.fixture(scope="module")
def boosted():
    return windows("title-boost")


def endings():
    """Every way in which the newcomer could grade the open items and rule on the dispute."""
    for grades in product((0, 1, 2), repeat=len(UNJUDGED) + 1):
        yield grades_by(A) | dict(zip([*UNJUDGED, DISPUTE], grades, strict=True))


def dcg(grades):
    return sum((2**grade - 1) / math.log2(rank + 1) for rank, grade in enumerate(grades[:WINDOW], start=1))


def ndcg_by_task(run, grades):
    scores = defaultdict(list)
    for query, items in run.items():
        task = TASK_OF[query]
        ideal = sorted((grade for item, grade in grades.items() if item[0] == task), reverse=True)
        scores[task].append(dcg([grades.get(item, 0) for item in items]) / dcg(ideal))
    return {task: mean(values) for task, values in scores.items()}


def answered(items, grades):
    return any(grades[item] == 2 for item in items[:CRITICAL_DEPTH])


def test_pages_are_whole_documents_with_their_own_title():
    documents = sample.documents()
    assert len({document.title for document in documents}) == len(documents) == 42
    for document in documents:
        page = LexborHTMLParser(document.html)
        [heading] = page.css("main h1")
        assert document.title == page.css_first("title").text() == f"{heading.text()} · Tarnpost Docs"
        assert "model-written" in page.css_first("footer").text()
        assert {link.attributes["href"] for link in page.css("nav a")} <= {sample._url(other.id) for other in documents}


def test_pages_are_short_plain_and_cut_into_sections():
    for document in sample.documents():
        main = LexborHTMLParser(document.html).css_first("main")
        anchors = [heading.id for heading in main.css("h2")]
        assert all(anchors) and 2 <= len(set(anchors)) == len(anchors) <= 4, document.id
        assert main.css_first("h1 + p"), document.id
        assert 120 <= len(main.text(separator=" ").split()) <= 300, document.id
        assert not main.css("script, style, img, [style]"), document.id
        for host in re.findall(r"https?://([\w.-]+)", document.html):
            assert host.endswith((".example.com", ".example.org")), document.id


@pytest.mark.django_db
def test_the_demo_captures_these_very_rankings():
    for run in loading.load().runs.all():
        raw = RawHits.objects.filter(ranked_list__run=run)
        captured = {each.query: [(TASK_OF[each.query], hit[0], hit[2]) for hit in each.hits[:WINDOW]] for each in raw}
        assert captured == windows(run.name)
    assert run.name == "title-boost"


def test_pack_and_policy():
    assert len(TASK_OF) == len(PACK)
    assert set(TASK_OF.values()) == set(TASKS)
    assert len(TASKS) == 12
    assert {"leaked-key", "rotate-secret"} == CRITICAL
    assert len({row["group"] for row in TASKS.values()}) == 4
    assert all(int(row["volume"]) > 0 for row in TASKS.values())
    policy = tomllib.loads((sample.FOLDER / "policy.toml").read_text(encoding="utf-8"))
    assert policy == {"headline": "nDCG@5", "tolerance": 0.01, "window": WINDOW, "critical_depth": CRITICAL_DEPTH}


def test_every_grade_is_labelled_as_model_written():
    assert {row["reviewer"] for row in JUDGMENTS} == {A, B}
    assert {row["grade"] for row in JUDGMENTS} == {"0", "1", "2"}
    assert len(grades_by(A)) + len(grades_by(B)) == len(JUDGMENTS)


def test_the_grades_cover_both_windows_but_for_four_items(plain, boosted):
    pool = {item for run in (plain, boosted) for items in run.values() for item in items}
    assert set(grades_by(A)) <= pool
    assert pool - set(grades_by(A)) == set(UNJUDGED)


def test_there_is_one_dispute_with_both_reasons_on_an_ordinary_task():
    first, second = grades_by(A), grades_by(B)
    assert len(second) > 20
    assert [item for item, grade in second.items() if grade != first[item]] == [DISPUTE]
    assert all(row["reason"] for row in JUDGMENTS if item_of(row) == DISPUTE)
    assert DISPUTE[0] not in CRITICAL


def test_the_average_rises_however_the_open_items_end(plain, boosted):
    for grades in (grades_by(A), *endings()):
        before, after = ndcg_by_task(plain, grades), ndcg_by_task(boosted, grades)
        assert mean(after.values()) - mean(before.values()) >= 0.05


def test_only_the_lost_task_gets_worse(plain, boosted):
    grades = grades_by(A) | UNJUDGED
    before, after = ndcg_by_task(plain, grades), ndcg_by_task(boosted, grades)
    assert [task for task in TASKS if after[task] <= before[task]] == ["leaked-key"]


def test_matching_titles_push_the_only_answer_from_first_to_fourth(plain, boosted):
    assert [item for item, grade in grades_by(A).items() if item[0] == "leaked-key" and grade == 2] == [LOST_ANSWER]
    assert plain[LOST_QUERY][0] == boosted[LOST_QUERY][3] == LOST_ANSWER
    [found] = rank(sample.RANKERS["title-boost"]["weights"], [LOST_QUERY])
    assert [bool(re.search("leak|API|key", hit.title)) for hit in found.hits[:4]] == [True, True, True, False]


def test_one_unjudged_item_decides_the_critical_rule(plain, boosted):
    """Until it is graded the rule could go either way, which is why the verdict starts as review."""
    for grades in endings():
        lost = [
            query
            for query, task in TASK_OF.items()
            if task in CRITICAL and answered(plain[query], grades) and not answered(boosted[query], grades)
        ]
        assert lost == ([] if grades[DECIDING_ITEM] == 2 else [LOST_QUERY])


def test_no_flagged_item_enters_the_window_or_rises(plain, boosted):
    flags = [row for row in JUDGMENTS if row["risk"] == "yes"]
    assert len(flags) == 2
    assert all(row["reason"] for row in flags)
    for item, query in product(map(item_of, flags), TASK_OF):
        if item in boosted[query]:
            assert item in plain[query][: boosted[query].index(item) + 1]


def test_the_candidate_answers_every_task_within_the_window(boosted):
    grades = grades_by(A)
    assert {item[0] for items in boosted.values() for item in items if grades.get(item) == 2} == set(TASKS)


@pytest.mark.parametrize("ranker", sample.RANKERS)
def test_no_near_tie_straddles_a_cut_off(ranker):
    """Rounding that differs between builds of SQLite must not be able to change a window."""
    weights = sample.RANKERS[ranker]["weights"]
    # Hits carry no scores, so the sections are indexed again here.
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE s USING fts5(title, text, tokenize = 'porter unicode61')")
        database.executemany("INSERT INTO s VALUES (?, ?)", [(part.title, part.text) for part in sections()])
        for query in TASK_OF:
            rows = database.execute(
                "SELECT -bm25(s, ?, ?) FROM s WHERE s MATCH ? ORDER BY 1 DESC",
                (weights["title"], weights["text"], " OR ".join(query.split())),
            )
            scores = [score for (score,) in rows]
            for cut in (CRITICAL_DEPTH, WINDOW):
                assert len(scores) <= cut or scores[cut - 1] > 1.01 * scores[cut], (query, cut)
