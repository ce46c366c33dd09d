"""What the product's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from workbench.errors import Refused


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class LinesField(forms.CharField):
    """A list of strings, typed one to a line."""

    def __init__(self, rows: int = 3, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        text = "\n".join(map(str, value)) if isinstance(value, list) else value  # A file gives a list.
        lines = (line.strip() for line in super().clean(text).split("\n"))
        return list(dict.fromkeys(line for line in lines if line))


class TextField(forms.CharField):
    """Several lines of text, with the line ends that a file would have."""

    def __init__(self, rows: int = 3, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal as the form's error. The code after the block then renders the form again."""
    try:
        yield
    except Refused as error:
        form.add_error(None, str(error))
