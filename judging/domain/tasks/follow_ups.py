"""After a fix, asking someone else for two holdout tasks. Whoever made the fix would write the ones that it passes."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.tasks.logged_queries import owners, spellings_of, volume_of
from judging.domain.tasks.packs import change_pack
from judging.domain.tasks.variants import difference
from judging.formats.records import TaskRecord, fold_query
from judging.models import Task, TaskRequest
from judging.models.task import READER_CONDITIONS
from workbench.accounts.models import Member
from workbench.errors import Refused
from workbench.wording import some

REWORDED, UNTOUCHED = "reworded", "untouched"  # Their groups.


@dataclass(frozen=True)
class Need:
    queries: list[str]
    acceptance: str


def writers_for(asker: Member) -> QuerySet[Member]:
    """Anyone else. A person who works alone can only ask themselves."""
    members = asker.project.members.select_related("user").order_by("user__username")
    return members.exclude(pk=asker.pk) or members


def ask_for_tasks(asker: Member, task: Task, writer: Member, note: str = "") -> Outcome:
    with locked(asker.project):
        if writer not in writers_for(asker):
            raise Refused("Ask another member of this project.")
        defaults = {"by": asker.user.username, "note": note}
        if not task.requests.get_or_create(writer=writer, written_at=None, defaults=defaults)[1]:
            raise Refused(f"{writer.user.username} has been asked already.")
    return Outcome(f"Asked {writer.user.username}. The request is on their home page.")


def take_back(task: Task, request_id: int) -> bool:
    """False if it has been answered or taken back already."""
    return bool(task.requests.filter(pk=request_id, written_at=None).delete()[0])


def requests_for(writer: Member) -> QuerySet[TaskRequest]:
    return writer.task_requests.filter(written_at=None, task__retired=False).select_related("task")


def write_tasks(request: TaskRequest, reworded: Need, untouched: Need) -> None:
    """Add both, for the same reader as the fixed task. The writer may be a reviewer, so no refusal names a mark."""
    fixed, project = request.task, request.task.project
    with locked(project):
        if not TaskRequest.objects.filter(pk=request.pk, written_at=None).update(written_at=timezone.now()):
            raise Refused("This request has been answered or taken back.")
        queries, owned = [*reworded.queries, *untouched.queries], owners(project.tasks.all())
        if same := [query for query in queries if any(difference(query, old) for old in fixed.queries)]:
            raise Refused(f"{some(same)} is only another spelling of the task above. Use other words.")
        if had := [query for query in queries if fold_query(query) in owned]:
            raise Refused(f"A task already has {some(had)}. Use other words.")
        if both := set(map(fold_query, reworded.queries)) & set(map(fold_query, untouched.queries)):
            raise Refused(f"Both tasks have {some(sorted(both))}. The second is for another need.")
        spellings = spellings_of(project, map(fold_query, queries))
        records = [
            TaskRecord(
                0,
                "",
                need.queries,
                need.acceptance,
                groups=[group],
                holdout=True,
                volume=volume_of(need.queries, spellings),
                **fixed.values(READER_CONDITIONS),
            )
            for group, need in ((REWORDED, reworded), (UNTOUCHED, untouched))
        ]
        change_pack(project, records, by=request.writer.user.username)
