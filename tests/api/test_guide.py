import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from evaluation.portable.record import RECORD

GUIDE = Path(__file__).parents[2] / "docs" / "api.md"
LEAD_WITH_TOKEN = """
import workbench.wsgi
from workbench.accounts import models, projects, tokens
projects.create_project("first", lead=(lena := models.User.objects.create(username="lena")))
print(tokens.issue(lena, "guide"))
"""


def python(install, code):
    environment = install.environment | {"DJANGO_SETTINGS_MODULE": "workbench.settings"}
    return subprocess.check_output(
        [sys.executable, "-c", code], env=environment, cwd=GUIDE.parents[1], text=True
    ).strip()


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="the guide needs curl and jq")
def test_the_guides_calls_go_from_an_empty_project_to_a_signed_verdict(install, tmp_path):
    url = install.serve().url
    token = python(install, LEAD_WITH_TOKEN)
    script = "\n".join(re.findall(r"```sh\n(.*?)```", GUIDE.read_text(), re.DOTALL))
    environment = os.environ | {"TOKEN": token, "WORKBENCH": url, "no_proxy": "127.0.0.1"}
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    with ZipFile(tmp_path / "decision.zip") as bundle:
        assert json.loads(bundle.read(RECORD))["decision"]["verdict"] == "ship"


def test_pages_and_workers_load_neither_ninja_nor_pydantic(install):
    code = (
        "import sys, workbench.wsgi, workbench.urls, evaluation.domain.webhooks.outbox;"
        "print(sorted({'ninja', 'pydantic'} & sys.modules.keys()))"
    )
    assert python(install, code) == "[]"
