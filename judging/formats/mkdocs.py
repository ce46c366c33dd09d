"""A MkDocs `search_index.json`. Its entries are sections, which are put together again as pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from judging.formats import jsonl, limits
from judging.formats.cells import plain_text
from judging.formats.records import DocumentRecord
from judging.formats.source import Source
from workbench.errors import BadFile

ENTRIES = re.compile(r'"docs"\s*:\s*\[\s*\{')


class Entry(NamedTuple):
    anchor: str
    title: str
    text: str


def looks_like(source: Source) -> bool:
    if not (jsonl.looks_like(source) and ENTRIES.search(source.text)):
        return False
    entries = next(jsonl.read_objects(source.text), (0, {}))[1].get("docs")
    return isinstance(entries, list) and any(isinstance(each, dict) and "location" in each for each in entries)


def read_index(source: Source) -> Iterator[DocumentRecord]:
    pages: dict[str, list[Entry]] = defaultdict(list)
    for line, index in jsonl.read_objects(source.text):
        if not isinstance(entries := index.get("docs"), list):
            raise BadFile("this has no list of “docs”. Use the search_index.json of the built site.", line)
        for number, entry in enumerate(entries, 1):
            if not isinstance(entry, dict) or not isinstance(entry.get("location"), str):
                raise BadFile(f"entry {number:,} has no location. Build the site again.")
            location, title, text = (plain_text(entry.get(key), 0) for key in ("location", "title", "text"))
            page, _, anchor = location.partition("#")
            pages[page].append(Entry(unquote(anchor).replace("\0", ""), title, text))
    # The Material theme writes HTML. MkDocs' own plugin writes plain text.
    is_html = any(re.search("</(?:p|pre|li)>", each.text) for entries in pages.values() for each in entries)
    source.expected = len(pages)
    for page, entries in pages.items():
        limits.check_length("id", page, 0)
        yield _document(page, entries, is_html)


def _document(page: str, entries: list[Entry], is_html: bool) -> DocumentRecord:
    sections = [each for each in entries if each.anchor]
    top = next((each for each in entries if not each.anchor), Entry("", entries[0].title, ""))
    opening = top.text
    if not is_html and sections:  # There the page's own entry repeats every section.
        opening = opening.partition(f"{sections[0].title} {sections[0].text}".strip())[0].strip()
    has_own_heading = bool(sections) and sections[0].title == top.title and not opening
    parts = []
    for at, (anchor, title, text) in enumerate(
        sections if has_own_heading else [top._replace(text=opening), *sections]
    ):
        tag, name = "h2" if at else "h1", f' id="{escape(anchor)}"' * bool(anchor)
        heading, body = (title, text) if is_html else (escape(title), f"<p>{escape(text)}</p>")
        parts.append(f"<{tag}{name}>{heading}</{tag}>\n{body}\n")
    title = LexborHTMLParser(top.title).text() if is_html else top.title
    return DocumentRecord(0, page or "/", f"/{page.lstrip('/')}", title.strip(), html=f"<main>{''.join(parts)}</main>")
