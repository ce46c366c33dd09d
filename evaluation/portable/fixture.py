"""A fixture: what a CI job needs to gate a run, as a folder of files to commit."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from evaluation.portable.archive import digest
from evaluation.portable.stored import FORMER, GRADES, PACK, RUNS, Stored
from evaluation.portable.tables import (
    POLICY,
    REQUIRED,
    Files,
    Row,
    Shape,
    check_format,
    read_json,
    read_rules,
    write_json,
    write_rules,
)
from evaluation.scoring.rules import Rules
from judging.formats.records import DocumentRecord
from workbench.errors import BadFile, Refused

FORMAT, VERSION = "Judging Workbench fixture", 1
HEADER, DOCUMENTS, CORPUS = "fixture.json", "documents.jsonl", "corpus.jsonl"
NAMES = (HEADER, POLICY, PACK, GRADES, FORMER, RUNS[0], DOCUMENTS, CORPUS)
ABOUT = Shape(
    project=(str, REQUIRED),
    top=(int, REQUIRED),
    pack=(int, REQUIRED),
    policy=(int, REQUIRED),
    snapshot=(dict, None),
    baseline=(dict, REQUIRED),
    holdout_tasks=(int, REQUIRED),
    ignore_anchors=(bool, REQUIRED),
    equivalent_urls=(list, REQUIRED),
    shown_fields=(list, REQUIRED),
)
# The snapshot's documents, and with `held` false the addresses of those that only other snapshots have.
DOCUMENT = Shape(doc=(str, REQUIRED), address=(str, ""), held=(bool, True))


@dataclass
class Fixture:
    about: Row
    rules: Rules
    stored: Stored
    documents: list[Row]
    grades_digest: str = ""

    @property
    def shown_fields(self) -> list[str]:
        return self.about["shown_fields"]

    def files(self, corpus: Iterable[DocumentRecord] | None = None) -> dict[str, bytes]:
        files = {POLICY: write_rules(self.rules), **self.stored.files()}
        if self.about["snapshot"]:
            files[DOCUMENTS] = DOCUMENT.write(sorted(self.documents, key=lambda row: (row["doc"], row["address"])))
        if corpus is not None:
            files[CORPUS] = b"".join(map(_corpus_line, sorted(corpus, key=lambda record: record.id)))
        header = {"format": FORMAT, "version": VERSION} | {key: self.about[key] for key in ABOUT.keys}
        return files | {HEADER: write_json(header | {"files": sorted([HEADER, *files])})}

    @classmethod
    def read(cls, folder: Path) -> "Fixture":
        if not (folder / HEADER).is_file():
            raise Refused(f"{folder} has no {HEADER}. Make a fixture with 'workbench export fixture'.")
        files = {name: (folder / name).read_bytes() for name in NAMES if name != CORPUS and (folder / name).is_file()}
        try:
            header = read_json(files, HEADER)
            check_format(header, HEADER, FORMAT, VERSION)
            about = ABOUT.check(header, HEADER)
            stored = Stored.read(files, about["top"], [about["baseline"]])
            documents = DOCUMENT.read(files, DOCUMENTS) if about["snapshot"] else []
            grades = digest(files[GRADES].replace(b"\r\n", b"\n"))  # Git may have changed the line ends.
            return cls(about, read_rules(files, about["top"]), stored, documents, grades)
        except BadFile as error:
            error.name = str(folder / error.name)
            raise


def _corpus_line(record: DocumentRecord) -> bytes:
    values = {"id": record.id, "url": record.url, "title": record.title, "text": record.text, "html": record.html}
    row = {**values, "metadata": dict(sorted(record.fields.items()))}
    return json.dumps({key: value for key, value in row.items() if value}, ensure_ascii=False).encode() + b"\n"


def write_folder(folder: Path, files: Files) -> None:
    """Replace the folder's fixture. A file that the last export did not write is never changed or removed."""
    own = _own_files(folder)
    if foreign := [name for name in files if name not in own and (folder / name).exists()]:
        raise Refused(f"{folder / foreign[0]} is not part of a fixture, and would be overwritten. Move it first.")
    folder.mkdir(parents=True, exist_ok=True)
    drafts = {name: folder / f".{name}.new" for name in files}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    for name in own - files.keys():
        (folder / name).unlink(missing_ok=True)


def _own_files(folder: Path) -> set[str]:
    try:
        header = json.loads((folder / HEADER).read_bytes())
        return set(header["files"]) & set(NAMES) if header["format"] == FORMAT else set()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
