"""What a person may say about a corpus: where a page's main content is, and where the pages are published."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from judging.domain.content.addresses import is_web_url, split_url
from judging.domain.content.nesting import shallow_page
from judging.formats.records import DocumentRecord
from judging.formats.webpages import head_of
from workbench.errors import Refused
from workbench.wording import count, some


def check_selector(selector: str) -> None:
    try:
        LexborHTMLParser("").css(selector or "*")
    except (SelectolaxError, UnicodeError):
        raise Refused(f"{some([selector])} is not a CSS selector. Write one such as 'article' or '#content'.") from None


def check_base_url(base_url: str) -> None:
    if base_url and not (is_web_url(base_url) and base_url.isprintable()):
        raise Refused("The base URL must start with https:// or http://.")


def with_urls(records: Iterable[DocumentRecord], base_url: str) -> list[DocumentRecord]:
    """Complete the URLs that are only paths: by the base URL, else by a canonical link that no other page claims."""
    listed = list(records)
    claims: dict[str, list[tuple[DocumentRecord, str]]] = defaultdict(list)
    for record in listed:
        if is_web_url(record.url or record.id):
            continue
        if base_url:
            record.url = f"{base_url.rstrip('/')}/{(record.url or record.id).lstrip('/')}"
        elif record.url and record.html and is_web_url(canonical := head_of(record.html).canonical):
            claims[split_url(canonical)[0]].append((record, canonical))
    for (record, canonical), *rivals in claims.values():
        if not rivals:
            record.url = canonical
    return listed


def narrowed(records: Iterable[DocumentRecord], selector: str, notes: list[str]) -> Iterator[DocumentRecord]:
    """Cut each page down to what the selector matches, so that every later reading of it finds the same content."""
    matched, missed = 0, []
    for record in records:
        if record.html:
            title = shallow_page(record).title
            if html := _selected(record.html, selector):
                record.title, record.html = record.title or title, html
                matched += 1
            else:
                missed.append(record.id)
        yield record
    if not matched:
        pages = f"any of the {count(len(missed), 'page')}" if missed else "a corpus that has no HTML"
        raise Refused(f"The selector {some([selector])} matches nothing in {pages}. Correct it, or leave it out.")
    if missed:
        notes.append(f"The selector matches nothing in {some(missed, 3)}. Their main content was found without it.")


def _selected(html: str, selector: str) -> str:
    tree = LexborHTMLParser(html)
    nodes = {node.mem_id: node for node in tree.css(selector)}
    outermost = [node for node in nodes.values() if not any(each.mem_id in nodes for each in _ancestors(node))]
    if not outermost:
        return ""
    direction = next(filter(None, (each.attributes.get("dir") for each in _ancestors(outermost[0]))), "")
    return (
        "<main"
        + f' dir="{escape(direction)}"' * bool(direction)
        + f">{' '.join(n.html or '' for n in outermost)}</main>"
    )


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)
