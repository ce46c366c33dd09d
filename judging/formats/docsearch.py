"""DocSearch records, from Algolia or a scraper for another engine. Each is a heading or a passage of a page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape, unescape
from typing import Any, NamedTuple
from urllib.parse import unquote

from judging.formats import jsonl, limits
from judging.formats.cells import plain_text
from judging.formats.records import DocumentRecord
from judging.formats.source import Source
from workbench.errors import BadFile

LEVELS = range(7)
FACETS = ("lang", "language", "version", "tags", "docusaurus_tag")
URL_PARTS = re.compile(r"([^#]*(?:#[/!][^#]*)?)#?(.*)", re.DOTALL)  # A route belongs to the page.


class Passage(NamedTuple):
    position: int
    line: int
    anchor: str
    headings: list[str]
    content: str
    facets: dict[str, str]


def looks_like(source: Source) -> bool:
    if not (jsonl.looks_like(source) and '"hierarchy' in source.text and "lvl0" in source.text):
        return False
    _, first = next(_records(source), (0, {}))
    return "url" in first and any(_headings(first, 0))


def read_records(source: Source) -> Iterator[DocumentRecord]:
    pages: dict[str, list[Passage]] = defaultdict(list)
    for line, record in _records(source):
        if not (url := plain_text(record.get("url"), line)):
            raise BadFile("a record has no url. Export the records with all their attributes.", line)
        limits.check_length("url", url, line)
        page, fragment = URL_PARTS.findall(url)[0]
        anchor = plain_text(record.get("anchor"), line) or unquote(fragment).replace("\0", "")
        facets = {name: value for name in FACETS if (value := plain_text(record.get(name), line))}
        content = plain_text(record.get("content"), line)
        pages[page].append(Passage(_position(record), line, anchor, _headings(record, line), content, facets))
    source.expected = len(pages)
    for page, passages in pages.items():
        yield _document(page, sorted(passages, key=lambda each: each.position))


def _records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, value in jsonl.read_objects(source.text):
        if not isinstance(hits := value.get("hits"), list):
            yield line, value
            continue
        if (total := str(value.get("nbHits", ""))).isdecimal() and float(total) > source.text.count('"objectID"'):
            raise BadFile(f"this reply holds only some of the index's {total} records. Export them all.", line)
        yield from ((line, hit if isinstance(hit, dict) else {}) for hit in hits)


def _headings(record: dict[str, Any], line: int) -> list[str]:
    nested = record["hierarchy"] if isinstance(record.get("hierarchy"), dict) else {}
    found = (
        nested.get(f"lvl{n}") or record.get(f"hierarchy.lvl{n}") or record.get(f"hierarchy_lvl{n}") for n in LEVELS
    )
    return [unescape(plain_text(heading, line)).strip("\u200b ") for heading in found]


def _position(record: dict[str, Any]) -> int:
    """An export is in no particular order, but the crawler numbers a page's records."""
    weight = record.get("weight")
    said = weight.get("position") if isinstance(weight, dict) else None
    number = re.match(r"(\d{1,9})(?:$|-http)", str(record.get("objectID") if said is None else said))
    return int(number[1]) if number else 0


def _document(page: str, passages: list[Passage]) -> DocumentRecord:
    sections: dict[str, list[str]] = defaultdict(list)
    shown: set[tuple[str, ...]] = set()
    for passage in passages:
        parts = sections[passage.anchor]
        level = max((n for n in LEVELS if passage.headings[n]), default=0)
        # Level 0 names a part of the site, not of the page.
        if level and (key := (passage.anchor, *passage.headings)) not in shown:
            shown.add(key)
            name = f' id="{escape(passage.anchor)}"' * bool(passage.anchor and not parts)
            parts.append(f"<h{level}{name}>{escape(passage.headings[level])}</h{level}>")
        if passage.content:
            name = f' id="{escape(passage.anchor)}"' * bool(passage.anchor and not parts)
            parts.append(f"<p{name}>{escape(unescape(passage.content))}</p>")
    title = next((each.headings[n] for n in (1, 0) for each in passages if each.headings[n]), "")
    html = "\n".join(part for parts in sections.values() for part in parts)
    return DocumentRecord(passages[0].line, page, page, title, html=f"<main>{html}</main>", fields=passages[0].facets)
