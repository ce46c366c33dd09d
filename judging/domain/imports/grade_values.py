"""From a grade as a file writes it to a grade on the project's scale. Nothing is rounded or clipped."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from judging.formats.records import JudgmentRecord
from workbench.errors import BadFile, Refused

MOST_LISTED = 12


class OffScale(BadFile):
    """`written` counts every grade of the file, as it is written."""

    def __init__(self, cause: str, line: int, written: Counter[str]) -> None:
        super().__init__(cause, line)
        self.written = written


def read_grades(
    records: list[JudgmentRecord], mapping: str | Sequence[str], rubric: list[dict[str, str]]
) -> list[int | None]:
    """Each record's grade, or None for unjudged. `mapping` reads like `100=2,0..0.5=0,n/a=`, or lists such pairs."""
    top, written = len(rubric) - 1, Counter(record.grade for record in records)
    known: dict[Decimal | str, int | None] = {_value(level["label"]): grade for grade, level in enumerate(rubric)}
    known |= {"": None} | {Decimal(grade): grade for grade in range(top + 1)}
    known |= _mapped(pairs_in(mapping) if isinstance(mapping, str) else mapping, top, set(map(_value, written)))
    if strange := [text for text in written if _value(text) not in known]:
        first = next(record for record in records if record.grade == strange[0])
        del written[""]
        found = ", ".join(f"{text} ({times:,}×)" for text, times in written.most_common(MOST_LISTED))
        many = len(written) > MOST_LISTED
        example = "LOW..HIGH=GRADE" if many else ",".join(f"{text}=GRADE" for text in strange[:2])
        raise OffScale(
            f"the grade '{first.grade}' is not on this project's scale, 0 to {top}. The file has {found}"
            f"{' and more' * many}. Map each value or range to a grade, or give the project the file's scale. "
            f"A command takes --map {example}, where nothing after the = means unjudged",
            first.line,
            written,
        )
    grades = {text: known[_value(text)] for text in written}
    return [grades[record.grade] for record in records]


def pairs_in(mapping: str) -> list[str]:
    """A comma ends a pair only after its =, so that `0,5=1` keeps its decimal comma."""
    return re.findall(r"([^=]*=[^,]*|[^=]+),?", mapping)


def _mapped(pairs: Sequence[str], top: int, values: set[Decimal | str]) -> dict[Decimal | str, int | None]:
    """A range takes in both its ends. Where two pairs name a value, the later one counts."""
    mapped: dict[Decimal | str, int | None] = {}
    for pair in filter(str.strip, pairs):
        written, equals, grade = (part.strip() for part in pair.rpartition("="))
        if not equals or not written or grade not in ("", *map(str, range(top + 1))):
            raise Refused(f"'{pair}' is not a mapping. Write VALUE=GRADE, with a grade from 0 to {top}.")
        low, high = (_value(end.strip()) for end in written.partition("..")[::2])
        named = [_value(written)]
        if isinstance(low, Decimal) and isinstance(high, Decimal):
            named = [value for value in values if isinstance(value, Decimal) and low <= value <= high]
        mapped |= dict.fromkeys(named, int(grade) if grade else None)
    return mapped


def _value(text: str) -> Decimal | str:
    """One key for 2, 2.0 and 2,0, and one for a label in any letter case."""
    try:
        number = Decimal(re.sub(r"^(-?\d+),(\d{1,2})$", r"\1.\2", text))
    except InvalidOperation:
        return text.casefold()
    return number if number.is_finite() and "_" not in text else text.casefold()
