"""The one way out to another PostgreSQL database: at a permitted address, with only the credential that was given."""

import os
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import psycopg

from workbench.errors import Refused
from workbench.reach import CallFailed, Reach

EXAMPLE = "postgresql://db.example.org:5432/docs"
SSL_MODES = ("disable", "prefer", "require", "verify-full")
CONNECT_SECONDS = 10
GRACE_SECONDS = 2.0  # For the server to report its own time-out.
# These give away the workbench's database under any name, behind a pooler, and as a replica or a restored copy.
OWN_TABLES = ["judging_judgment", "accounts_project"]
_NO_FILE = f"{os.devnull}/none"  # Given an empty path, libpq looks in the home folder.


class Address(NamedTuple):
    host: str
    port: int
    dbname: str
    user: str
    sslmode: str


def address(url: str) -> Address:
    """libpq never sees the URL, whose parameters could name another host, a socket or a file."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port or 5432
    except ValueError:
        raise Refused(f"The address must look like {EXAMPLE}.") from None
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if parts.password is not None or "password" in options:
        raise Refused("Take the password out of the address, and give it as the credential.")
    dbname, user = unquote(parts.path[1:]), unquote(parts.username or "")
    one_host = re.fullmatch(r"[\w.:-]+", host)
    if parts.scheme not in ("postgres", "postgresql") or not (one_host and dbname and (dbname + user).isprintable()):
        raise Refused(f"The address must name one host and a database, as in {EXAMPLE}.")
    sslmode = options.pop("sslmode", "prefer")
    if options or sslmode not in SSL_MODES:
        raise Refused(f"The only parameter that the address may have is sslmode: one of {', '.join(SSL_MODES)}.")
    return Address(host, port, dbname, user, sslmode)


def recipient(url: str) -> str:
    """Whom the password is sent to, and how well it is protected on the way."""
    try:
        to = address(url)
    except Refused:
        return ""
    return f"postgresql://{to.host}:{to.port}?sslmode={to.sslmode}"


@contextmanager
def connected(
    url: str, password: str, reach: Reach, *, user: str = "", seconds: float = 30
) -> Iterator[psycopg.Connection]:
    """A connection in one read-only, repeatable-read transaction. Each statement has `seconds` to finish.

    The user is `user`, or else the URL's. A database error that leaves the block becomes a `CallFailed`.
    """
    with failures(), closing(connect(url, password, reach, user=user, seconds=seconds)) as connection:
        connection.autocommit = False
        connection.read_only = True
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        connection.execute("SELECT 1")  # After its first query, a transaction cannot be made writable.
        yield connection


def connect(url: str, password: str, reach: Reach, *, user: str = "", seconds: float = 30) -> psycopg.Connection:
    """A connection that may write, for the workbench's own statements only. The caller closes it."""
    to = address(url)
    if not (user := user or to.user):
        raise Refused("Name the database user.")
    if "PGSERVICE" in os.environ:
        # libpq has no way to ignore it.
        raise Refused("The operator must unset PGSERVICE, or its settings would be sent to this database.")
    found = reach.addresses(to.host, to.port)
    given = to._asdict() | {"user": user, "password": password, "host": ",".join([to.host] * len(found))}
    with failures():
        options: dict[str, Any] = _without_surroundings(to) | given
        connection = _Bounded.connect(hostaddr=",".join(found), autocommit=True, prepare_threshold=None, **options)
        try:
            connection.seconds = seconds
            _settle(connection)
        except BaseException:
            connection.close()
            raise
    return connection


@contextmanager
def failures() -> Iterator[None]:
    """Turn a database error into a `CallFailed`."""
    try:
        yield
    except psycopg.Error as error:
        said = " ".join((error.diag.message_primary or str(error)).split())[:400]
        hint = f" {error.diag.message_hint[:200]}" if error.diag.message_hint else ""
        # A refusal to sign in has no SQLSTATE, and repeating it could lock the account.
        lasting = re.search("password|authentication|does not exist|pg_hba|permission denied|certificate", said)
        passing = isinstance(error, psycopg.OperationalError) and not lasting
        raise CallFailed(f"PostgreSQL: {said.rstrip('.')}.{hint}", passing=passing) from None


def _without_surroundings(to: Address) -> dict[str, Any]:
    """A value for every option that libpq would otherwise take from the environment or the home folder."""
    options: dict[str, Any] = {
        option.keyword.decode(): (option.compiled or b"").decode()
        for option in psycopg.pq.Conninfo.get_defaults()
        if option.envvar and option.keyword not in (b"service", b"hostaddr")
    }
    authorities = ssl.get_default_verify_paths().cafile or "system"
    return options | {
        "application_name": "JudgingWorkbench",
        "client_encoding": "UTF8",
        "connect_timeout": CONNECT_SECONDS,
        "gssencmode": "disable",
        "require_auth": "none,password,md5,scram-sha-256",
        "min_protocol_version": "3.0",
        "max_protocol_version": "3.0",
        "passfile": _NO_FILE,
        "sslcertmode": "disable",
        "sslcrl": _NO_FILE,
        "sslrootcert": authorities if to.sslmode == "verify-full" else _NO_FILE,
    }


def _settle(connection: "_Bounded") -> None:
    connection.execute(
        "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET geqo = on; SET standard_conforming_strings = on;"
        f"SET statement_timeout = {max(1, round(connection.seconds * 1000))}"
    )
    own = connection.execute("SELECT DISTINCT relname FROM pg_catalog.pg_class WHERE relname = ANY(%s)", [OWN_TABLES])
    if own.rowcount == len(OWN_TABLES):
        raise Refused("That is the workbench's own database, or a copy of it. Use a separate database.")


class _Bounded(psycopg.Connection):
    """Gives up on a server that does not keep to its time-out."""

    seconds: float = CONNECT_SECONDS

    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(self._in_time(gen), *args, **options)

    def _in_time(self, steps: Any) -> Any:
        ends_at = time.monotonic() + self.seconds + GRACE_SECONDS
        try:
            state = next(steps)
            while time.monotonic() < ends_at:
                state = steps.send((yield state))
        except StopIteration as done:
            return done.value
        self.close()
        raise psycopg.OperationalError(f"there was no whole reply within {self.seconds:g} seconds")
