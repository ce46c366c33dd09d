"""A table of grades."""

from judging.formats.cells import read_mark
from judging.formats.records import JudgmentRecord, clean_query
from judging.formats.source import Source
from judging.formats.tables import Table
from workbench.errors import BadFile


def read_grades(source: Source, table: Table) -> list[JudgmentRecord]:
    records = []
    for line, cells, _ in table.rows:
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
        if (record.grade or record.risk or record.to_judge) and not record.doc and not record.url:
            given = "a grade" if record.grade else "a risk flag" if record.risk else "a to_judge mark"
            raise BadFile(f"the row has {given} but no doc or url. Add it, or remove the row.", line)
        records.append(record)
    for column in {"risk", "reason"} - table.columns:
        for record in records:
            setattr(record, column, None)
    return records
