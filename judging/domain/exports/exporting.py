"""A project's data as files: what can be exported, and in which formats."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from judging.domain.exports import exported_corpus, exported_grades, exported_runs
from judging.domain.exports.exported_grades import in_force
from judging.domain.exports.sheets import sheet_rows
from judging.domain.results.runs import find_run, find_snapshot
from judging.domain.reviewing.queue import expose_all
from judging.domain.tasks.packs import current_tasks
from judging.formats import opensearch, quepid_csv, rank_eval, ranklib, rre, sheets, trec
from judging.formats.graded import Graded, flat_ids, numbered
from judging.formats.writers import TABLES, Rows, write_text
from judging.models import Reviewer, Run
from judging.models.task import READER_CONDITIONS
from workbench.accounts import audit, late_entries
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused


class Format(NamedTuple):
    label: str
    extension: str
    media_type: str


FORMATS = {
    "csv": Format("CSV", "csv", "text/csv; charset=utf-8"),
    "xlsx": Format("Excel", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "jsonl": Format("JSON Lines", "jsonl", "application/jsonl; charset=utf-8"),
    "trec": Format("TREC", "txt", "text/plain; charset=utf-8"),
    "trec-per-query": Format("TREC, per query", "per-query.txt", "text/plain; charset=utf-8"),
    "quepid": Format("Quepid", "quepid.csv", "text/csv; charset=utf-8"),
    "rre": Format("RRE", "rre.json", "application/json"),
    "rank_eval": Format("_rank_eval", "rank_eval.json", "application/json"),
    "opensearch": Format("OpenSearch", "opensearch.json", "application/json"),
    "ranklib": Format("RankLib", "ranklib.txt", "text/plain; charset=utf-8"),
}


@dataclass
class Order:
    """What was asked for. `name` is a run's, `index` a search server's, and `reviewer` and `limit` shape a sheet.

    `only` chooses among the audit log's entries.
    """

    project: Project
    name: str = ""
    snapshot: str = ""
    index: str = ""
    reviewer: str = ""
    limit: int | None = None
    only: audit.Filter = field(default_factory=audit.Filter)
    notes: list[str] = field(default_factory=list)

    @property
    def run(self) -> Run:
        if not self.name:
            raise Refused("Say which run to export, by its name.")
        return find_run(self.project, self.name)


Write = Callable[[IO[bytes], Order], None]


def export(project: Project, what: str, format: str = "csv", **options: Any) -> IO[bytes]:
    """The whole export in a temporary file, so that memory stays flat and a refusal comes before any output.

    `options` are the fields of an `Order`. Give a list as `notes` to learn what was left out.
    """
    if (what, format) not in EXPORTS:
        raise Refused(f"'{format}' is not a format for {what}. Choose from {', '.join(formats_of(what))}.")
    if what == "audit":
        late_entries.catch_up()
    order, file = Order(project, **options), TemporaryFile()  # noqa: SIM115
    try:
        with one_moment():
            EXPORTS[what, format](file, order)
        audit.note_export(project, f"{_named(what, order)} as {FORMATS[format].label}")
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


def _named(what: str, order: Order) -> str:
    if what == "run":
        return f"run '{order.run}'"
    if what == "corpus":
        return f"snapshot '{order.snapshot or 'latest'}'"
    if what == "sheet":
        return "a judging sheet" + f" for '{order.reviewer}'" * bool(order.reviewer)
    return "the " + {"audit": "audit log", "unsure": "answers “can't tell”"}.get(what, what)


def formats_of(what: str) -> list[str]:
    return [format for kind, format in EXPORTS if kind == what]


def file_name(project: Project, what: str, format: str) -> str:
    extension = "qrels" if (what, format) == ("judgments", "trec") else FORMATS[format].extension
    return f"{project.slug}-{what}.{extension}"


def _pack(order: Order) -> Rows:
    tasks, details = current_tasks(order.project), ("acceptance", *READER_CONDITIONS, "critical", "holdout", "volume")
    excluded = ("excluded_ids",) if any(task.excluded for task in tasks) else ()
    rows = (
        (
            task.case_id,
            query,
            task.groups,
            *task.values(details).values(),
            *(json.dumps(task.excluded) for _ in excluded),
        )
        for task in tasks
        for query in task.queries
    )
    return Rows(("task", "query", "group", *details, *excluded), rows)


def _corpus(order: Order) -> Rows:
    return exported_corpus.rows(find_snapshot(order.project, order.snapshot or "latest"))


def _sheet(order: Order) -> Rows:
    return Rows(sheets.COLUMNS, sheet_rows(order.project, " ".join(order.reviewer.split()), order.limit))


def _audit(order: Order) -> Rows:
    entries = order.only.entries(order.project).values_list(*audit.COLUMNS).iterator()
    return Rows(audit.COLUMNS, ((pk, at.isoformat(timespec="seconds"), *rest) for pk, at, *rest in entries))


def _ungraded(order: Order) -> Iterator[Graded]:
    return (Graded(task.case_id, task.queries, []) for task in current_tasks(order.project))


def _per_query(tasks: Iterable[Graded]) -> Iterator[Graded]:
    taken: set[str] = set()
    for task in tasks:
        yield from (Graded(name, [query], task.grades) for name, query in numbered(task.case_id, task.queries, taken))


def _qrels(tasks: Iterable[Graded]) -> Iterator[str]:
    return trec.write_qrels((task.case_id, doc, grade) for task in tasks for doc, grade in flat_ids(task))


def _topics(tasks: Iterable[Graded]) -> Iterator[str]:
    return trec.write_topics((task.case_id, query) for task in tasks for query in task.queries)


def _trec_run(order: Order, *, per_query: bool) -> Iterator[str]:
    return trec.write_run(exported_runs.ids(run := order.run, order.notes, per_query=per_query), str(run))


def _table(rows: Callable[[Order], Rows], format: str) -> Write:
    return lambda file, order: TABLES[format](file, rows(order))


def _text(lines: Callable[[Order], Iterable[str]]) -> Write:
    return lambda file, order: write_text(file, lines(order))


_TABLES: dict[str, Callable[[Order], Rows]] = {
    "judgments": lambda order: exported_grades.judgments(order.project),
    "rulings": lambda order: exported_grades.rulings(order.project),
    "unsure": lambda order: exported_grades.unsure(order.project),
    "suggestions": lambda order: exported_grades.suggestions(order.project),
    "pack": _pack,
    "run": lambda order: exported_runs.hits(order.run, order.notes),
}
_TEXTS: dict[tuple[str, str], Callable[[Order], Iterable[str]]] = {
    ("judgments", "trec"): lambda order: _qrels(in_force(order.project)),
    ("judgments", "trec-per-query"): lambda order: _qrels(_per_query(in_force(order.project))),
    ("judgments", "quepid"): lambda order: quepid_csv.write_ratings(in_force(order.project)),
    ("judgments", "rre"): lambda order: rre.write(in_force(order.project), order.index or order.project.slug),
    ("judgments", "rank_eval"): lambda order: rank_eval.write(
        in_force(order.project), order.index or order.project.slug
    ),
    ("judgments", "opensearch"): lambda order: opensearch.write_judgments(in_force(order.project), order.project.slug),
    ("judgments", "ranklib"): lambda order: ranklib.write(lambda: in_force(order.project)),
    ("pack", "trec"): lambda order: _topics(_ungraded(order)),
    ("pack", "trec-per-query"): lambda order: _topics(_per_query(_ungraded(order))),
    ("pack", "opensearch"): lambda order: opensearch.write_queries(_ungraded(order), order.project.slug),
    ("run", "trec"): partial(_trec_run, per_query=False),
    ("run", "trec-per-query"): partial(_trec_run, per_query=True),
}
EXPORTS: dict[tuple[str, str], Write] = {
    **{(what, format): _table(rows, format) for what, rows in _TABLES.items() for format in TABLES},
    **{("corpus", format): _table(_corpus, format) for format in ("csv", "jsonl")},
    **{("sheet", format): _table(_sheet, format) for format in ("csv", "xlsx")},
    ("audit", "csv"): _table(_audit, "csv"),
    **{key: _text(lines) for key, lines in _TEXTS.items()},
}


def note_seen(reviewer: Reviewer, what: str) -> None:
    """Whoever downloads grades is no longer offered those items."""
    if what in ("judgments", "rulings", "suggestions"):
        expose_all(reviewer, suggestions=what == "suggestions")
