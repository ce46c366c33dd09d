"""The sample project's corpus and runs: the documentation of Tarnpost, an invented webhook delivery service.

The pages in `site/`, the tasks in `pack.csv` and the grades in `judgments.csv` are model-written. The runs are
not stored: `rank` searches the pages. Editing a page can therefore move results into or out of the graded
windows, which `tests/test_demo_sample.py` will report.
"""

from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from judging.formats.records import DocumentRecord, ListRecord
from judging.rankers.base import Section
from judging.rankers.sqlite_fts5 import Index

PRODUCT = "Tarnpost"
FOLDER = Path(__file__).parent
DEPTH = 10

RANKERS: dict[str, dict[str, Any]] = {
    "plain": {"engine": "sqlite-fts5", "weights": {"title": 1.0, "text": 1.0}},
    "title-boost": {"engine": "sqlite-fts5", "weights": {"title": 8.0, "text": 1.0}},
}

_BASE_URL = "https://docs.example.org"
_MENU = {"quickstart": "Quickstart", "cli-reference": "CLI", "api-v2": "API", "plans": "Plans", "support": "Support"}
_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{title}</title>
</head>
<body>
<nav>
{menu}
</nav>
<main>
{content}</main>
<footer>{product} is an invented product. These pages are model-written sample data.</footer>
</body>
</html>
"""


def documents() -> list[DocumentRecord]:
    """Return every page as a crawler would fetch it, with the site's menu and footer, in order of ID."""
    menu = "\n".join(f'<a href="{_url(doc)}">{label}</a>' for doc, label in _MENU.items())
    records = []
    for line, (doc, content) in enumerate(_pages(), start=1):
        title = f"{next(_sections(doc, content)).title} · {PRODUCT} Docs"
        html = _PAGE.format(title=escape(title), menu=menu, content=content, product=PRODUCT)
        records.append(DocumentRecord(line=line, id=doc, title=title, html=html))
    return records


def sections() -> list[Section]:
    """Return what the ranker indexes: each page's lead, and each `h2` with the text beneath it."""
    return [section for doc, content in _pages() for section in _sections(doc, content)]


def rank(weights: Mapping[str, float], queries: list[str]) -> list[ListRecord]:
    """Search the site's sections with FTS5, and return one list for each query, in the order given."""
    with Index.in_memory(sections()) as index:
        return [
            ListRecord(line=line, query=query, case_id="", hits=index.search(query, weights=weights, depth=DEPTH))
            for line, query in enumerate(queries, start=1)
        ]


def _url(doc: str) -> str:
    return f"{_BASE_URL}/{doc}/"


def _pages() -> list[tuple[str, str]]:
    return sorted((path.stem, path.read_text(encoding="utf-8")) for path in (FOLDER / "site").glob("*.html"))


def _sections(doc: str, content: str) -> Iterator[Section]:
    """Cut a page at its headings. The `h1` has no ID, so the lead stands for the whole page."""
    parts: list[list[LexborNode]] = []
    for node in LexborHTMLParser(content).css("body > *"):
        if node.tag in ("h1", "h2"):
            parts.append([])
        parts[-1].append(node)
    for heading, *blocks in parts:
        yield Section(doc, heading.id or "", heading.text(), " ".join(map(_text, blocks)), {})


def _text(block: LexborNode) -> str:
    # Cells stand side by side in the source, and would run together without a separator.
    return " ".join(block.text(separator=" " if block.tag == "table" else "").split())
