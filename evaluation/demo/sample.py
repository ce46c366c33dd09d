"""The sample project's corpus and rankers: the documentation of Tarnpost, an invented webhook delivery service.

The pages in `site/`, the tasks in `pack.csv` and the grades in `judgments.csv` are model-written. The runs are
not stored: they are captured when the demo loads. Editing a page can therefore move results into or out of the graded
windows, which `tests/test_demo_sample.py` will report.
"""

from html import escape
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from judging.formats.records import DocumentRecord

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
    for line, (doc, content) in enumerate(pages(), start=1):
        title = f"{LexborHTMLParser(content).css('h1')[0].text()} · {PRODUCT} Docs"
        html = _PAGE.format(title=escape(title), menu=menu, content=content, product=PRODUCT)
        records.append(DocumentRecord(line=line, id=doc, title=title, html=html))
    return records


def _url(doc: str) -> str:
    return f"{_BASE_URL}/{doc}/"


def pages() -> list[tuple[str, str]]:
    return sorted((path.stem, path.read_text(encoding="utf-8")) for path in (FOLDER / "site").glob("*.html"))
