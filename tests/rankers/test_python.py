import pytest

from judging.connectors.rankers.base import Request
from judging.formats.records import Hit
from tests.rankers.asking import docs, opened
from workbench.errors import Refused
from workbench.reach import CallFailed


def mixed(query):
    return [query, 7, ("scored", 0.5), {"doc": "d", "anchor": "a"}, {"url": "/u"}, Hit(url="/h"), "beyond the depth"]


def echo(query, depth, role, version="latest", boost=1):
    return [str(each) for each in (depth, role, version, boost)]


def broken(query):
    yield "first"
    raise KeyError(query)


def unordered(query):
    return {"a", "b"}


def test_a_function_may_return_ids_pairs_mappings_or_hits():
    with opened("python", function=f"{__name__}:mixed") as engine:
        hits = engine.search(Request("q", {}, 6)).hits
    assert hits == [Hit("q"), Hit("7"), Hit("scored"), Hit("d", anchor="a"), Hit(url="/u"), Hit(url="/h")]


def test_it_is_given_the_arguments_that_it_names():
    with opened("python", function=f"{__name__}:echo", arguments={"boost": 3}) as engine:
        assert docs(engine, "q", locale="de") == ["10", "None", "latest", "3"]
        assert docs(engine, "q", role="admin", version="2") == ["10", "admin", "2", "3"]


@pytest.mark.parametrize(("name", "cause"), [("broken", "raised KeyError: 'q'"), ("unordered", "a list, not set")])
def test_an_exception_or_a_result_with_no_order_fails_the_list(name, cause):
    with opened("python", function=f"{__name__}:{name}") as engine, pytest.raises(CallFailed, match=cause):
        docs(engine, "q")


def test_a_module_is_found_in_the_folder_that_is_named(tmp_path):
    (tmp_path / "team_search.py").write_text("def find(query):\n    return [query.upper()]\n")
    with (
        pytest.raises(Refused, match="cannot be loaded: ModuleNotFound"),
        opened("python", function="team_search:find"),
    ):
        pass
    with opened("python", function="team_search:find", path=str(tmp_path)) as engine:
        assert docs(engine, "q") == ["Q"]
