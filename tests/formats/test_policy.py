import pytest

from judging.formats.policy import read_policy
from tests.formats.files import refusal, source


def test_a_policy_saved_on_windows_is_read():
    content = 'headline = "RR@3"\r\nwindow = 3\r\n'.encode("utf-16")
    assert read_policy(source(content)) == {"headline": "RR@3", "window": 3}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("window = 3\nheadline = RR@3\n", 2, "not valid"),
        ("window = 3\nwindow = 4\n", 2, "overwrite"),
        ('window = 3\nheadline = "RR', 2, "not valid"),
        ('window = 3\ngain = "\\u0000"\n', 2, "NUL"),
        ("a = " + "[" * 5_000, None, "nested"),
        ("# nothing yet\n", None, "no settings"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_name_their_line_and_cause(content, line, cause):
    error = refusal(read_policy, content)
    assert error.line == line
    assert cause in error.cause
