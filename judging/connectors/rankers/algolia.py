"""Algolia, and the DocSearch records that many documentation sites keep there."""

import random
from collections.abc import Mapping
from contextlib import suppress
from html import unescape
from typing import Any

from django import forms

from judging.connectors.rankers import placeholders, web
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import AddressField
from judging.connectors.rankers.results import page_of
from workbench.reach import CallFailed

MOST_HITS = 1000
_UNCOUNTED = dict.fromkeys(("analytics", "clickAnalytics", "enableABTest", "percentileComputation"), False)
_DOCSEARCH_FIELDS = ["url", "anchor", "content", "hierarchy", "type"]


class AlgoliaSettings(web.WebSettings):
    application_id = forms.RegexField(
        r"^[A-Za-z0-9]{1,50}$", label="Application ID", error_messages={"invalid": "It has only letters and digits."}
    )
    index = forms.CharField()
    docsearch = forms.ChoiceField(
        label="DocSearch records",
        required=False,
        initial="",
        choices=[("", "No"), ("section", "Yes: a result is a section"), ("page", "Yes: a result is a page")],
        help_text="DocSearch results are matched by URL, and need none of the field names below.",
    )
    url = AddressField(label="Address", required=False, help_text="Only if you reach Algolia through a proxy.")
    id_field = web.id_field("objectID")
    parameters = web.parameters_field('{"facetFilters": ["version:{{version}}", "language:{{locale}}"]}')


class Algolia(web.WebEngine):
    kind = "algolia"
    label = "Algolia"
    about = "Searches an index of your own records, or of DocSearch's."
    secret_label = "Search API key"
    Settings = AlgoliaSettings
    languages = {"filters": placeholders.double_quoted}

    @classmethod
    def recipient(cls, settings: Mapping[str, Any]) -> str:
        return super().recipient(settings) if settings.get("url") else f"algolia:{settings['application_id'].lower()}"

    def hosts(self) -> list[str]:
        """In the order in which they are tried."""
        if self.settings["url"]:
            return [self.settings["url"]]
        name = self.settings["application_id"].lower()
        spare = [f"https://{name}-{number}.algolianet.com" for number in random.sample((1, 2, 3), 3)]
        return [f"https://{name}-dsn.algolia.net", *spare]

    def credential(self) -> dict[str, str]:
        return {"X-Algolia-API-Key": self.secret}

    def ask(self, request: Request) -> Any:
        if request.depth > MOST_HITS:
            raise CallFailed(f"Algolia returns at most {MOST_HITS:,} results, and the depth is {request.depth:,}.")
        body = {"attributesToRetrieve": _DOCSEARCH_FIELDS} if self.settings["docsearch"] else {}
        # A DocSearch record is one passage, so many may be needed to fill the list.
        size = MOST_HITS if self.settings["docsearch"] else request.depth
        sent = body | self.parameters(request) | _UNCOUNTED | {"query": request.query, "page": 0, "hitsPerPage": size}
        if isinstance(filters := sent.get("filters"), list):
            sent["filters"] = " AND ".join(f"({each})" for each in filters)
        path = f"/1/indexes/{web.segment(self.settings['index'])}/query"
        headers = {"X-Algolia-Application-Id": self.settings["application_id"]}
        *first, last = self.hosts()
        for host in first:
            reply = None
            with suppress(CallFailed):
                reply = self.call("POST", host + path, headers, json=sent)
            if reply and reply.status < 500:
                return reply.json()
        return self.call("POST", last + path, headers, json=sent).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        hits = web.listed(reply["hits"])
        for part in ("typo", "rulesMatch"):
            if not _exhaustive(reply, part):
                raise web.partial(f"exhaustive.{part} is false")
        if reply.get("abTestID") or reply.get("indexUsed", self.settings["index"]) != self.settings["index"]:
            raise CallFailed("An A/B test served this query, so the results may come from another index.")
        # An estimated count proves nothing, unless the page is also full.
        certain = _exhaustive(reply, "nbHits") or len(hits) == reply.get("hitsPerPage")
        more = reply.get("nbHits", 0) if certain else 0
        results = self._destinations(hits) if self.settings["docsearch"] else hits
        if more > len(hits) and len(results) < request.depth:
            raise web.partial(f"it has {len(hits)} of {more} records, too few for the depth", passing=False)
        return results

    def row(self, record: Any) -> dict[str, Any]:
        return record if self.settings["docsearch"] else super().row(record)

    def notes(self, reply: Any, request: Request) -> list[str]:
        notes = [f"Algolia warns: {reply['message']}"] if reply.get("message") else []
        if reply.get("queryAfterRemoval"):
            notes.append("Algolia dropped words from a query to find results.")
        if not _exhaustive(reply, "nbHits"):
            notes.append("Algolia estimated the number of matches.")
        return notes

    def _destinations(self, hits: list[Any]) -> list[dict[str, Any]]:
        """Each page or section, at the place of its best record."""
        rows: dict[tuple[str, str], dict[str, Any]] = {}
        for hit in hits:
            url, anchor, levels = hit.get("url") or "", hit.get("anchor") or "", hit.get("hierarchy") or {}
            # lvl0 is the part of the site, and lvl1 the page.
            headings = [heading for level in range(1, 7) if (heading := levels.get(f"lvl{level}"))]
            if self.settings["docsearch"] == "page":
                url, anchor, headings = page_of(url), "", headings[:1]
            title = unescape(headings[-1] if headings else levels.get("lvl0") or "")
            text = unescape(hit.get("content") or "")
            row = {"url": url, "anchor": anchor, "title": title, "text": text, "snippet": text[:300]}
            rows.setdefault((page_of(url), anchor or url.partition("#")[2]), row)
        return list(rows.values())


def _exhaustive(reply: Any, part: str) -> bool:
    older = reply.get(f"exhaustive{part[0].upper()}{part[1:]}")
    return reply.get("exhaustive", {}).get(part, older) is not False
