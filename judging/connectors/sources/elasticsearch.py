"""Every document of an Elasticsearch or OpenSearch index, by a scroll, which sees the index as it was at one moment."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django import forms

from judging.connectors.rankers.elasticsearch import refuse_partial
from judging.connectors.rankers.fields import TemplateField, name_field
from judging.connectors.rankers.web import address_field, partial, pick, segment
from judging.connectors.sources.base import Source, Steps, patiently, selector_field
from judging.formats.columns import CORPUS
from judging.formats.records import DocumentRecord
from workbench.errors import Refused
from workbench.reach import CallFailed

KEPT_OPEN = "5m"
COLUMNS = ("id", "url", "title", "text", "html")
SHORTEST_VECTOR = 32


class Elasticsearch(Source):
    kind, label = "elasticsearch", "Elasticsearch index"
    about = "Reads every document of an index, as it stood at one moment."
    secret_label = "API key, or user:password"
    scheme = "ApiKey"

    class Settings(forms.Form):
        url = address_field("https://search.example.org:9200")
        index = forms.CharField(max_length=500, help_text="An index, an alias or a pattern.")
        id_field = name_field("ID field", "Leave it blank for the document's _id.")
        url_field = name_field("URL field", "A name, or a JMESPath such as meta.link. So are the fields below.", "url")
        title_field = name_field("Title field", "", "title")
        text_field = name_field("Text field", "Fields that are not named here are frozen too, except vectors.", "text")
        html_field = name_field("HTML field", "In place of the text field, if the index holds HTML.")
        selector = selector_field()
        query = TemplateField(
            label="Only documents that match", required=False, help_text='Such as {"term": {"published": true}}.'
        )
        batch = forms.IntegerField(
            label="Documents a request", initial=200, min_value=1, max_value=10_000, help_text="Lower for large ones."
        )

    def documents(self, steps: Steps) -> Iterator[DocumentRecord]:
        """It keeps no steps: documents from two attempts would not be of one moment."""
        from workbench.outbound import Caller

        self.caller = self.resources.enter_context(Caller(self.reach, deadline=120, most_bytes=100_000_000))
        self.found: set[str] = set()
        try:
            yield from self.from_json(json.dumps(self._row(hit)) for hit in self._hits(steps))
        except (AttributeError, LookupError, TypeError):
            raise Refused("The reply is not a search result. Check the address.") from None
        for column in COLUMNS:
            if (name := self.settings[f"{column}_field"]) and column not in self.found:
                self.notes.append(f"No document has the {column} field '{name}'.")

    def _hits(self, steps: Steps) -> Iterator[dict[str, Any]]:
        steps.report("Reading documents")
        search = {"size": self.settings["batch"], "sort": ["_doc"], "track_total_hits": True}
        search["query"] = self.settings["query"] or {"match_all": {}}
        options = {"scroll": KEPT_OPEN, "allow_partial_search_results": "false", "allow_no_indices": "false"}
        reply = patiently(
            lambda: self._call("POST", f"{segment(self.settings['index'])}/_search", params=options, json=search),
            lambda: steps.report("Reading documents"),
        )
        scroll, done = reply.get("_scroll_id"), 0
        try:
            refuse_partial(reply, self.settings["index"])
            total = reply["hits"]["total"]
            total = total["value"] if isinstance(total, dict) else total
            while (hits := reply["hits"]["hits"]) and done <= total:
                yield from hits
                steps.report("Reading documents", done := done + len(hits), total)
                # Never repeated: if a reply was lost, the scroll has moved on without it.
                reply = self._call("POST", "_search/scroll", json={"scroll": KEPT_OPEN, "scroll_id": scroll})
                scroll = reply.get("_scroll_id", scroll)
                # Later batches end early by design. The count at the end covers those.
                refuse_partial(reply | {"terminated_early": False}, self.settings["index"])
            if done != total:
                raise partial(f"it gave {done:,} documents of {total:,}")
        finally:
            with suppress(CallFailed):
                if scroll:
                    self._call("DELETE", "_search/scroll", json={"scroll_id": [scroll]})

    def _call(self, method: str, path: str, **request: Any) -> Any:
        headers = self.authorization(self.scheme)
        reply = self.caller.call(method, f"{self.settings['url']}/{path}", headers=headers, **request)
        return self.quotable(reply).json()

    def _row(self, hit: dict[str, Any]) -> dict[str, Any]:
        if (stored := hit.get("_source")) is None:
            raise Refused("The index does not keep its documents' _source, so they cannot be read back.")
        names = {column: name for column in COLUMNS if (name := self.settings[f"{column}_field"])}
        row = {"id": hit["_id"]} | {column: pick(name, {"_id": hit["_id"]} | stored) for column, name in names.items()}
        self.found.update(column for column, value in row.items() if value is not None)
        others = {name: value for name, value in stored.items() if name not in names.values() and not _is_vector(value)}
        # A field called `body` or `id` stays a field, unless the settings name it.
        return dict.fromkeys(COLUMNS) | row | {f"_source.{n}" if CORPUS.column(n) else n: v for n, v in others.items()}


class OpenSearch(Elasticsearch):
    kind, label = "opensearch", "OpenSearch index"
    secret_label = "user:password, or a bearer token"
    scheme = "Bearer"


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= SHORTEST_VECTOR and all(isinstance(n, int | float) for n in value)
