"""The caller's projects."""

from typing import Any, Literal

from ninja import Field, Query, Schema

from workbench.accounts.models import Member, Role, User
from workbench.accounts.projects import MOST_REVIEWS, ONLY_LEADS, create_project, parse_scale
from workbench.api.bodies import Body
from workbench.api.errors import Problem
from workbench.api.operations import ANY_TOKEN, Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Projects")


class Level(Schema):
    label: str
    description: str


class Project(Schema):
    slug: str = Field(validation_alias="project.slug")
    name: str = Field(validation_alias="project.name")
    role: Literal["reviewer", "editor", "lead"] = Field(validation_alias="get_role_display", description="Yours.")
    rubric: list[Level] = Field(validation_alias="project.rubric", description="One for each grade, from 0 up.")
    guidelines: str = Field(validation_alias="project.guidelines")


class NewProject(Body):
    slug: str = Field(examples=["handbook"])
    name: str = Field("", max_length=100, description="The slug, if left out.")
    scale: str = "0-2"
    reviews: int = Field(1, ge=1, le=MOST_REVIEWS, description="Independent reviews for each item.")


@operations.get("/projects", ANY_TOKEN, Page[Project])
def list_projects(user: User, paging: Query[Paging]) -> Any:
    """List your projects."""
    return page(user.memberships.select_related("project"), paging)


@operations.post("/projects", ANY_TOKEN, {201: Project})
def start_project(user: User, new: NewProject) -> Member:
    """Start a project.

    You must already be a lead in some project, and you lead the new one.
    """
    if not user.may_create_projects:
        raise Problem(403, "forbidden", ONLY_LEADS)
    project = create_project(new.slug, name=new.name, top=parse_scale(new.scale), reviews=new.reviews, lead=user)
    return project.members.get()


@operations.get("", Role.REVIEWER, Project)
def get_project(member: Member) -> Member:
    """Read a project's rubric, and your role in it."""
    return member
