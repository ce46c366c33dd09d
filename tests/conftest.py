import gc
import os
import shutil
from contextlib import closing

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.install import Install, new_database
from workbench.home import DATABASE_FILE

pytest_plugins = ["tests.fixtures.browser", "tests.fixtures.clients", "tests.fixtures.command_line"]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")
gc.set_threshold(50_000, 20, 100)  # With all that the tests import, Python's own spends a tenth of their time sweeping.


@pytest.fixture
def install(tmp_path):
    """An empty install on SQLite."""
    made = Install(tmp_path / "home")
    yield made
    made.close()


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """An empty install's data folder after its first command, made once for all workers. Migrating takes seconds."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "migrated"
    with FileLock(home.with_suffix(".lock")):
        if not home.exists():
            Install(home).run("project", "list")
    return home


@pytest.fixture
def ready_install(install, migrated_home):
    """An empty install on SQLite, for a test that is not about its first start."""
    install.home.mkdir(mode=0o700)
    shutil.copy(migrated_home / DATABASE_FILE, install.home)
    return install


@pytest.fixture(params=["sqlite", "postgresql"])
def any_install(request, tmp_path):
    """An empty install on each database in turn."""
    if request.param == "sqlite":
        yield request.getfixturevalue("ready_install")
        return
    if not (server := os.environ.get("WORKBENCH_TEST_POSTGRES")):
        pytest.skip("set WORKBENCH_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use")
    with new_database(server) as url, closing(Install(tmp_path / "home", url)) as made:
        yield made


def pytest_collection_modifyitems(config, items):
    """The second pass, on PostgreSQL, repeats only the tests whose result could depend on this process's database."""
    if os.environ.get("WORKBENCH_TEST_ON") == "postgresql":
        config.hook.pytest_deselected(items=[item for item in items if not _depends_on_database(item)])
        items[:] = filter(_depends_on_database, items)


def _depends_on_database(item):
    uses = item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}
    return uses and "browser" not in item.fixturenames  # `test_journeys.py` takes a browser to both databases.


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
