"""The rows of a query on a team's own PostgreSQL database, all as they stood at one moment."""

from collections.abc import Iterator

from django import forms

from judging.connectors.base import DatabaseConnector
from judging.connectors.rankers.fields import DatabaseField
from judging.connectors.sources.base import Source, Steps, selector_field
from judging.formats.records import DocumentRecord
from workbench.forms import TextField

ROWS_AT_ONCE = 200


class PostgreSQL(Source, DatabaseConnector):
    kind, label = "postgresql", "PostgreSQL query"
    about = "Reads the rows of a query in one read-only transaction."
    secret_label = "Password"

    class Settings(forms.Form):
        url = DatabaseField(label="Address", max_length=2000, help_text="Such as postgresql://db.example.org/docs.")
        user = forms.CharField(max_length=200, help_text="One that may only read.")
        sql = TextField(
            rows=6,
            label="Query",
            max_length=50_000,
            help_text="A SELECT with a column id, and any of url, title, and text or html. Others become fields.",
        )
        selector = selector_field()
        timeout = forms.FloatField(
            label="Time limit", initial=120, min_value=0.1, max_value=3600, help_text="Seconds for each batch of rows."
        )

    def documents(self, steps: Steps) -> Iterator[DocumentRecord]:
        """It keeps no steps: rows from two attempts would not be of one moment."""
        return self.from_json(self._rows(steps))

    def _rows(self, steps: Steps) -> Iterator[str]:
        from workbench.foreign_database import connected

        url, user, seconds = (self.settings[name] for name in ("url", "user", "timeout"))
        query = self.settings["sql"].rstrip("; \t\n")
        steps.report("Reading rows")
        with (
            connected(url, self.secret, self.reach, user=user, seconds=seconds) as database,
            database.cursor("documents") as cursor,
        ):
            cursor.itersize = ROWS_AT_ONCE
            cursor.execute(f"SELECT pg_catalog.row_to_json(document.*)::text FROM (\n{query}\n) AS document")
            for done, (row,) in enumerate(cursor):
                steps.report("Reading rows", done)
                yield row
