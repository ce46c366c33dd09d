"""What a page's markup says about the page itself, and which pages are no documents."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

BODY = re.compile(r"<body[\s>]", re.IGNORECASE)
# A longer delay is a session's time-out on a page that is meant to be read.
REFRESH = re.compile(r"""\s*(?:\d|10)(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
GENERATED_INDEX = re.compile(
    r"(?:^|/)(?:genindex(?:-[^/]+)?|(?:py-|http-)?modindex|bookindex)(?:\.html?|/|/index\.html?)$|^/?404\.html?$"
)
SEARCH_PAGE = re.compile(r"(?:^|/)search(?:\.html?|/|/index\.html?)?$")
SEARCH_FORM = re.compile(r"""id=["']?(?:mkdocs-)?search-results|src=["'][^"'<>]{0,200}searchindex\.js""")


class Head(NamedTuple):
    canonical: str
    redirect: str


def head_of(html: str) -> Head:
    body = BODY.search(html)
    tree = LexborHTMLParser(html[: body.start() if body else 20_000])
    link = tree.css_first("link[rel~=canonical i]")
    meta = tree.css_first("meta[http-equiv=refresh i]:not(noscript meta)")
    refresh = REFRESH.match(meta.attributes.get("content") or "") if meta else None
    return Head((link.attributes.get("href") or "").strip() if link else "", refresh[1].strip() if refresh else "")


def is_generated(path: str, html: str) -> bool:
    """A site generator's index, search or not-found page. A page that is about search is kept."""
    return bool(GENERATED_INDEX.search(path) or (SEARCH_PAGE.search(path) and SEARCH_FORM.search(html)))


def absolute(base: str, link: str) -> str:
    """The page that a link leads to, or nothing if it is no address."""
    with suppress(ValueError):
        return urldefrag(urljoin(base, link.strip())).url
    return ""


def links_of(url: str, html: str) -> list[str]:
    tree = LexborHTMLParser(html)
    if base := tree.css_first("base[href]"):
        url = absolute(url, base.attributes.get("href") or "")
    nodes = tree.css("a[href], area[href], frame[src], link[rel~=canonical i], link[rel~=next i]")
    links = dict.fromkeys((node.attributes.get("href") or node.attributes.get("src") or "") for node in nodes)
    return [absolute(url, link) for link in dict.fromkeys(link.partition("#")[0] for link in links) if link]
