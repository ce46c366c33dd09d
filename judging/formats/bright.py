"""BRIGHT's examples, and the scores by query and document that its scripts and BEIR's save."""

import math

from judging.formats import nodes
from judging.formats.cells import Number
from judging.formats.nodes import Node
from judging.formats.pack import excluded_ids
from judging.formats.parts import Parts
from judging.formats.records import Hit, ListRecord
from judging.formats.source import Source
from workbench.errors import BadFile


def looks_like(source: Source) -> bool:
    return {"query", "gold_ids"} <= nodes.first(source).keys()


def read(source: Source) -> Parts:
    """A gold document has the grade 1. Any other is unjudged."""
    parts = Parts(anchors_joined=False)
    for example in nodes.roots(source):
        task = parts.task(example.line, example.get("query").needed("query"), case_id=example.get("id").needed("task"))
        task.excluded = excluded_ids(each.needed("doc") for each in example.get("excluded_ids").each())
        for gold in example.get("gold_ids").each():
            parts.grade(gold.place, task, gold.needed("doc"), "1")
    return parts


def is_scores(source: Source) -> bool:
    lists = nodes.first(source).values()
    scores = (score for each in lists for score in each.values())
    return all(isinstance(each, dict) for each in lists) and any(lists) and all(isinstance(s, Number) for s in scores)


def read_scores(source: Source) -> Parts:
    """`{query ID: {document: score}}`, ordered as trec_eval does it."""
    parts = Parts(anchors_joined=False, runs={"": []})
    for root in nodes.roots(source):
        for name, results in root.members():
            ranked = sorted(((_score(each), each.key(doc, "doc")) for doc, each in results.members()), reverse=True)
            hits = [Hit(doc) for _, doc in ranked]
            parts.runs[""].append(ListRecord(results.place, "", results.key(name, "task"), hits))
    return parts


def _score(node: Node) -> float:
    if not isinstance(node.value, Number) or not math.isfinite(score := float(node.value)):
        raise BadFile("the score is not a number. Correct it, or remove the result.", node.place)
    return score
