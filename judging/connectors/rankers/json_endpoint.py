"""Any search endpoint that answers in JSON, by a request template and JMESPath."""

from typing import Any

import jmespath
from django import forms
from jmespath.exceptions import JMESPathError

from judging.connectors.rankers import placeholders
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import AddressField, TemplateField, name_field
from judging.connectors.rankers.web import WebEngine, WebSettings, partial, refuse_cut
from workbench.reach import CallFailed

_ROUTING = {"host", "content-length", "transfer-encoding", "connection", "upgrade"}


class ExpressionField(forms.CharField):
    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            tree = jmespath.compile(value or "@").parsed
        except (JMESPathError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JMESPath: {str(error).splitlines()[0].rstrip(':')}.") from None
        if self.required and "projection" in tree["type"] and tree["children"][1]["type"] in ("field", "subexpression"):
            raise forms.ValidationError(
                "This would drop any result that lacks the field. Select the results, and name their fields below."
            )


class JsonSettings(WebSettings):
    url = AddressField(
        template=True, label="Address", help_text="Such as https://example.org/search?q={{query}}&size={{depth}}."
    )
    hits = ExpressionField(
        label="Results",
        initial="results",
        help_text="A JMESPath to the list of results, or @ if the reply is the list.",
    )
    body = TemplateField(
        label="Request body", required=False, help_text='JSON to POST, such as {"q": "{{query}}"}. Empty for a GET.'
    )
    partial = ExpressionField(
        label="Partial when", required=False, help_text="A JMESPath that is true of a partial reply, such as timed_out."
    )
    total = ExpressionField(
        label="Total", required=False, help_text="A JMESPath to the number of matches, which shows up a cut-off list."
    )
    headers = TemplateField(
        label="Headers", required=False, help_text='Such as {"Accept-Language": "{{locale}}"}. Put no credential here.'
    )
    secret_header = name_field("Credential's header", "Such as X-API-Key. Empty for Bearer or Basic authorisation.")

    def clean_headers(self) -> dict[str, Any]:
        for name in self.cleaned_data["headers"]:
            if name.lower() in _ROUTING:
                raise forms.ValidationError(f"The header '{name}' cannot be set.")
        return self.cleaned_data["headers"]

    def clean(self) -> None:
        super().clean()
        sent = [self.cleaned_data.get(name) for name in ("url", "body")]
        if None not in sent and "query" not in placeholders.names_in(sent):
            self.add_error("url", "Put {{query}} in the address or in the request body.")
        if self.cleaned_data.get("secret_header", "").lower() in _ROUTING:
            self.add_error("secret_header", "That header cannot be set.")


class JsonEndpoint(WebEngine):
    kind = "json"
    label = "Any JSON endpoint"
    about = "Calls your own search API, and finds the results in its reply."
    secret_label = "Token, or user:password"
    Settings = JsonSettings

    def credential(self) -> dict[str, str]:
        return {name: self.secret} if (name := self.settings["secret_header"]) else super().credential()

    def ask(self, request: Request) -> Any:
        url = placeholders.filled_url(self.settings["url"], request)
        given = placeholders.filled(self.settings["headers"], request)
        headers = {name: placeholders.as_text(value) for name, value in given.items()}
        if body := self.settings["body"]:
            return self.call("POST", url, headers, json=placeholders.filled(body, request)).json()
        return self.call("GET", url, headers).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        if self._found("partial", reply):
            raise partial(f"'{self.settings['partial']}' is true of it")
        if not isinstance(hits := self._found("hits", reply), list):
            keys = f" Its keys are {', '.join(reply)}." if isinstance(reply, dict) and reply else ""
            raise CallFailed(f"The reply has no list at '{self.settings['hits']}'.{keys}")
        if self.settings["total"]:
            if not str(total := self._found("total", reply)).isdecimal():
                raise CallFailed(f"The reply has no whole number at '{self.settings['total']}'.")
            refuse_cut(len(hits), int(total), request)
        return hits

    def _found(self, setting: str, reply: Any) -> Any:
        try:
            return jmespath.search(self.settings[setting], reply) if self.settings[setting] else None
        except JMESPathError as error:
            raise CallFailed(f"'{self.settings[setting]}' does not fit the reply: {error}") from None
