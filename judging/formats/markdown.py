"""A Markdown page as HTML, with the anchors that the common site generators would give its headings."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from judging.formats import limits
from judging.formats.cells import plain_text
from workbench.errors import BadFile

FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+[\"'\[]?[\w .-]+[\"']?[:=\]](?s:.*?))^\1[ \t]*$", re.M
)
# {#id}, {: #id .class } and MDX's {/* #id */}.
EXPLICIT_ID = re.compile(r"\{(?::|/\*)?\s*(?:\.[\w-]+\s+)*#([^\s{}*]+)[^{}]*\}\s*$")
MDX_STATEMENT = re.compile(r"import\s.*['\"];?$|export\s+(?:const|default|function)\s")


class Rendered(NamedTuple):
    title: str
    html: str
    matter: dict[str, str]


def _github(text: str) -> str:
    """Also Docusaurus, Hugo and Jekyll."""
    kept = (each for each in text.lower() if each in " -_" or unicodedata.category(each)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _mkdocs(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())


def _vitepress(text: str) -> str:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"^(?=\d)", "_", re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", plain).strip("-")).lower()


# Each way to spell an anchor, and what it puts before the number of a repeated one. The first has priority.
SPELLINGS: tuple[tuple[Callable[[str], str], str], ...] = ((_github, "-"), (_mkdocs, "_"), (_vitepress, "-"))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser.use(admon_plugin).use(deflist_plugin).use(footnote_plugin)


def render(text: str, *, is_mdx: bool = False) -> Rendered:
    matter, body = _split(text)
    state: dict[str, Any] = {}
    tokens = _parser().parse(body, state)
    for token in tokens:
        if is_mdx and token.type == "inline" and token.level == 1 and MDX_STATEMENT.match(token.content.split("\n")[0]):
            token.children = []
    headings = [(token, tokens[at + 1]) for at, token in enumerate(tokens) if token.type == "heading_open"]
    _add_anchors(headings)
    title = matter.pop("title", "") or next((_words(inline) for start, inline in headings if start.tag == "h1"), "")
    return Rendered(title, f"<main>{_parser().renderer.render(tokens, _parser().options, state)}</main>", matter)


def _split(text: str) -> tuple[dict[str, str], str]:
    if not (found := FRONT_MATTER.match(text)):
        return {}, text
    if len(found[2]) > limits.FRONT_MATTER:
        raise BadFile(f"the front matter has more than {limits.FRONT_MATTER:,} characters. Shorten it.", 1)
    try:
        # The base loader builds nothing but text, lists and tables, so version 1.10 stays 1.10.
        matter = yaml.load(found[2], yaml.BaseLoader) if found[1] == "---" else tomllib.loads(found[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = text.count("\n", 0, found.start(2)) + 1 + (mark.line if mark else 0)
        raise BadFile(f"the front matter is not valid ({cause}). Correct it.", line) from None
    if not isinstance(matter, dict):
        return {}, text
    values = {plain_text(name, 1): _flat(value) for name, value in matter.items()}
    return {name: value for name, value in values.items() if value}, text[found.end() :]


def _flat(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    return plain_text(list(dict.fromkeys(str(part) for part in parts if not isinstance(part, list | dict))), 1)


def _words(inline: Token) -> str:
    kept = (each.content for each in inline.children or () if each.type in ("text", "code_inline"))
    return " ".join("".join(kept).split())


def _add_anchors(headings: list[tuple[Token, Token]]) -> None:
    unnamed, taken = [], set()
    for start, inline in headings:
        last = inline.children[-1] if inline.children else None
        if last and last.type == "text" and (explicit := EXPLICIT_ID.search(last.content)):
            last.content = last.content[: explicit.start()].rstrip()
            start.attrSet("id", explicit[1])
            taken.add(explicit[1])
        else:
            unnamed.append((start, inline, _words(inline)))
    explicit_ids = frozenset(taken)
    for spell, joint in SPELLINGS:
        repeats, used = Counter[str](), set(explicit_ids)
        for start, inline, words in unnamed:
            anchor = stem = spell(words)
            while not anchor or anchor in used:
                repeats[stem] += 1
                anchor = f"{stem}{joint}{repeats[stem]}"
            used.add(anchor)
            if anchor in taken:
                continue
            taken.add(anchor)
            if start.attrGet("id") is None:
                start.attrSet("id", anchor)
            elif inline.children is not None:
                inline.children.append(Token("html_inline", "", 0, content=f'<a id="{escape(anchor)}"></a>'))
