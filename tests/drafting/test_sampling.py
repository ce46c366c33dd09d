import random
from collections import Counter
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.domain.tasks.drafting import Drafter, Order
from judging.domain.tasks.holdouts import choose_holdout, draw_holdout
from judging.domain.tasks.merging import merge_variants, proposals_for
from judging.domain.tasks.packs import change_pack
from judging.domain.tasks.samples import origins, stands_for
from judging.domain.tasks.sampling import pick
from judging.models import Task
from tests.drafting.scenes import ZIPF, group, logged, pack_of, sample
from tests.projects import person, put
from tests.routes import with_token
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

TOTAL = sum(ZIPF.values())
SPELT = {"log in": 90, "Log In": 9, "login": 50, "invoice": 40, "invoise": 4, "api v2": 30, "api v3": 20, "export": 10}


def test_the_command_adds_head_and_tail_with_volumes_and_records_and_is_safe_to_repeat(workbench):
    project = logged()
    dry = workbench("sample", "logged", "--head", 3, "--tail", 5, "--dry-run").out.splitlines()
    assert dry[0] == "head\t1000\t\ttopic 1" and not (project.tasks.exists() or project.samples.exists())

    assert workbench("sample", "logged", "--head", 3, "--tail", 5).out == "Pack 1: 8 tasks added (3 head, 5 tail).\n"
    assert group(project, "head") == [("topic 1", 1000), ("topic 2", 500), ("topic 3", 333)]
    # Worked out apart, with b2sum and sort. It must never change, and is the same on both databases.
    drawn = [f"topic {number}" for number in (19, 123, 144, 68, 37)]
    assert group(project, "tail") == [(query, ZIPF[query]) for query in drawn]
    assert [line.split("\t")[3] for line in dry[3:8]] == drawn
    head, tail = project.samples.all()
    assert (head.population, head.drawn, head.share, head.seed) == (200, 3, 1833 / TOTAL, None)
    assert (tail.population, tail.population_share, tail.seed) == (197, (TOTAL - 1833) / TOTAL, 1)
    assert tail.logs == ["log.csv"]

    assert "Nothing changed" in workbench("sample", "logged", "--head", 3, "--tail", 5, "--seed", 2).out
    assert project.packs.count() == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "at least one"),
        (["--head", -1], "head size is -1"),
        (["--tail", 1, "--seed", -1], "The seed"),
        (["--head", 3, "--holdout", 3], "the most is 2"),
        (["--high-stakes", " "], "high-stakes query"),
    ],
)
def test_a_bad_order_stores_nothing(workbench, arguments, cause):
    project = logged(SPELT)
    assert cause in workbench("sample", "logged", *arguments, status=2).err
    assert not project.packs.exists()


def test_with_no_log_it_says_so(workbench):
    create_project("bare")
    assert "no query log" in workbench("sample", "bare", "--head", 1, status=2).err


def test_the_draw_rests_on_the_seed_and_not_on_the_order_of_rows_or_on_drawing_in_steps(db):
    def drawn(slug, *orders):
        project = logged(dict(random.Random(slug).sample(list(ZIPF.items()), 200)), slug)
        for order in orders:
            sample(project, **order)
        return pack_of(project)

    order = {"head": 5, "tail": 20, "holdout": 5}
    first = drawn("a", order)
    assert drawn("b", order) == first != drawn("c", order | {"seed": 2})
    assert [row[0] for row in drawn("d", order | {"tail": 8}, order)] == [row[0] for row in first]


def test_it_passes_over_junk_and_what_any_task_has_or_had(db):
    junk = dict.fromkeys(["mail ada@example.org", "???", "(not set)", "https://example.org/a", "word " * 50], 500)
    project = logged(SPELT | junk | {"c": 1})
    put(project, "pack", "task,query\nown,LOG  IN\ngone,Invoice")
    change_pack(project, [], retire=["gone"])
    outcome = sample(project, head=20)
    assert [row[0] for row in group(project, "head")] == ["login", "api v2", "api v3", "export", "invoise", "c"]
    assert "The logs have only 6 queries left for head." in outcome.notes
    assert "Passed over as masked or junk: 5 queries." in outcome.notes


def test_each_kind_is_a_group_of_its_own_and_no_query_is_in_two(db):
    project = logged(SPELT, export=True, invoise=True, invoice=True)
    sample(project, head=2, zero_result=1, tail=9, holdout=6, high_stakes={"Invoice": "Can pay.", "data leak": ""})
    assert group(project, "high-stakes") == [("Invoice", 40), ("data leak", 0)]
    assert group(project, "head") == [("log in", 99), ("login", 50)]
    assert group(project, "zero-result") == [("export", 10)]
    assert sorted(group(project, "tail")) == [("api v2", 30), ("api v3", 20), ("invoise", 4)]
    assert [task.acceptance for task in project.tasks.filter(critical=True).order_by("id")] == ["Can pay.", ""]
    assert [each.population for each in project.samples.all()] == [None, 6, 2, 3, 6]
    assert sum(origin.share for origin in origins(project)) == pytest.approx(1)


