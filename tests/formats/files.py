"""Files for the readers' tests, made in memory."""

import io

import openpyxl
import pytest

from judging.formats.source import Source
from workbench.errors import BadFile


def source(content):
    return Source.read("file", io.BytesIO(content.encode() if isinstance(content, str) else content))


def refusal(read, content, **options):
    with pytest.raises(BadFile) as caught:
        list(read(source(content), **options))
    return caught.value


def workbook(*sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    edit(sheet)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
