"""The quick ways of digesting and storing give what the plain ways would."""

import hashlib
import json
import sys

import pytest
from django.db import IntegrityError, transaction
from hypothesis import given
from hypothesis import strategies as st

from judging.domain.content.texts import SPACES, single_spaced
from judging.domain.snapshots.freezing import prepare, with_page_digests
from judging.formats.records import DocumentRecord
from judging.models import Destination
from workbench import bulk
from workbench.accounts.models import Project
from workbench.accounts.projects import create_project
from workbench.rows import plain

TEXTS = st.text(st.sampled_from(f'   {SPACES}a"\\é\u200b😀')) | st.text(" \t\n\x1fa")


def test_every_kind_of_space_is_known():
    assert {*SPACES, " "} == set(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))


@given(TEXTS)
def test_spaces_are_folded_as_by_splitting(text):
    assert single_spaced(text) == " ".join(text.split())


@given(TEXTS, TEXTS, TEXTS, st.dictionaries(TEXTS, TEXTS.filter(bool), max_size=3))
def test_digests_keep_their_definition(doc, title, text, fields):
    def digest(details, body):
        return hashlib.blake2b((json.dumps(details) + body).encode(), digest_size=16).hexdigest()

    (made,) = with_page_digests(prepare(Project(), [DocumentRecord(1, doc, "", title, text, "", fields)]))
    pairs = sorted(fields.items())
    assert made.digest == digest([doc, "", title, made.own_title, pairs], f"text {text}")
    assert made.page_digest == digest([made.own_title, [] if text else pairs], " ".join(text.split()))


def destinations(project, docs):
    return [plain(Destination)(project_id=project.pk, doc=f"é\t\\N {doc}", by_address=bool(doc % 2)) for doc in docs]


@pytest.mark.django_db
@pytest.mark.parametrize("many", [1, 49, 67, 500, 1067])
def test_rows_are_stored_under_numbers_that_were_never_used(many):
    project = create_project("p")
    deleted = Destination.objects.create(project=project, doc="deleted").pk
    Destination.objects.all().delete()
    bulk.insert(new := destinations(project, range(many)), numbered=True)
    stored = Destination.objects.order_by("pk").values_list("pk", "doc", "by_address")
    assert list(stored) == [(each.pk, each.doc, each.by_address) for each in new]
    assert deleted < new[0].pk <= new[-1].pk < Destination.objects.create(project=project, doc="next").pk


@pytest.mark.django_db
def test_a_row_that_breaks_a_constraint_leaves_none_stored():
    project = create_project("p")
    with pytest.raises(IntegrityError), transaction.atomic():
        bulk.insert(destinations(project, [*range(30), *range(30)]))
    assert not Destination.objects.exists()
