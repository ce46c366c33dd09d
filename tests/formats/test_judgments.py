import pytest

from judging.formats.readers import read_judgments
from judging.formats.records import JudgmentRecord
from tests.formats.files import refusal, source


def test_every_row_is_kept_with_its_grade_as_written():
    content = "qid,query,url,rating,judge,risk\nt,a,/x,2.0,Kim,yes\nt,a,/x,good,Kim,\nu,b,,,,\n"
    assert read_judgments(source(content)) == [
        JudgmentRecord(2, "t", "a", url="/x", grade="2.0", reviewer="Kim", risk=True),
        JudgmentRecord(3, "t", "a", url="/x", grade="good", reviewer="Kim", risk=False),
        JudgmentRecord(4, "u", "b", risk=False),
    ]


def test_a_key_on_any_json_line_is_a_column_of_the_file():
    plain = '{"task": "t", "doc": "d", "grade": 0}\n'
    records = read_judgments(source(plain * 1_500 + '{"task": "t", "doc": "d", "grade": null, "risk": true}'))
    assert [(row.grade, row.risk, row.reason) for row in records[-2:]] == [("0", False, None), ("", True, None)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("t,,2,", "grade but no doc"), ("t,,,x", "flag but no doc"), (",d,2,", "no task"), ("t,d,2,high", "yes or no")],
)
def test_faults_name_their_line_and_cause(row, cause):
    error = refusal(read_judgments, f"task,doc,grade,risk\n{row}\n")
    assert error.line == 2
    assert cause in error.cause
