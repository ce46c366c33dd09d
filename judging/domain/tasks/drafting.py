"""Drafting tasks from the logs: the head, the tail and the other groups. Nothing is stored."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nsmallest
from itertools import chain
from math import fsum

from judging.domain.tasks import holdouts
from judging.domain.tasks.logged_queries import (
    DECIMALS,
    Totals,
    all_searches,
    is_junk,
    log_names,
    owners,
    spellings_of,
    totals_of,
    volume_of,
)
from judging.domain.tasks.merging import MOST_MERGED, Proposal, Proposer, check_variants
from judging.domain.tasks.packs import current_tasks
from judging.domain.tasks.samples import drawn_tasks
from judging.formats.limits import CHARACTERS
from judging.formats.records import clean_query, fold_query
from judging.models import Sample, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.rows import Among
from workbench.wording import count, some

Kind = Sample.Kind
LARGEST_GROUP = 10_000
NO_LOG = "This project has no query log. Import one first."


@dataclass(frozen=True)
class Order:
    """Each size is what the group is to hold in all, so ordering the same again adds nothing."""

    head: int = 0
    tail: int = 0
    zero_result: int = 0
    holdout: int = 0
    seed: int = holdouts.SEED
    high_stakes: Mapping[str, str] = field(default_factory=dict)  # Each query, with its acceptance condition.
    critical: bool = True  # Whether the high-stakes tasks are.
    variants: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The spellings to merge into a query's task.
    merge: bool = False  # Also merge every spelling that differs only in case, accents or spacing.

    @property
    def sizes(self) -> dict[Sample.Kind, int]:
        """In the order of drawing. The tail is what the others leave."""
        return {Kind.HEAD: self.head, Kind.ZERO_RESULT: self.zero_result, Kind.TAIL: self.tail}

    def check(self) -> None:
        holdouts.check_seed(self.seed)
        for kind, size in (self.sizes | {Kind.HOLDOUT: self.holdout}).items():
            if not 0 <= size <= LARGEST_GROUP:
                raise Refused(f"The {kind.value} size is {size:,}. Give a number from 0 to {LARGEST_GROUP:,}.")
        if not (any(self.sizes.values()) or self.holdout or self.high_stakes):
            raise Refused("Ask for at least one head, tail, zero-result, high-stakes or holdout task.")
        if not all(0 < len(clean_query(query)) <= CHARACTERS["query"] for query in self.high_stakes):
            raise Refused(f"A high-stakes query has from 1 to {CHARACTERS['query']:,} characters.")


@dataclass
class Group:
    sample: Sample
    tasks: list[Task]


@dataclass
class Draft:
    """Nothing in it is stored yet."""

    groups: list[Group] = field(default_factory=list)
    sealed: list[Task] = field(default_factory=list)  # It may hold tasks of the current pack.
    sealed_from: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[Task]:
        return [task for group in self.groups for task in group.tasks]

    @property
    def fingerprint(self) -> str:
        """It stays the same if a merge only gives a task another spelling."""
        drawn = [[task.queries[0], task.groups, task.critical, task.holdout] for task in self.tasks]
        return hashlib.sha256(json.dumps([drawn, [task.case_id for task in self.sealed]]).encode()).hexdigest()[:16]


class _Lineup:
    """The queries that one group may be drawn from: how many they are, and those that stand first."""

    def __init__(self, eligible: Callable[[Totals], bool], place: Callable[[Totals], float], keep: int) -> None:
        self.eligible, self.place, self.keep = eligible, place, keep
        self.first: list[tuple[float, str]] = []
        self.queries, self.searches = 0, 0.0

    def add(self, rows: list[Totals]) -> None:
        rows = list(filter(self.eligible, rows))
        self.queries += len(rows)
        self.searches += fsum(row[1] for row in rows)
        self.first = nsmallest(
            self.keep, chain(self.first, zip(map(self.place, rows), (row[0] for row in rows), strict=True))
        )


class Drafter:
    """Reads the logs once for an order, in memory that grows only with the order."""

    def __init__(self, project: Project, order: Order) -> None:
        order.check()
        self.project, self.order = project, order
        if any(order.sizes.values()) and not project.logs.exists():
            raise Refused(NO_LOG)
        # A retired task keeps its queries, or each draw would bring back what someone took out.
        self.owners = owners(project.tasks.all())
        drawn = drawn_tasks(project)
        self.held = {kind: len(drawn[kind]) for kind in order.sizes}
        self.wanted = {kind: size - self.held[kind] for kind, size in order.sizes.items() if size > self.held[kind]}
        self.traffic, self.logs = all_searches(project), log_names(project)
        self.junk = 0
        self.lineups = self._line_up()

    def _line_up(self) -> dict[Sample.Kind, _Lineup]:
        seed, keep = self.order.seed, (sum(self.wanted.values()) + len(self.order.high_stakes)) * (1 + MOST_MERGED)
        lineups = {
            Kind.HEAD: _Lineup(lambda row: row[1] > 0, lambda row: -row[1], keep),
            Kind.ZERO_RESULT: _Lineup(lambda row: row[2] > 0, lambda row: -row[2], keep),
            # Priority sampling: it is like drawing searches, not distinct queries, so the group mirrors its traffic.
            Kind.TAIL: _Lineup(lambda row: row[1] > 0, lambda row: holdouts.lot("tail", seed, row[0]) / row[1], keep),
        }
        lineups = {kind: lineups[kind] for kind in self.wanted}
        totals = totals_of(self.project.logged_queries.all()) if lineups else ()
        for batch in bulk.batches(totals, max(20_000, keep)):
            free = [row for row in batch if row[0] not in self.owners]
            rows = [row for row in free if not is_junk(row[0])]
            self.junk += len(free) - len(rows)
            for lineup in lineups.values():
                lineup.add(rows)
        return lineups

    def draft(self) -> Draft:
        merged = {query: list(texts) for query, texts in self.order.variants.items()}
        draft = self._with(merged)
        # A merge may make room for a task that has spellings of its own.
        while self.order.merge and self._add_slight(draft, merged):
            draft = self._with(merged)
        return draft

    def _add_slight(self, draft: Draft, merged: dict[str, list[str]]) -> int:
        added = 0
        for task, proposals in zip(draft.tasks, self.proposals(draft), strict=True):
            texts = merged.setdefault(task.queries[0], [])
            new = [each.text for each in proposals if each.difference.is_slight and each.text not in texts]
            texts += (new := new[: MOST_MERGED - len(texts)])
            added += len(new)
        return added

    def _with(self, variants: Mapping[str, Sequence[str]]) -> Draft:
        """A merged query is no task of its own, and the next in line takes its place."""
        merges = {fold_query(query): list(dict.fromkeys(map(clean_query, each))) for query, each in variants.items()}
        named = [*self.order.high_stakes, *(text for texts in merges.values() for text in texts)]
        lined_up = [folded for lineup in self.lineups.values() for _, folded in lineup.first]
        spellings = spellings_of(self.project, [*lined_up, *map(fold_query, named)])
        draft, taken = Draft(), set(self.owners)

        def task_for(query: str, kind: Sample.Kind) -> Task:
            folded = fold_query(query)
            check_variants(query, merges.get(folded, []), spellings)
            more = [text for text in merges.get(folded, []) if fold_query(text) not in taken]
            queries = list(dict.fromkeys([query, *more]))
            taken.update(map(fold_query, queries))
            return Task(
                project=self.project, queries=queries, groups=[kind.value], volume=volume_of(queries, spellings)
            )

        written = []
        for query, acceptance in self.order.high_stakes.items():
            if (folded := fold_query(query)) in self.owners:
                draft.notes.append(f"{some([query])} is already in the task '{self.owners[folded].case_id}'.")
            elif folded not in taken:
                written.append(task := task_for(clean_query(query), Kind.HIGH_STAKES))
                task.acceptance, task.critical = acceptance, self.order.critical
        self._add_group(draft, Kind.HIGH_STAKES, written)
        for kind, lineup in self.lineups.items():
            gone = taken - self.owners.keys()
            tasks: list[Task] = []
            for _, folded in lineup.first:
                # It has no spellings if its log was withdrawn a moment ago.
                if len(tasks) < self.wanted[kind] and folded not in taken and spellings[folded]:
                    tasks.append(task_for(spellings[folded][0].text, kind))
            self._add_group(draft, kind, tasks, *self._left_of(lineup, gone))
            if len(tasks) < self.wanted[kind]:
                draft.notes.append(f"The logs have only {count(len(tasks), 'query', 'queries')} left for {kind.value}.")
        self._seal(draft)
        draft.notes += self._notes()
        return draft

    def _left_of(self, lineup: _Lineup, gone: set[str]) -> tuple[int, float]:
        """The lineup's queries and searches, less those that earlier groups of this draft took."""
        totals = totals_of(self.project.logged_queries.filter(Among("folded", gone)))
        rows = [row for row in totals if lineup.eligible(row) and not is_junk(row[0])]
        return lineup.queries - len(rows), round(lineup.searches - fsum(row[1] for row in rows), DECIMALS)

    def _add_group(
        self, draft: Draft, kind: Sample.Kind, tasks: list[Task], population: int | None = None, searches: float = 0.0
    ) -> None:
        sample = Sample(
            project=self.project,
            kind=kind,
            drawn=len(tasks),
            seed=self.order.seed if kind == Kind.TAIL else None,
            logs=self.logs,
            population=population,
            population_searches=searches,
            traffic=self.traffic,
            searches=fsum(task.volume for task in tasks),
        )
        draft.groups += [Group(sample, tasks)] * bool(tasks)

    def _seal(self, draft: Draft) -> None:
        tasks = [*current_tasks(self.project), *draft.tasks]
        draft.sealed, draft.sealed_from = holdouts.choose_holdout(tasks, self.order.holdout, self.order.seed)
        for task in draft.sealed:
            task.holdout = True
        if old := sum(bool(task.pk) for task in draft.sealed):
            draft.notes.append(f"The holdout takes {count(old, 'task')} that the pack already has.")
            draft.notes += [holdouts.SEEN] * self.project.runs.exists()

    def _notes(self) -> Iterable[str]:
        for kind, size in self.order.sizes.items():
            if size and self.held[kind]:
                yield f"Of the {size:,} asked for {kind.value}, the pack already has {self.held[kind]:,}."
        if self.junk:
            yield f"Passed over as masked or junk: {count(self.junk, 'query', 'queries')}."

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.project, self.owners)

    def proposals(self, draft: Draft) -> list[list[Proposal]]:
        """The spellings that each of the draft's tasks could take, with those that it has taken."""
        return self._proposer.proposals([task.queries for task in draft.tasks])
