"""The forms of the upload flow: the file, and then the choices on its preview."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.connectors.sources.base import selector_field
from judging.domain.imports import previews
from judging.domain.imports.grade_values import pairs_in
from judging.domain.imports.importing import FORMATS
from judging.formats import columns
from judging.views.task_forms import grades_field
from workbench.accounts.models import Project
from workbench.forms import TextField
from workbench.jobs.models import Upload

TITLES = {"corpus": "a corpus", "pack": "tasks", "run": "a run", "judgments": "judgments", "log": "a log"}
AS_IT_IS = "-"


class FileForm(forms.Form):
    file = forms.FileField(required=False)
    text = TextField(
        label="Or paste", rows=4, required=False, help_text="The text of a file, or cells copied from a sheet."
    )

    def clean(self) -> None:
        if not self.cleaned_data.get("file") and not self.errors:
            if not self.cleaned_data["text"]:
                raise forms.ValidationError("Choose a file, or paste its text.")
            self.cleaned_data["file"] = SimpleUploadedFile(
                "pasted", self.cleaned_data["text"].encode("utf-8-sig", "replace")
            )


def _option_fields(project: Project, kind: str, format: str) -> dict[str, forms.Field]:
    """A field for each option of the operation that stores this kind of file."""

    def text(label: str, help_text: str) -> forms.Field:
        return forms.CharField(label=label, help_text=help_text, required=False, max_length=1000)

    def tick(label: str, help_text: str = "") -> forms.Field:
        return forms.BooleanField(label=label, help_text=help_text, required=False)

    if kind == "corpus":
        return {
            "name": text("Snapshot name", "Today's date, if left blank."),
            "base_url": text("Base URL", "Where the pages are published, such as https://example.org/docs/."),
            "selector": selector_field(),
        }
    if kind == "pack":
        return {"grades": grades_field(), "replace": tick("Retire the tasks that this file leaves out")}
    if kind == "log":
        if format == "access":
            return {
                "parameter": text("Query parameter", "Such as q. It is found, if left blank."),
                "path": text("Search page", "How its path starts, such as /search. It is found, if left blank."),
                "keep_bots": tick("Count crawlers and scripts too"),
            }
        first = _select("The top result's position", [("", "Find it by content"), ("0", "0"), ("1", "1")])
        if format == "ubi":
            actions = text("Click actions", "Separated by commas. If blank, click, item_click and the like.")
            return {"click_actions": actions, "first_position": first}
        orders = [("", "Find it by content"), ("day-first", "Day first"), ("month-first", "Month first")]
        return {
            "dates": _select("Dates such as 01/02/2024", orders),
            "day": text("Day", "For rows that have no date, as in 2024-01-31."),
            "first_position": first,
            "only_empty": tick("It lists only searches that found nothing"),
        }
    snapshots = [(name, name) for name in project.snapshots.order_by("-id").values_list("name", flat=True)]
    made_on = forms.ChoiceField(
        label="Made on snapshot", choices=[("", "Choose…")] * (kind == "run") + snapshots, required=False
    )
    asked = {"snapshot": made_on} if len(snapshots) > 1 else {}
    if kind == "run":
        empty = tick("Queries that are not in the file had no results", "Otherwise they make the run incomplete.")
        return {"name": text("Run name", "Using a name again makes a new version."), **asked, "missing_is_empty": empty}
    if kind == "judgments":
        return {
            "reviewer": text("Reviewer", "For rows that name none. They go under “imported” if this is blank."),
            **asked,
            "final": tick("These are final grades", "They are stored as rulings."),
            "model": text("Model", "If a model gave these grades, name it. They become suggestions, not reviews."),
            "mapping": text("Map other grades", "Such as 100=2, 0..0.5=0, n/a=. Nothing after = means unjudged."),
        }
    return {}


class ChoicesForm(forms.Form):
    """What a file holds, its options, and what its columns and grade values mean."""

    kind = forms.ChoiceField(label="The file holds", choices=[("", "Choose…"), *TITLES.items()])

    def __init__(self, upload: Upload, data: Any) -> None:
        choices, found = upload.details["choices"], upload.details.get("found", {})
        self.was = choices["kind"]
        initial = {"name": previews.run_name(upload)} if self.was == "run" else {}
        super().__init__(data, initial=initial | {"kind": self.was} | upload.details.get("typed", {}))
        self.options = _option_fields(
            upload.project, self.was, choices["format"] or found.get("table", {}).get("format", "")
        )
        if not found.get("asks_about_grades"):
            self.options.pop("grades", None)
        if self.was == "run" and (runs := found.get("runs")):
            self.options = {"pick": _select("Which of its results", [(name, name) for name in runs])} | self.options
        formats = [("", "Find it by content"), *((name, name) for name in FORMATS.get(self.was, ()))]
        self.fields |= self.options | {"format": forms.ChoiceField(choices=formats, required=False)}

        self.header = found.get("table", {}).get("header", []) if self.was else []
        meanings = columns.names(self.was) if self.was else ()
        for at, heading in enumerate(self.header):
            offered = [(AS_IT_IS, "As its name says"), *((name, name) for name in meanings), ("", "Leave it out")]
            self.fields[f"column{at}"] = _select(f"Column {heading or at + 1}", offered)
        self.values = found.get("values", []) if self.was == "judgments" else []
        scale = [(str(grade), f"{grade} {level['label']}") for grade, level in enumerate(upload.project.rubric)]
        for at, (value, times) in enumerate(self.values):
            offered = [(AS_IT_IS, "As it is written"), *scale, ("", "Unjudged")]
            self.fields[f"value{at}"] = _select(f"“{value}” ({times:,}×)", offered)

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.options]

    def column_fields(self) -> list[tuple[str, forms.BoundField]]:
        return [(heading, self[f"column{at}"]) for at, heading in enumerate(self.header)]

    def value_fields(self) -> list[forms.BoundField]:
        return [self[f"value{at}"] for at in range(len(self.values))]

    def choices(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data["kind"] != self.was:  # The other fields were for another kind of file.
            return {"kind": data["kind"], "format": "", "columns": {}, "options": {}}
        options = {name: data[name] for name in self.options}
        graded = ((value, data[f"value{at}"]) for at, (value, _) in enumerate(self.values))
        if mapped := [f"{value}={grade}" for value, grade in graded if grade != AS_IT_IS]:
            options["mapping"] = [*pairs_in(options["mapping"]), *mapped]
        meant = {heading: data[f"column{at}"] for at, heading in enumerate(self.header)}
        named = {heading: meaning for heading, meaning in meant.items() if meaning != AS_IT_IS}
        return {"kind": self.was, "format": data["format"], "columns": named, "options": options}


def _select(label: str, choices: list[tuple[str, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, initial=AS_IT_IS, required=False)
