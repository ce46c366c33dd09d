"""A controlled test's data: rows of searches and events, each of one randomised unit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from judging.formats import delimited, jsonl, limits, xlsx
from judging.formats.cells import quote, read_mark, read_volume
from judging.formats.columns import Layout
from judging.formats.logs.masking import shape
from judging.formats.logs.moments import DAY, EitherOrder, day_of, order_among, read_moment
from judging.formats.source import Source
from judging.formats.unzipping import unzipped
from workbench.errors import BadFile

UNITS = Layout(
    "a controlled test's data",
    {
        "unit": "unit_id",
        "arm": "variant variation bucket group",
        "events": "event clicks clicked conversions converted",
        "searches": "queries",
        "date": "day timestamp time",
    },
    required=(("unit",), ("arm",), ("events",)),
)
UNKNOWN = {"", "na", "n/a", "nan", "null", "none", "\\n"}
_NO_UNIT = (UNKNOWN - {"na", "nan"}) | {"undefined", "(not set)"}  # Otherwise all such rows would be one reader's.
_PEOPLE = "user user_id client_id account account_id visitor visitor_id device_id"


class UnitRow(NamedTuple):
    line: int
    unit: str
    arm: str
    day: date | None
    searches: float
    events: float | None  # None where the file does not say.


def _layout(randomised: str) -> Layout:
    """Sessions taken for the accounts that were randomised would make a chance difference look certain."""
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]+", randomised.casefold())}
    is_session = not words.isdisjoint({"session", "visit"})
    is_person = not is_session or not words.isdisjoint(_PEOPLE.replace("_id", "").split())
    own = "_".join(randomised.split())
    names = ["unit_id", own, f"{own}_id", *[_PEOPLE] * is_person, *["session session_id"] * is_session]
    return replace(UNITS, spellings=UNITS.spellings | {"unit": " ".join(names)})


def read_units(outer: Source, randomised: str) -> Iterator[UnitRow]:
    """Messages are stored, and a cell in the wrong column may name someone, so they give only a value's form."""
    source, layout = unzipped(outer), _layout(randomised).mapping(outer.columns)
    source.private = True
    format = xlsx if xlsx.looks_like(source) else jsonl if jsonl.looks_like(source) else delimited
    try:
        table = format.read_table(source, layout)
    except BadFile as error:
        if error.cause != layout.no_header().cause:
            raise
        cause = f"no row names all of the columns unit, arm and events. The unit is the ID of each {quote(randomised)}."
        raise BadFile(f"{cause} Add a header, or rename its columns.") from None
    read = lru_cache(maxsize=10_000)(lambda cell: _number(cell, table.decimal_comma))
    order = cache(lambda: order_among(cells.get("date", "") for _, cells, _ in format.read_table(source, layout).rows))

    def day(cell: str, line: int) -> date:
        try:
            seconds = read_moment(cell, line)
        except EitherOrder:
            if not order():
                cause = f"the date {quote(cell)} may have the day or the month first. Write dates as in 2024-01-31."
                raise BadFile(cause, line) from None
            seconds = read_moment(cell, line, order())
        return day_of(int(seconds // DAY))

    for line, cells, _ in table.rows:
        unit, arm, made, events = (cells.get(name, "") for name in ("unit", "arm", "searches", "events"))
        if unit.casefold() in _NO_UNIT or not arm:
            raise BadFile(f"the row has no {'unit' if arm else 'arm'}. Fill it in, or remove the row.", line)
        try:
            counts = read(made or "1"), None if events.casefold() in UNKNOWN else read(events)
        except BadFile:
            forms = f"{quote(shape(made or '1'))} and {quote(shape(events))}"
            cause = f"the searches and events have the forms {forms}. Write numbers from 0 up, or yes or no."
            raise BadFile(cause, line) from None
        if max(counts[0], counts[1] or 0) > limits.LOGGED_SEARCHES:
            raise BadFile(f"the searches or events are over {limits.LOGGED_SEARCHES:,.0f}. Check the columns.", line)
        yield UnitRow(line, str(unit), str(arm), day(cells["date"], line) if cells.get("date") else None, *counts)


def _number(cell: str, decimal_comma: bool) -> float:
    return read_volume(cell, 0, decimal_comma=decimal_comma) if cell[0].isdecimal() else read_mark("event", cell, 0)
