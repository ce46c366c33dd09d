"""What the text in a cell means: marks, numbers, labels and JSON."""

import json
import math
import re
import unicodedata
from typing import Any

from judging.formats import limits
from workbench.errors import BadFile


class Number(str):
    """A value that JSON or a workbook stored as a number, as text. Its point is certainly a decimal point."""

    __slots__ = ()


# Numbers stay as written, since they may be IDs. NaN is how data frames write a missing value.
JSON = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=lambda name: None if name == "NaN" else name
)
TOO_DEEP = f"the JSON is nested more than {limits.JSON_DEPTH} levels deep. Flatten it."

# Half the world reads 1.234 as a thousand and more.
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([1-9]\d{0,2}([,. '’_])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_YES = {"yes", "y", "true", "t", "x", "1", "1.0", "on", "✓", "✔", "✅", "☑"}
_NO = {"", "no", "n", "false", "f", "0", "0.0", "off", "-", "–", "—", "☐"}


def quote(value: str) -> str:
    """A value as a message shows it."""
    shown = "".join(character if character.isprintable() else " " for character in value[:60])
    return f"“{shown}{'…' if len(value) > 60 else ''}”"


def read_mark(column: str, cell: str, line: int) -> bool:
    word = unicodedata.normalize("NFKC", cell).casefold().rstrip(".\ufe0f")
    if word in _YES or word == column:
        return True
    if word in _NO:
        return False
    raise BadFile(f"{column} is {quote(cell)}. Write yes or no, or leave it blank.", line)


def is_total(cell: str) -> bool:
    """Whether it may be the label of a spreadsheet's last row."""
    return cell.casefold().rstrip(":") in ("total", "totals", "grand total", "sum")


def read_volume(cell: str, line: int, *, decimal_comma: bool) -> float:
    """`decimal_comma` says that the file may come from a place where 1,234 is a little over one."""
    text = unicodedata.normalize("NFKC", cell)
    if not isinstance(cell, Number):
        if AMBIGUOUS_NUMBER.fullmatch(text) and (decimal_comma or "." in text):
            raise BadFile(
                f"the volume {quote(cell)} can be read two ways. "
                f"Write {text[:-4]}{text[-3:]} for the whole number or {text}0 for the fraction.",
                line,
            )
        if grouped := _GROUPED.fullmatch(text):
            text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    if _PLAIN.fullmatch(text) and math.isfinite(volume := float(text.replace(",", "."))):
        return volume
    raise BadFile(f"the volume is {quote(cell)}. Write a number that is 0 or more, or leave it blank.", line)


def read_rank(cell: str, line: int) -> int:
    if cell.isdecimal() and len(cell) < 10:
        return int(cell)
    if _PLAIN.fullmatch(cell) and (rank := float(cell.replace(",", "."))).is_integer():
        return int(rank)
    raise BadFile(
        f"the rank is {quote(cell) if cell else 'blank'}. Give each result a whole number counted from 0 or 1, "
        "or remove the column to use the order of the rows.",
        line,
    )


def read_labels(cell: str, line: int) -> list[str]:
    """Group labels, from `a; b`, `a|b` or a JSON list."""
    listed = json_in(cell, "[", line)
    parts = re.split(r"[;|]", cell) if listed is None else [plain_text(part, line) for part in listed]
    labels = [label for part in parts if (label := " ".join(unicodedata.normalize("NFC", part).split()))]
    for label in labels:
        limits.check_length("label", label, line)
    return list(dict.fromkeys(labels))


def write_labels(labels: list[str]) -> str:
    joined = "; ".join(labels)
    return json.dumps(labels, ensure_ascii=False) if re.search(r"[;|\[]", "".join(labels)) else joined


def read_filters(cell: str, line: int) -> str:
    """Free text as it stands, and a JSON object in one spelling, so that equal filters make equal requests."""
    filters = json_in(cell, "{", line)
    if filters is None:
        return cell
    return json_text(filters, line) if filters else ""


def json_text(value: Any, line: int, depth: int = 0) -> str:
    """JSON with sorted keys and with its numbers as written."""
    if depth > limits.JSON_DEPTH:
        raise BadFile(TOO_DEEP, line)
    if isinstance(value, dict):
        pairs = (f"{json_text(key, line)}: {json_text(value[key], line, depth + 1)}" for key in sorted(value))
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(json_text(part, line, depth + 1) for part in value) + "]"
    if isinstance(value, Number):
        return value
    return json.dumps(storable(value, line) if isinstance(value, str) else value, ensure_ascii=False)


def plain_text(value: Any, line: int, joint: str = ", ") -> str:
    """A JSON value as people would read it: text without its quotes, and a list joined."""
    if isinstance(value, str):
        return value if isinstance(value, Number) else storable(value, line).strip()
    if isinstance(value, list):
        parts = (json_text(part, line, 1) if isinstance(part, list) else plain_text(part, line) for part in value)
        return joint.join(filter(None, parts))
    return "" if value is None or value == {} else json_text(value, line)


def json_in(cell: str, bracket: str, line: int) -> Any:
    try:
        return JSON.decode(cell) if cell.startswith(bracket) else None
    except ValueError:
        return None
    except RecursionError:
        raise BadFile(TOO_DEEP, line) from None


def storable(text: str, line: int) -> str:
    """Escapes can spell characters that no database stores."""
    if "\0" in text:
        raise BadFile(f"{quote(text)} holds a NUL character. Remove it.", line)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            cause = f"{quote(text)} holds half of a surrogate pair, \\u{ord(text[error.start]):x}. Remove it."
            raise BadFile(cause, line) from None
    return text
