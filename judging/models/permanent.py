"""Rows that are history."""

from typing import Any, NoReturn

from django.db import models
from django.utils import timezone


class Permanent(models.Model):
    """Written once, and gone only with its project."""

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"a {self._meta.verbose_name} cannot be changed")
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError(f"a {self._meta.verbose_name} cannot be deleted")
