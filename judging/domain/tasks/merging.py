"""Proposing logged spellings for tasks, and merging those that a person confirms."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.tasks.logged_queries import Spelling, is_junk, most_searched, owners, spellings_of, volume_of
from judging.domain.tasks.packs import change_pack
from judging.domain.tasks.variants import Difference, Spellings, difference
from judging.formats.records import TaskRecord, clean_query, fold_query
from judging.models import Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import some

# A task's score is the plain mean over its queries, so a crowd of rare misspellings would drown the usual one.
MOST_MERGED = 12
USUALLY_OFFERED = 4  # Beside those that are merged already, or would be tasks of their own.
SEARCHED = 100_000  # Variants are sought among so many of the most searched spellings.


@dataclass(frozen=True)
class Proposal:
    text: str
    searches: float
    difference: Difference
    merged: bool
    is_task: bool  # It would otherwise be a task of the same draft.


class Proposer:
    def __init__(self, project: Project, owned: Container[str]) -> None:
        """No spelling of an `owned` query is proposed, except to the task that has it."""
        self.project, self.owned = project, owned
        self.logged = most_searched(project.logged_queries.all(), SEARCHED)
        self.spellings = Spellings(each.text for each in self.logged)

    def proposals(self, tasks: Sequence[Sequence[str]]) -> list[list[Proposal]]:
        """For each task's queries, the spellings like its first. A query is offered to one task: the earliest."""
        own = spellings_of(self.project, (fold_query(query) for queries in tasks for query in queries))
        firsts = {fold_query(queries[0]) for queries in tasks}
        given = {fold_query(query): place for place, queries in enumerate(tasks) for query in queries[1:]}
        found = []
        for place, queries in enumerate(tasks):
            first, folds = queries[0], set(map(fold_query, queries))
            near = {self.logged[at] for at, _ in self.spellings.like(first)}.union(*(own[each] for each in folds))
            offered = [
                Proposal(
                    each.text,
                    each.searches,
                    how,
                    each.text in queries,
                    each.folded in firsts and each.folded not in folds,
                )
                for each in sorted(near, key=lambda each: (each.text not in queries, -each.searches, each.text))
                if each.text != first
                and (each.folded in folds or (each.folded not in given and each.folded not in self.owned))
                and not is_junk(each.folded)
                and (how := difference(first, each.text))
            ]
            needed = [each for each in offered if each.merged or each.is_task][:MOST_MERGED]
            others = [each for each in offered if not (each.merged or each.is_task)]
            offered = [*needed, *others[:USUALLY_OFFERED]][:MOST_MERGED]
            given |= dict.fromkeys([*folds, *(fold_query(each.text) for each in offered)], place)
            found.append(sorted(offered, key=lambda each: (-each.searches, each.text)))
        return found


def check_variants(query: str, texts: Sequence[str], spellings: dict[str, list[Spelling]]) -> None:
    if len(texts) > MOST_MERGED:
        raise Refused(f"At most {MOST_MERGED} spellings are merged into {some([query])} at once.")
    for text in texts:
        if not spellings[fold_query(text)]:
            raise Refused(f"No log has the query {some([text])}.")
        if not difference(query, text):
            raise Refused(f"{some([text])} is no spelling of {some([query])}. To add another wording, edit the task.")


def proposals_for(task: Task) -> list[Proposal]:
    [found] = Proposer(task.project, owners(task.project.tasks.all())).proposals([task.queries])
    return [each for each in found if not each.merged]


def merge_variants(task: Task, texts: Sequence[str], *, by: str) -> Outcome:
    """Give a task more spellings, and their searches."""
    project, texts = task.project, list(map(clean_query, texts))
    if not texts:
        raise Refused("Tick the spellings to merge.")
    with locked(project):
        task.refresh_from_db()
        owned, own = owners(project.tasks.all()), set(map(fold_query, task.queries))
        spellings = spellings_of(project, map(fold_query, texts))
        check_variants(task.queries[0], texts, spellings)
        new = [text for text in texts if fold_query(text) not in own]
        if had := [text for text in new if fold_query(text) in owned]:
            raise Refused(f"Another task has {some(had)}.")
        volume = task.volume + volume_of(new, spellings)
        return change_pack(project, [TaskRecord(0, task.case_id, [*task.queries, *texts], volume=volume)], by=by)


def join_tasks(kept: Task, other: Task, *, by: str) -> Outcome:
    """Retire `other`, and give its queries and its volume to `kept`, whose conditions and grades then hold for all."""
    with locked(kept.project):
        for task in (kept, other):
            task.refresh_from_db()
        if kept == other or kept.retired or other.retired or kept.reader != other.reader:
            raise Refused("Only two current tasks for the same reader can be merged.")
        if other.acceptance and other.acceptance != kept.acceptance:
            raise Refused(
                f"The task '{other.case_id}' has an acceptance condition that '{kept.case_id}' lacks. "
                "If they are one need, give both the same condition first."
            )
        is_repeat = set(map(fold_query, kept.queries)) & set(map(fold_query, other.queries))
        record = TaskRecord(
            0,
            kept.case_id,
            [*kept.queries, *other.queries],
            critical=kept.critical or other.critical,
            holdout=kept.holdout and other.holdout,  # What has been in view under one spelling is not sealed.
            volume=max(kept.volume, other.volume) if is_repeat else kept.volume + other.volume,
        )
        outcome = change_pack(kept.project, [record], retire=[other.case_id], by=by)
    notes = [f"'{kept.case_id}' is no longer in the holdout."] * (kept.holdout and not other.holdout)
    return Outcome(f"Merged '{other.case_id}' into '{kept.case_id}'. {outcome.summary}", notes)
