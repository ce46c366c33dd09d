"""Saving a ranker, and trying it on one query."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, BinaryIO

from django import forms
from django.utils import timezone

from judging.connectors.rankers import ENGINES
from judging.connectors.rankers.base import Engine, Request
from judging.domain import connections
from judging.domain.captures.asking import ask
from judging.domain.captures.indexing import frozen
from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver, without_markup
from judging.domain.outcome import Outcome
from judging.domain.reviewing.pooling import DEEPEST
from judging.formats.source import opened
from judging.models import Ranker, Snapshot
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.wording import some

PREVIEW_DEPTH = 10


class Options(forms.Form):
    """The settings that every ranker has, in a file or on its page."""

    sections = forms.BooleanField(label="Search sections rather than whole pages", required=False, initial=False)
    depth = forms.IntegerField(label="Results per query", min_value=1, max_value=DEEPEST, initial=20)
    per_second = forms.FloatField(label="Queries per second, at most", min_value=0.01, max_value=10_000, initial=10)
    at_once = forms.IntegerField(label="Queries at once", min_value=1, max_value=32, initial=4)
    every_hours = forms.IntegerField(
        label="Capture every so many hours", min_value=1, max_value=8784, required=False, help_text="Blank for never."
    )


def engine_of(ranker: Ranker) -> type[Engine]:
    return connections.kind_named(ENGINES, ranker.kind, "engine")


def find_ranker(project: Project, name: str) -> Ranker:
    if not (ranker := project.rankers.filter(name=name).first()):
        known = some(project.rankers.order_by("name").values_list("name", flat=True), 10)
        hint = f"The rankers are {known}." if known else "Save one with 'workbench import ranker'."
        raise Refused(f"There is no ranker '{name}'. {hint}")
    return ranker


def set_options(ranker: Ranker, options: dict[str, Any]) -> None:
    if (hours := options.get("every_hours")) != ranker.every_hours:
        ranker.due_at = timezone.now() + timedelta(hours=hours) if hours else None
    for name, value in options.items():
        setattr(ranker, name, value)


def import_ranker(project: Project, name: str, stream: BinaryIO) -> Outcome:
    """Only for the command line: the file may name a Python function, a private address or a variable."""
    with opened(name, stream) as source:
        engine, settings, secret, rest = connections.read_file(ENGINES, "engine", source, own=Options.base_fields)
        options = Options({key: field.initial for key, field in Options.base_fields.items()} | rest)
        for key, problems in options.errors.items():
            raise BadFile(f"{key}: {problems[0]}")
        if options.cleaned_data["every_hours"] and engine.operator_only:
            raise BadFile("every_hours: the server does not run a Python function. Use cron and 'workbench capture'.")
    ranker = project.rankers.filter(name=rest["name"]).first() or Ranker(project=project, name=rest["name"])
    set_options(ranker, options.cleaned_data)
    notes = connections.save(ranker, engine, settings, secret, by_operator=True)
    return Outcome(f"Saved ranker '{ranker.name}' ({engine.label}).", notes)


def recorded_settings(ranker: Ranker) -> dict[str, Any]:
    """What a run keeps of its ranker."""
    unit = {"sections": ranker.sections} if engine_of(ranker).searches_snapshot else {}
    return {"engine": ranker.kind, **ranker.settings, **unit, "depth": ranker.depth}


def check_searchable(ranker: Ranker, snapshot: Snapshot | None) -> None:
    if engine_of(ranker).searches_snapshot and not snapshot:
        raise Refused(f"Ranker '{ranker.name}' searches the snapshot, and the project has none. Import a corpus first.")


@contextmanager
def prepared(ranker: Ranker, snapshot: Snapshot | None, *, by_command: bool = False) -> Iterator[Engine]:
    check_searchable(ranker, snapshot)
    with connections.opened(ranker, engine_of(ranker), by_command=by_command) as engine:
        engine.prepare(frozen(snapshot, by_section=ranker.sections) if snapshot else None)
        yield engine


@dataclass(frozen=True)
class Preview:
    results: list[dict[str, Any]]
    milliseconds: float
    notes: list[str]


def preview(ranker: Ranker, query: str, reader: dict[str, str]) -> Preview:
    """The top results of a ranker, saved or not. Nothing is stored."""
    snapshot = newest_snapshot(ranker.project)
    with prepared(ranker, snapshot) as engine:
        began = time.perf_counter()
        answer = ask(engine, Request(query, reader, min(ranker.depth, PREVIEW_DEPTH)))
        took = time.perf_counter() - began
    resolver = Resolver(ranker.project, snapshot)
    places = [resolver.place(hit) for hit in answer.hits]
    lacking = resolver.lacking(places)
    results = [
        {"place": place, "title": without_markup(hit.title), "snippet": without_markup(hit.snippet)}
        | {"lacking": place.doc in lacking}
        for hit, place in zip(answer.hits, places, strict=True)
    ]
    return Preview(results, 1000 * took, answer.notes)
