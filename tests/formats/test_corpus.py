import pytest

from judging.formats.readers import read_corpus
from judging.formats.records import DocumentRecord
from tests.formats.files import refusal, source


def documents(content):
    return list(read_corpus(source(content)))


def test_other_keys_become_text_fields():
    content = (
        '{"_id": 9007199254740993123, "title": null, "contents": "a\x85b\u2028c", "tags": ["x", 2], "year": 1.50,'
        ' "metadata": {"year": 1999, "open": true, "size": {"w": 1}, "none": ""}}\n{"_id": "007"}\n'
    )
    fields = {"tags": "x, 2", "year": "1.50", "metadata.year": "1999", "open": "true", "size": '{"w": 1}'}
    assert documents(content) == [
        DocumentRecord(1, "9007199254740993123", text="a\x85b\u2028c", fields=fields),
        DocumentRecord(2, "007"),
    ]


def test_a_url_serves_as_the_id_and_a_second_spelling_as_a_field():
    assert documents("URL,text,body,Brand\n/a,one,two,Acme\n") == [
        DocumentRecord(2, "/a", url="/a", text="one", fields={"body": "two", "Brand": "Acme"})
    ]


def test_an_indented_array_gives_each_object_its_line():
    content = '[\n  {\n    "id": "a"\n  },\n  {"id": 1e5}\n]\n'
    assert documents(content) == [DocumentRecord(2, "a"), DocumentRecord(5, "1e5")]


def test_an_identical_row_is_skipped():
    file = source("id,text\na,x\na,x\n")
    assert [document.line for document in read_corpus(file)] == [2]
    assert file.notes == ["Rows skipped because they repeat a document exactly: 1."]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"id": "a", "colour": "red"}', "also on line 1"),
        ('{"text": "x"}', "no id"),
        ('{"id": ["b"]}', "id is a list"),
        ('{"id": "b",\n{"id": "c"}', "not valid"),
        ('"b"', "not a JSON object"),
        ('[{"id": "b"}', "never closed"),
        (r'{"id": "b", "text": "\u0000"}', "NUL"),
        (r'{"id": "b", "x": {"\ud83d": 1}}', r"surrogate pair, \ud83d"),
        ('{"id": "b", "x": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ('{"id": "b", "x": ' + "[" * 100_000, "nested"),
        ('{"id": "b", "x": "' + "é" * 5_000_001 + '"}', "limit is 10,000,000"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_name_their_line_and_cause(second, cause):
    error = refusal(read_corpus, f'{{"id": "a"}}\n{second}\n')
    assert error.line == 2
    assert cause in error.cause
