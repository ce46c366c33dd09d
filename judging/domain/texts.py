"""What a document reads as, and the digest of the content that a grade belongs to. No database is needed."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from judging.domain.addresses import is_web_url, split_url
from judging.domain.nesting import shallow_page
from judging.domain.pages import Page
from judging.formats.records import DocumentRecord

TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»]|::)\s+|:\s+")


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


def texts_of(records: Iterable[DocumentRecord]) -> list[Text]:
    texts = []
    for record in records:
        page = shallow_page(record) if record.html else None
        url = record.url or (record.id if is_web_url(record.id) else "")
        address = "#".join(filter(None, split_url(url))).replace("\0", "") if url else ""
        title, text = record.title or (page.title if page else ""), page.text() if page else record.text
        texts.append(Text(record.id, url, address, title, text, record.html, record.fields))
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


def shown_fields(project: Display, document: Readable) -> dict[str, str]:
    """The lead's choice of fields. With none chosen, a record that has no text shows them all."""
    names = project.shown_fields or ([] if document.text else sorted(document.fields))
    return {name: document.fields[name] for name in names if document.fields.get(name)}


def section_texts(document: Readable, anchors: Iterable[str]) -> dict[str, str]:
    anchors = set(anchors)
    page = Page(document.html) if document.html and anchors != {""} else None
    whole = " ".join(document.text.split())
    return {anchor: page.text(anchor) if page and anchor else whole for anchor in anchors}


def digests(project: Display, document: Readable, anchors: Iterable[str]) -> dict[str, str]:
    heading = json.dumps([document.own_title, sorted(shown_fields(project, document).items())])
    return {
        anchor: hashlib.blake2b((heading + text).encode(), digest_size=16).hexdigest()
        for anchor, text in section_texts(document, anchors).items()
    }
