"""Small files in other tools' formats. The grades are model-written."""

import io
import json
import zipfile

RATED = {"red tv": {"007": 2, "1e5": 0}, "café": {"d#1": 1}}
GRADES = {(query, doc, str(grade)) for query, docs in RATED.items() for doc, grade in docs.items()}


def _each(entry):
    return [entry(query, docs) for query, docs in RATED.items()]


def _rre(documents):
    return _each(lambda q, docs: {"placeholders": {"$query": q}, "relevant_documents": documents(docs)})


_GAINS = _rre(lambda docs: {doc: {"gain": grade} for doc, grade in docs.items()})
_JUDGMENTS = _each(lambda q, docs: {"query": q, "ratings": [{"docId": d, "rating": str(g)} for d, g in docs.items()]})
_PAIRS = [(query, doc, grade) for query, docs in RATED.items() for doc, grade in docs.items()]
_CASE = _each(lambda q, docs: {"query_text": q, "ratings": [{"doc_id": d, "rating": g} for d, g in docs.items()]})


def _request(shape):
    def entry(query, docs):
        return {"id": query[0], **shape(query), "ratings": [{"_id": d, "rating": g} for d, g in docs.items()]}

    return {"requests": _each(entry)}


_JSON = {
    "quepid book": {
        "query_doc_pairs": [
            {"query_text": q, "doc_id": d, "document_fields": {"title": d}, "judgements": [{"rating": g}]}
            for q, d, g in _PAIRS
        ]
    },
    "quepid case": {"case_name": "c", "queries": _CASE},
    "quepid ratings": {"queries": _each(lambda q, docs: {"query": q, "ratings": docs})},
    "quepid import": {"ratings": [{"query_text": q, "doc_id": d, "rating": g} for q, d, g in _PAIRS]},
    "rre gains": {"queries": _GAINS},
    "rre ratings": {"queries": _rre(lambda docs: {doc: {"rating": grade} for doc, grade in docs.items()})},
    "rre lists": {"queries": _rre(lambda docs: {grade: [doc] for doc, grade in docs.items()})},
    "rre groups": {"query_groups": [{"name": "g", "queries": _GAINS}]},
    "rre topics": {"topics": [{"description": "t", "query_groups": [{"queries": _GAINS}]}]},
    "rank_eval template": _request(lambda q: {"params": {"field": "title", "query_string": q}}),
    "rank_eval match": _request(
        lambda q: {"request": {"query": {"bool": {"filter": {"match": {"a": "b"}}, "must": [{"match": {"t": q}}]}}}}
    ),
    "opensearch import": {"type": "IMPORT_JUDGMENT", "judgmentRatings": _JUDGMENTS},
    "opensearch stored": {"hits": {"hits": [{"_source": {"judgmentRatings": _JUDGMENTS}}]}},
}
# Each holds GRADES, and its name starts with its format's.
JUDGMENTS = {
    **{name: json.dumps(value, indent=1, ensure_ascii=False) for name, value in _JSON.items()},
    "rank_eval console": "GET /shop/_rank_eval\n" + json.dumps(_JSON["rank_eval template"]),
    "ranklib headed": "# qid:1: red tv*1\n# qid:2: café*1\n\n2 qid:1 1:.5 # 007\n0\tqid:1\t # 1e5\n1 qid:2 # d#1\n",
    "ranklib bare": "2 qid:9 # 007 red tv\n0 qid:9 # 1e5 red tv\n1 qid:9 # d#1 café\n",
    "csv raters": "query,docid,Ann Lee,Anonymous\nred tv,007,2,\nred tv,1e5,,0\ncafé,d#1,1,\n",
}
SNAPSHOTS = (
    "Snapshot Name,Snapshot Time,Case ID,Query Text,Doc ID,Doc Position,name\r\n"
    'old,2024-01-01,6,27"" tv,b,2,"Big, black"\r\nold,2024-01-01,6,27"" tv,a,1,""Best"" buy\r\n'
    'new,2024-01-02,6,27"" tv,c,1,"Two\nlines"\r\nnew,2024-01-02,6, -sale,a,1,\r\n'
)
DETAILED = (
    "Team Name,Case Name,Case ID,Query Text,Doc ID,Doc Position,Title,Rating,brand\r\n"
    'T,C,6,""red"" tv,a,1,Alpha,2,Acme\r\nT,C,6,""red"" tv,b,2,Beta,,Acme\r\nT,C,6,nothing\r\n'
)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
