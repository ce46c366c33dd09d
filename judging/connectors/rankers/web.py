"""What every engine behind HTTP shares: its settings, the call, and reading the hits."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import quote

import jmespath
from django import forms
from jmespath.exceptions import JMESPathError

from judging.connectors.rankers import placeholders
from judging.connectors.rankers.base import Answer, Engine, Frozen, Request
from judging.connectors.rankers.fields import AddressField, TemplateField, name_field, timeout_field
from judging.connectors.rankers.results import PARTS, answer_of
from workbench.reach import CallFailed

if TYPE_CHECKING:
    from workbench.outbound import Reply

_MARKS = re.compile(r"</?(?:em|mark|hi)>")
_LAST = [*(f"{part}_field" for part in PARTS), "parameters", "timeout"]


def address_field(example: str) -> AddressField:
    return AddressField(label="Address", help_text=f"The server, such as {example}.")


def id_field(initial: str) -> forms.CharField:
    return name_field("ID field", "Holds the snapshot's ID for the document. Leave empty to match by URL.", initial)


def parameters_field(example: str) -> TemplateField:
    return TemplateField(
        label="More parameters", required=False, help_text=f"A JSON object of what your site sends, such as {example}."
    )


class WebSettings(forms.Form):
    id_field = id_field("id")
    url_field = name_field("URL field", "A name, or a JMESPath such as meta.link. So are the fields below.", "url")
    anchor_field = name_field("Anchor field", "Needed only if results are sections and the URL lacks the anchor.")
    title_field = name_field("Title field", "", "title")
    text_field = name_field("Text field", "Plain text, which reviewers see if the project has no snapshot.", "text")
    html_field = name_field("HTML field", "In place of the text field, if the engine holds HTML.")
    snippet_field = name_field("Snippet field", "What your results page shows under the title.")
    timeout = timeout_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.order_fields([*(name for name in self.fields if name not in _LAST), *_LAST])

    def clean(self) -> None:
        if self.cleaned_data.get("id_field") == self.cleaned_data.get("url_field") == "":
            self.add_error("id_field", "Name the field that holds a result's ID, or the one that holds its URL.")


class WebEngine(Engine):
    """A subclass says how to `ask`, and where the `records` are in a reply that is whole."""

    scheme: ClassVar[str] = "Bearer"  # Of a credential that is not a user name and password.
    languages: ClassVar[Mapping[str, placeholders.Quoting]] = {}  # The parameters that hold expressions.

    def ask(self, request: Request) -> Any:
        """The reply, parsed."""
        raise NotImplementedError

    def records(self, reply: Any, request: Request) -> list[Any]:
        """The hits, in the shape that the field settings refer to. Raises if the reply is partial."""
        raise NotImplementedError

    def notes(self, reply: Any, request: Request) -> list[str]:
        return []

    def prepare(self, snapshot: Frozen | None) -> None:
        from workbench.outbound import Caller

        self.caller = self.resources.enter_context(Caller(self.reach, deadline=self.settings["timeout"]))

    def search(self, request: Request) -> Answer:
        if not request.query.strip():
            raise CallFailed("The query is empty.")
        try:
            reply = self.ask(request)
            try:
                answer = answer_of(map(self.row, self.records(reply, request)[: request.depth]))
                notes = self.notes(reply, request)
            except (AttributeError, LookupError, TypeError, RecursionError):
                raise CallFailed(f"The reply is not a search result from {self.label}. Check the address.") from None
        except CallFailed as error:
            raise type(error)(self.without_secret(str(error))[:600], passing=error.passing, wait=error.wait) from None
        notes += placeholders.unused(placeholders.names_in(self.settings), request)
        answer.notes = [self.without_secret(note)[:600] for note in notes]
        return answer

    def row(self, record: Any) -> dict[str, Any]:
        row = {part: pick(name, record) for part in PARTS if (name := self.settings[f"{part}_field"])}
        return row | {"snippet": unmarked(row.get("snippet"))}

    def parameters(self, request: Request) -> dict[str, Any]:
        return placeholders.filled(self.settings["parameters"], request, self.languages)

    def credential(self) -> dict[str, str]:
        """The headers that carry it."""
        return self.authorization(self.scheme)

    def call(self, method: str, url: str, headers: Mapping[str, str] = {}, **options: Any) -> "Reply":
        sent = {"Accept": "application/json", **headers, **(self.credential() if self.secret else {})}
        return self.quotable(self.caller.call(method, url, headers=sent, **options))


def pick(name: str, record: Any) -> Any:
    """The field of that name, or else what the name finds as a JMESPath."""
    if isinstance(record, dict) and name in record:
        return record[name]
    try:
        return jmespath.search(name, record)
    except JMESPathError:
        return None


def unmarked(value: Any) -> Any:
    """Without the tags that engines put around matching words."""
    if isinstance(value, list):
        return [unmarked(each) for each in value]
    return _MARKS.sub("", value).replace("<sep />", " … ") if isinstance(value, str) else value


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def segment(name: str) -> str:
    """An index's name as one part of a path."""
    return quote(name, safe="*,:")


def flat(parameters: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Parameters for a URL, in which a list repeats its name."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in parameters.items()}
    return [(name, placeholders.as_text(each)) for name, values in lists.items() for each in values]


def boosted(weights: Mapping[str, float]) -> list[str]:
    """Fields in Lucene's notation."""
    return [f"{name}^{weight:f}".rstrip("0").rstrip(".") for name, weight in sorted(weights.items())]


def partial(cause: str, *, passing: bool = True) -> CallFailed:
    return CallFailed(f"The reply is partial: {cause}.", passing=passing)


def refuse_cut(given: int, found: int, request: Request) -> None:
    if given < min(found, request.depth):
        raise partial(f"it has {given} of {found} results, though the depth is {request.depth}", passing=False)
