import csv
import io

import openpyxl
import pytest
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from judging.domain.exports.exporting import EXPORTS
from judging.domain.reviewing.queue import expose
from tests import world as worlds
from tests.exchange.files import given, said, take
from tests.importing.sites import corpus, small_project, states
from tests.projects import item_of, person, put
from workbench.accounts.projects import create_project
from workbench.errors import BadFile

pytestmark = pytest.mark.django_db


def sheet(project, **options):
    return list(csv.DictReader(io.StringIO(given(project, "sheet", **options).decode())))


def saved(rows, without=""):
    file = io.StringIO()
    writer = csv.DictWriter(file, [name for name in rows[0] if name != without], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def test_a_sheet_shows_what_a_card_does_and_nothing_that_a_reviewer_may_not_know():
    project = worlds.build().project
    rows = sheet(project)
    row = next(row for row in rows if (row["task"], row["doc"]) == ("rotate", "g"))
    assert (row["acceptance"], row["reader"]) == ("Can replace the secret.", "role: admin\nlocale: en")
    assert (row["text"], row["link"]) == ("Part Page g in plain words.", "https://docs.example.org/g#part")
    assert row["rubric"].startswith("2 = Answers it") and "sealed" in {row["task"] for row in rows}
    assert not any(row["grade"] or row["risk"] or row["reason"] for row in rows)
    assert not any(word in saved(rows) for word in (*worlds.RUNS, "holdout", "rank", "colleague", "vendor"))


def test_a_sheet_is_shuffled_and_leaves_out_what_its_reviewer_has_answered():
    project = small_project("", pooled=[f"d{number:02}" for number in range(10)], reviews=2)
    take(project, "judgments", "task,doc,grade\nt,d00,1\n", reviewer="Ann")
    assert len({tuple(row["doc"] for row in sheet(project)) for _ in range(3)}) > 1
    rows = sheet(project, reviewer="ann")
    assert sorted(row["doc"] for row in rows) == [f"d{number:02}" for number in range(1, 10)]
    assert len(sheet(project, limit=4)) == 4


def test_a_sheet_leaves_out_an_item_whose_grades_its_reviewer_has_seen():
    project = small_project()
    expose(person(project, "eve"), [item_of(project, "t", "a").pk])
    assert [row["doc"] for row in sheet(project, reviewer="eve")] == ["b"]


def test_a_workbook_comes_back_by_its_keys_though_its_ids_were_rewritten():
    project = small_project(pooled="abc")
    book = openpyxl.load_workbook(io.BytesIO(given(project, "sheet", "xlsx", reviewer="Ann")))
    header, *rows = book.active.rows
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for name, value in {"a": {"grade": 2}, "b": {"cant_tell": "x"}, "c": {}}[cells["doc"].value].items():
            cells[name].value = value
        cells["doc"].value = 7
    book.save(file := io.BytesIO())
    take(project, "judgments", file.getvalue())
    assert said(project, "unsure") == {("a", "Ann", 2, False), ("b", "Ann", None, True)}


@pytest.mark.parametrize("change", ["content", "condition"])
def test_a_row_is_not_taken_for_content_or_a_condition_that_came_later(change):
    project = small_project()
    filled = saved([row | {"grade": 2} for row in sheet(project)])
    if change == "content":
        put(project, "corpus", corpus(a="Changed", b="Beta"))
    else:
        put(project, "pack", "task,query,acceptance\nt,reset key,Something else.\n")
    assert "have changed for" in " ".join(take(project, "judgments", filled).notes)
    assert states(project) == {"a": ("stale", None), "b": ("settled", 2) if change == "content" else ("stale", None)}


def test_a_sheet_without_its_keys_or_from_another_project_is_refused():
    project = small_project()
    rows = [row | {"grade": 2} for row in sheet(project)]
    with pytest.raises(BadFile, match="lost its sheet_key column"):
        take(project, "judgments", saved(rows, without="sheet_key"))
    with pytest.raises(BadFile, match="came from this project"):
        take(create_project("other"), "judgments", saved(rows))


def test_every_button_of_the_downloads_page_gives_a_file_or_says_why_not():
    world, client = worlds.build(), Client()
    client.force_login(world.people["lead"].member.user, "django.contrib.auth.backends.ModelBackend")
    buttons = LexborHTMLParser(client.get("/p/world/data/export/").text).css("button[formaction]")
    urls = {button.attributes["formaction"] for button in buttons}
    replies = {url: client.get(url, {"name": worlds.RUNS[0]}, follow=True) for url in urls}
    [refused] = [url for url, reply in replies.items() if not reply.streaming]
    assert len(urls) == len(EXPORTS) and refused.endswith("run.trec") and "has several queries" in replies[refused].text
