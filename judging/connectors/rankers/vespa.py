"""Vespa. The query text is a parameter of its own, to which the YQL refers."""

import re
from typing import Any

from django import forms

from judging.connectors.rankers import placeholders, web
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import name_field
from workbench.forms import TextField
from workbench.reach import CallFailed

_TEXT = "user-query"
_SERVER_SHARE = 0.8  # Of the time limit, so that Vespa's own error arrives first.


class VespaSettings(web.WebSettings):
    url = web.address_field("https://search.example.org:8080")
    yql = TextField(
        label="YQL",
        initial=f"select * from sources * where default contains text(@{_TEXT})",
        help_text=f"@{_TEXT} is the search text. Other @names come from the parameters below.",
    )
    profile = name_field("Rank profile", "Empty for the default one.")
    id_field = web.id_field("documentid")
    parameters = web.parameters_field('{"language": "{{locale}}", "version": "{{version|latest}}"}')

    def clean_yql(self) -> str:
        yql = self.cleaned_data["yql"]
        if placeholders.names_in(yql):
            raise forms.ValidationError(f"YQL takes no placeholders. Write @{_TEXT}, or @name for a parameter.")
        if re.search(r"\b(limit|offset)\s+\d+\s*(offset\s+\d+|timeout\s+\d+|;|\||$)", yql, re.I):
            raise forms.ValidationError("Leave out limit and offset: the depth sets the number of results.")
        return yql

    def clean(self) -> None:
        super().clean()
        yql, parameters = self.cleaned_data.get("yql"), self.cleaned_data.get("parameters")
        if (
            yql
            and f"@{_TEXT}" not in yql
            and "userQuery(" not in yql
            and "query" not in placeholders.names_in(parameters)
        ):
            self.add_error("yql", f"Use the search text, as text(@{_TEXT}), userInput(@{_TEXT}) or userQuery().")


class Vespa(web.WebEngine):
    kind = "vespa"
    label = "Vespa"
    about = "Runs your YQL with a rank profile."
    secret_label = "Token"
    Settings = VespaSettings

    def ask(self, request: Request) -> Any:
        yql = self.settings["yql"]
        body = self.parameters(request) | {
            "yql": yql,
            _TEXT: request.query,
            "offset": 0,
            "hits": request.depth,  # The server refuses more than it allows.
            "timeout": f"{self.settings['timeout'] * _SERVER_SHARE * 1000:.0f}ms",
            "ranking.softtimeout.enable": False,
            "metrics.ignore": True,
        }
        if "userQuery(" in yql:
            body["query"] = request.query
        if self.settings["profile"]:
            body["ranking.profile"] = self.settings["profile"]
        return self.call("POST", f"{self.settings['url'].removesuffix('/search')}/search/", json=body).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        root = reply["root"]
        coverage = root.get("coverage", {})
        if errors := root.get("errors"):
            raise web.partial(f"Vespa says '{errors[0].get('message') or errors[0].get('summary')}'")
        if causes := [cause for cause, holds in coverage.get("degraded", {}).items() if holds]:
            raise web.partial(f"it was degraded by {', '.join(causes)}")
        if coverage.get("full") is False or coverage.get("coverage", 100) < 100:
            raise web.partial(f"it covers {coverage.get('coverage', 'under 100')}% of the documents")
        children = web.listed(root.get("children", []))
        hits = [child for child in children if not child.get("id", "").startswith("group:")]
        if children and not hits:
            raise CallFailed("The reply holds only groups. Leave the grouping out of the YQL.")
        # A hit's own `id` may name a node, so only its fields can identify it.
        return [{name: web.unmarked(value) for name, value in hit.get("fields", {}).items()} for hit in hits]
