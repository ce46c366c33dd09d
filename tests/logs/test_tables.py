import gzip
import io
import json
import tarfile
import zipfile
from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.formats.logs import joining, streaming, tally
from judging.formats.logs.moments import read_moment
from tests.logs.counting import Counted, json_lines, refusal

DAY = "2024-03-05"


def test_a_row_per_search_gives_rates_by_day():
    log = Counted(
        "timestamp,user,query,results,position\n2024-03-05T10:00:00Z,ann,keys,4,2\n2024-03-05T11:00:00Z,bob,keys,4,\n"
        "2024-03-05T23:30:00-02:00,bob,keys,,1\n2024-03-05,cy,kees,0,\n2024-03-05,cy, ,0,\n"
    )
    assert log.days == {
        ("keys", DAY): (2, 2, 0, 2, 1, 1, 2),
        ("keys", "2024-03-06"): (1, 0, 0, 1, 1, 1, 1),
        ("kees", DAY): (1, 1, 1, 1, 0, 0, 0),
    }
    assert "1 with a blank query" in log.notes


def test_rows_with_one_search_id_are_one_search_wherever_they_stand():
    log = Counted("search_id,query,shown,doc\n1,,,d\n1,keys,a|b|c|d,b\n2,keys,a|b|c|d,\n1,keys,a|b|c|d,b\n9,,,a\n")
    assert log.days == {("keys", None): (2, 2, 0, 2, 1, 1, 2)}
    assert log.preferences == {("keys", "b", "a"): 1, ("keys", "d", "a"): 1, ("keys", "d", "c"): 1}
    assert log.shown == {"keys": ["a", "b", "c", "d"]}
    assert "1 click whose search" in log.notes


def test_a_row_per_result_gives_the_list_that_was_shown():
    log = Counted("query_id,query,doc,rank,clicked\n1,keys,a,0,no\n1,keys,b,1,yes\n2,keys,a,0,no\n2,keys,b,1,no\n")
    assert log.days == {("keys", None): (2, 0, 0, 2, 1, 1, 2)}
    assert (log.preferences, log.shown) == ({("keys", "b", "a"): 1}, {"keys": ["a", "b"]})


def test_an_event_column_tells_searches_from_clicks():
    log = Counted(
        "event,query_id,query,position\nsearch,1,keys,\nresult_click,1,keys,3\npurchase,1,keys,1\nsearch,2,keys,\n"
    )
    assert log.days == {("keys", None): (2, 0, 0, 2, 1, 1, 3)}


def test_position_0_is_asked_about_when_it_may_mean_no_click():
    text = "query,position\nkeys,2\nkeys,0\n"
    assert "line 3: position 0" in refusal(text)
    assert Counted(text, first_position=0).days["keys", None][3:] == (2, 2, 2, 4)
    assert Counted(text, first_position=1).days["keys", None][3:] == (2, 1, 1, 2)


def test_a_counted_table_keeps_its_counts_and_loses_its_total():
    text = 'Begriff;Anzahl;no_results;CTR\nkeys;"1 200";12;25,0%\nkees;8;8;\nTotal;1208;20;\n'
    log = Counted(text, columns={"Begriff": "query", "Anzahl": "searches"}, day=DAY)
    assert log.days == {("keys", DAY): (1200, 1200, 12, 1200, 300, 0, 0), ("kees", DAY): (8, 8, 8, 0, 0, 0, 0)}


def test_a_bare_list_counts_its_lines():
    assert Counted("paris, france\nkeys\n\nkeys\n").searches == {"paris, france": 1, "keys": 2}


def test_algolias_replies_and_tables_agree():
    top = {"search": "keys", "count": 50, "nbHits": 7, "trackedSearchCount": 40, "clickCount": 30}
    top |= {"clickThroughRate": 0.25, "averageClickPosition": 1.125}
    none = dict.fromkeys(top) | {"search": "kees", "count": 3, "nbHits": 0, "trackedSearchCount": 0}
    expected = {("keys", None): (50, 50, 0, 40, 10, 10, 11.25), ("kees", None): (3, 3, 3, 0, 0, 0, 0)}
    reply = Counted(json.dumps({"searches": [top | {"clickPositions": [{"position": 1}]}, none]}, indent=2))
    table = Counted(",".join(top) + "\nkeys,50,7,40,30,0.25,1.125\nkees,3,0,0,,,\n")
    assert reply.days == table.days == expected
    assert not reply.tally.only_empty


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"searches": [{"search": "kees", "count": 3, "withFilterCount": 1}]}'),
        ("a.csv", "search,count,withFilterCount\nkees,3,1"),
        ("searches-without-results.csv", "Search,Count\nkees,3"),
    ],
)
def test_an_export_of_searches_without_results_is_known(name, text):
    log = Counted(text, name)
    assert log.tally.only_empty
    assert log.days == {("kees", None): (3, 3, 3, 0, 0, 0, 0)}


