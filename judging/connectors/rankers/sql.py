"""A team's own SELECT, on their own PostgreSQL database. The query text is bound, and nothing can be written."""

import json
import re
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from django import forms

from judging.connectors.base import DatabaseConnector
from judging.connectors.rankers import placeholders
from judging.connectors.rankers.base import Answer, Engine, Frozen, Request
from judging.connectors.rankers.fields import DatabaseField, as_invalid, timeout_field
from judging.connectors.rankers.results import answer_of
from workbench.errors import Refused
from workbench.forms import TextField
from workbench.reach import CallFailed

if TYPE_CHECKING:
    import psycopg

MOST_BYTES = 20_000_000
EXAMPLE = """\
SELECT id, title, body AS text
FROM docs_copy, websearch_to_tsquery('english', :query) AS query
WHERE words @@ query
ORDER BY ts_rank(words, query) DESC, id
LIMIT :depth"""

_TOKEN = re.compile(
    r"""
      (?P<comment> --[^\n\r]* | /\* )
    | [eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)
    | :: | (?<![\w\])]):(?P<name>[^\W\d]\w*) | \w[\w$]* | .
    """,
    re.VERBOSE | re.DOTALL,
)


class Statement(NamedTuple):
    text: str  # With $1 for the first of `names`, and so on.
    names: list[str]


def statement_of(sql: str) -> Statement:
    """Number the `:names` that are outside literals and comments. The server, too, allows only one statement."""
    parts: list[str] = []
    names: list[str] = []
    at, brackets, ended = 0, 0, False
    while token := _TOKEN.match(sql, at):
        text, at, line = token[0], token.end(), sql.count("\n", 0, token.start()) + 1
        brackets += (text == "(") - (text == ")")
        if token["comment"]:
            text, at = " ", _after_comment(sql, at, line) if text == "/*" else at
        elif text == ";":
            text, ended = "", True
        elif ended and text.strip():
            raise Refused(f"Line {line} starts a second statement. Give one SELECT.")
        elif text in ("'", '"', "$") or brackets < 0:
            raise Refused(f"Line {line} has an unmatched {text}.")
        elif name := token["name"]:
            if name not in placeholders.NAMES:
                raise Refused(f"Line {line} has :{name}. Choose from :{', :'.join(placeholders.NAMES)}.")
            if name not in names:
                names.append(name)
            text = f"(${names.index(name) + 1}::{'integer' if name == 'depth' else 'text'})"
        parts.append(text)
    if not re.match(r"[\s(]*(select|with)\b", "".join(parts), re.I):
        raise Refused("It must start with SELECT or WITH.")
    if "query" not in names:
        raise Refused("Put :query where the search text goes, with no quotes around it.")
    return Statement("".join(parts), names)


def _after_comment(sql: str, at: int, line: int) -> int:
    depth = 1
    for mark in re.compile(r"/\*|\*/").finditer(sql, at):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    raise Refused(f"Line {line} has an unmatched /*.")


class SqlSettings(forms.Form):
    url = DatabaseField(label="Database", help_text="Such as postgresql://db.example.org:5432/docs?sslmode=require.")
    user = forms.CharField(help_text="A role that may read only the dated copy of your table.")
    sql = TextField(
        rows=8,
        label="SQL",
        max_length=50_000,
        help_text="One SELECT, best first, with a column id or url, and any of anchor, title, text, html and snippet. "
        "It may use :query, :depth, :version, :role, :locale and :filters. One that a task leaves unset is NULL.",
    )
    timeout = timeout_field()

    sql.widget.attrs |= {"placeholder": EXAMPLE, "spellcheck": "false"}

    def clean_sql(self) -> str:
        with as_invalid():
            statement_of(self.cleaned_data["sql"])
        return self.cleaned_data["sql"]


class Sql(Engine, DatabaseConnector):
    kind = "sql"
    label = "Your own SQL"
    about = "Runs your SELECT, read-only, on a dated copy of your table in your PostgreSQL database."
    secret_label = "Password"
    Settings = SqlSettings

    def prepare(self, snapshot: Frozen | None) -> None:
        self.statement = statement_of(self.settings["sql"])
        self.idle: SimpleQueue[psycopg.Connection] = SimpleQueue()
        self.idle.put(self._connect())

    def search(self, request: Request) -> Answer:
        from workbench.foreign_database import failures

        try:
            connection = self.idle.get_nowait()
        except Empty:
            connection = self._connect()
        try:
            # Rolling back undoes whatever the statement did to the session, such as lifting its time limit.
            with failures(), connection.transaction(force_rollback=True):
                rows = self._rows(connection, request)
        finally:
            if not connection.closed:
                self.idle.put(connection)
        if rows and not rows[0].keys() & {"id", "url"}:
            raise CallFailed(f"The SELECT needs a column named id or url. It has {', '.join(rows[0])}.")
        answer = answer_of(rows)
        answer.notes = placeholders.unused(set(self.statement.names), request)
        return answer

    def _connect(self) -> "psycopg.Connection":
        from workbench.foreign_database import connected

        url, user, seconds = (self.settings[name] for name in ("url", "user", "timeout"))
        return self.resources.enter_context(connected(url, self.secret, self.reach, user=user, seconds=seconds))

    def _rows(self, connection: "psycopg.Connection", request: Request) -> list[dict[str, Any]]:
        from psycopg import RawCursor

        # The server withholds what is past the size limit, since the driver would read a row of any size.
        capped = f"""
            SELECT CASE WHEN sum(octet_length(hit)) OVER (ROWS UNBOUNDED PRECEDING) <= {MOST_BYTES} THEN hit END
            FROM (
                SELECT row_to_json(found.*)::text AS hit FROM ({self.statement.text}) AS found LIMIT {request.depth:d}
            ) AS hits
        """
        values = request.reader | {"query": request.query, "depth": request.depth}
        with RawCursor(connection) as cursor:
            cursor.execute(capped, [values.get(name) or None for name in self.statement.names])
            rows = [row for (row,) in cursor]
        if None in rows:
            raise CallFailed(f"The results are larger than the limit of {MOST_BYTES / 1e6:g} MB.")
        return [json.loads(row, parse_float=str, parse_int=str) for row in rows]
