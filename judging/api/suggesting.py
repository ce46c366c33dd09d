"""The endpoint that suggests grades, and asking it."""

from typing import Any

from ninja import Field, Query, Schema

from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.suggestions import endpoints, suggesting
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.jobs import Job
from workbench.api.operations import Operations

operations = Operations("Asking a model")
LIMIT_HELP, AGAIN_HELP = "Items at most. All, if left out.", "Also those whose answer was unusable before."


class Endpoint(Schema):
    url: str
    model: str
    cap: int
    page_characters: int
    answer_tokens: int
    at_once: int
    timeout: float
    structured: bool
    reasoning: bool
    has_key: bool
    spent: int = Field(description="Tokens counted against the cap.")


class ModelSettings(Schema):
    endpoint: Endpoint | None = Field(description="Null while it is off.")
    suggestions: dict[str, int] = Field(description="For each model, how many items have its suggestion.")


class EndpointChanges(Body):
    url: str | None = Field(None, description="The base URL, to which `/chat/completions` is added.")
    model: str | None = None
    key: str | None = Field(None, description="It is never sent back. Empty to forget it.")
    cap: int | None = Field(None, description="Tokens that the project may ever spend.")
    page_characters: int | None = None
    answer_tokens: int | None = None
    at_once: int | None = None
    timeout: float | None = None
    structured: bool | None = None
    reasoning: bool | None = Field(None, description="Send `max_completion_tokens`, and no temperature.")


class TriedItem(Schema):
    task: str
    destination: str
    grade: int | None = Field(description="The model's. Null unless people have settled the item.")
    reason: str
    tokens: int
    seconds: float
    cached: bool


class ItemsToEstimate(Schema):
    limit: int | None = Field(None, ge=1, le=10**9, description=LIMIT_HELP)
    again: bool = Field(False, description=AGAIN_HELP)


class ItemsToAsk(Body):
    limit: int | None = Field(None, ge=1, le=10**9, description=LIMIT_HELP)
    again: bool = Field(False, description=AGAIN_HELP)


class TokenEstimate(Schema):
    items: int
    requests: int = Field(description="The other items are cached, or read the same as another.")
    tokens: int = Field(description="By rule of thumb.")
    most_tokens: int
    tokens_left: int
    scaled: bool = Field(description="There are many items, so the first ones stand for all.")


class ModelName(Body):
    model: str


@operations.get("/model", Role.LEAD, ModelSettings)
def get_model(member: Member) -> Any:
    """Read the endpoint's settings and what has been spent."""
    endpoint = endpoints.endpoint_of(member.project)
    return {"endpoint": endpoint and endpoints.described(endpoint), "suggestions": suggesting.models_of(member.project)}


@operations.patch("/model", Role.LEAD, ModelSettings)
def set_model(member: Member, changes: EndpointChanges) -> Any:
    """Name the endpoint, or change some of its settings.

    At first it needs `url` and `model`. A change of host forgets the key, unless one is given.
    """
    endpoints.configure(member.project, changes.model_dump(exclude={"key"}, exclude_none=True), changes.key)
    return get_model(member)


@operations.delete("/model", Role.LEAD, ModelSettings)
def turn_model_off(member: Member) -> Any:
    """Forget the endpoint and its key."""
    endpoints.turn_off(member.project)
    return get_model(member)


# A kept reply would need a transaction around the call, and the tokens must be counted before it.
@operations.post("/model/try", Role.LEAD, TriedItem, afresh=True)
def try_model(member: Member) -> endpoints.Tried:
    """Ask about one item.

    It counts towards the cap, and leaves no suggestion.
    """
    return endpoints.try_one(member.project, reviewer_of(member))


@operations.get("/model/estimate", Role.LEAD, TokenEstimate)
def estimate_suggestions(member: Member, items: Query[ItemsToEstimate]) -> suggesting.Estimate:
    """Count the items and tokens that asking would take."""
    if not endpoints.endpoint_of(member.project):
        return suggesting.Estimate(0, 0, 0, 0, 0)
    return suggesting.estimate(member.project, items.limit, again=items.again)


@operations.post("/model/suggest", Role.LEAD, {202: Job})
def start_suggesting(member: Member, items: ItemsToAsk) -> Any:
    """Ask for suggestions, as a job.

    Task and page text are sent to the endpoint.
    """
    return suggesting.start(member.project, items.limit, again=items.again, by=member.user.username)


@operations.post("/model/withdraw", Role.LEAD, ModelSettings)
def withdraw_suggestions(member: Member, name: ModelName) -> Any:
    """Take back a model's suggestions, asked for or imported."""
    suggesting.withdraw(member.project, name.model)
    return get_model(member)
