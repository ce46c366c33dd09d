"""PostgreSQL's full-text search, over a disposable copy of the snapshot."""

import json
from contextlib import closing
from typing import Any

from django import forms

from judging.connectors.base import DatabaseConnector
from judging.connectors.rankers.base import Answer, Frozen, Request
from judging.connectors.rankers.fields import DatabaseField, name_field, timeout_field
from judging.connectors.rankers.snapshot_search import OWN_FIELDS, SNIPPET_WORDS, SnapshotEngine, SnapshotSettings
from judging.formats.records import Hit
from workbench.errors import Refused

LABELS = "ABCD"  # PostgreSQL has four weights.
BUILD_SECONDS = 3600
SNIPPET_WITHIN = 20_000  # Characters. ts_headline parses all that it is given, for every result.

_HEADLINE = f'StartSel="", StopSel="", MaxFragments=1, MaxWords={SNIPPET_WORDS}, MinWords={SNIPPET_WORDS // 2}'
_SEARCH = """
    SELECT doc, anchor, title, ts_headline(%(dictionary)s::regconfig, left(body, %(within)s), {query}, %(headline)s)
    FROM (
        SELECT doc, anchor, title, body,
            {function}(%(weights)s::real[], words, {query}, %(normalisation)s::int) AS score
        FROM {table}
        WHERE words @@ {query} AND (%(only)s = '{{}}' OR NOT EXISTS (
            SELECT FROM jsonb_each(%(only)s::jsonb) WHERE fields ->> key != '' AND NOT value ? (fields ->> key)
        ))
        ORDER BY score DESC, doc, anchor
        LIMIT %(depth)s
    ) AS best
    ORDER BY score DESC, doc, anchor
"""
_QUERY = "websearch_to_tsquery(%(dictionary)s::regconfig, %(query)s)"


class PostgresqlSettings(SnapshotSettings):
    function = forms.ChoiceField(
        label="Ranking function",
        initial="ts_rank",
        choices=[("ts_rank", "ts_rank: how often words match"), ("ts_rank_cd", "ts_rank_cd: how close they are")],
    )
    dictionary = forms.RegexField(
        r"^\w+(\.\w+)?$", initial="english", help_text="A text search configuration, such as german or simple."
    )
    normalisation = forms.IntegerField(
        initial=0,
        min_value=0,
        max_value=63,
        help_text="0 ignores length, 1 divides by its logarithm, and 2 by the length. PostgreSQL's flags add up.",
    )
    url = DatabaseField(
        label="PostgreSQL server",
        required=False,
        help_text="Needed only if the workbench runs on SQLite: a database for temporary tables, "
        "such as postgresql://db.example.org/scratch.",
    )
    user = name_field("User", "For that server.")
    timeout = timeout_field()

    field_order = ["weights", "function", "dictionary", "normalisation"]

    def clean_weights(self) -> dict[str, float]:
        if len(weights := super().clean_weights()) > len(LABELS):
            raise forms.ValidationError("PostgreSQL has four weights: for the title, the text and two other fields.")
        return weights

    def clean(self) -> None:
        if self.cleaned_data.get("url") and not self.cleaned_data.get("user"):
            self.add_error("user", "Name the user for that server.")


class Postgresql(SnapshotEngine, DatabaseConnector):
    kind = "postgresql"
    label = "PostgreSQL full-text search"
    about = "Searches the snapshot with websearch_to_tsquery, ts_rank or ts_rank_cd, and field weights."
    secret_label = "Password for that server"
    Settings = PostgresqlSettings

    def prepare(self, snapshot: Frozen | None) -> None:
        import psycopg
        from psycopg.sql import SQL, Identifier

        from judging.connectors.rankers.postgresql_tables import kept_table
        from workbench.foreign_database import connect, failures

        assert snapshot
        others = self.other_fields(snapshot)
        with failures():
            if url := self.settings["url"]:
                connection = connect(url, self.secret, self.reach, user=self.settings["user"], seconds=BUILD_SECONDS)
            elif snapshot.database:
                own: dict[str, Any] = snapshot.database | {"autocommit": True, "cursor_factory": None}
                connection = psycopg.connect(**own)
            else:
                raise Refused(
                    "The workbench runs on SQLite, so this ranker needs the address of a PostgreSQL server for "
                    "temporary tables. Give it as 'url', or use SQLite FTS5, which needs no set-up."
                )
            self.connection = self.resources.enter_context(closing(connection))
            table = kept_table(
                connection, snapshot, self.settings["dictionary"], dict(zip(LABELS[2:], others, strict=False))
            )
            connection.execute("SELECT set_config('statement_timeout', %s, false)", [f"{self.settings['timeout']}s"])
        self.statement = SQL(_SEARCH).format(
            table=table, function=Identifier(self.settings["function"]), query=SQL(_QUERY)
        )
        weights = [self.settings["weights"][name] for name in (*OWN_FIELDS, *others)]
        # PostgreSQL takes weights up to 1, from D to A.
        self.weights = [weight / max(1, *weights) for weight in [*weights, 0.0, 0.0][len(LABELS) - 1 :: -1]]

    def search(self, request: Request) -> Answer:
        from workbench.foreign_database import failures

        values = {name: self.settings[name] for name in ("dictionary", "normalisation")} | {
            "query": request.query,
            "depth": request.depth,
            "weights": self.weights,
            "only": json.dumps(self.restriction(request)),
            "within": SNIPPET_WITHIN,
            "headline": _HEADLINE,
        }
        with failures():
            rows = self.connection.execute(self.statement, values, prepare=False).fetchall()
        hits = [Hit(doc, "", anchor, title, " ".join(snippet.split())) for doc, anchor, title, snippet in rows]
        return Answer(hits, notes=self.notes(request))
