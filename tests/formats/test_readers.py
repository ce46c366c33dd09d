import gzip

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from judging.formats.policy import read_policy
from judging.formats.readers import FORMATS, read_corpus, read_judgments, read_pack, read_run
from tests.data import CASES, public_data
from tests.formats.files import refusal, source, workbook
from workbench.errors import BadFile

READERS = {"corpus": read_corpus, "pack": read_pack, "run": read_run, "judgments": read_judgments}
SAMPLES = [
    ("corpus", '{"_id": "d1", "title": "T", "text": "x", "metadata": {"a": [1]}}\n'),
    ("corpus", "id,url,text\nd1,/a,x\n"),
    ("pack", "task,query,acceptance,group,critical,volume\nt,a,Works.,x;y,yes,3\n"),
    ("pack", "id,query\n1,a\n"),
    ("pack", "1\tred wine\n2\tdry wine\n"),
    ("pack", "<top>\n<num> 1\n<title> a\n<desc> b\n</top>\n"),
    ("pack", 'red wine\n"dry, white"\n'),
    ("run", "query,rank,doc,score\na,1,d1,0.5\n"),
    ("run", "query,url\na,/a\n"),
    ("run", "1 Q0 d1 1 0.5 tag\n1 Q0 d2 2 0.4 tag\n"),
    ("judgments", "task,doc,grade\nt,d1,2\n"),
    ("judgments", '[{"query": "a", "docid": "d1", "rating": 2}]'),
    ("judgments", "query-id\tcorpus-id\tscore\n1\td1\t2\n"),
    ("judgments", "1\td1\t2\n1\td2\t0\n"),
    ("judgments", "1 0 d1 2\n1 0 d2 0\n"),
    ("judgments", "1\t0\td1\t2\n1\t0\td2\t0\n"),
]


@pytest.mark.parametrize(("kind", "content"), SAMPLES)
def test_a_file_is_read_as_its_own_kind_and_no_other(kind, content):
    accepted = []
    for name, read in READERS.items():
        try:
            list(read(source(gzip.compress(content.encode()))))
        except BadFile:
            continue
        accepted.append(name)
    assert accepted == [kind]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_pack, "query,rank,doc\na,1,d\n", "looks like a run, not a pack"),
        (read_run, "query,doc,grade\na,d,1\n", "looks like judgments, not a run"),
        (read_corpus, "1 0 d1 2\n", "looks like judgments, not a corpus"),
        (read_pack, '{"_id": "d", "title": "T", "text": "x"}', "looks like a corpus, not a pack"),
        (read_corpus, "[]", "no records"),
    ],
)
def test_a_refusal_says_what_the_file_seems_to_be(read, content, cause):
    assert cause in refusal(read, content).cause


def test_a_named_format_overrides_the_content():
    assert read_pack(source("1\tred wine\n"), "queries")[0].queries == ["1 red wine"]
    assert ", ".join(FORMATS["run"]) in refusal(read_run, "x", format="yaml").cause


def test_the_worked_case():
    def read(reader, name):
        return list(reader(source((CASES / "anchors" / name).read_bytes())))

    assert [doc.id for doc in read(read_corpus, "corpus.jsonl")] == ["secrets", "errors", "delete", "glossary"]
    assert [len(task.queries) for task in read(read_pack, "pack.csv")] == [1, 3]
    assert {ranked.query: len(ranked.hits) for ranked in read(read_run, "old.csv")}["e-401"] == 0
    assert [row.doc for row in read(read_judgments, "judgments.csv") if row.risk] == ["delete"]


@pytest.mark.parametrize(
    ("name", "read", "count", "attribute", "first"),
    [
        ("cranfield/corpus.jsonl", read_corpus, 1_400, "id", "1"),
        ("cranfield/queries.jsonl", read_pack, 225, "case_id", "1"),
        ("cranfield/qrels/test.tsv", read_judgments, 1_837, "doc", "184"),
        ("cranfield/runs/lucene-english-100.run.gz", read_run, 225, "query", ""),
        ("trec-dl-2019/topics.tsv", read_pack, 43, "queries", ["do goldfish grow"]),
        ("trec-dl-2019/qrels.txt", read_judgments, 9_260, "doc", "1017759"),
        ("exports/queries/wands_query.csv", read_pack, 480, "queries", ["salon chair"]),
    ],
)
def test_public_files(name, read, count, attribute, first):
    records = list(read(source(public_data(name).read_bytes())))
    assert (len(records), getattr(records[0], attribute)) == (count, first)


def test_public_passages_are_read_one_to_a_line():
    data = public_data("trec-dl-2019/passages.jsonl.gz").read_bytes()
    lines = [document.line for document in read_corpus(source(data))]
    assert lines == list(range(1, gzip.decompress(data).count(b"\n") + 1))


SEEDS = [content.encode() for _, content in SAMPLES] + [b'headline = "RR@3"\n', workbook([["id", "query"], [1, "a"]])]
SPLINTERS = [b"", *(bytes([byte]) for byte in b"\"',;\t\n\r[]{}<>\0\xff\\ "), b"\\ud800", b"\\u0000", b"null", b"query"]
edits = st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SPLINTERS) | st.binary(max_size=4))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(SEEDS), st.lists(edits, max_size=4), st.booleans())
def test_damaged_files_end_in_storable_records_or_a_refusal(data, damage, named):
    for share, length, splinter in damage:
        place = int(share * len(data))
        data = data[:place] + splinter + data[place + length :]
    assume(not data.startswith(b"\x1f\x8b"))  # It would be refused as a damaged archive before any reader saw it.
    attempts = [(read, [name]) for kind, read in READERS.items() for name in (FORMATS[kind] if named else [""])]
    file = source(data)
    for read, arguments in [*attempts, (read_policy, [])]:
        try:
            records = list(read(file, *arguments))
        except BadFile as error:
            assert str(error).encode()
            continue
        assert records
        for text in texts_in(records):
            assert b"\0" not in text.encode()


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.items() if isinstance(value, dict) else value:
            yield from texts_in(part)
    else:
        yield from (text for name in getattr(value, "__slots__", ()) for text in texts_in(getattr(value, name)))
