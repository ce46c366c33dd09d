"""Lists come a page at a time, in the order of a unique column, so that a new row neither repeats nor hides another."""

from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from ninja import Field, Schema

from workbench.api.errors import Problem

T = TypeVar("T")
USUAL, MOST = 100, 500


class Paging(Schema):
    limit: int = Field(USUAL, ge=1, le=MOST, description="How many results at most.")
    cursor: str = Field("", pattern=r"^[0-9a-f]{0,18}$", description="The `next` of the page before.")


class Page(Schema, Generic[T]):
    results: list[T]
    next: str | None = Field(description="The `cursor` for the next page, or null on the last.")


def page(rows: QuerySet, paging: Paging, by: str = "id") -> dict[str, Any]:
    try:
        rest = rows.filter(**{f"{by}__gt": paging.cursor}) if paging.cursor else rows
    except ValueError:
        raise Problem(422, "invalid", "This cursor is not from this list. Pass `next` as it came.") from None
    found = list(rest.order_by(by)[: paging.limit + 1])
    results = found[: paging.limit]
    return {"results": results, "next": str(getattr(results[-1], by)) if len(found) > len(results) else None}
