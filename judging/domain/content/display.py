"""A frozen page as safe HTML: no script, no style, and nothing loaded from a host that the lead has not allowed."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from selectolax.lexbor import LexborNode

from judging.domain.content.addresses import is_web_url
from judging.domain.content.pages import Page
from judging.models import Document

# Landmarks are left out: they would compete with those of the page around them.
TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article"} | {"tfoot", "section"}
EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,")
MARK = "data-section"
TAKES_NO_BOX = ("table", "thead", "tbody", "tfoot", "tr", "ul", "ol", "p")


@dataclass(frozen=True)
class Body:
    html: SafeString
    has_anchor: bool = False
    direction: str = "auto"
    is_cut: bool = False


def body_of(document: Document, anchor: str, image_hosts: list[str], *, most: int | None = None) -> Body:
    """The whole page, or with `most`, only that many characters of the section."""
    if document.html:
        return _page(document.html, document.url, anchor, tuple(image_hosts), most)
    text = document.text[:most]
    paragraphs = (escape(part.strip("\n")) for part in re.split(r"\n\s*\n", text) if part.strip())
    html = "".join(f'<p class="plain" dir="auto">{part}</p>' for part in paragraphs)
    return Body(mark_safe(html), is_cut=text != document.text)


@lru_cache(maxsize=8)
def _page(html: str, url: str, anchor: str, image_hosts: tuple[str, ...], most: int | None) -> Body:
    page, base = Page(html), url if is_web_url(url) else ""
    for node in page.main.css(f"[{MARK}]"):
        del node.attrs[MARK]
    section = page.section(anchor)
    if section:
        _mark(page, section)
    for node in page.main.css("header, aside, article"):
        node.insert_before(" ")
    for image in page.main.css("img"):
        if source := _allowed_image(image.attributes.get("src") or "", base, image_hosts):
            image.attrs["src"], image.attrs["alt"] = source, image.attributes.get("alt") or ""
        else:
            description = image.attributes.get("alt")
            image.replace_with(f"[image: {description}]" if description else "[image]")
    shown = page.main.inner_html or ""
    if most and section:
        shown = " ".join(node.inner_html or "" for node in page.main.css(f"[{MARK}]"))
    clean = mark_safe(_cleaner(base).clean(shown[:most]))
    return Body(clean, bool(section), _direction(page.main), is_cut=shown[:most] != shown)


def _mark(page: Page, section: list[LexborNode]) -> None:
    """Put the section in one marked box, or where HTML allows no box, mark each of its elements."""
    parent = section[0].parent
    if parent is not None and parent.tag in TAKES_NO_BOX:
        for node in section:
            if node.is_element_node:
                node.attrs[MARK] = ""
        return
    box = page.tree.create_node("div")
    box.attrs[MARK] = ""
    for node in section:
        box.insert_child(node)
    section[0].insert_before(box)
    for node in section:
        node.decompose()


def _allowed_image(source: str, base: str, hosts: tuple[str, ...]) -> str:
    if EMBEDDED_IMAGE.match(source):
        return source
    try:
        source = urljoin(base, source.strip())
        # The whole authority must match, so that nothing rests on how a browser reads "a@b" or a backslash.
        return source if is_web_url(source) and urlsplit(source).netloc.lower() in hosts else ""
    except ValueError:
        return ""


def _direction(node: LexborNode | None) -> str:
    while node is not None and node.is_element_node:
        if (direction := (node.attributes.get("dir") or "").lower()) in ("ltr", "rtl"):
            return direction
        node = node.parent
    return "auto"


def _cleaner(base: str) -> nh3.Cleaner:
    def keep(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "href":
            return value
        try:
            link = urljoin(base, value.strip())
        except ValueError:
            return None
        return link if is_web_url(link) else None

    spans = {"colspan", "rowspan"}
    options: dict[str, Any] = {
        "tags": TAGS,
        "clean_content_tags": {"script", "style", "select", "textarea", "title"},
        "attributes": {
            "*": {"dir", MARK},
            "a": {"href"},
            "img": {"src", "alt"},
            "ol": {"start"},
            "td": spans,
            "th": spans,
        },
        # A wide table scrolls sideways, so the keyboard must be able to reach it.
        "set_tag_attribute_values": {"a": {"target": "_blank"}, "details": {"open": ""}, "table": {"tabindex": "0"}},
        "url_schemes": {"http", "https", "data"},
    }
    return nh3.Cleaner(attribute_filter=keep, **options)
