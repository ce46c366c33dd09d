"""Calling the API as a member of a project. The grades in these tests are model-written."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.data import CASES
from tests.projects import person
from tests.routes import with_token
from workbench.accounts.models import Role

GRADES = (CASES / "better-average" / "judgments.csv").read_text()
PAIR = {"baseline": "old", "candidate": "new"}


class Script:
    def __init__(self, project, name, role=Role.REVIEWER):
        self.reviewer = person(project, name, role)
        self.user, self.root = self.reviewer.member.user, f"/api/v1/projects/{project.slug}"
        self.client = with_token(self.user)

    def get(self, path, status=200, **query):
        return _checked(self.client.get(self.root + path, query), status)

    def send(self, path, body=None, status=200, method="post", key=None):
        send = getattr(self.client, method)
        return _checked(send(self.root + path, body or {}, "application/json", headers=_keyed(key)), status)

    def upload(self, kind, text, status=200, key=None, **options):
        form = {"file": SimpleUploadedFile(f"{kind}.csv", text.encode()), **options}
        return _checked(self.client.post(f"{self.root}/imports/{kind}", form, headers=_keyed(key)), status)

    def all_of(self, path, **query):
        found, cursor = [], ""
        while cursor is not None:
            page = self.get(path, cursor=cursor, **query)
            found, cursor = found + page["results"], page["next"]
        return found


def _keyed(key):
    return {} if key is None else {"Idempotency-Key": key}


def _checked(response, status):
    assert response.status_code == status, response.text
    return response.json()
