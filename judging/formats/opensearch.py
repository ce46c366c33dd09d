"""The query sets, judgments and evaluation results of OpenSearch's Search Relevance Workbench."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from judging.formats import delimited, nodes
from judging.formats.columns import JUDGMENTS
from judging.formats.graded import Graded, by_query, flat_ids, write_json
from judging.formats.judgments import read_grades
from judging.formats.nodes import Node, holds
from judging.formats.parts import Parts
from judging.formats.records import Hit, JudgmentRecord, ListRecord
from judging.formats.source import Source
from judging.formats.tables import read_grid
from workbench.errors import BadFile

_MARKS = {"querySetQueries", "judgmentRatings", "documentIds"}
_RATING = re.compile(r"\d{1,3}(?:\.\d+)?")


def looks_like(source: Source) -> bool:
    top = nodes.first(source)
    if holds(top.get("hits"), "hits", "_source"):
        stored = (hit.get("_source") for hit in top["hits"]["hits"] if isinstance(hit, dict))
        return any(isinstance(each, dict) and each.keys() & _MARKS for each in stored)
    return bool(top.keys() & _MARKS) or holds(top, "ratings", "docId")


def read(source: Source) -> Parts:
    parts = Parts()
    for root in nodes.roots(source):
        stored = [hit.get("_source") for hit in root.get("hits").get("hits").each()]
        lists = [each for each in stored if each.get("judgmentRatings").value]
        if len(lists) > 1:
            cause = f"the response holds {len(lists):,} lists of judgments, which may be on different scales."
            raise BadFile(f"{cause} Fetch one by its ID.", lists[1].place)
        for each in stored or [root]:
            _queries(parts, each)
            _judgments(parts, each, source)
            _results(parts, each)
        if stored and (joined := sum("#" in task.queries[0] for task in parts.tasks.values())):
            source.notes.append(f"Queries with a #, after which older versions store a reference answer: {joined:,}.")
    return parts


def _queries(parts: Parts, query_set: Node) -> None:
    for entry in query_set.get("querySetQueries").each():
        answers = (holder.get("referenceAnswer").text("acceptance") for holder in (entry, entry.get("customFields")))
        parts.task(entry.place, entry.get("queryText").needed("query"), next(filter(None, answers), ""))


def _judgments(parts: Parts, judgments: Node, source: Source) -> None:
    model, origin = "", judgments.get("type").text("label")
    if origin == "LLM_JUDGMENT":
        model = judgments.get("metadata").get("modelId").text("reviewer") or "OpenSearch LLM"
    elif origin == "UBI_JUDGMENT":
        source.notes.append("These ratings were worked out from clicks, and nobody read the results.")
    for entry in [judgments] if "ratings" in (judgments.value or {}) else judgments.get("judgmentRatings").each():
        task = parts.task(entry.place, entry.get("query").needed("query"))
        for each in entry.get("ratings").each():
            grade = each.get("rating").text("grade")
            parts.grade(each.place, task, each.get("docId").needed("doc"), grade, model=model)


def _results(parts: Parts, result: Node) -> None:
    if result.get("documentIds").value is not None:
        hits = [Hit(each.needed("doc")) for each in result.get("documentIds").each()]
        record = ListRecord(result.place, result.get("searchText").needed("query"), "", hits)
        parts.runs.setdefault(result.get("searchConfigurationId").text("label"), []).append(record)


def is_bare_csv(source: Source) -> bool:
    """`query,docid,rating` rows, whose header OpenSearch makes optional. Any other table could pass for them."""
    rows = [row for row in delimited.sample(source, ",") if "".join(row).strip()]
    return bool(rows) and all(len(row) == 3 and _RATING.fullmatch(row[2].strip()) for row in rows)


def read_bare_csv(source: Source) -> list[JudgmentRecord]:
    source.notes.append("The file has no header, so its columns were read as query, document and grade.")
    rows = chain([(0, ["query", "doc", "grade"])], delimited.rows(source, ",", 0))
    return read_grades(source, read_grid(source, rows, JUDGMENTS))


def write_judgments(tasks: Iterable[Graded], name: str) -> Iterator[str]:
    entries = (
        {"query": query, "ratings": [{"docId": doc, "rating": f"{grade}.000"} for doc, grade in flat_ids(task)]}
        for query, task in by_query(tasks, "OpenSearch")
    )
    return write_json({"name": name[:50], "type": "IMPORT_JUDGMENT"}, "judgmentRatings", entries)


def write_queries(tasks: Iterable[Graded], name: str) -> Iterator[str]:
    entries = ({"queryText": query} for query, _ in by_query(tasks, "OpenSearch"))
    return write_json({"name": name[:50], "sampling": "manual"}, "querySetQueries", entries)
