import gc
import io
import json
import os
import sys
from dataclasses import dataclass
from unittest import mock

import pytest
from django.db import connections

from workbench.cli import main


@dataclass
class Done:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def workbench(db, capsys, monkeypatch):
    """Run a command line in this process, on the tests' database, and check its exit status."""
    monkeypatch.setattr(connections, "close_all", lambda: None)
    monkeypatch.setattr(gc, "set_threshold", lambda *generations: None)

    def run(*arguments, status=0, stdin=""):
        monkeypatch.setattr(sys, "argv", ["workbench", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        code = 0
        try:
            with mock.patch.dict(os.environ):
                main()
        except SystemExit as left:
            code = left.code
        done = Done(*capsys.readouterr())
        assert code == status, done.err
        return done

    return run
