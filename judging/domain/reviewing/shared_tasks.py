"""A project's tasks for pages that only read them. A pack never changes, so a process loads each one once."""

from functools import lru_cache

from judging.models import Task
from workbench.accounts.models import Project


def pack_version(project: Project) -> object:
    """A pack's number alone would not do: a dry run takes one and gives it back."""
    return project.packs.values_list("pk", "created_at").last()


def shared_tasks(project: Project) -> tuple[Task, ...]:
    """Every task by ID, the retired ones too. They are shared between requests, and must not be changed or saved."""
    return _loaded(project.pk, pack_version(project))


@lru_cache(maxsize=2)
def _loaded(project: int, version: object) -> tuple[Task, ...]:
    return tuple(Task.objects.filter(project=project).order_by("id").defer("excluded"))