@settings(max_examples=40)
@given(st.datetimes(datetime(2001, 1, 1), datetime(2068, 1, 1)))
def test_a_moment_reads_the_same_however_it_is_spelled(moment):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    forms = ["%Y-%m-%d %H:%M:%S UTC", "%d/%b/%Y:%H:%M:%S +0000", "%a, %d %b %Y %H:%M:%S GMT", "%d.%m.%Y %H:%M:%S"]
    forms += ["%B %d, %Y %I:%M:%S %p", "%Y/%m/%d %H:%M:%S", "%Y%m%d%H%M%S", "%a %b %d %H:%M:%S %Y", "%d-%b-%y %H:%M:%S"]
    cells = [*map(moment.strftime, forms), str(int(moment.timestamp())), str(int(moment.timestamp()) * 1000)]
    assert [read_moment(cell, 1) for cell in cells] == [moment.timestamp()] * len(cells)
    assert read_moment(f"{moment:%d/%b/%Y:%H:%M:%S} -0330", 1) == moment.timestamp() + 3.5 * 3600


def test_day_and_month_are_told_apart_by_any_row_or_else_refused():
    text = "date,query\n05/03/2024,keys\n"
    assert "line 2: the date “05/03/2024” may have the day or the month first" in refusal(text)
    assert ("keys", DAY) in Counted(text, dates="day-first").days
    assert ("keys", DAY) in Counted(text + "13/03/2024,x\n").days
    assert ("keys", "2024-05-03") in Counted(text + "03/13/2024,x\n").days
    assert "line 4" in refusal(text + "03/13/2024,x\n13/03/2024,x\n")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("query,count\nkeys,many\n", "line 2: under searches"),
        ("query,count\nkeys,1.234\n", "two ways"),
        ("query,count\nkeys,\n", "blank"),
        ("query,count,empty\nkeys,2,3\n", "more than"),
        ("query,date\n", "no searches"),
        ("who,what\n1,2\n", "no header"),
        ("Mar 5 10:00:00 host app: ann searched keys\n" * 3, "neither a table"),
        (gzip.compress(b"keys\n" * 99)[:-9], "damaged"),
        (b"", "empty"),
    ],
)
def test_a_fault_is_named(text, said):
    assert said in refusal(text)


def test_an_archive_of_several_files_is_one_log():
    parts = {"a.csv": b"query,count\nkeys,2", "b.csv.gz": gzip.compress(b"query,count\nkeys,3\n")}
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as one, tarfile.open(fileobj=tarred, mode="w:gz") as other:
        for name, data in parts.items():
            one.writestr(name, data)
            (member := tarfile.TarInfo(name)).size = len(data)
            other.addfile(member, io.BytesIO(data))
    assert Counted(zipped.getvalue()).searches == Counted(tarred.getvalue()).searches == {"keys": 5}


ROWS = st.tuples(st.sampled_from(["keys", "größe ändern", 'a "b", c']), st.integers(1, 4), st.integers(0, 3))


@settings(max_examples=15)
@given(st.lists(ROWS, min_size=12, max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_streaming_and_spilling_change_no_count(rows, encoding, as_json):
    records = [
        {"search_id": at, "query": query, "date": f"2024-03-0{day}", "position": position or ""}
        for at, (query, day, position) in enumerate(rows)
    ]
    cells = (",".join('"' + str(cell).replace('"', '""') + '"' for cell in record.values()) for record in records)
    text = json.dumps(records, indent=1) if as_json else "\r\n".join([",".join(records[0]), *cells])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "BLOCK", 128)
        patch.setattr(tally, "HELD", 2)
        patch.setattr(joining, "HELD", 15)
        log = Counted(gzip.compress(text.encode(encoding)))
    assert {key: counts[0] for key, counts in log.days.items()} == Counter((q, f"2024-03-0{d}") for q, d, _ in rows)
    assert log.tally.totals["positions"] == sum(position for *_, position in rows)


def test_a_streamed_file_names_the_line_of_a_late_fault(monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK", 256)
    assert "line 61: the JSON is not valid" in refusal(json_lines(*[{"query": "keys"}] * 60) + '{"query": oops}\n')


def test_a_streamed_file_is_read_as_its_start_says_and_counts_what_does_not_fit(monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK", 256)
    plain, accented = "keys\n" * 200, "größe der schlüssel ändern\n" * 40
    for text, encoding in ((accented + plain, "cp1252"), (plain + accented, "utf-8")):
        assert Counted(text.encode(encoding)).searches == {"keys": 200, "größe der schlüssel ändern": 40}
    stray = Counted(accented.encode() + b"caf\xe9\n")
    assert stray.searches == {"größe der schlüssel ändern": 40}
    assert "1 with a garbled query" in stray.notes


def test_the_output_of_uniq_is_counted_but_a_number_in_a_query_is_not():
    assert Counted("    200 login\n     30 404 error\n      2 \n").searches == {"login": 200, "404 error": 30}
    assert Counted("404 error\n500 error\n").searches == {"404 error": 1, "500 error": 1}


def test_a_total_on_top_is_skipped_unless_it_is_a_query():
    assert Counted("query,count\nTotal,30\nlogin,20\nreset,10\n").searches == {"login": 20, "reset": 10}
    assert Counted("query,count\ntotal,25\nlogin,20\nreset,10\n").searches["total"] == 25


def test_a_counted_table_does_not_pass_silently_for_a_row_per_search():
    text = "Search term,How often\n" + "".join(f"query {n},{n + 5}\n" for n in range(5))
    assert "map it to searches" in Counted(text).notes
    assert "map it" not in Counted(text, columns={"How often": "searches"}).notes
    assert "map it" not in Counted(f"{text}query 1,1\n").notes
    assert "Map that one to searches" in refusal("Top queries,Clicks,Impressions,CTR\nlogin,20,200,10%\n")
