"""The forms that editors decide with."""

from typing import Any

from django import forms

from judging.domain.reviewing.grading import LONGEST_REASON
from workbench.accounts.models import Project
from workbench.forms import TextField

RISKS = {"": None, "flag": True, "clear": False}
MOST_READINGS = 3


def grade_field(project: Project, **options: Any) -> forms.TypedChoiceField:
    choices = [(grade, f"{grade} {level['label']}") for grade, level in enumerate(project.rubric)]
    return forms.TypedChoiceField(
        choices=[("", "—"), *choices], coerce=int, empty_value=None, required=False, **options
    )


def reason_field() -> TextField:
    return TextField(rows=2, max_length=LONGEST_REASON, error_messages={"required": "Give a reason."})


class RulingForm(forms.Form):
    risk = forms.ChoiceField(
        label="Risk flag", choices=[("", "Leave as it is"), ("flag", "Flag it"), ("clear", "Clear it")], required=False
    )
    reason = reason_field()
    looked = forms.FloatField(required=False)

    def __init__(self, project: Project, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields = {"grade": grade_field(project), **self.fields}

    def ruling(self) -> dict[str, Any]:
        return self.cleaned_data | {"risk": RISKS[self.cleaned_data["risk"]]}


class InterpretationsForm(forms.Form):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, prefix="readings")
        for at in range(MOST_READINGS):
            self.fields[f"text{at}"] = forms.CharField(label=f"Reading {at + 1}", max_length=500, required=at < 2)
            self.fields[f"grade{at}"] = grade_field(project, label=f"Grade under reading {at + 1}")
        choices = [(at, f"Reading {at + 1}") for at in range(MOST_READINGS)]
        self.fields["scored"] = forms.TypedChoiceField(label="The one that is scored", choices=choices, coerce=int)
        self.fields["reason"] = reason_field()

    def clean(self) -> None:
        for at in range(MOST_READINGS):
            if self.cleaned_data.get(f"text{at}") and self.cleaned_data.get(f"grade{at}") is None:
                self.add_error(f"grade{at}", "Choose the grade that this reading gives.")

    def ruling(self) -> dict[str, Any]:
        data = self.cleaned_data
        readings = [(data[f"text{at}"], data[f"grade{at}"]) for at in range(MOST_READINGS) if data[f"text{at}"]]
        return {"readings": readings, "scored": data["scored"], "reason": data["reason"]}


class ReviewForm(forms.Form):
    reason = reason_field()

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, prefix="review")

    def ruling(self) -> dict[str, Any]:
        return self.cleaned_data


def seen_in(values: list[str]) -> dict[str, int]:
    """Items as a form names them, `key:ruling_count`, so that a ruling made meanwhile is noticed."""
    pairs = (value.partition(":") for value in values if value.isascii() and value.isprintable())
    return {key: int(number) for key, _, number in pairs if number.isdigit() and len(number) < 10}
