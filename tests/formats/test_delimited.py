import pytest

from judging.formats.readers import read_judgments, read_pack
from tests.formats.files import refusal, source

CLEAN = 'query,doc,grade\n"red, dry wine",007,2\ntv,1e5,0\n'


def graded(content):
    return [(row.query, row.doc, row.grade) for row in read_judgments(source(content))]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "query;doc;grade\nred, dry wine;007;2\ntv;1e5;0",
        "query\tdoc\tgrade\nred, dry wine\t007\t2\ntv\t1e5\t0\n",
        "query|doc|grade\nred, dry wine|007|2\ntv|1e5|0\n",
        "sep=;\nquery;doc;grade\nred, dry wine;007;2\ntv;1e5;0\n",
        '"Spring grades\nExported by,Kim\n\n' + CLEAN,
        'query,doc,grade,,\n\n"red, dry wine",007,2,,\n   \n,,,,\ntv,1e5,0\n,,\n',
        ' Query , Doc , Grade \n "red, dry wine" , 007 , 2 \n tv, 1e5, 0\n',
        'query,doc,grade\n"red, dry wine",007,2\n\ufeffquery,doc,grade\ntv,1e5,0\n',
        'Rating,Doc ID,Query Text\n2,007,"red,\ndry wine"\n0,1e5,tv\n',
        ',query,_id,score,grade\n0,"red, dry wine",007,9.1,2\n1,tv,1e5,3.3,0\n',
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_untidy_tables_read_like_the_clean_one(content):
    assert graded(content) == [("red, dry wine", "007", "2"), ("tv", "1e5", "0")]


def test_lines_are_physical_and_remarks_are_noted():
    file = source('Grades\n\nquery,doc,grade,reason,mood\na,d,1,"two\nlines",ok\nb,d,2,,\n')
    assert [(row.line, row.reason) for row in read_judgments(file)] == [(4, "two\nlines"), (6, "")]
    assert file.notes == ["Skipped above the header: “Grades”.", "Ignored columns: “mood”."]


def test_quotes_in_an_unquoted_tab_file_are_text():
    assert graded('query\tdoc\tgrade\n"red wine" cheap\td\t1\n27" tv\td\t0\n') == [
        ('"red wine" cheap', "d", "1"),
        ('27" tv', "d", "0"),
    ]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('query,doc,grade\na,d,1\n"b,d,1\nc,d,1\n', 3, "not closed"),
        ('query,doc,grade\n"a,d,1\nb,d,1\n"c",d,1\n', 2, "not closed"),
        ('query,doc,grade\na,d,"1', 2, "not closed"),
        ('query,doc,grade\n"a" b,d,1\n', 2, "follows a closing quote"),
        ("query,doc,grade,\nred, dry,d,1\n", 2, "more cells"),
        ("query,docid,doc_id,grade\na,b,c,1\n", 1, "“docid” and “doc_id” both mean doc"),
        ("Title\nquery,doc,stars\na,b,1\n", 2, "no grade column"),
        ("a,b,1\nc,d,2\n", None, "no header row"),
        ("query,doc,grade\n", None, "no records"),
        ("query,doc,grade\na," + "é" * 1_001 + ",1\n", 2, "limit is 2,000"),
        ("query,doc,anchor,grade\na,d," + "x" * 501 + ",1\n", 2, "limit is 500"),
        ("query,doc,grade\n" + "q" * 10_001 + ",d,1\n", 2, "limit is 10,000"),
        ("query,doc,grade,reason\na,d,1," + "x" * 10_000_001, 2, "10,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_faults_name_their_line_and_cause(content, line, cause):
    error = refusal(read_judgments, content)
    assert error.line == line
    assert cause in error.cause


def test_separators_within_cells_do_not_mislead():
    [task] = read_pack(source("query,group\na;b|c;d,x;y|z\n"))
    assert (task.queries, task.groups) == (["a;b|c;d"], ["x", "y", "z"])
