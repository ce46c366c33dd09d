from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.apps import apps

from judging.connectors.rankers.base import Request
from judging.connectors.rankers.sql import EXAMPLE, statement_of
from judging.formats.records import Hit
from tests.rankers.asking import AWKWARD, docs, opened
from workbench import foreign_database
from workbench.errors import Refused
from workbench.foreign_database import OWN_TABLES, address, connected, recipient
from workbench.reach import CallFailed, Reach


@pytest.fixture(scope="module")
def team(database, login):
    with psycopg.connect(database) as connection:
        connection.execute("""
            CREATE TABLE docs_copy (id numeric, title text, body text, version text, words tsvector);
            INSERT INTO docs_copy VALUES (1.10, 'Restore', 'a backup', '1'), (2, 'Backup', 'backup a backup', '2');
            UPDATE docs_copy SET words = to_tsvector('english', body);
            CREATE FUNCTION purge() RETURNS int LANGUAGE sql AS 'DELETE FROM docs_copy RETURNING 1';
        """)
    return login


def connection_to(login, **options):
    return connected(login["url"], login["secret"], login["reach"], user=login["user"], **options)


def test_the_example_ranks_a_teams_table_and_keeps_ids_as_written(team):
    with opened("sql", **team, sql=EXAMPLE) as engine:
        answer = engine.search(Request("backups", {}, 10))
    assert answer.hits == [Hit("2", title="Backup"), Hit("1.10", title="Restore")]
    assert answer.documents[1].text == "a backup"


def test_the_query_is_bound_and_casts_literals_comments_and_percent_signs_are_left_alone(team):
    sql = """
        -- it's :nothing;
        SELECT :query::text AS id, /* :a /* ' */ ; */
            concat(':query; 100%s', E'\\':b', $x$:c'$x$, 7 % 4, (ARRAY[1,2])[1:"a:b"]) AS title
        FROM (SELECT 1 AS "a:b") AS one; -- The end.
    """
    with opened("sql", **team, sql=sql) as engine:
        assert engine.search(Request(AWKWARD, {}, 1)).hits == [Hit(AWKWARD, title=":query; 100%s':b:c'3{1}")]


def test_an_unset_condition_is_null_and_threads_can_share_the_engine(team):
    sql = "SELECT id FROM docs_copy WHERE body ~ :query AND (:version IS NULL OR version = :version) ORDER BY id DESC"
    with opened("sql", **team, sql=sql) as engine, ThreadPoolExecutor(3) as pool:
        assert docs(engine, "backup", depth=1) == ["2"]
        found = pool.map(lambda reader: docs(engine, "backup", **reader), [{}, {"version": "1"}] * 3)
        assert list(found) == [["2", "1.10"], ["1.10"]] * 3


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT :query;\nDELETE FROM docs_copy", "Line 2 starts a second statement"),
        ("DELETE FROM docs_copy WHERE id = :query", "must start with SELECT"),
        ("SELECT ':query'", "no quotes around it"),
        ("SELECT :query, :limit", "has :limit"),
        ("SELECT :query, 'open", "unmatched '"),
        ("SELECT :query) AS a, (SELECT 1", r"unmatched \)"),
        ("SELECT :query /* open", "unmatched /"),
    ],
)
def test_sql_that_is_not_one_select_of_the_query_is_refused(sql, cause):
    with pytest.raises(Refused, match=cause):
        statement_of(sql)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT purge() AS id, :query", "read-only"),
        ("WITH gone AS (DELETE FROM docs_copy RETURNING id) SELECT id, :query FROM gone", "data-modifying"),
        ("SELECT set_config('transaction_read_only', 'off', true) AS id, :query", "read-write"),
        ("SELECT :query AS name", "column named id or url. It has name"),
        ("SELECT NULL AS id, :query", "Result 1 has no ID"),
        ("SELECT nope AS id, :query", 'column "nope" does not exist'),
        ("SELECT :query AS id, repeat('x', 400) AS text FROM generate_series(1, 3)", "larger than the limit"),
    ],
)
def test_a_statement_that_writes_or_gives_no_usable_list_fails(team, monkeypatch, sql, cause):
    monkeypatch.setattr("judging.connectors.rankers.sql.MOST_BYTES", 1000)
    with opened("sql", **team, sql=sql) as engine, pytest.raises(CallFailed, match=cause) as failure:
        docs(engine, "x")
    assert not failure.value.passing


