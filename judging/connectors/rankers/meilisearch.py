"""Meilisearch. Its replies do not say when a limit cut them short, so the limits are read from the index."""

from contextlib import suppress
from typing import Any

from django import forms

from judging.connectors.rankers import placeholders, web
from judging.connectors.rankers.base import Request
from workbench.reach import CallFailed

MOST_WORDS = 10
NEAR_CUTOFF = 0.95
_LIMITS = {"max_total_hits": "pagination.maxTotalHits", "cutoff_ms": "searchCutoffMs"}


class MeilisearchSettings(web.WebSettings):
    url = web.address_field("https://search.example.org:7700")
    index = forms.CharField()
    parameters = web.parameters_field('{"matchingStrategy": "all", "filter": ["version = {{version}}"]}')
    max_total_hits = forms.IntegerField(
        label="The index's maxTotalHits", initial=1000, min_value=1, help_text="Used if the key cannot read settings."
    )
    cutoff_ms = forms.IntegerField(
        label="The index's searchCutoffMs", initial=1500, min_value=1, help_text="Used if the key cannot read settings."
    )

    def clean_parameters(self) -> dict[str, Any]:
        if self.cleaned_data["parameters"].keys() & {"page", "hitsPerPage"}:
            raise forms.ValidationError("Leave out page and hitsPerPage: the depth sets the number of results.")
        return self.cleaned_data["parameters"]


class Meilisearch(web.WebEngine):
    kind = "meilisearch"
    label = "Meilisearch"
    about = "Searches an index with its own ranking rules."
    secret_label = "API key"
    Settings = MeilisearchSettings
    languages = {"filter": placeholders.double_quoted}
    _limits: dict[str, int] | None = None

    def ask(self, request: Request) -> Any:
        body = self.parameters(request) | {"q": request.query, "offset": 0, "limit": request.depth}
        return self.call("POST", self._url("search"), params={"analytics": "false"}, json=body).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        hits, limits = web.listed(reply["hits"]), self._read_limits()
        if limits["max_total_hits"] <= len(hits) < request.depth:
            raise web.partial(f"the index's maxTotalHits ends it at {len(hits)} of {request.depth}", passing=False)
        if reply.get("processingTimeMs", 0) >= NEAR_CUTOFF * limits["cutoff_ms"]:
            raise web.partial(f"it took {reply['processingTimeMs']} ms, and the cutoff is {limits['cutoff_ms']}")
        if reply.get("remoteErrors"):
            raise web.partial("a remote instance failed")
        # A semantic search always has neighbours with which to fill the list, unless a threshold removes them.
        short = len(hits) < request.depth and "rankingScoreThreshold" not in self.settings["parameters"]
        if self._lacks_semantic_hits(reply) and (short or "semanticHitCount" not in reply):
            raise web.partial("the semantic half of the search is missing")
        return hits

    def notes(self, reply: Any, request: Request) -> list[str]:
        notes = []
        if len(request.query.split()) > MOST_WORDS:
            notes.append(f"Meilisearch ignores the words of a query after the first {MOST_WORDS}.")
        if self._lacks_semantic_hits(reply):
            notes.append("A hybrid search gave only keyword results. Either they were better, or the embedder failed.")
        return notes

    def _lacks_semantic_hits(self, reply: Any) -> bool:
        hybrid = self.settings["parameters"].get("hybrid")
        return bool(hybrid) and hybrid.get("semanticRatio") != 0 and not reply.get("semanticHitCount")

    def _url(self, part: str) -> str:
        return f"{self.settings['url']}/indexes/{web.segment(self.settings['index'])}/{part}"

    def _read_limits(self) -> dict[str, int]:
        if self._limits is None:
            stored = {}
            reply = self.call("GET", self._url("settings"))
            with suppress(CallFailed):  # A key may be allowed only to search.
                stored = reply.json()
            self._limits = {name: web.pick(path, stored) or self.settings[name] for name, path in _LIMITS.items()}
        return self._limits
