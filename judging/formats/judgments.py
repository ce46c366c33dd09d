"""A table of grades."""

from dataclasses import replace

from judging.formats import limits
from judging.formats.cells import read_mark
from judging.formats.records import JudgmentRecord, clean_query
from judging.formats.source import Source
from judging.formats.tables import Table
from workbench.errors import BadFile


def read_grades(source: Source, table: Table) -> list[JudgmentRecord]:
    records = []
    for line, cells, by_rater in table.rows:
        get = cells.get
        record = JudgmentRecord(
            line,
            case_id=str(get("task", "")),
            query=clean_query(get("query", "")),
            doc=str(get("doc", "")),
            url=str(get("url", "")),
            anchor=str(get("anchor", "")),
            grade=str(get("grade", "")),
            reviewer=clean_query(get("reviewer", "")),
            risk=read_mark("risk", cells["risk"], line) if get("risk") else False,
            reason=str(get("reason", "")),
            stale=read_mark("stale", cells["stale"], line) if get("stale") else False,
            model=clean_query(get("suggested_by_model", "")),
            to_judge=read_mark("to_judge", cells["to_judge"], line) if get("to_judge") else False,
            unsure=read_mark("unsure", cells["unsure"], line) if get("unsure") else False,
            is_ruling=read_mark("is_ruling", cells["is_ruling"], line) if get("is_ruling") else False,
            sheet_key=str(get("sheet_key", "")),
        )
        if record.unsure and record.grade:
            raise BadFile("the row has both a grade and the mark for “can't tell”. Remove one.", line)
        if "sheet_key" in cells and not record.sheet_key:
            raise BadFile("the row has no sheet_key. Take it from the sheet as it was sent, or remove the row.", line)
        if not record.case_id and not record.query:
            raise BadFile("the row names no task or query. Repeat it on each of its rows.", line)
        if not (record.doc or record.url) and (given := "a grade" if by_rater else _given(record)):
            raise BadFile(f"the row has {given} but no doc or url. Add it, or remove the row.", line)
        if record.grade or record.risk or record.unsure or not by_rater:
            records.append(record)
        for rater, grade in by_rater.items():
            limits.check_length("reviewer", rater, line)
            limits.check_length("grade", grade, line)
            # Nothing says whose a row's flag or reason is, so they go under no rater's name.
            records.append(
                replace(record, reviewer=clean_query(rater), grade=str(grade), risk=None, reason=None, unsure=False)
            )
    for column in {"risk", "reason"} - table.columns:
        for record in records:
            setattr(record, column, None)
    return records


def _given(record: JudgmentRecord) -> str:
    said = {
        "a grade": record.grade,
        "a risk flag": record.risk,
        "a to_judge mark": record.to_judge,
        "a “can't tell” mark": record.unsure,
    }
    return next((name for name, value in said.items() if value), "")
