"""Where tests find their input files."""

import os
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


def public_data(name):
    """A public data set, which the project may not carry. The test skips where it is absent."""
    root = os.environ.get("WORKBENCH_TEST_DATA")
    if not root or not (Path(root) / name).exists():
        pytest.skip(f"set WORKBENCH_TEST_DATA to a folder that holds {name}")
    return Path(root) / name
