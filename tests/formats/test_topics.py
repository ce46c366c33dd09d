import pytest

from judging.formats.readers import read_pack
from judging.formats.records import TaskRecord
from tests.formats.files import refusal, source

CLASSIC = """<top>
<num> Number: 051
<title> Topic: Tidal power

<desc> Description:
Where is tidal power
used?

<narr> Narrative:
Plans for R&D are not relevant.
</top>
"""
XML = """<?xml version="1.0"?>
<topics>
  <topic number="7" type="faceted">
    <query>salt &amp; pepper</query>
    <question>Which mills last?</question>
    <subtopic number="1">Steel ones.</subtopic>
  </topic>
  <topic><number>8</number><title>kettles</title></topic>
</topics>
"""


def test_tabbed_topics_keep_their_first_line():
    assert read_pack(source('007\t"red" wine, dry\n\n8\ttext\n')) == [
        TaskRecord(1, "007", ['"red" wine, dry']),
        TaskRecord(3, "8", ["text"]),
    ]


def test_quotes_around_every_cell_are_not_part_of_a_topic():
    assert read_pack(source('# 2019\n"1"\t"27"" tv"\n"2"\t"wine"\n')) == [
        TaskRecord(2, "1", ['27" tv']),
        TaskRecord(3, "2", ["wine"]),
    ]


def test_description_and_narrative_make_the_acceptance_condition():
    file = source(CLASSIC)
    assert read_pack(file) == [
        TaskRecord(1, "051", ["Tidal power"], "Where is tidal power used?\n\nPlans for R&D are not relevant.")
    ]
    assert "leading zeros" in file.notes[0]


def test_xml_topics():
    assert read_pack(source(XML)) == [
        TaskRecord(3, "7", ["salt & pepper"], "Which mills last?"),
        TaskRecord(8, "8", ["kettles"], ""),
    ]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLASSIC + "<top>\n<num> 52\n<title> cut", 12, "do not pair up"),
        ("<top><title> wind</top>", 1, "no number"),
        ("1\twind\n2\ttides\n3 sun\n", 3, "not a topic"),
    ],
)
def test_faults_name_their_line_and_cause(content, line, cause):
    error = refusal(read_pack, content)
    assert error.line == line
    assert cause in error.cause
