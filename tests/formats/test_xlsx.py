import datetime

import pytest

from judging.formats import limits
from judging.formats.readers import read_corpus, read_judgments, read_pack
from tests.formats.files import refusal, source, workbook


def test_cells_read_as_they_were_typed_and_lines_are_sheet_rows():
    rows = [
        [],
        [None, "Grades"],
        [None, "task", "doc", "grade", "risk"],
        [None, "007", 7, 2, True],
        [],
        [None, 1.5, "d"],
    ]
    records = read_judgments(source(workbook(rows)))
    assert [(row.line, row.case_id, row.doc, row.grade, row.risk) for row in records] == [
        (4, "007", "7", "2", True),
        (6, "1.5", "d", "", False),
    ]


def test_dates_and_errors_become_text():
    [document] = read_corpus(source(workbook([["id", "day", "price"], [1, datetime.date(2024, 2, 1), "#N/A"]])))
    assert document.fields == {"day": "2024-02-01", "price": "#N/A"}


def test_the_sheet_with_the_columns_is_read_and_merged_cells_fill_down():
    rows = [["task", "query", "volume"], ["t", "a", 1.234], [None, "b"]]
    file = source(workbook([["Read me"]], rows, edit=lambda sheet: sheet.merge_cells("A2:A3")))
    assert [(task.case_id, task.queries, task.volume) for task in read_pack(file)] == [("t", ["a", "b"], 1.234)]
    assert file.notes == ["Read the sheet “Sheet1”, and not “Sheet”."]


def test_a_lone_column_is_a_list_of_queries():
    tasks = read_pack(source(workbook([["red, dry"], [401]])))
    assert [(task.line, task.queries) for task in tasks] == [(1, ["red, dry"]), (2, ["401"])]


def test_an_id_that_lost_digits_is_refused():
    error = refusal(read_corpus, workbook([["id"], [1234567890123456789]]))
    assert (error.line, "15 digits" in error.cause) == (2, True)


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded():
    data = workbook([["id"], ["a"]], edit=lambda sheet: sheet.cell(30_000, 1_000, "oops"))
    assert "30,000 rows and 1,000 columns" in refusal(read_corpus, data).cause


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000)
    assert "unpacks to more than" in refusal(read_corpus, workbook([["id"], ["a"]])).cause


@pytest.mark.parametrize(
    ("data", "cause"), [(workbook([["id"]])[:900], "not a readable"), (workbook([]), "empty")], ids=["cut", "empty"]
)
def test_unreadable_workbooks_are_refused(data, cause):
    assert cause in refusal(read_corpus, data).cause
