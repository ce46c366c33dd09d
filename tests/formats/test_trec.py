import pytest

from judging.formats import trec
from judging.formats.source import Source
from tests.data import public_data
from workbench.errors import BadFile, Refused


def source(text):
    return Source("file", text.encode())


def lists(file):
    return {record.case_id: [hit.doc for hit in record.hits] for record in trec.read_run(file)}


def grades(file):
    return [(record.line, record.case_id, record.doc, record.grade) for record in trec.read_qrels(file)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("1 Q0 a 1 2.5 tag\n", "run"),
        ("\ufeff# made by hand, in a hurry\n\nq1\t0\ta,b\t0\t-1e-3\ttag more\n", "run"),
        ("1 0 a 2\n", "qrels"),
        ("1\tQ0\ta\t2.0\r\n", "qrels"),
        ("1\t0 a\t2\n", "qrels"),
        ("1 0 a 2 checked\n", "qrels"),
        ("query-id\tcorpus-id\tscore\n", "qrels"),
        ("q1\tTwo words\t1\n", "qrels"),
        ("query\tdoc\tgrade\nq\ta\t1\n", None),
        ("query\tdoc\trank\tscore\ttitle\turl\n1\t0\t1\t1\t1\t1\n", None),
        ("query,doc,grade\niphone 12 case 2,a,1\n", None),
        ('{"query": "top 10 of 2 3 4", "doc": "a"}\n', None),
        ("4 qid:1 # 7555 300 spartans\n", None),
        ("1\twhat is 2 plus 2\n", None),
        ("# only a comment\n", None),
    ],
)
def test_a_file_is_known_by_its_first_line(text, kind):
    assert (trec.looks_like_run(source(text)), trec.looks_like_qrels(source(text))) == (kind == "run", kind == "qrels")


def test_a_run_may_be_untidy():
    file = source(
        "\ufeff# note\r\n\r\n  2\tQ0   b 2 -1E-2 t x y\r\n1 Q0 c 0 +3 t \r\n \t\r\n2 Q0 a 1 .5 t\n2 Q0 z 3 -inf t"
    )
    assert lists(file) == {"2": ["a", "b", "z"], "1": ["c"]}
    assert [(record.line, record.query) for record in trec.read_run(file)] == [(3, ""), (4, "")]
    assert file.notes == []


def test_ids_are_exact_text():
    ids = ["007", "7", "1e5", '"a', 'b"c"', "#x", "a#b", "null", "NaN", "é,;"]
    text = "".join(f"007 Q0 {doc} {rank} {-rank} t\n" for rank, doc in enumerate(ids))
    assert lists(source(text)) == {"007": ids}


def test_ties_go_to_the_later_id_as_text_and_a_disagreeing_rank_is_noted():
    file = source("1 Q0 10 1 5 t\n1 Q0 9 2 5 t\n1 Q0 a 3 6 t\n2 Q0 a 1 1 t\n")
    assert lists(file) == {"1": ["a", "9", "10"], "2": ["a"]}
    assert "disagrees with the order in 1 of 2 lists" in file.notes[0]


def test_ties_are_reordered_in_a_file_that_is_otherwise_in_order():
    rows = [("1", "a", 3), ("1", "b", 3), ("1", "z", 2), ("1", "c", 1), ("1", "d", 1), ("2", "e", 1), ("2", "f", 1)]
    text = "".join(f"{query} Q0 {doc} 0 {score} t\n" for query, doc, score in rows)
    assert lists(source(text)) == {"1": list("bazdc"), "2": list("fe")}


def test_scores_are_compared_in_double_precision():
    assert lists(source("1 Q0 a 0 1.00000001 t\n1 Q0 b 0 1 t\n")) == {"1": ["a", "b"]}


def test_the_rank_rules_only_when_no_list_has_differing_scores():
    flat = "1 Q0 b 10 0 t\n1 Q0 a 9 0 t\n2 Q0 a 1 7 t\n"
    assert lists(source(flat))["1"] == ["a", "b"]
    assert lists(source(flat + "2 Q0 b 2 6 t\n"))["1"] == ["b", "a"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 Q0 b 2", "expected 6 columns .* found 4"),
        ("1 Q0 b 2 NaN t", "score 'NaN' is not a number"),
        ("1 Q0 b 2 0,5 t", "score '0,5'"),
        ("1 Q0 two words 2 1 t", "rank 'words'"),
        ("1 Q0 b\0 2 1 t", "NUL"),
        (f"1 Q0 {'é' * 1001} 2 1 t", "longer than 2,000 bytes"),
    ],
)
def test_a_bad_line_is_refused_by_number(line, cause):
    with pytest.raises(BadFile, match=cause) as refusal:
        trec.read_run(source(f"1 Q0 a 1 2 t\n\n# note\n{line}\n1 Q0\n"))
    assert refusal.value.line == 4


def test_qrels_keep_grades_as_written():
    file = source("# note\n1 0 a#b 2.0\n\n1\tQ0  007 -1 extra\n")
    assert grades(file) == [(2, "1", "a#b", "2.0"), (4, "1", "007", "-1")]


@pytest.mark.parametrize("header", ["", "query-id\tcorpus-id\tscore\n"])
def test_beir_qrels_may_lack_their_header_and_have_spaces_in_ids(header):
    rows = grades(source(f"{header}q 1\tTwo words\t1\n\nq2\tb\t0\n"))
    assert [row[1:] for row in rows] == [("q 1", "Two words", "1"), ("q2", "b", "0")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 0 a 1\n1 0 b\n", "line 2: expected 4"), ("1 0 a good\n", "line 1: the grade"), ("# only\n", "no grades")],
)
def test_bad_qrels_are_refused(text, message):
    with pytest.raises(BadFile, match=message):
        trec.read_qrels(source(text))


def test_written_qrels_read_back():
    text = "".join(trec.write_qrels([("t1", "a#b", 2), ("007", "é", 0)]))
    assert grades(source(text)) == [(1, "t1", "a#b", "2"), (2, "007", "é", "0")]


@pytest.mark.parametrize("row", [("t 1", "a", 1), ("t", "a\nb", 1), ("t", "", 1), ("#t", "a", 1)])
def test_an_id_that_would_not_read_back_is_not_written(row):
    with pytest.raises(Refused, match="cannot hold"):
        list(trec.write_qrels([row]))


def test_the_two_layouts_of_cranfield_hold_the_same_grades():
    folder = public_data("cranfield")
    plain, beir = (grades(Source(name, (folder / name).read_bytes())) for name in ("qrels.txt", "qrels/test.tsv"))
    assert len(plain) == 1837
    assert [row[1:] for row in plain] == [row[1:] for row in beir]
