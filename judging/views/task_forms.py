"""The forms that describe a task."""

from typing import Any

from django import forms

from judging.domain.tasks.packs import Grades
from judging.formats.limits import CHARACTERS, check_length
from judging.formats.records import Hit, TaskRecord, clean_query
from judging.models.task import READER_CONDITIONS
from workbench.errors import Refused
from workbench.forms import LinesField, TextField
from workbench.wording import count


def grades_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="What becomes of the grades?",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            (Grades.KEEP, "Keep them: only the wording changed"),
            (Grades.REGRADE, "Let them go stale, and judge again"),
        ],
    )


class QueriesField(LinesField):
    def __init__(self, rows: int = 3, **options: Any) -> None:
        super().__init__(rows, max_length=50_000, **options)

    def clean(self, value: Any) -> list[str]:
        queries = list(dict.fromkeys(map(clean_query, super().clean(value))))
        if any(len(query) > CHARACTERS["query"] for query in queries):
            raise forms.ValidationError(f"A query has at most {CHARACTERS['query']:,} characters.")
        return queries


class ConditionsForm(forms.Form):
    case_id = forms.CharField(
        label="Task ID", max_length=CHARACTERS["task"], help_text="A short name that never changes, such as read-csv."
    )
    queries = QueriesField(help_text="One to a line. They share the task's grades.")
    acceptance = TextField(
        label="Acceptance condition",
        required=False,
        max_length=10_000,
        help_text="What must this reader be able to do? Write it before looking at any results.",
    )
    version = forms.CharField(label="Product version", required=False, max_length=CHARACTERS["version"])
    role = forms.CharField(label="Role or permissions", required=False, max_length=CHARACTERS["role"])
    locale = forms.CharField(required=False, max_length=CHARACTERS["locale"])
    filters = forms.CharField(required=False, max_length=CHARACTERS["filters"])

    def reader(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in READER_CONDITIONS if self.cleaned_data[name]}

    def record(self) -> TaskRecord:
        return TaskRecord(0, **{name: self.cleaned_data[name] for name in ConditionsForm.base_fields})


class TaskForm(ConditionsForm):
    case_id = forms.CharField(
        label="Task ID",
        required=False,
        max_length=CHARACTERS["task"],
        help_text="It never changes. Made from the first query if left blank.",
    )
    groups = forms.CharField(required=False, max_length=1000, help_text="Labels, with semicolons between.")
    mark = forms.ChoiceField(
        required=False,
        choices=[
            ("", "None"),
            ("critical", "Critical: losing its answer holds a release"),
            ("holdout", "Holdout: sealed until a lead reveals it"),
        ],
    )
    volume = forms.FloatField(label="Traffic volume", required=False, min_value=0, max_value=1e15)
    grades = grades_field()

    def record(self) -> TaskRecord:
        record, data = super().record(), self.cleaned_data
        record.groups = list(dict.fromkeys(filter(None, map(str.strip, data["groups"].replace("|", ";").split(";")))))
        record.critical, record.holdout = data["mark"] == "critical", data["mark"] == "holdout"
        record.volume = data["volume"] or 0.0
        return record

    @staticmethod
    def initial_for(details: dict[str, Any]) -> dict[str, Any]:
        mark = next((name for name in ("critical", "holdout") if details[name]), "")
        volume = f"{details['volume']!r}".removesuffix(".0") if details["volume"] else None
        return details | {"groups": "; ".join(details["groups"]), "mark": mark, "volume": volume}


class VersionForm(forms.Form):
    version = forms.ChoiceField(label="Version to retire")
    successor = forms.CharField(
        label="Replaced by",
        required=False,
        max_length=CHARACTERS["version"],
        help_text="Its tasks move to this version. Their grades go stale, and they need new runs.",
    )
    retire = forms.BooleanField(label="Nothing replaces it: retire its tasks", required=False)

    def __init__(self, in_use: dict[str, int], data: Any) -> None:
        super().__init__(data)
        choices = [(version, f"{version} ({count(tasks, 'task')})") for version, tasks in in_use.items()]
        self.fields["version"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["successor"]) == self.cleaned_data["retire"]:
            self.add_error("successor", "Either name the version that replaces it, or tick the box below.")


class KnownAnswerForm(forms.Form):
    url = forms.CharField(label="URL", required=False)
    doc = forms.CharField(label="Or document ID", required=False)
    anchor = forms.CharField(required=False)

    def hit(self) -> Hit:
        if not (self.cleaned_data["url"] or self.cleaned_data["doc"]):
            raise Refused("Give a URL or a document ID.")
        for name, value in self.cleaned_data.items():
            check_length(name, value, 0)
        return Hit(**self.cleaned_data)
