"""When two URLs mean the same page."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

DEFAULT_PORTS = {"http": ":80", "https": ":443"}
# Added by analytics, or by a docs site's own search to highlight the query's words.
IGNORED_PARAMETER = re.compile(r"utm_.*|gclid|fbclid|msclkid|h|_?highlight|pagefind-highlight", re.IGNORECASE)
# Escapes of these change how a URL is cut up, so they are not the same as the bare characters.
RESERVED_ESCAPE = re.compile(r"(%(?:2[356BF]|3[BDF]))", re.IGNORECASE)
INDEX_PAGE = re.compile(r"(?:(?:^|/+)index\.html?)+$")
# Most URLs are like this, and need no taking apart.
SIMPLE = re.compile(r"https?://[a-z0-9.-]+(?:/(?!index\.htm)[\w.~-]*)*", re.ASCII)


def split_url(url: str) -> tuple[str, str]:
    """A URL's page, in one spelling, and its anchor."""
    if SIMPLE.fullmatch(url):
        return url.rstrip("/"), ""
    page, _, fragment = url.partition("#")
    fragment = fragment.partition(":~:")[0]
    try:
        parts = urlsplit(page)
    except ValueError:
        return page, unquote(fragment)
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(DEFAULT_PORTS.get(parts.scheme, ""))
    origin = (f"{parts.scheme}:" if parts.scheme else "") + (f"//{host}" if host else "")
    address = _locate(origin, parts.path, parts.query) or "/"
    if fragment.startswith(("/", "!")):  # A route names a page, and may have an anchor of its own.
        route, _, fragment = fragment.partition("#")
        path, _, query = route.partition("?")
        if route := _locate("", path, query):
            address += f"#{route}"
    return address, unquote(fragment)


def _locate(origin: str, path: str, query: str) -> str:
    path = INDEX_PAGE.sub("", _escape(path).rstrip("/")).rstrip("/")
    kept = [_escape(pair) for pair in query.split("&") if pair and not IGNORED_PARAMETER.fullmatch(_name(pair))]
    return origin + path + (f"?{'&'.join(sorted(kept, key=_name))}" if kept else "")


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _escape(text: str) -> str:
    if text.isascii() and "%" not in text and " " not in text:
        return text
    safe = "".join(character for character in map(chr, range(33, 127)) if character != "%")
    return "".join(
        piece.upper() if at % 2 else quote(unquote(piece, errors="surrogateescape"), safe, errors="surrogateescape")
        for at, piece in enumerate(RESERVED_ESCAPE.split(text))
    )


_WEB_URL = re.compile(r"https?://[^\s/?#]", re.IGNORECASE)


def is_web_url(url: str) -> bool:
    return bool(_WEB_URL.match(url))


class Equivalents:
    """Rewrites an address under any of several equivalent base URLs to the first of them."""

    def __init__(self, groups: Iterable[list[str]]) -> None:
        pairs = [(split_url(base)[0], split_url(group[0])[0]) for group in groups for base in group]
        self.bases = sorted(pairs, key=lambda pair: -len(pair[0]))

    def __call__(self, address: str) -> str:
        for base, first in self.bases:
            if address.startswith(base) and address[len(base) :][:1] in ("", "/", "?", "#"):
                return first + address[len(base) :]
        return address
