"""Elasticsearch and OpenSearch, which share the search API."""

from typing import Any

from django import forms

from judging.connectors.rankers import placeholders, web
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import TemplateField, WeightsField

_STRICT = {"allow_partial_search_results": "false", "allow_no_indices": "false", "ignore_unavailable": "false"}
_PREFERENCE = "judging-workbench"  # Sends every query to the same copies of the shards, so that ties fall alike.


class ElasticsearchSettings(web.WebSettings):
    url = web.address_field("https://search.example.org:9200")
    index = forms.CharField(help_text="An index, an alias or a pattern.")
    weights = WeightsField(required=False, help_text="Such as title=5, text=1. Empty searches the default fields.")
    id_field = web.id_field("_id")
    parameters = TemplateField(
        label="Request body",
        required=False,
        help_text='JSON that your site sends, such as {"query": {"match": {"text": "{{query}}"}}}. '
        "A query here replaces the weights.",
    )

    def clean(self) -> None:
        super().clean()
        body = self.cleaned_data.get("parameters", {})
        if _has_own_query(body):
            if "query" not in placeholders.names_in(body):
                self.add_error("parameters", "Put {{query}} where the search text goes.")
            elif self.cleaned_data.get("weights"):
                self.add_error("weights", "The request body has a query of its own, so weights would have no effect.")


class Elasticsearch(web.WebEngine):
    kind = "elasticsearch"
    label = "Elasticsearch"
    about = "Searches an index by weighted fields, or with your own request body."
    secret_label = "API key, or user:password"
    Settings = ElasticsearchSettings
    has_weights = True
    scheme = "ApiKey"

    def ask(self, request: Request) -> Any:
        body = self.parameters(request) | {"from": 0, "size": request.depth}
        if not _has_own_query(self.settings["parameters"]):
            fields = {"fields": web.boosted(self.settings["weights"])} if self.settings["weights"] else {}
            body["query"] = {"multi_match": {"query": request.query, **fields}}
        url = f"{self.settings['url']}/{web.segment(self.settings['index'])}/_search"
        return self.call("POST", url, params=_STRICT | {"preference": _PREFERENCE}, json=body).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        refuse_partial(reply, self.settings["index"])
        return [hit.get("fields", {}) | hit.get("_source", {}) | hit for hit in web.listed(reply["hits"]["hits"])]

    def notes(self, reply: Any, request: Request) -> list[str]:
        indexes: dict[str, str] = {}
        for hit in reply["hits"]["hits"]:
            if indexes.setdefault(hit.get("_id"), hit.get("_index")) != hit.get("_index"):
                return ["The same _id came from more than one index."]
        return []


class OpenSearch(Elasticsearch):
    kind = "opensearch"
    label = "OpenSearch"
    secret_label = "user:password, or a token"
    scheme = "Bearer"


def _has_own_query(body: dict[str, Any]) -> bool:
    return bool(body.keys() & {"query", "retriever", "knn"})


def refuse_partial(reply: Any, index: str) -> None:
    shards, clusters = reply["_shards"], reply.get("_clusters", {})
    if reply.get("timed_out"):
        raise web.partial("the search timed out")
    if reply.get("terminated_early"):
        raise web.partial("the search ended early. Remove terminate_after", passing=False)
    if not shards["total"]:
        raise web.partial(f"no index matches '{index}'", passing=False)
    if shards.get("failed") or shards["successful"] < shards["total"]:
        raise web.partial(f"{shards['successful']} of {shards['total']} shards answered")
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        raise web.partial("a remote cluster did not answer in full")
