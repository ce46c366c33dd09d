"""RankLib text: `grade qid:N features # document query`, as Quepid and the learning-to-rank plugins write it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from judging.formats import limits, xlsx
from judging.formats.cells import quote
from judging.formats.graded import Graded, by_query, flat_ids
from judging.formats.parts import Parts
from judging.formats.records import JudgmentRecord, clean_query
from judging.formats.source import Source
from judging.formats.tables import CODE_FENCE
from workbench.errors import BadFile, Refused

_ROW = re.compile(r"([^\s#]++)\s++qid:([^\s#]++)[^#]*+(?:#\s*+(.*))?")
_HEADING = re.compile(r"#\s*+qid:([^\s:]++):(.*)")
_WEIGHT = re.compile(r"\*\d++$")
_LETOR = re.compile(r"docid\s*+=\s*+(\S++)")


def looks_like(source: Source) -> bool:
    if xlsx.looks_like(source):
        return False
    lines = (text for line in source.lines() if (text := line.strip()) and not CODE_FENCE.match(text))
    telling = (line for line in lines if line[0] != "#" or _HEADING.match(line))
    return any(_ROW.match(line) or _HEADING.match(line) for line in islice(telling, 1))


def read(source: Source) -> Parts:
    parts, queries = Parts(), {}
    for line, text in enumerate(map(str.strip, source.lines()), 1):
        if heading := _HEADING.match(text):
            queries[heading[1]] = line, _query(_WEIGHT.sub("", heading[2]), line)
        elif text and text[0] != "#" and not CODE_FENCE.match(text):
            grade, qid, doc, query = _row(text, line)
            if query := query or queries.get(qid, (0, ""))[1]:
                parts.grade(line, parts.task(line, query), doc, grade)
                queries[qid] = line, query
            else:
                parts.grades.append(JudgmentRecord(line, qid, doc=doc, grade=grade))
    for line, query in queries.values():
        if query:
            parts.task(line, query)
    return parts


def _row(text: str, line: int) -> tuple[str, str, str, str]:
    if not (row := _ROW.match(text)):
        raise BadFile("this is not a RankLib line. Write it as “2 qid:1 # document query”.", line)
    if not row[3]:
        raise BadFile("the line names no document. Add “# ” and its ID at the end.", line)
    doc, *query = letor.groups() if (letor := _LETOR.match(row[3])) else row[3].split(None, 1)
    for column, value in (("grade", row[1]), ("task", row[2]), ("doc", doc)):
        limits.check_length(column, value, line)
    return row[1], row[2], doc, _query("".join(query), line)


def _query(text: str, line: int) -> str:
    limits.check_length("query", text, line)
    return clean_query(text)


def write(tasks: Callable[[], Iterable[Graded]]) -> Iterator[str]:
    """The tasks are gone through twice, since the queries are listed first."""
    for number, (query, _) in enumerate(by_query(tasks(), "RankLib"), 1):
        yield f"# qid:{number}: {query}*1\n"
    yield "\n"
    for number, (query, task) in enumerate(by_query(tasks(), "RankLib"), 1):
        for doc, grade in flat_ids(task):
            if doc.split() != [doc] or _LETOR.match(f"{doc} {query}"):
                raise Refused(f"RankLib cannot hold the document ID {quote(doc)}: it would be cut short. Use CSV.")
            yield f"{grade} qid:{number} # {doc} {query}\n"
