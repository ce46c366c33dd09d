"""The demo's rankings, from sections that are cut in another way than the product cuts them."""

import sqlite3

from selectolax.lexbor import LexborHTMLParser

from evaluation.demo import sample
from judging.connectors.rankers.base import Section
from judging.connectors.rankers.sqlite_fts5 import Index, _fill
from judging.formats.records import ListRecord


def index_of(sections):
    connection = sqlite3.connect(":memory:")
    _fill(connection, sections, [])
    return Index(connection)


def sections() -> list[Section]:
    """Return what the ranker indexes: each page's lead, and each `h2` with the text beneath it."""
    return [section for doc, content in sample.pages() for section in _sections(doc, content)]


def rank(weights, queries: list[str]) -> list[ListRecord]:
    """Search the site's sections with FTS5, and return one list for each query, in the order given."""
    with index_of(sections()) as index:
        return [
            ListRecord(
                line=line, query=query, case_id="", hits=index.search(query, weights=weights, depth=sample.DEPTH)
            )
            for line, query in enumerate(queries, start=1)
        ]


def _sections(doc: str, content: str):
    """Cut a page at its headings. The `h1` has no ID, so the lead stands for the whole page."""
    parts = []
    for node in LexborHTMLParser(content).css("body > *"):
        if node.tag in ("h1", "h2"):
            parts.append([])
        parts[-1].append(node)
    for heading, *blocks in parts:
        yield Section(doc, heading.id or "", heading.text(), " ".join(map(_text, blocks)), {})


def _text(block) -> str:
    # Cells stand side by side in the source, and would run together without a separator.
    return " ".join(block.text(separator=" " if block.tag == "table" else "").split())
