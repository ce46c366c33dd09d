"""What a document reads as, and the digest of the content that a grade belongs to. No database is needed."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from json.encoder import encode_basestring_ascii
from typing import Any, Protocol

from judging.domain.content.addresses import is_web_url, split_url
from judging.domain.content.nesting import shallow_page
from judging.domain.content.pages import Page
from judging.formats.records import DocumentRecord

TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»]|::)\s+|:\s+")
# Besides the space itself, all that `str.split` splits at.
ASCII_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f"
SPACES = ASCII_SPACES + "".join(
    map(chr, (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000))
)


class Display(Protocol):
    """A project, or a fixture's copy of its settings."""

    @property
    def shown_fields(self) -> Any: ...


class Readable(Protocol):
    """A stored document, or a `Text`."""

    @property
    def own_title(self) -> str: ...
    @property
    def fields(self) -> Any: ...
    @property
    def text(self) -> str: ...
    @property
    def html(self) -> str: ...


@dataclass
class Text:
    """A document as a snapshot would hold it."""

    doc: str
    url: str
    address: str
    title: str
    text: str
    html: str
    fields: dict[str, str]
    own_title: str = ""


def texts_of(records: Iterable[DocumentRecord], make: Callable[..., Any] = Text) -> list[Any]:
    """`make` takes the fields of a `Text` by name."""
    texts = []
    for record in records:
        page = shallow_page(record) if record.html else None
        url = record.url or (record.id if is_web_url(record.id) else "")
        address = "#".join(filter(None, split_url(url))).replace("\0", "") if url else ""
        title, text = record.title or (page.title if page else ""), page.text() if page else record.text
        texts.append(
            make(
                doc=record.id, url=url, address=address, title=title, text=text, html=record.html, fields=record.fields
            )
        )
    for each, own_title in zip(texts, own_titles([each.title for each in texts]), strict=True):
        each.own_title = own_title
    return texts


def own_titles(titles: list[str]) -> list[str]:
    """Each title less the leading and trailing parts that the pages share. A few, such as a home page, may differ."""
    parts = [TITLE_SEPARATOR.split(" ".join(title.split())) for title in titles]
    titled = sum(map(bool, titles))
    enough = max(2, titled - max(1, titled // 10))
    for end in (-1, 0):
        while shared := Counter(each[end] for each in parts if len(each) > 1).most_common(1):
            if shared[0][1] < enough:
                break
            for each in parts:
                if len(each) > 1 and each[end] == shared[0][0]:
                    del each[end]
    return [" | ".join(each) for each in parts]


def short_title(title: str, own_title: str) -> str:
    """The title's own parts, with the separators that its author put between them."""
    title = " ".join(title.split())
    parts, own = TITLE_SEPARATOR.split(title), TITLE_SEPARATOR.split(own_title)
    joints = ["", *TITLE_SEPARATOR.findall(title)]
    for start in range(len(parts) - len(own) + 1):
        if parts[start : start + len(own)] == own:
            return own[0] + "".join(joints[at] + parts[at] for at in range(start + 1, start + len(own)))
    return title


def shown_fields(project: Display, document: Readable) -> dict[str, str]:
    """The lead's choice of fields. With none chosen, a record that has no text shows them all."""
    names = project.shown_fields or ([] if document.text else sorted(document.fields))
    return {name: document.fields[name] for name in names if document.fields.get(name)}


def single_spaced(text: str) -> str:
    """The same as `" ".join(text.split())`, without making an object of every word of a long text."""
    for space in ASCII_SPACES if text.isascii() else SPACES:
        if space in text:
            text = text.replace(space, " ")
    return " ".join(filter(None, map(str.strip, text.rsplit("  "))))


def section_texts(document: Readable, anchors: Iterable[str]) -> dict[str, str]:
    anchors = set(anchors)
    page = Page(document.html) if document.html and anchors != {""} else None
    whole = single_spaced(document.text)
    return {anchor: page.text(anchor) if page and anchor else whole for anchor in anchors}


def digest_of(names: Iterable[str], fields: dict[str, str], text: str) -> str:
    """Of `json.dumps([*names, sorted(fields.items())]) + text`. Setting up that call takes as long as the hashing."""
    pairs = json.dumps(sorted(fields.items())) if fields else "[]"
    whole = f"[{', '.join(map(encode_basestring_ascii, names))}, {pairs}]{text}"
    return hashlib.blake2b(whole.encode(), digest_size=16).hexdigest()


def content_digest(project: Display, document: Readable, text: str) -> str:
    return digest_of([document.own_title], shown_fields(project, document), text)


def digests(project: Display, document: Readable, anchors: Iterable[str]) -> dict[str, str]:
    texts = section_texts(document, anchors)
    return {anchor: content_digest(project, document, text) for anchor, text in texts.items()}
