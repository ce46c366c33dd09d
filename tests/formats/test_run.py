import pytest

from judging.formats.readers import read_run
from judging.formats.records import Hit, ListRecord
from tests.formats.files import refusal, source


def test_interleaved_rows_are_grouped_and_ordered_by_rank():
    file = source("task,query,position,doc\nt,a b,10,z\nu,a b,0,x\nt,a  b,2,y\nt,a b,1.0,z\nv,none,,\n")
    assert read_run(file) == [
        ListRecord(2, "a b", "t", [Hit("z"), Hit("y"), Hit("z")]),
        ListRecord(3, "a b", "u", [Hit("x")]),
        ListRecord(6, "none", "v", []),
    ]
    assert file.notes == ["Lists that skip a rank: 1, such as the list for “a b”. The results after a gap moved up."]


def test_without_ranks_the_order_is_the_files():
    content = "query,url,anchor,title,snippet,score\na,/z,top,Z,the z,1\na,/y,,,,2\n"
    assert read_run(source(content))[0].hits == [Hit("", "/z", "top", "Z", "the z"), Hit(url="/y")]


def test_json_may_leave_out_the_document_of_an_empty_list():
    content = '{"query": "none"}\n{"query": "a", "doc": 12, "rank": 2}\n{"query": "a", "doc": 1.50, "rank": 1}\n'
    assert [ranked.hits for ranked in read_run(source(content))] == [[], [Hit("1.50"), Hit("12")]]


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("a,1,x\nb,1,x\na,1,y", 4, "rank 1 here and on line 2"),
        ("a,1,x\na,,y", 3, "rank is blank"),
        *((f"a,{rank},x", 2, "whole number") for rank in ("first", "1.5", "-1", "nan", "1e999")),
        ("a,1,x\na,,", 3, "has a result on line 2"),
        ("a,1,x\nTotal,15,", 3, "no doc or url"),
        ("a,1,x\n,2,y", 3, "no query or task"),
    ],
)
def test_faults_name_their_line_and_cause(rows, line, cause):
    error = refusal(read_run, f"query,rank,doc\n{rows}\n")
    assert error.line == line
    assert cause in error.cause
