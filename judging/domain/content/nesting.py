"""Refusing a page that is nested too deeply to parse and show in reasonable time."""

import re
from collections import Counter

from judging.domain.content.pages import Page
from judging.formats.limits import HTML_DEPTH, HTML_UNCLOSED
from judging.formats.records import DocumentRecord
from workbench.errors import BadFile
from workbench.wording import some

TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)", re.DOTALL)
# These need no end tag, in HTML or in an inline drawing.
SELF_ENDING = re.compile(
    r"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr|a|p|li|d[dt]|t[rdh]|option"
    r"|path|circle|ellipse|rect|line|polygon|polyline|stop|use"
)
TOO_DEEP = " > ".join("*" * (HTML_DEPTH + 1))


def shallow_page(record: DocumentRecord) -> Page:
    # Parsing takes time with the square of the depth, so the worst pages must be found without it.
    if _leaves_too_many_open(record.html):
        fault = f"has more than {HTML_UNCLOSED:,} elements open at once"
    elif (page := Page(record.html)).tree.css_first(TOO_DEEP):
        fault = f"is nested more than {HTML_DEPTH} levels deep"
    else:
        return page
    raise BadFile(f"the HTML of {some([record.id])} {fault}. Close its tags, or give its text instead.", record.line)


def _leaves_too_many_open(html: str) -> bool:
    if html.count("<") <= HTML_UNCLOSED:
        return False
    unclosed: Counter[str] = Counter()
    total = 0
    for _, closing, name in TAG.findall(html.lower()):
        if name and (unclosed[name] if closing else not SELF_ENDING.fullmatch(name)):
            step = -1 if closing else 1
            unclosed[name] += step
            if (total := total + step) > HTML_UNCLOSED:
                return True
    return False
