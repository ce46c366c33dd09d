"""TREC topics: `id<TAB>text` lines, or the `<top>` and `<topic>` markup."""

import html
import re
from collections.abc import Iterator
from itertools import islice

from judging.formats.source import Source
from judging.formats.tables import CODE_FENCE, HEADER_WITHIN, Row, Table, check_lengths
from workbench.errors import BadFile

_TOPIC = re.compile(r"<(/?)top(?:ic)?(\s[^<>]*+)?>", re.IGNORECASE)
_TAG = re.compile(r"<(/?[a-z][\w-]*+)(?:\s[^<>]*+)?>", re.IGNORECASE)
_NUMBER = re.compile(r"""\b(?:number|num|id)\s*+=\s*+["']?([^"'\s]++)""", re.IGNORECASE)
_LABEL = re.compile(r"^(?:number|topic|title|description|narrative) ?: ?", re.IGNORECASE)
_ESCAPE = re.compile(r"&#?\w{1,10};|<!\[CDATA\[|\]\]>")
_TABBED = re.compile(r" *+(\S++) *+\t(.*)")
_EMPHASIS = {"b", "i", "em", "strong", "p", "br"}


def looks_like(source: Source) -> bool:
    if _is_markup(source):
        return True
    lines = [_TABBED.match(line.rstrip()) for line in islice(source.lines(), HEADER_WITHIN) if line.strip()]
    texts = [line[2].strip() for line in lines if line and "\t" not in line[2].strip()]
    # One-word queries beside their counts have the same shape.
    return len(texts) * 2 > len(lines) and not all(text.isdecimal() for text in texts)


def read_table(source: Source) -> Table:
    if not _is_markup(source):
        return Table({"task", "query"}, map(check_lengths, _tabbed(source)))
    rows = [check_lengths(row) for row in _marked_up(source.text)]
    if any(re.match(r"0\d", cells["task"]) for _, cells, _ in rows):
        source.notes.append("Topic numbers keep their leading zeros. Runs and qrels must write them the same way.")
    return Table({column for _, cells, _ in rows for column in cells}, rows)


def _is_markup(source: Source) -> bool:
    start = source.text[:20_000].lstrip()
    return start.startswith("<") and bool(_TOPIC.search(start))


def _tabbed(source: Source) -> Iterator[Row]:
    for line, text in enumerate(source.lines(), 1):
        if topic := _TABBED.match(text):
            yield line, {"task": topic[1].strip('"'), "query": _query(topic[1], topic[2].strip())}, {}
        elif text.strip() and not text.startswith("#") and not CODE_FENCE.match(text):
            raise BadFile("this is not a topic. Write its ID, a tab and its text, or remove the line.", line)


def _query(number: str, text: str) -> str:
    """Quotes are the searcher's, unless the number has them too and so a CSV writer added them."""
    return text.removeprefix('"').removesuffix('"').replace('""', '"') if number.startswith('"') else text


def _marked_up(text: str) -> Iterator[Row]:
    line, counted = 1, 0
    tags = _TOPIC.finditer(text)
    for opening in tags:
        line += text.count("\n", counted, opening.start())
        counted = opening.start()
        closing = next(tags, None)
        if opening[1] or closing is None or not closing[1]:
            raise BadFile("a topic's opening and closing tags do not pair up. Add the missing one.", line)
        parts = _parts(text[opening.end() : closing.start()])
        attribute = _NUMBER.search(opening[2] or "")
        number = parts.get("num") or parts.get("number") or (attribute[1] if attribute else "")
        if not number:
            raise BadFile("the topic has no number. Add <num>, or a number attribute.", line)
        description = parts.get("desc") or parts.get("description") or parts.get("question", "")
        narrative = parts.get("narr") or parts.get("narrative", "")
        # Some years' topics have no title, and were searched by their description.
        cells = {"task": number, "query": parts.get("query") or parts.get("title") or description}
        if description or narrative:
            cells["acceptance"] = f"{description}\n\n{narrative}".strip()
        yield line, cells, {}


def _parts(body: str) -> dict[str, str]:
    """The classic markup closes no inner tag, so a part runs to the next tag."""
    parts: dict[str, str] = {}
    _, *pieces = _TAG.split(_TAG.sub(lambda tag: " " if tag[1].strip("/").lower() in _EMPHASIS else tag[0], body))
    for tag, text in zip(pieces[::2], pieces[1::2], strict=True):
        text = _ESCAPE.sub(lambda escape: html.unescape(escape[0]) if escape[0][0] == "&" else "", text)
        parts.setdefault(tag.lower(), _LABEL.sub("", " ".join(text.split())))
    return parts
