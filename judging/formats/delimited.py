"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from judging.formats import limits
from judging.formats.columns import Layout
from judging.formats.source import Source
from judging.formats.tables import HEADER_WITHIN, Table, find_header, note_title, read_grid
from workbench.errors import BadFile

SEPARATORS = ",;\t|"
_SAMPLE_WIDTH = 20_000


class Header(NamedTuple):
    """`above` holds a row for each line before the header."""

    separator: str
    names: list[str]
    above: list[list[str]]


def sample(source: Source, separator: str) -> list[list[str]]:
    """The first lines as rows, each read alone so that a stray quote in a title spoils no other."""
    lines = (line[:_SAMPLE_WIDTH].rstrip("\n") for line in islice(source.lines(), HEADER_WITHIN))
    return [_split(line, separator) for line in lines]


def locate_header(source: Source, layout: Layout) -> Header | None:
    """The separator is the one under which the header names the most columns.

    Sniffing the rows instead would be misled by titles, and by the commas, semicolons and bars within cells.
    """
    headers = []
    for separator in SEPARATORS:
        top = sample(source, separator)
        if (place := find_header(top, layout)) is not None:
            headers.append(Header(separator, top[place], top[:place]))
    return max(
        headers,
        key=lambda header: (len(layout.found(header.names)), -len(header.above), len(header.names)),
        default=None,
    )


def read_table(source: Source, layout: Layout) -> Table:
    header = locate_header(source, layout)
    if header is None:
        raise layout.no_header()
    note_title(source, header.above)
    table = read_grid(source, rows(source, header.separator, len(header.above)), layout)
    table.decimal_comma = header.separator == ";"
    return table


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def rows(source: Source, separator: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    latest = ""

    def lines() -> Iterator[str]:
        nonlocal latest
        for text in islice(source.lines(), skip, None):
            latest = text
            yield text

    csv.field_size_limit(limits.CELL_BYTES)
    # A lenient reader would let one unclosed quote swallow the rows after it.
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    line = skip + 1
    while True:
        try:
            for row in reader:
                yield line, row
                line = skip + reader.line_num + 1
            return
        except csv.Error as error:
            if "field limit" in str(error):
                cause = f"a cell is over the limit of {limits.CELL_BYTES:,} bytes. Shorten it, or close its quote."
                raise BadFile(cause, line) from None
            if skip + reader.line_num > line or "end of data" in str(error):
                cause = 'a quote opens a cell and is not closed. Close it, and write each quote within a cell as "".'
                raise BadFile(cause, line) from None
        yield line, _loosely_quoted(latest.rstrip("\n"), separator, line)
        line += 1


def _loosely_quoted(text: str, separator: str, line: int) -> list[str]:
    """A line that goes on after a closing quote."""
    cell = rf'(?: *+"(?:[^"]++|"")*+" *+| *+(?!")[^{separator}]*+)'
    if re.fullmatch(rf"{cell}(?:[{separator}]{cell})*+", text):
        return _split(text, separator)
    # Most programs that write tabs quote nothing, so these quotes are part of the text.
    if separator == "\t":
        return text.split("\t")
    raise BadFile(
        'text follows a closing quote. Put the whole cell in quotes, and write each quote within as "".', line
    )
