"""Snapshots and their documents."""

from datetime import datetime
from typing import Any

from django.db.models import F
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging import models
from workbench.accounts.models import Member, Role
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Snapshots")


class Snapshot(Schema):
    id: int
    name: str
    digest: str
    documents: int = Field(validation_alias="size")
    created_at: datetime


class Entry(Schema):
    id: int = Field(description="Of this version of the document.")
    doc: str = Field(description="The document's own ID.")
    url: str
    title: str


class Document(Entry):
    fields: dict[str, str]
    text: str


@operations.get("/snapshots", Role.LEAD, Page[Snapshot])
def list_snapshots(member: Member, paging: Query[Paging]) -> Any:
    """List the snapshots.

    Importing a corpus makes one.
    """
    return page(member.project.snapshots.all(), paging)


@operations.get("/snapshots/{int:snapshot_id}", Role.LEAD, Snapshot)
def get_snapshot(member: Member, snapshot_id: int) -> models.Snapshot:
    """Read a snapshot's name, size and digest."""
    return get_object_or_404(member.project.snapshots, pk=snapshot_id)


@operations.get("/snapshots/{int:snapshot_id}/documents", Role.LEAD, Page[Entry])
def list_documents(member: Member, snapshot_id: int, paging: Query[Paging]) -> Any:
    """List a snapshot's documents."""
    # As a sum, the snapshot cannot tempt the database to its index, after which every page would sort all of it.
    entries = models.Entry.objects.alias(of=F("snapshot") + 0).filter(of=get_snapshot(member, snapshot_id).pk)
    found = page(entries, paging, by="document_id")
    documents = models.Document.objects.filter(pk__in=[entry.document_id for entry in found["results"]])
    return found | {"results": list(documents.order_by("id").only(*Entry.model_fields))}


@operations.get("/documents/{int:document_id}", Role.LEAD, Document)
def get_document(member: Member, document_id: int) -> models.Document:
    """Read a frozen document."""
    return get_object_or_404(member.project.document_set, pk=document_id)
