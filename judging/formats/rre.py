"""Rated Ranking Evaluator's ratings: flat, in query groups, or in topics of query groups."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judging.formats import limits, nodes
from judging.formats.cells import json_text
from judging.formats.graded import Graded, by_query, flat_ids, write_json
from judging.formats.nodes import Node, holds
from judging.formats.parts import Parts
from judging.formats.source import Source
from workbench.errors import BadFile

Grades = dict[str, tuple[int, str]]  # Each document's place in the file, and its grade.
_QUERY_NAMES = ("query", "query_string", "query_text", "querytext", "q", "keywords", "search_term", "text")


class _Query(NamedTuple):
    node: Node
    text: str
    filters: str


class _Group(NamedTuple):
    node: Node
    topic: str
    queries: list[_Query]


def looks_like(source: Source) -> bool:
    top = nodes.first(source)
    nested = holds(top, "topics", "query_groups", "queries") or holds(top, "query_groups", "queries")
    return nested or holds(top, "queries", "placeholders")


def read(source: Source) -> Parts:
    parts, groups = Parts(), [group for root in nodes.roots(source) for group in _groups(root)]
    times = Counter(text for group in groups for text in {query.text for query in group.queries})
    filtered = {query.text for group in groups for query in group.queries if query.filters}
    for group in groups:
        shared = _grades(group.node)
        description = group.node.get("description").text("acceptance") if group.node.path else ""
        # Queries that only share their group's grades are spellings of one task.
        own = (_grades(each.node) or each.text in filtered or times[each.text] > 1 for each in group.queries)
        together = bool(shared and group.queries) and not any(own)
        for queries in [group.queries] if together else [[query] for query in group.queries]:
            node, text, filters = queries[0]
            task = parts.task(node.place, text, description, _case_id(text, filters) if text in filtered else "")
            task.queries = list(dict.fromkeys(query.text for query in queries))
            task.filters, task.groups = filters or None, [group.topic] if group.topic else None
            for doc, (place, grade) in (shared | _grades(node)).items():
                parts.grade(place, task, doc, grade)
    return parts


def _groups(root: Node) -> Iterator[_Group]:
    for topic in list(root.get("topics").each()) or [root]:
        label = " ".join(topic.get("name", "description").text("topic").split()) if topic.path else ""
        for group in list(topic.get("query_groups").each()) or [topic]:
            queries = [_Query(each, *query_among(each.get("placeholders"))) for each in group.get("queries").each()]
            if nameless := [query.node for query in queries if not query.text]:
                raise BadFile("no placeholder gives the query text. Name one “$query”.", nameless[0].place)
            yield _Group(group, label[: limits.CHARACTERS["label"]].strip(), queries)


def query_among(parameters: Node) -> tuple[str, str]:
    """The query text among a template's parameters, blank if that is not clear, and the others as JSON."""
    named = dict(parameters.members())
    spelled = {name.lstrip("$").casefold(): name for name in named}
    likely = [spelled[name] for name in _QUERY_NAMES if name in spelled]
    likely = likely or [name for name in named if type(named[name].value) is str or len(named) == 1]
    if not likely or (len(likely) > 1 and spelled.keys().isdisjoint(_QUERY_NAMES)):
        return "", ""
    text = named.pop(likely[0]).text("query")
    others = json_text({name: node.value for name, node in named.items()}, parameters.place) if named else ""
    limits.check_length("filters", others, parameters.place)
    return text, others


def _case_id(text: str, filters: str) -> str:
    return f"{'-'.join(text.split())[:40]}-{hashlib.sha256((text + filters).encode()).hexdigest()[:8]}"


def _grades(holder: Node) -> Grades:
    """Either `{document: {"gain": grade}}` or `{grade: [documents]}`."""
    grades: Grades = {}
    documents = holder.get("relevant_documents")
    for name, node in documents.members() if documents.value != [] else ():
        if isinstance(node.value, list):
            for doc in node.each():
                grade = node.key(name, "grade")
                if (other := grades.setdefault(doc.needed("doc"), (doc.place, grade))[1]) != grade:
                    raise BadFile(f"this document is also listed under the grade {other}. Keep one.", doc.place)
        else:
            grades[node.key(name, "doc")] = node.place, node.get("gain", "rating").text("grade")
    return grades


def write(tasks: Iterable[Graded], index: str) -> Iterator[str]:
    """Flat, with documents listed by grade: the one layout that both RRE and Quepid take in."""

    def entry(query: str, task: Graded) -> dict:
        documents: dict[int, list[str]] = {}
        for doc, grade in flat_ids(task):
            documents.setdefault(grade, []).append(doc)
        return {"placeholders": {"$query": query}, "relevant_documents": dict(sorted(documents.items()))}

    head = {"id_field": "id", "index": index, "template": "template.json"}
    return write_json(head, "queries", (entry(*each) for each in by_query(tasks, "RRE")))