def test_a_merged_spelling_adds_its_searches_and_gives_its_place_to_the_next(db):
    project = logged(SPELT)
    drafter = Drafter(project, Order(head=4))
    offered = [
        [(each.text, each.difference, each.is_task) for each in row] for row in drafter.proposals(drafter.draft())
    ]
    assert offered == [[("login", "spacing", True), ("Log In", "case", False)], [], [("invoise", "typo", False)], []]
    for variants, cause in ({"api v2": ["api v3"]}, "no spelling"), ({"log in": ["logn"]}, "No log has"):
        with pytest.raises(Refused, match=cause):
            sample(project, head=4, variants=variants)

    sample(project, head=3, merge=True)
    assert group(project, "head") == [("log in", "login", "Log In", 149), ("invoice", 40), ("api v2", 30)]
    invoice = project.tasks.get(case_id="invoice")
    merge_variants(invoice, [each.text for each in proposals_for(invoice)], by="ada")
    assert group(project, "head")[1] == ("invoice", "invoise", 44)
    assert proposals_for(project.tasks.get(case_id="invoice")) == []


def test_the_tail_shares_out_its_traffic_and_gives_up_what_later_tasks_take(db):
    project = logged()
    sample(project, head=3, tail=5)
    assert list(stands_for(project).values()) == pytest.approx([(TOTAL - 1833) / 5] * 5)
    pick(project.logged_queries.get(text="topic 200"), by="ada")
    sample(project, tail=60)
    shares, tasks = stands_for(project), project.tasks.all()
    assert sum(shares.get(task.pk, task.volume) for task in tasks) == pytest.approx(TOTAL)
    assert shares[tasks.get(case_id="topic-4").pk] == 250  # So frequent that it stands only for itself.


def test_over_many_seeds_the_tail_mirrors_its_traffic(db):
    """A fault in the rarest 150 queries, which are four fifths of the tail's queries and under half of its searches."""
    project = logged()
    truth = sum(list(ZIPF.values())[50:]) / sum(list(ZIPF.values())[10:])

    def faulty(seed):
        tail = Drafter(project, Order(head=10, tail=10, seed=seed)).draft().groups[1].tasks
        return mean(int(task.queries[0].split()[1]) > 50 for task in tail)

    assert mean(map(faulty, range(40))) == pytest.approx(truth, abs=0.07)  # Three standard errors.


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=2, max_size=40), st.data())
def test_a_holdout_is_spread_over_the_groups_and_takes_no_critical_task(shapes, data):
    tasks = [Task(queries=[f"q{at}"], groups=[name], critical=mark) for at, (name, mark) in enumerate(shapes)]
    free = Counter(name for name, critical in shapes if not critical)
    size, seed = data.draw(st.integers(0, min(free.total(), len(tasks) - 1))), data.draw(st.integers(0, 99))
    chosen, _ = choose_holdout(tasks, size, seed)
    assert len(chosen) == size and not any(task.critical for task in chosen)
    assert [task.queries for task in choose_holdout(tasks[::-1], size, seed)[0]] == [task.queries for task in chosen]
    for name, members in free.items():
        assert abs(sum(task.groups == [name] for task in chosen) - size * members / free.total()) <= 1


def test_a_holdout_avoids_near_duplicates_and_a_task_with_much_of_the_traffic():
    volumes = {"log in": 1, "login": 1, "pricing": 90, "export": 1, "billing": 1}
    tasks = [Task(queries=[query], volume=volume) for query, volume in volumes.items()]
    drawn = {task.queries[0] for seed in range(20) for task in choose_holdout(tasks, 2, seed)[0]}
    assert drawn == {"export", "billing"}


def test_a_holdout_for_an_existing_pack_changes_only_marks(db):
    project = create_project("written")
    put(project, "pack", "query,group,acceptance\n" + "\n".join(f"q{n},{'ab'[n > 5]},Can." for n in range(9)))
    assert draw_holdout(project, 3, by="ada").summary == "Pack 2: 3 tasks sealed as holdout."
    sealed = project.tasks.filter(holdout=True)
    assert sorted((*task.groups, task.acceptance) for task in sealed) == [("a", "Can."), ("a", "Can."), ("b", "Can.")]
    assert not draw_holdout(project, 3, seed=9).changed


def test_a_script_previews_confirms_and_picks(db):
    project = logged(SPELT)
    client, root = with_token(person(project, "ada", Role.EDITOR).member.user), "/api/v1/projects/logged"

    def post(path, **body):
        return client.post(f"{root}/{path}", body, "application/json").json()

    dry = post("samples", head=1, dry_run=True)
    assert [each["text"] for each in dry["tasks"][0]["proposals"]] == ["login", "Log In"] and not dry["changed"]
    assert post("samples", head=1, variants={"log in": ["login"]})["tasks"][0]["volume"] == 149
    [found] = client.get(f"{root}/logged-queries", {"q": "V3", "free": True}).json()
    assert [post("logged-queries/pick", id=found["id"])["changed"] for _ in "12"] == [True, False]
    records = client.get(f"{root}/samples").json()["results"]
    assert [(each["kind"], each["by"], each["share"], each["pack"]) for each in records] == [
        ("head", "ada", 149 / 253, 1),
        ("picked", "ada", 20 / 253, 2),
    ]
    assert records[0]["method"] == "The most searched queries"
