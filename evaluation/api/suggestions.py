"""What models' suggestions say of a comparison, once a random sample has corrected them."""

from datetime import datetime
from typing import Any

from ninja import Field, Schema

from evaluation.api.reports import get_comparison
from evaluation.domain.forecasts import correcting, draws
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations

operations = Operations("Corrected estimates")


class Estimate(Schema):
    value: float
    interval: list[float] = Field(description="95%.")
    reliance: float = Field(description="The weight that the model's scores were given, from 0 to 1.")


class Estimates(Schema):
    baseline: Estimate
    candidate: Estimate
    difference: Estimate


class ModelFigures(Schema):
    model: str
    items: int = Field(description="In the two windows.")
    ungraded: int = Field(description="How many of them the model has no grade for.")
    covered: bool = Field(description="Whether it has graded enough of them.")
    model_only: dict[str, float] | None = Field(description="`baseline`, `candidate` and `difference`, uncorrected.")
    corrected: Estimates | None


class Draw(Schema):
    size: int
    by: str
    created_at: datetime


class Sample(Schema):
    seed: int
    draws: list[Draw] = Field(description="The first, and each enlargement.")
    tasks: list[str]
    items: int = Field(description="In these tasks' two windows.")
    waiting: int = Field(description="How many of them are unjudged, stale or partial.")
    disputed: int


class Corrected(Schema):
    headline: str
    weighting: str
    policy: int
    revision: int
    tasks: int = Field(description="How many the headline counts.")
    sealed: int = Field(description="Holdout tasks, which are in no figure.")
    sample: Sample | None
    missing: list[str] = Field(description="What stands in the way of every model's estimate.")
    sample_only: Estimates | None
    models: list[ModelFigures]


class NewSample(Body):
    size: int = Field(description="How many tasks in all.")
    seed: int | None = Field(None, description="For the first draw. The default is a random one.")


@operations.get("/comparisons/{int:comparison_id}/corrected", Role.LEAD, Corrected)
def get_corrected(member: Member, comparison_id: int) -> dict[str, Any]:
    """Estimate the headline from each model's grades, corrected by the random sample.

    It is what `workbench estimate --json` prints, and is not a verdict.
    """
    return correcting.corrected(get_comparison(member, comparison_id))


@operations.post("/comparisons/{int:comparison_id}/sample", Role.LEAD, Corrected)
def draw_sample(member: Member, comparison_id: int, sample: NewSample) -> dict[str, Any]:
    """Draw a random sample of tasks for people to judge, or enlarge it.

    It cannot be cut or drawn again.
    """
    comparison = get_comparison(member, comparison_id)
    draws.draw_sample(comparison, sample.size, by=member.user.username, seed=sample.seed)
    return correcting.corrected(comparison)
