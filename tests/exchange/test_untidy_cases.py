"""The worked cases' tables, saved as other programs would."""

import csv
import gzip
import io
import json
from dataclasses import replace

import pytest

from judging.formats import readers
from tests.data import CASES
from tests.formats.files import source, workbook
from tests.formats.samples import zipped

READ = {
    "corpus": readers.read_corpus,
    "pack": readers.read_pack,
    "run": readers.read_run,
    "judgments": readers.read_judgments,
}
KINDS = {
    "corpus": "corpus",
    "corpus-later": "corpus",
    "pack": "pack",
    "judgments": "judgments",
    "quibble": "judgments",
    "second-opinion": "judgments",
}


def delimited(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def copies(header, *body):
    rows = [header, *body]
    yield delimited(rows, delimiter=";").encode("utf-8-sig")
    yield delimited(rows, delimiter="\t").encode("utf-16")
    yield delimited(rows, quoting=csv.QUOTE_ALL, lineterminator="\r")
    yield delimited([["Export of 3 May"], [], [f" {name.upper()} " for name in header], [], *body, [""] * len(header)])
    yield delimited(row[::-1] for row in rows)
    yield gzip.compress(delimited(rows).encode())
    yield zipped({"file.csv": delimited(rows), "__MACOSX/._file.csv": b"\0"})
    yield workbook([["Export"], [], *rows])
    yield json.dumps([dict(zip(header, row, strict=True)) for row in body], indent=2)


@pytest.mark.parametrize(
    "path",
    sorted([*CASES.glob("*/*.csv"), *CASES.glob("*/*.jsonl")]),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_an_untidy_copy_is_of_the_same_kind_and_holds_the_same_records(path):
    kind, text = KINDS.get(path.stem, "run"), path.read_text()
    if path.suffix == ".csv":
        rows = list(csv.reader(io.StringIO(text)))
    else:
        objects = [json.loads(line) for line in text.splitlines()]
        rows = [list(objects[0]), *([each[name] for name in objects[0]] for each in objects)]
    clean = [replace(record, line=0) for record in READ[kind](source(text))]
    for copy in copies(*rows):
        assert readers.identify(source(copy))[0] == kind
        assert [replace(record, line=0) for record in READ[kind](source(copy))] == clean
