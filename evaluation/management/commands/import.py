import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

from judging.domain.dry_runs import perform
from judging.domain.imports.importing import FORMATS, import_file, import_folder
from judging.domain.imports.logs import count_log
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import Grades, GradesAtStake
from judging.formats.columns import names
from judging.formats.logs.moments import ORDERS
from judging.formats.logs.tally import Choices
from judging.formats.logs.ubi import CLICKS
from judging.formats.unzipping import in_beir
from workbench.accounts.models import Project
from workbench.accounts.projects import find_project
from workbench.bar import terminal_bar
from workbench.command import WorkbenchCommand
from workbench.errors import Refused

OPTIONS = {
    "corpus": ("name", "selector", "base_url"),
    "pack": ("grades", "replace"),
    "run": ("name", "snapshot", "missing_is_empty", "pick"),
    "judgments": ("reviewer", "model", "final", "mapping", "snapshot"),
}


class Command(WorkbenchCommand):
    help = "Import a corpus, a pack, a run, judgments, a log, a policy, a ranker or a source."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)

        def kind(name: str, help: str) -> ArgumentParser:
            parser = kinds.add_parser(name, help=help, description=help)
            parser.add_argument("slug")
            parser.add_argument("file", help="gzipped, zipped or neither; - reads standard input")
            parser.add_argument("--dry-run", action="store_true", help="say what it would do, and store nothing")
            if name in FORMATS:
                parser.add_argument("--format", default="", choices=FORMATS[name], help="default: found by content")
                parser.add_argument(
                    "--column",
                    action="append",
                    default=[],
                    metavar="HEADING=COLUMN",
                    help=f"what a heading means: {', '.join(names(name))}, or nothing to ignore it; repeatable",
                )
            return parser

        corpus = kind("corpus", "freeze a table, a search index, or a folder or archive of pages as a snapshot")
        corpus.add_argument("--name", default="", help="default: the date")
        corpus.add_argument("--selector", default="", metavar="CSS", help="the main content (default: found)")
        corpus.add_argument("--base-url", default="", metavar="URL", help="put before each path, for live links")

        pack = kind("pack", "add and update tasks")
        pack.add_argument("--replace", action="store_true", help="retire the tasks that the file leaves out")
        choice = pack.add_mutually_exclusive_group()
        for flag, grades, help in (
            ("--keep-grades", Grades.KEEP, "changed conditions are only reworded, so their grades stand"),
            ("--regrade", Grades.REGRADE, "let the grades of tasks with changed conditions go stale"),
        ):
            choice.add_argument(flag, dest="grades", action="store_const", const=grades, help=help)

        run = kind("run", "store a ranker's results")
        run.add_argument("--name", required=True, help="using a name again makes a new version")
        run.add_argument("--snapshot", default="", help="its name, or latest; needed when there are several")
        run.add_argument("--missing-is-empty", action="store_true", help="queries not in the file had no results")
        run.add_argument("--pick", default="", metavar="NAME", help="which results, if the file holds several sets")

        judgments = kind("judgments", "store grades given elsewhere")
        judgments.add_argument("--reviewer", default="", help="for rows that name none (default: imported)")
        judgments.add_argument("--model", default="", help="store them as this model's suggestions")
        judgments.add_argument("--final", action="store_true", help="store them as rulings")
        judgments.add_argument("--map", dest="mapping", default="", metavar="100=2,10=1,...", help="for other scales")
        judgments.add_argument("--snapshot", default="", help="the one that was graded (default: latest)")

        log = kind("log", "count the searches and clicks in a table, an access log, UBI or an Algolia export")
        log.add_argument("--dates", default="", choices=ORDERS, help="for dates such as 01/02/2024")
        log.add_argument("--day", default="", metavar="YYYY-MM-DD", help="the day of rows that have no date")
        log.add_argument("--first-position", type=int, choices=(0, 1), help="of the top result (default: found)")
        log.add_argument("--only-empty", action="store_true", help="the table lists only searches that found nothing")
        log.add_argument("--parameter", default="", metavar="NAME", help="access log: the query's (default: found)")
        log.add_argument("--path", default="", metavar="/PREFIX", help="access log: the search page (default: found)")
        log.add_argument("--keep-bots", action="store_true", help="access log: count crawlers and scripts too")
        log.add_argument("--click-actions", default="", metavar="NAME,...", help=f"UBI (default: {CLICKS})")

        kind("policy", "make a TOML file the policy's next version")
        kind("ranker", "save a ranker's settings from a TOML file")
        kind("source", "save a site, database or index to freeze, from a TOML file")

    def handle(self, **options: Any) -> None:
        # A log is read before any transaction begins, since that may take minutes.
        store = _counted(**options) if options["kind"] == "log" else lambda: self.imported(**options)
        outcome = perform(store, dry=options["dry_run"])
        self.note(*outcome.notes)
        self.stdout.write(outcome.summary)

    def imported(self, *, kind: str, slug: str, file: str, **options: Any) -> Outcome:
        project, path = find_project(slug), Path(file)
        if path.is_dir():
            within = [*path.glob("*.jsonl"), *path.glob("qrels/*.tsv")]
            path /= in_beir([each.relative_to(path).as_posix() for each in within], kind)
        chosen = {name: options[name] for name in OPTIONS.get(kind, ())}
        columns = _columns(options.get("column", []))
        if not path.is_dir():
            with _open(path) as stream:
                outcome = _import(project, kind, str(path), stream, options.get("format", ""), chosen, columns)
        elif kind == "corpus":
            with terminal_bar() as report:
                outcome = import_folder(project, path, options=chosen, report=report)
        else:
            raise Refused(f"{path} is a folder, and not a BEIR data set. Name a file in it.")
        return outcome


def _open(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")


def _counted(*, slug: str, file: str, **options: Any) -> Callable[[], Outcome]:
    project, path = find_project(slug), Path(file)
    if path.is_dir():
        raise Refused(f"{path} is a folder. Name a file in it, or pack its files into one zip or tar archive.")
    choices = {each.name: options[each.name] for each in fields(Choices)}
    choices |= {"format": options["format"], "columns": _columns(options["column"]), "dry": options["dry_run"]}
    with _open(path) as stream, terminal_bar() as report:
        return count_log(project, file, stream, report=report, **choices)


def _columns(pairs: list[str]) -> dict[str, str]:
    if unpaired := [pair for pair in pairs if "=" not in pair]:
        raise Refused(f"'{unpaired[0]}' is not a column mapping. Write it as in --column \"Search term=query\".")
    return {heading.strip(): column.strip().lower() for heading, _, column in (pair.rpartition("=") for pair in pairs)}


def _import(
    project: Project,
    kind: str,
    name: str,
    stream: BinaryIO,
    format: str,
    options: dict[str, Any],
    columns: dict[str, str],
) -> Outcome:
    # Each of these loads libraries that no other kind needs.
    if kind == "policy":
        from evaluation.domain.policies import import_policy

        return import_policy(project, name, stream)
    if kind == "ranker":
        from judging.domain.captures.rankers import import_ranker

        return import_ranker(project, name, stream)
    if kind == "source":
        from judging.domain.snapshots.sources import import_source

        return import_source(project, name, stream)
    try:
        with terminal_bar() as report:
            return import_file(
                project, kind, name, stream, format=format, options=options, columns=columns, report=report
            )
    except GradesAtStake as error:
        choice = "Add --keep-grades if only the wording changed, or --regrade to let the grades go stale."
        raise Refused(f"{error} {choice}") from error
