import pytest

from tests.importing.sites import corpus, everything, small_project
from tests.projects import put
from workbench.accounts.projects import create_project
from workbench.errors import BadFile

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("kind", "file", "fault"),
    [
        ("corpus", corpus(x="1") + '{"id": "y", \n', "line 2: the JSON is not valid"),
        ("corpus", corpus(x="1") + corpus(x="2"), "line 2: .*also on line 1"),
        ("corpus", corpus({"id": "x"}, {"id": "y", "html": "<div>" * 300}), "line 2: .*nested more than"),
        ("pack", "task,query,critical\nu,one,yes\nv,two,perhaps\n", "line 3: critical is"),
        ("run", "query,rank,doc\nreset key,1,new\nreset key,1,a\n", "line 3: .*rank 1 here and on line 2"),
        ("run", "t Q0 a 1 2 x\nt Q0 b 2 high x\n", "line 2: the score 'high'"),
        ("run", "query,doc\nunknown,a\n", "none of its queries"),
        ("run", "t 0 a 1\n", "judgments|qrels"),
        ("judgments", "query,doc,grade\nnew task,new,1\nreset key,a,9\n", "line 3: the grade '9'"),
        ("judgments", "query,doc,grade,risk\nnew task,new,1,\nreset key,a,0,yes\n", "line 3: .*needs a reason"),
        ("judgments", "t 0 a 1\nunknown 0 a 1\n", "line 2: there is no task 'unknown'"),
        ("judgments", "", "empty"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_name_line_and_cause(kind, file, fault):
    project = small_project()
    before = everything()
    with pytest.raises(BadFile, match=rf"^{kind}\.txt.*({fault})"):
        put(project, kind, file, **({"name": "new"} if kind == "run" else {}))
    assert everything() == before


def test_a_refused_run_leaves_no_pack_behind():
    project = create_project("p")
    put(project, "corpus", corpus(a="Alpha"))
    before = everything()
    with pytest.raises(BadFile, match="none of its results"):
        put(project, "run", "query,doc\nreset key,x\n", name="new")
    assert everything() == before
