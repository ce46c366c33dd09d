import io
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from evaluation.domain import experiments
from tests.api.scripts import Script
from tests.importing.sites import everything
from tests.projects import person
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused
from workbench.jobs import running

pytestmark = pytest.mark.django_db
TODAY = timezone.localdate()
HEADER = "User ID,Variant,Date,Clicked"
DESIGN = {
    "name": "title boost",
    "unit": "account",
    "assignment": "By a hash of its ID.",
    "traffic": "Signed-in readers.",
    "event": "A click.",
    "control": "A",
    "treatment": "B",
    "treatment_percent": 50,
    "first_day": TODAY,
    "last_day": TODAY,
    "figure": "rate",
    "better": "higher",
}


def recorded(**changes):
    return experiments.record(create_project("site"), by="lee", **DESIGN | changes)


def rows(a=100, b=100, day=TODAY):
    """A quarter of A's units click, and half of B's."""
    made = [f"reader-a{n},a,{day},{int(n % 4 == 0)}" for n in range(a)]
    return made + [f"reader-b{n},B,{day},{'yes' if n % 2 else 'no'}" for n in range(b)]


def data(lines, header=HEADER):
    return "\n".join([header, *lines]).encode()


def result(experiment, lines, header=HEADER):
    experiments.read(experiment, "data.csv", io.BytesIO(data(lines, header)), by="lee")()
    return experiment.readings.last().result


def test_a_unit_counts_once_however_much_it_searches_and_its_id_is_not_kept():
    found = result(recorded(), rows() + [f"reader-a0,A,{TODAY},1"] * 5000)
    assert (found["outcome"], found["effect"]["difference"]) == ("better", 0.25)
    assert [(arm["units"], arm["searches"], arm["value"]) for arm in found["arms"]] == [
        (100, 5100, 0.25),
        (100, 100, 0.5),
    ]
    assert "reader-" not in json.dumps(everything(), default=str)


def test_the_record_says_which_way_is_better():
    assert result(recorded(better="lower"), rows())["outcome"] == "worse"


def test_no_effect_is_shown_before_the_last_day_but_an_uneven_split_is():
    found = result(recorded(last_day=TODAY + timedelta(7)), rows(b=200))
    assert (found["outcome"], found["effect"], found["arms"][1]["value"]) == ("running", None, None)
    assert "'B' has 66.7% of the units, where 50% was planned" in found["problems"][0]


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ([f"reader-b{n},B,{TODAY}," for n in range(20)], "missing for 16.7% of the searches in 'B'"),
        ([f"reader-a{n},B,{TODAY},1" for n in range(5)], "5 units appear in both arms"),
    ],
)
def test_faults_in_the_data_make_it_unsound(more, problem):
    found = result(recorded(), rows() + more)
    assert found["outcome"] == "unsound" and problem in found["problems"][0]


def test_a_day_without_events_is_pointed_out_and_other_days_are_left_out():
    days = [TODAY - timedelta(ago) for ago in (9, 2, 0)]
    experiment = recorded(first_day=days[1], already_begun=True)
    found = result(experiment, [row for day in days for row in rows(200, 200, day)])
    assert f"no events on '{TODAY - timedelta(1)}'" in found["problems"][0] and "400 rows" in found["notes"][0]
    assert experiment.is_late


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x,C,,1", "arm is 'C'"),
        (",A,,1", "no unit"),
        ("x,A,,maybe", "“xxxxx”"),
        ("x,A,,-1", "“-9”"),
        ("NULL,A,,1", "no unit"),
        ("x,A,,1e300", "are over"),
        ("A,ann@example.org,,1", "of the form 'xxx@xxxxxxx.xxx'"),
        ("x,A,soon,1", "not a day"),
        ("x,A,01/02/2027,1", "day or the month"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(line, cause):
    experiment = recorded()
    with pytest.raises(Refused, match=rf"data.csv.*3.*{cause}"):
        result(experiment, [rows()[0], line])
    assert not experiment.readings.exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"first_day": TODAY - timedelta(1)}, "before it starts"),
        ({"last_day": TODAY - timedelta(1)}, "on or after the first"),
        ({"treatment": "a"}, "different names"),
        ({"treatment_percent": 100}, "1 to 99"),
    ],
)
def test_a_record_that_cannot_be_right_is_refused(change, cause):
    with pytest.raises(Refused, match=cause):
        recorded(**change)


