"""The HTML of a bundle: the record, and the frozen page of each result in the two windows."""

import json
import re
from collections import defaultdict
from typing import Any

from django.conf import settings
from django.template.loader import get_template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from evaluation.portable.archive import digest
from evaluation.portable.record import PAGE
from evaluation.portable.stored import Result, Stored, StoredRun
from evaluation.portable.tables import Row
from judging.domain.content.contents import shown_fields
from judging.domain.content.display import body_of
from judging.models import Document, Snapshot
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among, plain

STYLE = "pages/style.css"


def record_pages(record: Row, stored: Stored, project: Project, snapshot: Snapshot | None) -> dict[str, bytes]:
    depth, style = record["report"]["policy"]["window"], _style()
    results = {key[1:] for run in stored.runs for key in stored.window(run, depth)}
    files = _frozen_pages(project, snapshot, results) if snapshot else {}
    links = {result: name for result in results if (name := _page_name(result)) in files}
    queries = [
        {"task": task["task"], **query}
        | {"lists": [_listed(stored, run, (task["task"], query["query"]), depth, links) for run in stored.runs]}
        for task in record["report"]["tasks"]
        for query in task["queries"]
    ]
    context = {"record": record, "report": record["report"], "queries": queries, "style": mark_safe(style)}
    files |= {STYLE: style.encode()} if files else {}
    return files | {PAGE: get_template("evaluation/decisions/record.html").render(context).encode()}


def _style() -> str:
    """The product's stylesheet, less the one picture that it loads, with rules for paper."""
    style = re.sub(r"url\([^)]*\)", "none", (settings.ASSETS / "static" / "workbench.css").read_text("utf-8"))
    return style + get_template("evaluation/decisions/record.css").render()


def _page_name(result: Result) -> str:
    """No ID is safe as a file name."""
    return f"pages/{digest(json.dumps(result).encode())[:20]}.html"


def _frozen_pages(project: Project, snapshot: Snapshot, results: set[Result]) -> dict[str, bytes]:
    anchors, files, template = defaultdict(list), {}, get_template("evaluation/decisions/page.html")
    for doc, anchor in results:
        anchors[doc].append(anchor)
    for batch in bulk.batches(anchors):
        held = snapshot.entries.filter(Among("doc", batch)).values("document")
        for values in Document.objects.filter(pk__in=held).values().iterator(200):
            document = plain(Document)(**values)
            context: dict[str, Any] = {"document": document, "fields": shown_fields(project, document)}
            for anchor in anchors[document.doc]:
                context |= {"snapshot": snapshot.name, "anchor": anchor, "body": body_of(document, anchor, [])}
                files[_page_name((document.doc, anchor))] = template.render(context).encode()
    return files


def _listed(
    stored: Stored, run: StoredRun, request: tuple[str, str], depth: int, links: dict[Result, str]
) -> SafeString | None:
    """A window as list items. There is one for each of thousands of results, so no template is used."""
    if request not in run.lists:
        return None

    def parts(result: Result) -> tuple[Any, ...]:
        item, name = stored.items.get((request[0], *result), {}), "#".join(filter(None, result))
        marks = [item.get("state", "unjudged"), "risk" * item.get("flagged", False)]
        return (
            "?" if item.get("grade") is None else item["grade"],
            format_html('<a href="{}">{}</a>', links[result], name) if result in links else name,
            ", ".join(mark for mark in marks if mark not in ("", "settled")),
        )

    line = '<li><span class="grade">{}</span> <bdi>{}</bdi> <i>{}</i></li>'
    return format_html_join("", line, map(parts, run.lists[request][:depth]))
