from typing import ClassVar

from django.db import models

from judging.models.imported import Import, Standing
from judging.models.item import Item
from judging.models.permanent import Permanent


class Suggestion(Permanent):
    """A model's grade. It is never a review, and a model's last one for an item is the one that counts."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="suggestions")
    model = models.CharField(max_length=200)
    grade = models.PositiveSmallIntegerField()
    reason = models.TextField(blank=True)
    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+", db_index=False)
    withdrawn = models.BooleanField(default=False)

    objects: ClassVar[models.Manager["Suggestion"]] = Standing()
