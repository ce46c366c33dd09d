from typing import ClassVar

from django.db import models
from django.db.models import Q

from judging.models.imported import Import, Standing
from judging.models.item import Item
from judging.models.permanent import Permanent
from workbench.accounts.models import Member, Project

CODES = {
    "version": "Wrong version",
    "permissions": "Needs other permissions",
    "step": "Missing step",
    "section": "Wrong section",
}


class Reviewer(models.Model):
    """A name that judgments and rulings are made under. It needs no account, and outlives a membership."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reviewers")
    name = models.TextField()
    folded_name = models.TextField()
    member = models.OneToOneField(Member, models.SET_NULL, null=True, related_name="reviewer")
    # Their judgments are kept but count for nothing. Their risk flags stand until an editor clears them.
    set_aside = models.BooleanField(default=False)
    # When either is given, they are offered only the tasks that match.
    groups = models.JSONField(default=list)
    locales = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "folded_name"], name="one_reviewer_per_name")]

    def is_assigned(self, groups: list[str], locale: str) -> bool:
        """Whether a task with these groups and this locale is for them. One with no locale is for every locale."""
        in_group = not self.groups or bool(set(groups) & set(self.groups))
        return in_group and (not self.locales or not locale or locale in self.locales)


class Judgment(Permanent):
    """All that a reviewer said of an item at one time. With no grade it is "can't tell", a bare flag or an undo."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="judgments")
    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="judgments", db_index=False)
    grade = models.PositiveSmallIntegerField(null=True)
    # The reviewer's last grade before they could know anyone else's. Only this counts as a review.
    blind_grade = models.PositiveSmallIntegerField(null=True)
    unsure = models.BooleanField(default=False)
    risk = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    codes = models.CharField(max_length=100, blank=True)  # Keys of CODES, with spaces between.
    seconds = models.FloatField(null=True)
    # Chosen by the browser, so that a save that is sent twice is stored once.
    token = models.CharField(max_length=40, blank=True)
    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+", db_index=False)
    # False once a correction supersedes it: the one thing about a judgment that changes.
    current = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reviewer", "item"], condition=Q(current=True), name="one_say_each"),
            models.UniqueConstraint(fields=["reviewer", "item", "token"], condition=~Q(token=""), name="saved_once"),
            models.CheckConstraint(condition=Q(unsure=False) | Q(grade=None), name="unsure_is_no_grade"),
        ]
        # It holds all that a reviewer's history and the agreement count, so that neither reads the table.
        indexes = [
            models.Index(
                fields=["reviewer", "id", "item", "grade", "blind_grade", "unsure", "risk", "current"],
                condition=Q(current=True),
                name="judgments_by_reviewer",
            )
        ]

    @property
    def code_labels(self) -> list[str]:
        return [CODES[code] for code in self.codes.split()]

    @property
    def full_reason(self) -> str:
        return "; ".join(filter(None, [*self.code_labels, self.reason]))

    @property
    def answers(self) -> bool:
        """Whether the reviewer is done with the item."""
        return self.grade is not None or self.unsure


class Ruling(Permanent):
    """What an editor decided about an item."""

    class Kind(models.TextChoices):
        RULING = "ruling", "ruled"
        INTERPRETATIONS = "interpretations", "recorded the interpretations"
        REVIEW = "review", "asked for another review"
        SPLIT = "split", "split the task"

    item = models.ForeignKey(Item, models.CASCADE, related_name="rulings")
    editor = models.ForeignKey(Reviewer, models.CASCADE, related_name="rulings")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.RULING.value)
    grade = models.PositiveSmallIntegerField(null=True)  # Null leaves the grade as it is.
    risk = models.BooleanField(null=True)  # True flags, False clears every flag so far, null leaves them.
    reason = models.TextField()
    # One {"reading", "grade", "scored"} for each way of understanding the task.
    interpretations = models.JSONField(default=list)
    # When asking for another review: how many the item needs in all.
    reviews = models.PositiveSmallIntegerField(default=0)
    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+", db_index=False)
    withdrawn = models.BooleanField(default=False)

    objects: ClassVar[models.Manager["Ruling"]] = Standing()

    class Meta:
        constraints = [models.CheckConstraint(condition=~Q(reason=""), name="rulings_have_reasons")]

    @property
    def full_reason(self) -> str:
        return self.reason
