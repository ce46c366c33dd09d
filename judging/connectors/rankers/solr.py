"""Apache Solr, through the DisMax parsers, which read no local parameters from the query text since 7.2."""

from typing import Any

from django import forms

from judging.connectors.rankers import placeholders, web
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import WeightsField

_STRICT = {
    "wt": "json",
    "start": 0,
    "omitHeader": "false",  # The header holds the signs of a partial reply.
    "partialResults": "false",
    "shards.tolerant": "requireZkConnected",
    "expandMacros": "false",  # Or `${name}` in a query would be replaced.
    "logParamsList": "",
}


class SolrSettings(web.WebSettings):
    url = web.address_field("https://search.example.org:8983/solr")
    collection = forms.CharField(help_text="A collection or a core.")
    weights = WeightsField(required=False, help_text="Such as title=5, text=1, sent as qf. Empty keeps the handler's.")
    handler = forms.RegexField(r"^/?[\w-]+$", label="Request handler", initial="select")
    parameters = web.parameters_field('{"mm": "75%", "fq": ["version:{{version}}"]}')

    def clean_parameters(self) -> dict[str, Any]:
        if self.cleaned_data["parameters"].get("defType", "edismax") not in ("dismax", "edismax"):
            raise forms.ValidationError("defType must be edismax or dismax, or a query could choose its own parser.")
        return self.cleaned_data["parameters"]


class Solr(web.WebEngine):
    kind = "solr"
    label = "Solr"
    about = "Searches a collection with eDisMax and weighted fields."
    secret_label = "user:password, or a token"
    Settings = SolrSettings
    has_weights = True
    languages = dict.fromkeys(("fq", "bq", "bf", "boost", "rq", "sort"), placeholders.double_quoted)

    def ask(self, request: Request) -> Any:
        sent = {"defType": "edismax", **self.parameters(request), **_STRICT, "q": request.query, "rows": request.depth}
        if weights := self.settings["weights"]:
            sent["qf"] = " ".join(web.boosted(weights))
        server, handler = self.settings["url"].removesuffix("/solr"), self.settings["handler"].lstrip("/")
        url = f"{server}/solr/{web.segment(self.settings['collection'])}/{handler}"
        return self.call("GET", url, {"Solr-Request-Type": "QUERY"}, params=web.flat(sent)).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        if "responseHeader" not in reply and "response" in reply:
            raise web.partial("it has no header, so it cannot be checked. Turn omitHeader off", passing=False)
        header = reply["responseHeader"]
        if header.get("partialResults"):
            raise web.partial("Solr reached a limit, or a shard is missing")
        if header.get("segmentTerminatedEarly"):
            raise web.partial("the search ended early. Remove segmentTerminateEarly", passing=False)
        if header.get("zkConnected") is False:
            raise web.partial("the node has lost ZooKeeper, and may be out of date")
        documents, marked = web.listed(reply["response"]["docs"]), reply.get("highlighting", {})
        web.refuse_cut(len(documents), reply["response"]["numFound"], request)
        key = self.settings["id_field"] or "id"
        return [{"highlighting": marked.get(str(each.get(key)))} | each for each in documents]
