"""Random histories of a project, against the rule that a grade belongs to its content and conditions."""

from math import log2
from random import Random

import pytest

from judging.domain.tasks.packs import Grades
from tests.importing.sites import corpus, run_of, small_project, states
from tests.projects import put, report

pytestmark = pytest.mark.django_db
DOCS = "abcd"


def dcg(grades):
    return sum((2**grade - 1) / log2(rank + 2) for rank, grade in enumerate(grades))


@pytest.mark.parametrize("seed", range(8))
def test_a_grade_is_in_force_exactly_where_its_content_and_conditions_are(seed):
    random, texts, conditions = Random(seed), dict.fromkeys(DOCS, "one"), "one"
    project = small_project(corpus(**texts), pooled=(), pack="task,query,acceptance\nt,reset key,one\n")
    given, runs = {}, {}

    def in_force(texts):
        return {doc: given[conditions, doc, text] for doc, text in texts.items() if (conditions, doc, text) in given}

    for step in range(14):
        action = random.choice(["grade", "grade", "corpus", "pack", "run"])
        if action == "grade":
            doc, grade = random.choice(list(texts)), random.randint(0, 2)
            put(project, "judgments", f"task,doc,grade,reason\nt,{doc},{grade},step {step}\n")
            given[conditions, doc, texts[doc]] = grade
        elif action == "corpus":
            texts = {doc: random.choice(["one", "two"]) for doc in random.sample(DOCS, 3)}
            put(project, "corpus", corpus(**texts))
        elif action == "pack":
            conditions = random.choice(["one", "two"])
            put(project, "pack", f"task,query,acceptance\nt,reset key,{conditions}\n", grades=Grades.REGRADE)
        else:
            runs[f"r{step}"] = texts, random.sample(list(texts), 2)
            put(project, "run", run_of(*runs[f"r{step}"][1]), name=f"r{step}", snapshot="latest")
        found = states(project)
        assert {doc: grade for doc, (_, grade) in found.items() if grade is not None} == in_force(texts)
        for doc in {doc for _, doc, _ in given} & texts.keys() - in_force(texts).keys():
            assert found[doc] == ("stale", None)

    for name, (frozen, ranked) in runs.items():
        grades, found = in_force(frozen), report(project, name, name)
        ideal = dcg(sorted(grades.values(), reverse=True))
        wanted = ideal and dcg(grades.get(doc, 0) for doc in ranked) / ideal
        assert found["measures"]["nDCG@10"]["baseline"] == pytest.approx(wanted)
        assert sum(found["open"].values()) == len(set(ranked) - grades.keys())
