import json

import pytest
from django.db import connection
from django.db.models.signals import post_init

from judging.domain.captures import rankers
from judging.domain.configuring import configure
from tests import world as worlds
from tests.auditing.tables import contents
from tests.projects import load_case, person, put
from tests.routes import with_token
from workbench.accounts import deleting
from workbench.accounts.archiving import archive
from workbench.accounts.models import Deletion, Project, Role, User
from workbench.accounts.projects import create_project, project_named
from workbench.errors import Refused


def test_every_row_goes_with_none_loaded_and_another_project_keeps_all_of_its_own(transactional_db, monkeypatch):
    def index_names():
        with connection.cursor() as cursor:
            return set(connection.introspection.get_constraints(cursor, "judging_item"))

    monkeypatch.setattr(deleting, "INDEX_FROM", 0)
    person(load_case("better-average", judged=True), "lena", Role.LEAD)
    before, indexes, loaded = contents(), index_names(), set()
    project = worlds.build().project
    put(project, "log", "query,count\nrotate secret,5")
    added = sum(map(len, contents().values())) - sum(map(len, before.values()))

    def note_loaded(sender, **details):
        loaded.add(sender)

    post_init.connect(note_loaded)
    deletion = deleting.delete_project(project, "world")
    post_init.disconnect(note_loaded)
    assert contents() == before and sum(deletion.rows.values()) == added
    assert loaded == {Project, Deletion} and index_names() == indexes
    assert User.objects.filter(username="the-lead").exists()
    with pytest.raises(Refused, match="has been deleted"):
        configure(project, reviews=2)


def test_a_failure_on_the_way_deletes_nothing(world, monkeypatch):
    before = contents()
    monkeypatch.setattr(Deletion, "save", lambda *given, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        deleting.delete_project(world.project, "world")
    assert contents() == before


@pytest.mark.django_db
def test_each_way_in_needs_the_slug_and_leaves_a_record(signed_in, workbench):
    lead, *_ = [person(create_project(slug), "lena", Role.LEAD) for slug in ("page", "api", "command")]
    client, script = signed_in(lead), with_token(lead.member.user)
    archive(project_named("page"))
    assert "/p/page/data/export/judgments.csv" in client.get("/p/page/settings/delete/").text
    for wrong in ("PAGE", "yes", "other"):
        assert "Nothing was deleted" in client.post("/p/page/settings/delete/", {"confirm": wrong}).text
        assert script.delete(f"/api/v1/projects/api?confirm={wrong}").status_code == 400
        assert "Nothing was deleted" in workbench("project", "delete", "command", "--confirm", wrong, status=2).err
    assert script.delete("/api/v1/projects/api").status_code == 400
    assert "--confirm command" in workbench("project", "delete", "command", stdin="command\n", status=2).err
    assert Project.objects.count() == 3

    assert "Deleted project" in client.post("/p/page/settings/delete/", {"confirm": "page"}, follow=True).text
    assert script.delete("/api/v1/projects/api?confirm=api").json()["by"] == "lena"
    workbench("project", "delete", "command", "--confirm", "command")
    records = map(json.loads, workbench("audit", "--deleted", "--json").out.splitlines())
    assert [(each["slug"], each["by"]) for each in records] == [
        ("page", "lena"),
        ("api", "lena"),
        ("command", "command line"),
    ]
    assert not Project.objects.exists() and not create_project("page").members.exists()


def test_search_indexes_go_unless_another_project_uses_them(transactional_db, settings, tmp_path):
    settings.HOME, engines = tmp_path, ["sqlite-fts5", *["postgresql"] * (connection.vendor == "postgresql")]

    def indexes():
        found = {file.name for file in tmp_path.rglob("*.sqlite3")}
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'workbench_search'")
                found |= {name for (name,) in cursor.fetchall()} - {"kept"}
        return found

    def searched(slug, wording):
        project = create_project(slug)
        put(project, "corpus", worlds.corpus(wording))
        for engine in engines:
            put(project, "ranker", f'name = "{engine}"\nengine = "{engine}"')
            assert rankers.preview(project.rankers.get(name=engine), "page", {}).results
        return project

    earlier = indexes()
    staying, twin = searched("staying", "shared"), searched("twin", "shared")
    shared, private = indexes() - earlier, searched("private", "secret")
    assert len(shared) == len(engines) and len(indexes() - earlier) == 2 * len(engines)
    for project, left in ((private, shared), (twin, shared), (staying, set())):
        deleting.delete_project(project, project.slug)
        assert indexes() == left
