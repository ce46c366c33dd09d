"""Finding a page's main content, and the section that an anchor leads to."""

from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(
    (*HEADINGS, "address", "article", "aside", "blockquote", "body", "br", "caption", "dd", "details", "div", "dl")
) | {"dt", "figcaption", "figure", "header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table"} | {
    "td", "th", "tr", "ul"
}  # fmt: skip
CONTAINERS = BLOCKS - {*HEADINGS, "dt", "p", "li", "td", "th"}
UNSEEN = "script, style, noscript, template, iframe, object, svg, [hidden]:not([hidden=until-found])"
MENUS = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], footer:not(blockquote > footer), "
    "a.headerlink, a.hash-link, a.id_link, .navheader, .navfooter, .theme-doc-toc-desktop, .theme-doc-toc-mobile"
)
MAIN = ("main", "[role=main]", "div#yui-main", ":is(div, section, article):is(#main-content, .main-content):has(p)")
# Safe to drop only from a page that does not say where its main content is.
SURROUNDINGS = "body > header, body > div > header, body > aside, [role=complementary], " + ", ".join(
    f"{tag}{mark}{name}"
    for tag in ("div", "ul")
    for mark in ".#"
    for name in ("nav", "navbar", "menu", "sidebar", "footer", "breadcrumb", "breadcrumbs")
)


class Section(NamedTuple):
    anchor: str
    heading: str
    level: int  # 0 for a defined term, such as a function or a setting.
    aliases: list[str]


class Page:
    def __init__(self, html: str) -> None:
        self.tree = LexborHTMLParser(html)
        self._drop(UNSEEN)
        self._permalinks = {(node.attributes.get("href") or "")[1:] for node in self.tree.css("a.headerlink")}
        self._drop(MENUS)
        main = next(filter(None, map(self.tree.css_first, MAIN)), None)
        if main is None:
            self._drop(SURROUNDINGS)
        self.main: LexborNode = main or self.tree.body or self.tree.create_node("div")

    @property
    def title(self) -> str:
        node = self.tree.css_first("title") or self.main.css_first("h1")
        return " ".join(node.text().split()) if node else ""

    @cached_property
    def anchors(self) -> dict[str, LexborNode]:
        found: dict[str, LexborNode] = {}
        for selector, attribute in (("[id]", "id"), ("a[name]", "name")):
            for node in self.main.css(selector):
                found.setdefault(node.attributes.get(attribute) or "", node)
        found.pop("", None)
        return found

    def section(self, anchor: str) -> list[LexborNode]:
        """The sibling nodes that a reader sent to this anchor reads. Empty if the page lacks the anchor."""
        if anchor not in self.anchors:
            return []
        start = self._start(self.anchors[anchor])
        if start.mem_id == self.main.mem_id:
            return list(start.iter(include_text=True))
        if start.tag == "dt" and (terms := start.parent) is not None and self._inside(terms) and _is_bare_list(terms):
            return _with_prose(terms)
        level = _heading_level(start)
        if not (level or start.tag == "dt" or not _has_text(start)):
            return [start]
        nodes, described = [start], False
        while (node := nodes[-1].next) is not None:
            if start.tag == "dt":
                described = described or node.tag == "dd"
                if node.tag == "dt" and described:
                    break
            elif 0 < _opening_level(node) <= (level or len(HEADINGS)):
                break
            nodes.append(node)
        return nodes

    def outline(self) -> list[Section]:
        """Each heading and defined term that an anchor leads to, under the anchor that the site itself links to."""
        openings: dict[int, list[str]] = {}
        for anchor, node in self.anchors.items():
            start = self._start(node)
            if opening := start if start.tag == "dt" else _opening_heading(start):
                openings.setdefault(opening.mem_id, []).append(anchor)
        sections = []
        of_page = self.main.attributes.get("id")
        for node in self.main.css(", ".join((*HEADINGS, "dt"))):
            if node.mem_id in openings:
                first, *others = sorted(openings[node.mem_id], key=lambda a: (a not in self._permalinks, a == of_page))
                sections.append(Section(first, " ".join(node.text().split()), _opening_level(node), others))
        return sections

    def headings(self, most: int) -> list[tuple[str, str]]:
        """The anchors and headings of the first sections."""
        return [(section.anchor, section.heading) for section in self.outline()[:most]]

    def text(self, anchor: str = "") -> str:
        """The visible text of the section, or of the main content if the anchor leads to no text."""
        self._spaced  # noqa: B018
        return " ".join("".join(map(_text, self.section(anchor))).split() or _text(self.main).split())

    @cached_property
    def _spaced(self) -> None:
        # Only blocks part words: linking or emboldening a word must not change the text.
        for node in self.main.css(", ".join(BLOCKS)):
            node.insert_before(" ")
            node.insert_after(" ")

    def _start(self, node: LexborNode) -> LexborNode:
        """From the element that carries an anchor to the one that opens its section."""
        while node.tag not in BLOCKS and self._inside(node) and (parent := node.parent) is not None:
            if not _has_text(node) and parent.tag in CONTAINERS:
                break
            if _has_text(node) and _heading_level(node):
                break
            node = parent
        if not _has_text(node):  # A bare marker stands for the heading after it, if there is one.
            following = node.next
            while following is not None and not _has_text(following):
                following = following.next
            if following is not None and _opening_level(following):
                node = following
        while _heading_level(node) and self._inside(node) and (parent := node.parent) is not None:
            if not (self._inside(parent) and _heading_level(parent)):
                break
            node = parent
        return node

    def _inside(self, node: LexborNode) -> bool:
        return node.mem_id != self.main.mem_id

    def _drop(self, selector: str) -> None:
        # Innermost first, since freeing a node frees what is inside it.
        for node in reversed(list({node.mem_id: node for node in self.tree.css(selector)}.values())):
            if node.tag not in ("html", "body"):
                node.decompose()


def _text(node: LexborNode) -> str:
    return node.text() if node.is_element_node or node.is_text_node else ""


def _has_text(node: LexborNode) -> bool:
    return bool(_text(node).strip())


def _is_bare_list(node: LexborNode) -> bool:
    """Terms with no description, as when a manual gives a signature and then explains it in ordinary paragraphs."""
    descriptions = [child for child in node.iter() if child.tag == "dd"]
    return node.tag == "dl" and bool(descriptions) and not any(map(_has_text, descriptions))


def _with_prose(terms: LexborNode) -> list[LexborNode]:
    nodes, described = [terms], False
    while (node := nodes[-1].next) is not None and not _opening_level(node):
        if node.tag == "dl" and node.css_first("dt[id]"):
            if described or not _is_bare_list(node):
                break
        else:
            described = described or _has_text(node)
        nodes.append(node)
    return nodes


def _first_with_text(node: LexborNode) -> LexborNode | None:
    return next((child for child in node.iter(include_text=True) if _has_text(child)), None)


def _opening_heading(node: LexborNode | None) -> LexborNode | None:
    """The heading that is the first text in this node."""
    while node is not None and node.is_element_node:
        if node.tag in HEADINGS:
            return node
        node = _first_with_text(node)
    return None


def _opening_level(node: LexborNode) -> int:
    heading = _opening_heading(node)
    return HEADINGS.index(heading.tag or "") + 1 if heading else 0


def _heading_level(node: LexborNode) -> int:
    """The level of a heading, or of a wrapper that holds a heading and nothing else; 0 for any other node."""
    heading = _opening_heading(node)
    alone = heading is not None and _text(heading).strip(" \n\t#¶§") == _text(node).strip(" \n\t#¶§")
    return _opening_level(node) if alone else 0
