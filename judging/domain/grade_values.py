"""From a grade as a file writes it to a grade on the project's scale. Nothing is rounded or clipped."""

import re
from collections import Counter
from decimal import Decimal, InvalidOperation

from judging.formats.records import JudgmentRecord
from workbench.errors import BadFile, Refused

MOST_LISTED = 12


def read_grades(records: list[JudgmentRecord], mapping: str, rubric: list[dict[str, str]]) -> list[int | None]:
    """Each record's grade, or None for unjudged. `mapping` reads like `100=2,10=1,n/a=`."""
    top = len(rubric) - 1
    known: dict[Decimal | str, int | None] = {_value(level["label"]): grade for grade, level in enumerate(rubric)}
    known |= {"": None} | {Decimal(grade): grade for grade in range(top + 1)} | _mapped(mapping, top)
    written = Counter(record.grade for record in records)
    if strange := [text for text in written if _value(text) not in known]:
        first = next(record for record in records if record.grade == strange[0])
        found = ", ".join(f"{text} ({times:,}×)" for text, times in written.most_common(MOST_LISTED) if text)
        example = ",".join(f"{text}={top}" for text in strange[:2])
        raise BadFile(
            f"the grade '{first.grade}' is not on this project's scale, 0 to {top}. The file has {found}"
            f"{' and more' * (len(written) > MOST_LISTED)}. Map each value to a grade, as in --map {example}; "
            "nothing after the = means unjudged",
            first.line,
        )
    grades = {text: known[_value(text)] for text in written}
    return [grades[record.grade] for record in records]


def _mapped(mapping: str, top: int) -> dict[Decimal | str, int | None]:
    mapped: dict[Decimal | str, int | None] = {}
    for pair in filter(str.strip, mapping.split(",")):
        written, equals, grade = (part.strip() for part in pair.rpartition("="))
        if not equals or not written or grade not in ("", *map(str, range(top + 1))):
            raise Refused(f"'{pair}' is not a mapping. Write VALUE=GRADE, with a grade from 0 to {top}.")
        mapped[_value(written)] = int(grade) if grade else None
    return mapped


def _value(text: str) -> Decimal | str:
    """One key for 2, 2.0 and 2,0, and one for a label in any letter case."""
    try:
        number = Decimal(re.sub(r"^(-?\d+),(\d{1,2})$", r"\1.\2", text))
    except InvalidOperation:
        return text.casefold()
    return number if number.is_finite() and "_" not in text else text.casefold()
