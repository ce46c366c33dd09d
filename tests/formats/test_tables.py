import itertools
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from judging.formats.readers import read_corpus, read_pack
from judging.formats.tables import read_cell, write_csv
from tests.formats.files import source

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
awkward = st.text(st.sampled_from("'=+-@\t\n\",;|\\ #{[a07é\x85\u2028表😀"), max_size=8).map(str.strip)
documents = st.dictionaries(awkward.filter(bool), st.tuples(awkward, awkward), min_size=1, max_size=5)


def test_formulas_are_neutralised():
    rows = [["=1+1", "'=kept"], ["'tis", "-1"], ["\tx", "@a"], [None, True], [2.0, 1.234]]
    assert list(write_csv(["a", "b"], rows)) == [
        "a,b\r\n", "'=1+1,''=kept\r\n", "'tis,'-1\r\n", "'\tx,'@a\r\n", ",yes\r\n", "2,1.2340\r\n",
    ]  # fmt: skip
    assert [read_cell(cell) for cell in ("'=1+1", "''=kept", "'tis", "'\tx")] == ["=1+1", "'=kept", "'tis", "x"]


def test_rows_are_written_as_they_come():
    assert list(itertools.islice(write_csv(["n"], ([n] for n in itertools.count())), 3)) == ["n\r\n", "0\r\n", "1\r\n"]


@quick
@given(documents)
def test_awkward_text_survives_csv_and_json(expected):
    header, rows = ["id", "title", "text"], [(doc, *content) for doc, content in expected.items()]
    lines = "\n".join(json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)
    for content in ("".join(write_csv(header, rows)), lines):
        assert [(doc.id, doc.title, doc.text) for doc in read_corpus(source(content))] == rows


@quick
@given(st.floats(0, 1e20) | st.integers(0, 999_999).map(lambda n: n / 1000))
def test_volumes_survive_export(volume):
    assert read_pack(source("".join(write_csv(["query", "volume"], [["a", volume]]))))[0].volume == volume
