import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.domain.imports import previews
from judging.models import Judgment, State
from tests.pages.forms import fields_of, html
from tests.projects import item_of, load_case, person
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.jobs import running


class Lead:
    """Goes through the upload flow, doing any job that it starts."""

    def __init__(self, client, project):
        self.client, self.project = client, project

    def upload(self, text, kind=""):
        file = SimpleUploadedFile("sheet.csv", text.encode())
        return self._after(
            self.client.post(f"/p/case/data/import/{kind}{'/' * bool(kind)}", {"file": file}, follow=True)
        )

    def press(self, button, **fields):
        return self._after(
            self.client.post(self.url, fields_of(self.page, "main form") | fields | {"do": button}, follow=True)
        )

    def _after(self, page):
        if job := self.project.jobs.filter(state="waiting").first():
            running.run(job.pk)
            page = self.client.get(f"/p/case/jobs/{job.pk}/", follow=True)
        self.page, self.url = page, page.request["PATH_INFO"]
        return " ".join(node.text() for node in html(page).css(".notice"))


@pytest.fixture(params=["small", "large"])
def lead(request, db, signed_in, monkeypatch):
    monkeypatch.setattr(previews, "LARGE", 10 if request.param == "large" else previews.LARGE)
    project = load_case("anchors", judged=True)
    return Lead(signed_in(person(project, "lead", Role.LEAD)), project)


def test_a_preview_says_what_would_change_and_stores_nothing_until_the_import(lead):
    told = lead.upload(
        "task,doc,anchor,grade,reviewer\ne401,errors,e500,1,first\ne401,errors,e401,2,first\nrotate,errors,,,first"
    )
    assert all(each in told for each in ("1 judgment, superseding 1", "Already there: 1", "Left unjudged: 1 row"))
    assert item_of(lead.project, "e401", "errors#e500").grade == 0
    assert "adds 1 judgment" in lead.press("import")
    assert (item_of(lead.project, "e401", "errors#e500").grade, lead.project.uploads.count()) == (1, 0)


def test_unknown_columns_and_grades_are_mapped_on_the_preview(lead):
    assert "Choose that" in lead.upload("Wanted;Thing;Stars\nE401;delete;0,5\nE401;secrets;five")
    lead.press("preview", kind="judgments")
    assert "'0,5' is not on this project's scale" in lead.press(
        "import", column0="query", column1="doc", column2="grade"
    )
    assert "adds 2 judgments" in lead.press("import", value0="0", value1="2")
    assert Judgment.objects.count() == 7  # Choices that were never previewed are shown first.
    lead.press("import")
    assert [item_of(lead.project, "e401", doc).grade for doc in ("delete", "secrets")] == [0, 2]


def test_a_pack_that_changes_graded_conditions_asks_first(lead):
    assert "1 graded task" in lead.upload("task,query,acceptance\nrotate,change webhook secret,Stricter.", "pack")
    lead.press("import", grades="regrade")
    assert item_of(lead.project, "rotate", "glossary").state == State.STALE


def test_a_bad_file_names_its_line_and_can_be_discarded(lead):
    assert "sheet.csv, line 3" in lead.upload("task,doc,grade\ne401,delete,1\nnone,delete,1", "judgments")
    assert "line 3" in lead.press("import")
    lead.press("discard")
    assert (Judgment.objects.count(), lead.project.uploads.count()) == (7, 0)


@pytest.mark.django_db
def test_pasted_queries_become_tasks_and_no_other_project_can_open_the_upload(signed_in):
    project, other = create_project("case"), create_project("other")
    client = signed_in(person(project, "lead", Role.LEAD))
    url = client.post("/p/case/data/import/", {"text": "café hours\r\nred shoes, size 9"})["Location"]
    outsider = signed_in(person(other, "outsider", Role.LEAD))
    assert outsider.post(url.replace("/case/", "/other/"), {"do": "discard"})["Location"] == "/p/other/data/"
    client.post(url, fields_of(client.get(url), "main form") | {"do": "import"})
    assert [task.queries for task in project.tasks.order_by("id")] == [["café hours"], ["red shoes, size 9"]]
