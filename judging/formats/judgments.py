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
        )
        if not record.case_id and not record.query:
            raise BadFile("the row names no task or query. Repeat it on each of its rows.", line)
        if (record.grade or by_rater or record.risk or record.to_judge) and not record.doc and not record.url:
            given = "a grade" if record.grade or by_rater else "a risk flag" if record.risk else "a to_judge mark"
            raise BadFile(f"the row has {given} but no doc or url. Add it, or remove the row.", line)
        if record.grade or record.risk or not by_rater:
            records.append(record)
        for rater, grade in by_rater.items():
            limits.check_length("reviewer", rater, line)
            limits.check_length("grade", grade, line)
            # Nothing says whose a row's flag or reason is, so they go under no rater's name.
            records.append(replace(record, reviewer=clean_query(rater), grade=str(grade), risk=None, reason=None))
    for column in {"risk", "reason"} - table.columns:
        for record in records:
            setattr(record, column, None)
    return records
