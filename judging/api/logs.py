"""Logs of searches and clicks."""

from datetime import date, datetime
from typing import Any, Literal

from ninja import Field, File, Form, Query, Schema, Status, UploadedFile

from judging.api.imports import IMPORTED, Options, text_option, upload
from judging.domain.imports.logs import listed_logs
from workbench.accounts.models import Member, Role
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Logs")


class LogOptions(Options):
    dates: Literal["", "day-first", "month-first"] = Field("", description="For dates such as 01/02/2024.")
    day: str = text_option("The day of rows that have no date, as in 2024-01-31.")
    first_position: int | None = Field(None, ge=0, le=1, description="Of the top result. Found, if left out.")
    only_empty: bool = Field(False, description="The table lists only searches that found nothing.")
    parameter: str = text_option("In an access log: the parameter that holds the query. Found, if left out.")
    path: str = text_option("In an access log: how the search page's path starts. Found, if left out.")
    keep_bots: bool = Field(False, description="In an access log: count crawlers and scripts too.")
    click_actions: str = text_option("In UBI: the actions that are clicks on a result, separated by commas.")


class Log(Schema):
    id: int
    import_id: int = Field(validation_alias="source_id", description="Withdraw that import to take the log out.")
    file_name: str = Field(validation_alias="source.file_name")
    created_at: datetime = Field(validation_alias="source.created_at")
    format: str
    searches: float
    queries: int = Field(description="Distinct spellings.")
    first_day: date | None
    last_day: date | None
    only_empty: bool = Field(description="It lists only searches that found nothing, and gives no volumes or rates.")
    counted: float = Field(description="Searches of which it is known whether they found anything.")
    tracked: float = Field(description="Searches of which it is known whether they led to a click.")
    zero_result_rate: float | None = Field(description="Among `counted`.")
    click_rate: float | None = Field(description="Among `tracked`.")
    click_position: float | None = Field(description="The mean position of a search's highest click, from 1.")


@operations.post("/imports/log", Role.LEAD, IMPORTED)
def import_log(member: Member, file: File[UploadedFile], options: Form[LogOptions]) -> Status:
    """Count the searches and clicks in a log.

    It may be a table, a list of queries, a web server's access log, OpenSearch UBI or an Algolia export.
    """
    return upload(member, "log", file, options, dry=options.dry_run)


@operations.get("/logs", Role.LEAD, Page[Log])
def list_logs(member: Member, paging: Query[Paging]) -> Any:
    """List the logs, with what each holds."""
    return page(listed_logs(member.project), paging)
