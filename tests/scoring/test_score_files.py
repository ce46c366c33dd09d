import csv
from collections import defaultdict
from random import Random

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.domain.offline.score_files import score_files
from tests.data import public_data
from workbench.errors import Refused

TREC_EVAL_NAMES = {
    "nDCG@3": "ndcg_cut_3",
    "nDCG": "ndcg",
    "RR": "recip_rank",
    "P@5": "P_5",
    "Success@1": "success_1",
    "R@5": "recall_5",
    "AP": "map",
    "AP@5": "map_cut_5",
    "bpref": "bpref",
}


def values(qrels, run, measures, **options):
    lines = score_files(qrels, [run], measures, per_query=True, note=lambda text: None, **options)
    return {(row["measure"], row["query"]): float(row["value"]) for row in csv.DictReader(lines, delimiter="\t")}


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(qrels, results, measures=("RR@3",), suffix="", **options):
        (tmp_path / f"qrels{suffix}").write_text(qrels)
        (tmp_path / f"run{suffix}").write_text(results)
        notes = []
        return score_files(f"qrels{suffix}", [f"./run{suffix}"], measures, note=notes.append, **options), notes

    return run


@pytest.mark.parametrize(("name", "threshold"), [("trec-dl-2019", 2), ("cranfield", 1), ("trec-eval", None)])
def test_every_value_agrees_with_trec_eval_on_public_data(name, threshold):
    folder, expected = public_data(name), defaultdict(dict)
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        expected[row["run"]][row["measure"], row["query"]] = float(row["value"])
    assert expected
    for label, wanted in expected.items():
        run, qrels, level = (f"{label}.run.gz", "qrels.txt", threshold) if threshold else label.split("|")
        measures, level = sorted({measure for measure, _ in wanted}), int(str(level)[-1])
        found = values(folder / qrels, folder / run, measures, gain="linear", threshold=level)
        assert found == pytest.approx(wanted, abs=1.01e-6), label


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32), threshold=st.integers(1, 3))
def test_random_runs_score_as_in_pytrec_eval(tmp_path_factory, seed, threshold):
    random, docs, folder = Random(seed), ["1", "01", "10", "9", "a", "B", "é", "a#b"], tmp_path_factory.mktemp("files")
    qrels = {q: {doc: random.randint(-1, 3) for doc in random.sample(docs, random.randint(0, 8))} for q in "abcd"}
    # A query is in a qrels file only if it has a grade.
    qrels = {query: grades | {"z": random.randint(0, 3)} for query, grades in qrels.items()}
    run = {q: {doc: random.randint(-2, 2) / 2 for doc in random.sample(docs, random.randint(0, 8))} for q in "bcde"}
    run = {query: scores for query, scores in run.items() if scores} | {"f": {"1": 1.0}}
    lines = [f"{query} Q0 {doc} 0 {score} tag\n" for query in run for doc, score in run[query].items()]
    random.shuffle(lines)
    (folder / "run").write_bytes("".join(lines).encode())
    (folder / "qrels").write_bytes("".join(f"{q} 0 {doc} {g}\n" for q in qrels for doc, g in qrels[q].items()).encode())

    oracle = pytrec_eval.RelevanceEvaluator(qrels, set(TREC_EVAL_NAMES.values()), threshold).evaluate(run)
    found = values(folder / "qrels", folder / "run", list(TREC_EVAL_NAMES), gain="linear", threshold=threshold)
    for ours, theirs in TREC_EVAL_NAMES.items():
        wanted = [oracle[query][theirs] if query in oracle else 0 for query in qrels]
        assert [found[ours, query] for query in [*qrels, "all"]] == pytest.approx([*wanted, sum(wanted) / 4], abs=1e-6)


def test_the_output_names_runs_and_measures_as_given(score):
    lines, notes = score("1 0 a 2.0\n2 0 a 1\n", "1 Q0 x 1 2 t\n1 Q0 a 2 1 t\n9 Q0 a 1 1 t\n", ["mrr@3"])
    assert list(lines) == ["run\tmeasure\tquery\tvalue\n", "./run\tmrr@3\tall\t0.250000\n"]
    assert "Gain is exp" in notes[0] and "threshold is 2" in notes[0]
    assert notes[1:] == [
        "./run: Queries with no grades, which are left out: 1.",
        "./run: Graded queries with no list, which score 0: 1 of 2.",
    ]


def test_the_last_of_a_repeated_grade_counts_and_sets_the_default_threshold(score):
    lines, notes = score("1 0 a 3\n1 0 b 1\n1 0 a 0\n", "1 Q0 a 1 2 t\n1 Q0 b 2 1 t\n")
    assert list(lines)[1].endswith("0.500000\n")
    assert "last grade counts" in notes[0] and "threshold is 1" in notes[1]


def test_a_repeated_result_earns_once(score):
    lines, _ = score("1 0 a 1\n1 0 b 1\n", "1 Q0 a 1 3 t\n1 Q0 a 2 2 t\n1 Q0 b 3 1 t\n", ["AP"])
    assert list(lines)[1].endswith("0.833333\n")


def test_native_tables_are_scored_too(score):
    grades = "task,query,doc,anchor,grade\nt1,reset key,keys,reset,2\nt2,other,keys,,2\nt2,other,faq,,\n"
    run = "query,doc,anchor,rank\nreset key,keys,,1\nreset key,keys,reset,2\nother,,,\n"
    lines, _ = score(grades, run, suffix=".csv", per_query=True)
    assert [line.split()[2:] for line in lines][1:] == [["t1", "0.500000"], ["t2", "0.000000"], ["all", "0.250000"]]


@pytest.mark.parametrize(
    ("qrels", "run", "options", "message"),
    [
        ("1 0 a 1\n1 0 b 1.5\n", "1 Q0 a 1 1 t", {}, "qrels, line 2: the grade '1.5' is not a whole number"),
        ("1 0 a 1e9\n", "1 Q0 a 1 1 t", {}, "qrels, line 1: the grade"),
        ("1 Q0 a 1 1 t", "1 0 a 1\n", {}, "qrels: this is a TREC run"),
        ("1 0 a 1\n", "1 Q0 a 1 high t", {}, "./run, line 1: the score 'high'"),
        ("1 0 a 1\n", "", {}, "./run: "),
        ("1 0 a 1\n", "1 Q0 a 1 1 t", {"measures": ["nope"]}, "not a measure"),
        ("1 0 a 1\n", "1 Q0 a 1 1 t", {"threshold": 0}, "threshold must"),
    ],
)
def test_bad_input_is_refused_before_any_output(score, qrels, run, options, message):
    with pytest.raises(Refused, match=message):
        score(qrels, run, **options)


def test_a_file_that_is_not_there_is_named(tmp_path):
    with pytest.raises(Refused, match="absent: No such file"):
        score_files(tmp_path / "absent", ["run"], ["AP"], note=print)
