"""Reading a day that someone typed."""

from datetime import date

from workbench.errors import Refused
from workbench.wording import some

YEARS = range(1990, 2200)


def read_day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise Refused(f"{some([text])} is not a day from {YEARS[0]} to {YEARS[-1]}. Write it like 2026-03-31.")
    return day
