"""Pools, and how far the judging has come."""

from datetime import datetime
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging import models
from judging.domain.results.runs import find_run
from judging.domain.reviewing import pooling
from judging.domain.status import blank_cards, status
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Pools")
MOST_RUNS = 200


class ModelAgreement(Schema):
    model: str
    items: int = Field(description="Graded by the model and by people, and not disputed. With none, figures are null.")
    exact: float | None = Field(description="The share with the same grade.")
    kappa: float | None
    kappa_linear: float | None
    kappa_quadratic: float | None
    kappa_binary: float | None = Field(description="On whether the grade is at least `acceptable`.")
    acceptable: int
    alpha: float | None = Field(description="Krippendorff's, ordinal.")
    leaning: float | None = Field(description="The model's grade less people's, on average.")
    leans: Literal["high", "low"] | None
    confusion: list[list[int]] = Field(description="A row for each of people's grades, a column for the model's.")
    weight: float = Field(description="How far editors should heed it, from 0 to 1.")
    least_gap: int | None = Field(description="The difference in grade that puts an item in the `doubted` queue.")


class Standing(Schema):
    documents: int
    tasks: int
    queries: int
    judgments: int
    items: dict[str, int] = Field(description="The `total`, and the number in each state.")
    agreement: dict[str, float | None] = Field(description="Krippendorff's `alpha`, ordinal.")
    models: list[ModelAgreement] = Field(description="How far each model's suggestions agree with people.")
    revision: int


class Pool(Schema):
    id: int
    baseline: str = Field(validation_alias="baseline.reference")
    runs: list[str]
    depth: int
    is_open: bool
    created_at: datetime

    @staticmethod
    def resolve_runs(pool: models.Pool) -> list[str]:
        return [run.reference for run in pool.runs.all()]


class Pooled(Schema):
    pool: Pool
    new_items: int
    notes: list[str]


class NewPool(Body):
    runs: list[str] = Field(min_length=1, max_length=MOST_RUNS, description="Their names. The first is the baseline.")
    depth: int = Field(10, ge=1, le=pooling.DEEPEST)


class PoolChange(Body):
    is_open: bool


@operations.get("/status", Role.EDITOR, Standing)
def get_status(member: Member) -> dict[str, Any]:
    """Count the project's documents, tasks, judgments and items, and measure agreement."""
    return status(member.project)


@operations.get("/pools", Role.LEAD, Page[Pool])
def list_pools(member: Member, paging: Query[Paging]) -> Any:
    """List the pools."""
    return page(member.project.pools.select_related("baseline").prefetch_related("runs"), paging)


@operations.post("/pools", Role.LEAD, Pooled)
def open_pool(member: Member, new: NewPool) -> dict[str, Any]:
    """Pool runs for judging."""
    project = member.project
    pool, new_items = pooling.open_pool(project, [find_run(project, name) for name in new.runs], new.depth)
    return {"pool": pool, "new_items": new_items, "notes": list(filter(None, [blank_cards(project)]))}


@operations.get("/pools/{int:pool_id}", Role.LEAD, Pool)
def get_pool(member: Member, pool_id: int) -> models.Pool:
    """Read a pool."""
    return get_object_or_404(member.project.pools, pk=pool_id)


@operations.patch("/pools/{int:pool_id}", Role.LEAD, Pool)
def change_pool(member: Member, pool_id: int, change: PoolChange) -> models.Pool:
    """Close a pool, or open it again.

    Its grades stay.
    """
    pooling.set_open(pool := get_pool(member, pool_id), change.is_open)
    return pool