def test_a_slow_statement_is_stopped_and_cannot_lift_the_limit_for_the_next(team):
    sql = "SELECT set_config('statement_timeout', '0', false) AS id, pg_sleep(:query::float)"
    with opened("sql", **team, sql=sql, timeout=0.4) as engine:
        assert docs(engine, "0") == ["0"]
        with pytest.raises(CallFailed, match="statement timeout"):
            docs(engine, "9")
        assert docs(engine, "0") == ["0"]


def test_a_server_that_ignores_the_limit_is_left(team, monkeypatch):
    monkeypatch.setattr(foreign_database, "GRACE_SECONDS", 0)
    with pytest.raises(CallFailed, match="no whole reply"), connection_to(team, seconds=0.4) as connection:
        connection.execute("SET statement_timeout = 0")
        connection.execute("SELECT pg_sleep(3)")


def test_a_connection_sees_one_moment(database, team):
    with connection_to(team) as connection:
        with psycopg.connect(database) as other:
            other.execute("UPDATE docs_copy SET version = 'later' WHERE id = 2")
        assert connection.execute("SELECT version FROM docs_copy WHERE id = 2").fetchall() == [("2",)]


def test_the_servers_own_variables_are_not_used(team, monkeypatch):
    own = {"PGOPTIONS": "-c work_mem=77MB", "PGTZ": "Asia/Tokyo", "PGPASSWORD": "own", "PGSSLMODE": "verify-full"}
    for name, value in (own | {"PGUSER": "own", "PGTARGETSESSIONATTRS": "standby"}).items():
        monkeypatch.setenv(name, value)
    with connection_to(team) as connection:
        [settings] = connection.execute("SELECT current_setting('work_mem'), current_setting('TimeZone')")
        assert settings[0] != "77MB" and settings[1] == "UTC"
        assert connection.info.password == team["secret"]
    monkeypatch.setenv("PGSERVICE", "own")
    with pytest.raises(Refused, match="PGSERVICE"), connection_to(team):
        pass


def test_the_servers_password_file_is_not_read(team, monkeypatch, tmp_path):
    (tmp_path / ".pgpass").write_text("*:*:*:*:own\n")
    (tmp_path / ".pgpass").chmod(0o600)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / ".pgpass"))
    with connection_to(team) as connection:
        assert connection.info.password == team["secret"]


def test_a_private_server_is_refused_unless_it_is_allowed(team):
    with pytest.raises(CallFailed, match="private network"), connection_to(team | {"reach": Reach()}):
        pass


def test_the_workbenchs_own_database_is_known_by_its_tables(database, team):
    assert set(OWN_TABLES) <= {model._meta.db_table for model in apps.get_models()}
    with psycopg.connect(database, autocommit=True) as admin:
        admin.execute("CREATE SCHEMA own " + " ".join(f"CREATE TABLE {name} ()" for name in OWN_TABLES))
        try:
            with pytest.raises(Refused, match="workbench's own database"), connection_to(team):
                pass
        finally:
            admin.execute("DROP SCHEMA own CASCADE")


@pytest.mark.parametrize(
    "rest",
    [
        *("/docs", "%2Ftmp/docs", "a.example.org,b.example.org/docs", "db.example.org", "db.example.org:x/docs"),
        *(
            f"db.example.org/docs?{name}=x"
            for name in ("host", "hostaddr", "service", "passfile", "sslkey", "password")
        ),
    ],
)
def test_an_address_names_one_host_and_one_database_and_nothing_else(rest):
    with pytest.raises(Refused, match="address"):
        address(f"postgresql://{rest}")


def test_a_password_has_a_new_recipient_when_the_server_or_its_protection_changes():
    first = recipient("postgresql://db.example.org/docs?sslmode=require")
    assert first == recipient("postgres://DB.example.org:5432/other?sslmode=require")
    assert first != recipient("postgresql://db.example.org:5433/docs?sslmode=require")
    assert first != recipient("postgresql://db.example.org/docs?sslmode=disable")
