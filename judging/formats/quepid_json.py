"""Quepid's books, cases, snapshots and ratings as JSON."""

from judging.formats import nodes
from judging.formats.cells import json_in
from judging.formats.nodes import Node, holds
from judging.formats.parts import Parts
from judging.formats.records import ListRecord, TaskRecord
from judging.formats.source import Source
from workbench.errors import BadFile

UNRATEABLE = "Marked unrateable in Quepid."


def looks_like(source: Source) -> bool:
    top = nodes.first(source)
    return "query_doc_pairs" in top or holds(top, "queries", "query_text", "query") or _is_flat(top)


def _is_flat(top: dict) -> bool:
    return holds(top, "ratings", "query_text")


def read(source: Source) -> Parts:
    parts = Parts()
    for root in nodes.roots(source):
        for pair in root.get("query_doc_pairs").each():
            _pair(parts, pair)
        for rating in root.get("ratings").each():
            _rating(parts, _task(parts, rating), rating.get("doc_id").text("doc"), rating)
        by_id = {query.get("query_id").text("task"): _query(parts, query) for query in root.get("queries").each()}
        if root.get("docs").value is not None:
            _snapshot(parts, root, by_id)
    return parts


def _task(parts: Parts, node: Node) -> TaskRecord:
    query = node.get("query_text", "query").needed("query")
    return parts.task(node.place, query, node.get("information_need").text("acceptance"))


def _pair(parts: Parts, pair: Node) -> None:
    task, doc = _task(parts, pair), pair.get("doc_id").needed("doc")
    parts.document(pair.place, doc, _fields(pair.get("document_fields")))
    for judgement in list(pair.get("judgements").each()) or [pair]:
        _rating(parts, task, doc, judgement)


def _fields(node: Node) -> dict:
    """Some versions write the object as a string."""
    value = json_in(node.value.strip() or "{}", "{", node.place) if isinstance(node.value, str) else node.value or {}
    if not isinstance(value, dict):
        raise BadFile("the fields are not a JSON object. Correct them, or export the file again.", node.place)
    return value


def _rating(parts: Parts, task: TaskRecord, doc: str, node: Node) -> None:
    unsure = node.get("unrateable").is_on()
    grade = "" if unsure or node.get("judge_later").is_on() else node.get("rating").text("grade")
    if not doc and (grade or unsure):
        node.get("doc_id").needed("doc")
    reason = node.get("explanation").text("reason") or (UNRATEABLE if unsure else None)
    reviewer = node.get("user_email").text("reviewer")
    parts.grade(node.place, task, doc, grade, reviewer=reviewer, reason=reason, unsure=unsure)


def _query(parts: Parts, query: Node) -> TaskRecord:
    task, ratings = _task(parts, query), query.get("ratings")
    if isinstance(ratings.value, dict):
        for doc, grade in ratings.members():
            parts.grade(grade.place, task, grade.key(doc, "doc"), grade.text("grade"))
    else:
        for rating in ratings.each():
            _rating(parts, task, rating.get("doc_id").text("doc"), rating)
    return task


def _snapshot(parts: Parts, root: Node, tasks: dict[str, TaskRecord]) -> None:
    lists = parts.runs.setdefault(root.get("name").text("label"), [])
    for query_id, results in root.get("docs").members():
        if query_id not in tasks:
            raise BadFile("no entry of “queries” has this ID. Export the snapshot with its queries.", results.place)
        record = ListRecord(results.place, tasks[query_id].queries[0], "", [])
        for result in results.each():
            hit = parts.document(result.place, result.get("id").needed("doc"), _fields(result.get("fields")))
            # Quepid adds rated documents that the search did not return.
            if not result.get("rated_only").is_on():
                record.hits.append(hit)
        lists.append(record)
