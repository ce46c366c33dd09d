import pytest

from judging.formats.readers import read_pack
from judging.formats.records import TaskRecord
from tests.formats.files import refusal, source


def test_rows_of_a_task_are_gathered_with_details_from_any_row():
    content = (
        "case_id,query,information_need,role,group,critical,volume\n"
        "e401,E401,,,,,\nkeys,rotate key,,,,,\ne401,error  401,Learns the fix.,admin,errors; auth,x,12\n"
        "e401,E401,,admin,auth|errors,TRUE,12.0\n"
    )
    assert read_pack(source(content)) == [
        TaskRecord(
            2,
            "e401",
            ["E401", "error 401"],
            "Learns the fix.",
            role="admin",
            groups=["errors", "auth"],
            critical=True,
            volume=12.0,
        ),
        TaskRecord(3, "keys", ["rotate key"], "", role="", groups=[], critical=False, volume=0.0),
    ]


def test_rows_without_an_id_merge_by_query_and_reader_conditions():
    tasks = read_pack(source("query,version,acceptance\napi,1,\napi,2,\napi,1,Finds v1.\n"))
    assert [(task.case_id, task.version, task.acceptance) for task in tasks] == [("", "1", "Finds v1."), ("", "2", "")]


def test_json_filters_and_groups_have_one_spelling():
    lines = '{"query": "a", "filters": {"z": 1.50, "a": ["é", true]}, "group": ["x;y", 7]}\n{"query": "b"}'
    table = 'query,filters,group\na,"{""a"":[""é"",true],""z"":1.50}","[""x;y"",7]"\nb,,\n'
    for content in (lines, table):
        assert [(task.filters, task.groups, task.role) for task in read_pack(source(content))] == [
            ('{"a": ["é", true], "z": 1.50}', ["x;y", "7"], None),
            ("", [], None),
        ]


@pytest.mark.parametrize(
    ("cell", "volume"),
    [
        ("1,234", 1234), ("1,234,567.5", 1234567.5), ("1.234.567", 1234567), ("1.234,5", 1234.5),
        ("1\u202f234", 1234), ("1'234", 1234), ("12,34,567", 1234567), ("0.125", 0.125), ("2,5", 2.5), ("1e3", 1000),
    ],
)  # fmt: skip
def test_volumes_as_people_type_them(cell, volume):
    assert read_pack(source(f"query\tvolume\na\t{cell}\n"))[0].volume == volume


def test_a_json_number_is_never_ambiguous():
    assert read_pack(source('{"query": "a", "volume": 1.234}'))[0].volume == 1.234


def test_a_total_row_is_not_a_task():
    file = source("query,volume\na,1\nb,2\nTotal,3\n")
    assert [task.queries for task in read_pack(file)] == [["a"], ["b"]]
    assert file.notes == ["Skipped the total on line 4."]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("task,query,role\nt,a,admin\nt,b,guest\n", 3, "“guest” here and “admin” on line 2"),
        ("task,query,critical\nt,a,no\nt,b,yes\n", 3, "on line 2"),
        ("task,query,critical,holdout\nt,a,yes,\nt,b,,1\n", 3, "critical (line 2) and holdout (line 3)"),
        ("query,critical\na,maybe\n", 2, "Write yes or no"),
        ("task,query\nt,\n", 2, "has no query"),
        ("query,role\n,admin\n", 2, "query is blank"),
        ("query,volume\na,1.234\n", 2, "1234 for the whole number or 1.2340"),
        ("query;volume\na;1,234\n", 2, "two ways"),
        *((f"query,volume\na,{cell}\n", 2, "0 or more") for cell in ("-1", "nan", "inf", "1e999", "1.2.3", "many")),
    ],
)
def test_faults_name_their_line_and_cause(content, line, cause):
    error = refusal(read_pack, content)
    assert error.line == line
    assert cause in error.cause


@pytest.mark.parametrize("header", ["", "Query\n", "Top searches\n\nqueries\n", "# Exported today\n# By Kim\nquery\n"])
@pytest.mark.parametrize(
    "queries",
    [
        ["red wine"],
        ["paris, france", "london, uk"],
        ["a,b", '27" tv', '"exact phrase"', '"unclosed', "x; y | z"],
        ['"exact phrase"', "other words"],
        ["[solved] crash", "text", "{name}"],
        ["iphone 15 pro 256", "pixel case"],
    ],
)
def test_a_bare_list_is_never_split(header, queries):
    tasks = read_pack(source(header + "\n".join(queries)))
    assert [(task.case_id, task.queries, task.acceptance) for task in tasks] == [("", [q], None) for q in queries]


def test_a_list_saved_by_a_spreadsheet_loses_its_csv_quotes():
    tasks = read_pack(source('query\n"red, dry"\n"27"" tv"\n"two\nlines"\nplain\n'))
    assert [(task.line, *task.queries) for task in tasks] == [
        (2, "red, dry"), (3, '27" tv'), (4, "two lines"), (6, "plain"),
    ]  # fmt: skip


@pytest.mark.parametrize("content", ["Suche,Anzahl\nwein,3\nbier,4\n", "wine\t30\nbeer\t40\n"])
def test_a_table_without_known_columns_is_a_list_only_when_asked(content):
    assert "no header row" in refusal(read_pack, content).cause
    assert len(read_pack(source(content), "queries")) == content.count("\n")
