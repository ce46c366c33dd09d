"""Damaged files for every parser. For a longer search: python -m tests.formats.fuzzing SECONDS [SEED]"""

import io
import json
import sys
import time
import traceback
from contextlib import suppress
from random import Random

from judging.formats import readers
from judging.formats.source import Source
from tests.formats.files import workbook
from tests.formats.samples import DETAILED, JUDGMENTS, SNAPSHOTS, zipped
from workbench.errors import BadFile

SEEDS = [
    *JUDGMENTS.values(),
    DETAILED,
    SNAPSHOTS,
    '{"id": "0", "query": "q", "gold_ids": ["a"], "excluded_ids": ["N/A"]}',
    '{"q": {"a": 1.5, "b": 2}}',
    '{"metric_score": 1, "details": {"q": {"hits": [{"hit": {"_id": "a"}}]}}, "failures": {}}',
    '{"name": "s", "docs": {"1": [{"id": "a", "fields": "{}"}]}, "queries": [{"query_id": 1, "query_text": "q"}]}',
    '{"querySetQueries": [{"queryText": "q", "customFields": {"referenceAnswer": "a"}}]}',
    '{"searchText": "q", "documentIds": ["a"]}',
    '{"query": "q", "doc": "d", "grade": 1, "risk": true, "group": ["a"], "filters": {"a": 1}}',
    '{"config": {}, "docs": [{"location": "a/#b", "title": "T", "text": "x"}]}',
    'task,query,volume,critical,excluded_ids\nt,"a, b",12,x,"[""a""]"\n',
    "query;rank;url\nq;1;https://example.org/a#b\n",
    "<top>\n<num> Number: 051\n<title> a &amp; b\n<desc> Description: c\n</top>\n",
    "1\tred tv\n2\tcafé\n",
    "q Q0 a 1 2.5 t\nq Q0 b 2 1 t\n",
    "q 0 a 1\nq 0 b 0\n",
]
PACKED = [
    workbook([["query", "docid", "Ann", "Bo"], ["q", "d", 1, 2]]),
    zipped({"queries.jsonl": '{"_id": "1", "text": "q"}', "corpus.jsonl": '{"_id": "d"}', "qrels/a.tsv": "1\td\t1"}),
]
VALUES = [None, True, 0, -1.5, 1e308, "", " ", "\0", "\ud800", "x" * 3000, [], {}, [[]], [None], {"": {}}, [{}], "{"]
PIECES = [*(bytes([byte]) for byte in b'",;\t\n\r #{}[]:<>\\\0\xff0'), b"qid:", b'""', b"[" * 2000, b"\xef\xbb\xbf"]
READS = (readers.read_corpus, readers.read_pack, readers.read_ranked, readers.read_judgments)


def damaged(random):
    seed = random.choice(SEEDS + PACKED)
    if seed[:1] == "{" and random.random() < 0.7:
        return json.dumps(_reshaped(json.loads(seed), random)).encode()
    data = bytearray(seed.encode() if isinstance(seed, str) else seed)
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(data) + 1)
        if isinstance(seed, bytes):
            data[start : start + 1] = random.randbytes(1)
        else:
            data[start : start + random.choice([0, 0, 1, 5, 500])] = random.choice([b"", *PIECES])
    return bytes(data)


def _reshaped(value, random):
    if not value or not isinstance(value, dict | list) or random.random() < 0.12:
        return random.choice(VALUES)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value, dict) and random.random() < 0.15:
        value[random.choice(["", "\0", "\ud800", "query", "ratings"])] = value.pop(key)
    else:
        value[key] = _reshaped(value[key], random)
    return value


def ends_clearly(data):
    """True, unless it raises. What is read must be fit to store, and a refusal fit to show."""
    with suppress(BadFile):
        source = Source.read("file", io.BytesIO(data))
        for read in (readers.identify, readers.peek, *READS):
            try:
                found = read(source)
                shown = _texts(list(found) if read is readers.read_corpus else found)
            except BadFile as error:
                shown = str(error)
            assert b"\0" not in shown.encode()
    return True


def _texts(value):
    if hasattr(value, "__dataclass_fields__"):
        value = [getattr(value, name) for name in value.__dataclass_fields__]
    if isinstance(value, dict):
        value = list(value.items())
    return "".join(map(_texts, value)) if isinstance(value, list | tuple) else str(value)


if __name__ == "__main__":
    random, end, tried, faults = Random(str(sys.argv[2:])), time.monotonic() + float(sys.argv[1]), 0, set()
    while time.monotonic() < end:
        data, tried = damaged(random), tried + 1
        try:
            ends_clearly(data)
        except Exception as error:
            if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in faults:
                print(data[:600], traceback.format_exc(-3), sep="\n")
            faults.add(place)
    print(f"{tried:,} files, {len(faults)} kinds of fault")
    sys.exit(bool(faults))
