from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection
from django.utils import timezone

from judging.api import imports
from tests.api.scripts import Script
from workbench.accounts.models import Receipt, Role
from workbench.accounts.projects import create_project

RUN = {"name": "build", "lists": [{"query": "install cli", "results": [{"doc": "install"}]}]}
FILE = "query,doc\ninstall cli,install"


def builds(project):
    return project.runs.filter(name="build").count()


def test_a_write_sent_again_is_done_once_and_gets_the_first_reply(project, lead):
    assert lead.send("/runs", RUN, key="a") == lead.send("/runs", RUN, key="a")
    assert lead.upload("run", FILE, name="build", key="b") == lead.upload("run", FILE, name="build", key="b")
    assert builds(project) == 2


def test_a_key_used_for_another_body_file_option_or_path_is_refused(project, lead):
    lead.send("/runs", RUN, key="a")
    lead.upload("run", FILE, name="build", key="b")
    refusals = [
        lead.send("/runs", RUN | {"name": "other"}, 422, key="a"),
        lead.send("/pools", RUN, 422, key="a"),
        lead.upload("run", FILE + "\ninstall cli,cli-faq", 422, name="build", key="b"),
        lead.upload("run", FILE, 422, name="other", key="b"),
    ]
    assert {each["error"] for each in refusals} == {"key_reused"} and builds(project) == 2
    assert "255" in lead.send("/runs", RUN, 422, key="x" * 256)["message"]


def test_a_key_is_one_users_and_lasts_a_day(project, lead):
    lead.send("/runs", RUN, key="a")
    Script(project, "sam", Role.LEAD).send("/runs", RUN, key="a")
    Receipt.objects.update(created_at=timezone.now() - timedelta(hours=25))
    lead.send("/runs", RUN, key="a")
    assert (builds(project), Receipt.objects.count()) == (3, 1)


def test_a_crash_after_the_write_takes_it_back_and_frees_the_key(project, lead, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(imports, "Status", None)
        lead.send("/runs", RUN, 500, key="a")
    assert builds(project) == 0
    lead.send("/runs", RUN, key="a")
    assert builds(project) == 1


def test_calls_that_arrive_together_with_one_key_write_once(transactional_db):
    project, together = create_project("p"), Barrier(4)
    lead = Script(project, "lena", Role.LEAD)

    def send(_):
        try:
            together.wait()
            return lead.send("/runs", RUN, key="a")["summary"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(send, range(4)))) == 1
    assert builds(project) == 1
