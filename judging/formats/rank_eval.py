"""Requests to the `_rank_eval` API of Elasticsearch and OpenSearch, and its responses."""

from collections.abc import Iterable, Iterator

from judging.formats import limits, nodes
from judging.formats.cells import TOO_DEEP, quote
from judging.formats.graded import Graded, flat_ids, numbered, write_json
from judging.formats.nodes import Node, holds
from judging.formats.parts import Parts
from judging.formats.records import Hit, ListRecord, TaskRecord
from judging.formats.rre import query_among
from judging.formats.source import Source
from workbench.errors import BadFile

_TEXT_KEYS = ("query", "query_text")
_BY_FIELD = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_TEMPLATE = {"id": "search", "template": {"source": {"query": {"multi_match": {"query": "{{query_string}}"}}}}}


def looks_like(source: Source) -> bool:
    top = nodes.first(source)
    return holds(top, "requests", "ratings") or "rank_eval" in top or {"metric_score", "details"} <= top.keys()


def read(source: Source) -> Parts:
    parts, unnamed = Parts(), 0
    for root in nodes.roots(source):
        for request in root.get("requests").each():
            name, parameters = request.get("id").needed("task"), request.get("params")
            query = query_among(parameters)[0] or next(_searched(request.get("request").get("query")), "")
            unnamed += not query
            query = query or request.get("id").text("query")
            task = parts.task(request.place, query, case_id=parameters.get("workbench_task").text("task") or name)
            _ratings(parts, request, task)
        _response(parts, root.get("rank_eval") if "rank_eval" in root.value else root, source)
    if unnamed:
        source.notes.append(f"Requests with no query text, whose ID was taken as the query: {unnamed:,}.")
    return parts


def _ratings(parts: Parts, request: Node, task: TaskRecord) -> None:
    indexes: dict[str, str] = {}
    for rating in request.get("ratings").each():
        doc, index = rating.get("_id").needed("doc"), rating.get("_index").text("index")
        if indexes.setdefault(doc, index) != index:
            raise BadFile(f"two indexes have a document {quote(doc)}. Keep to one index in a file.", rating.place)
        parts.grade(rating.place, task, doc, rating.get("rating").text("grade"))


def _searched(node: Node, depth: int = 0, by_field: bool = False) -> Iterator[str]:
    """The texts that a query searches for, leaving aside its filters."""
    if depth > limits.JSON_DEPTH:
        raise BadFile(TOO_DEEP, node.place)
    if isinstance(node.value, list):
        for each in node.each():
            yield from _searched(each, depth + 1)
    elif isinstance(node.value, dict):
        for name, member in node.members():
            if isinstance(member.value, str):
                if by_field or name in _TEXT_KEYS:
                    yield member.text("query")
            elif name not in ("filter", "must_not"):
                yield from _searched(member, depth + 1, name in _BY_FIELD)


def _response(parts: Parts, response: Node, source: Source) -> None:
    for name, detail in response.get("details").members():
        hits = [Hit(each.get("hit").get("_id").needed("doc")) for each in detail.get("hits").each()]
        parts.runs.setdefault("", []).append(ListRecord(detail.place, "", detail.key(name, "task"), hits))
    if failed := len(list(response.get("failures").members())):
        source.notes.append(f"Requests that failed, and so have no list: {failed:,}.")


def write(tasks: Iterable[Graded], index: str) -> Iterator[str]:
    def requests() -> Iterator[dict]:
        names: set[str] = set()
        for task in tasks:
            ratings = [{"_index": index, "_id": doc, "rating": grade} for doc, grade in flat_ids(task)]
            for name, query in numbered(task.case_id, task.queries, names):
                parameters = {"query_string": query} | (
                    {"workbench_task": task.case_id} if name != task.case_id else {}
                )
                yield {"id": name, "template_id": _TEMPLATE["id"], "params": parameters, "ratings": ratings}

    head = {"metric": {"dcg": {"k": 10, "normalize": True}}, "templates": [_TEMPLATE]}
    return write_json(head, "requests", requests())