def test_a_lead_records_a_test_and_reads_a_large_file_as_a_job(signed_in, monkeypatch):
    project = create_project("site")
    lead = signed_in(person(project, "lee", Role.LEAD))
    page = lead.post("/p/site/reports/tests/", DESIGN)["Location"]
    assert "a record never changes" in lead.post("/p/site/reports/tests/", DESIGN).text
    monkeypatch.setattr(experiments, "LARGE_IF_PACKED", 10)
    lead.post(page, {"file": SimpleUploadedFile("data.csv", data(rows()))})
    running.run(project.jobs.get().pk)
    assert "The treatment did better" in lead.get(page).text and not project.uploads.exists()


@pytest.mark.parametrize("large_from", [10, 10**6])
def test_a_lead_says_what_other_headings_mean(signed_in, monkeypatch, large_from):
    project = create_project("site")
    lead = signed_in(person(project, "lee", Role.LEAD))
    page = lead.post("/p/site/reports/tests/", DESIGN)["Location"]
    monkeypatch.setattr(experiments, "LARGE_IF_PACKED", large_from)
    content = b"Wer,Gruppe,Erfolge\n" + b"a,A,1\nb,A,0\nc,B,1\n"

    def send(**headings):
        return lead.post(page, {"file": SimpleUploadedFile("data.csv", content), **headings})

    assert "given for two columns" in send(unit="Wer", arm="wer").text
    send(unit="Wer", arm="gruppe", events="Erfolge")
    for job in project.jobs.all():
        running.run(job.pk)
    assert [arm["units"] for arm in project.experiments.get().readings.get().result["arms"]] == [2, 1]


def test_a_script_does_the_same(workbench, tmp_path):
    lead = Script(create_project("site"), "lena", Role.LEAD)
    made = lead.send("/experiments", DESIGN)
    path = f"{lead.root}/experiments/{made['id']}/readings"
    assert lead.client.post(path, {"file": SimpleUploadedFile("data.csv", data(rows(10, 10)))}).status_code == 200
    (tmp_path / "data.csv").write_bytes(data(rows()))
    assert "+0.250" in workbench("experiment", "site", "title boost", tmp_path / "data.csv").out
    [found] = lead.all_of("/experiments")
    assert [each["result"]["outcome"] for each in found["readings"]] == ["too small", "better"]
    assert (found["design"]["first_day"], found["is_late"]) == (str(TODAY), False)


def test_a_file_that_stops_early_shows_nothing_however_quiet_its_days():
    experiment = recorded(first_day=TODAY - timedelta(13), already_begun=True)
    spread = [f"{row},{TODAY - timedelta(13 - at % 12)}" for at, row in enumerate(rows(day=""))]
    header = "user,arm,note,events,date"
    assert result(experiment, spread, header)["outcome"] == "better"
    found = result(experiment, [row for at, row in enumerate(spread) if at % 12 < 6], header)
    assert found["outcome"] == "unsound" and f"to {TODAY - timedelta(8)}, but the test ran" in found["problems"][0]


@pytest.mark.parametrize(("unit", "units"), [("account", 10), ("Session", 40), ("help desk", 4)])
def test_the_record_says_which_column_is_the_unit(unit, units):
    lines = [f"s{n},{'AB'[n % 2]},1,u{n % 10}" for n in range(40)]
    header = "session_id,arm,events,user_id"
    if unit == "help desk":
        lines, header = [f"s{n},{'AB'[n % 2]},1,d{n % 4}" for n in range(40)], "session_id,arm,events,Help desk ID"
    assert sum(arm["units"] for arm in result(recorded(unit=unit), lines, header)["arms"]) == units


def test_sessions_do_not_pass_for_the_accounts_that_were_randomised():
    with pytest.raises(Refused, match="the ID of each “account”"):
        result(recorded(), rows(), "session_id,arm,date,events")


def test_a_rate_is_of_the_searches_that_had_an_event():
    lines = ["ann,A,1,3", "ann,A,1,0", "idle,A,0,0", "bob,B,4,0", "bob,B,0,1"]
    found = result(recorded(), lines, "unit,arm,searches,events")
    assert [arm["value"] for arm in found["arms"]] == [0.5, 0.25]
    assert "1 unit with no search" in found["notes"][0] and "In 1 row" in found["notes"][1]


def test_a_line_above_the_header_is_not_kept():
    found = result(recorded(), rows(), f"Exported for reader-a1\n{HEADER}")
    assert found["notes"] == ["Skipped above the header: 1 line."]
