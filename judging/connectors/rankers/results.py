"""Turning an engine's rows into hits, and into the documents that a project with no snapshot can freeze."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from judging.connectors.rankers.base import Answer
from judging.formats.records import DocumentRecord, Hit
from workbench.reach import CallFailed

PARTS = ("id", "url", "anchor", "title", "text", "html", "snippet")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def answer_of(rows: Iterable[Mapping[str, Any]]) -> Answer:
    """Each row has some of `PARTS`. One that has the key `id` is known by it, and any other by its URL."""
    answer = Answer([])
    for rank, row in enumerate(rows, start=1):
        doc, url, anchor = (_exact(row.get(part), part, rank) for part in ("id", "url", "anchor"))
        if not (doc if "id" in row else url):
            raise CallFailed(f"Result {rank} has no {'ID' if 'id' in row else 'URL'}. Check which field holds it.")
        title, text, html, snippet = (_prose(row.get(part)) for part in ("title", "text", "html", "snippet"))
        title, page = " ".join(title.split()), page_of(url)
        answer.hits.append(Hit(doc, url, anchor.removeprefix("#"), title, " ".join(snippet.split())))
        answer.documents.append(DocumentRecord(rank, doc or page, page, title, text, html))
    if not any(document.title or document.text or document.html for document in answer.documents):
        answer.documents = []
    return answer


def page_of(url: str) -> str:
    """The URL without its anchor. A route such as `#/install` is part of the page."""
    return re.sub(r"#(?![/!]).*", "", url, flags=re.DOTALL)


def _exact(value: Any, part: str, rank: int) -> str:
    if isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    if isinstance(value, bool | list | dict) or _UNSTORABLE.search(str(value)):
        raise CallFailed(f"The {part} of result {rank} is not one text or number. Check which field holds it.")
    return "" if value is None else str(value).strip()


def _prose(value: Any) -> str:
    if isinstance(value, list | dict):
        return "\n".join(filter(None, map(_prose, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else _UNSTORABLE.sub("\ufffd", str(value)).strip()
