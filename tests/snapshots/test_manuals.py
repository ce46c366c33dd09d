"""Real manuals, from Debian's postgresql-doc-15 and python3.11-doc."""

import os
import shutil
from pathlib import Path

import pytest

from judging.domain.imports.importing import import_folder
from tests.importing.sites import states
from tests.projects import pool, put
from tests.snapshots.making import frozen, section


def manual(name):
    folder = Path(os.environ.get("WORKBENCH_TEST_MANUALS", "")) / "usr/share/doc" / name / "html"
    if not (os.environ.get("WORKBENCH_TEST_MANUALS") and folder.is_dir()):
        pytest.skip("set WORKBENCH_TEST_MANUALS to where postgresql-doc-15 and python3.11-doc are unpacked")
    return folder


def edit(file, old, new):
    text = file.read_text()
    assert text.count(old) == 1
    file.write_text(text.replace(old, new))


def stale_after(project, folder, destinations, change):
    """Pool and grade the destinations, change the pages, freeze them again, and name what is open."""
    rows = "".join("q,{},{},2\n".format(*each.partition("#")[::2]) for each in destinations)
    put(project, "run", "query,doc,anchor\n" + rows.replace(",2\n", "\n"), name="old")
    pool(project, "old")
    put(project, "judgments", "query,doc,anchor,grade\n" + rows)
    change()
    import_folder(project, folder, options={})
    assert states(project).keys() == set(destinations)
    return {destination: state for destination, (state, _) in states(project).items() if state != "settled"}


def test_the_postgresql_manual_freezes_by_section_and_a_change_reopens_only_what_shows_it(project, tmp_path):
    folder = shutil.copytree(manual("postgresql-doc-15"), tmp_path / "html")
    import_folder(project, folder, options={})
    pages, resources, index = frozen(project), "runtime-config-resource.html", "sql-createindex.html"
    assert {file.name for file in folder.glob("*.html")} - pages.keys() == {"bookindex.html"}
    assert pages[index].text.startswith("CREATE INDEX CREATE INDEX — define a new index")
    assert not [doc for doc, each in pages.items() if "Prev Up" in each.text]
    setting = section(pages[resources], "GUC-WORK-MEM")
    assert setting.startswith("work_mem (integer) Sets the base maximum amount of memory")
    assert "Used to compute the maximum amount" not in setting
    disk = section(pages[resources], "RUNTIME-CONFIG-RESOURCE-DISK")
    assert disk.startswith("20.4.2. Disk temp_file_limit") and "Kernel Resource Usage" not in disk
    concurrently = section(pages[index], "SQL-CREATEINDEX-CONCURRENTLY")
    assert concurrently.startswith("Building Indexes Concurrently") and "Examples" not in concurrently

    def change():
        edit(folder / resources, "Sets the base maximum amount", "Sets the least amount")
        edit(folder / index, '<th width="60%" align="center">SQL Commands', "<th>Another menu")

    showing = [resources, f"{resources}#GUC-WORK-MEM", f"{resources}#RUNTIME-CONFIG-RESOURCE-MEMORY"]
    others = [f"{resources}#GUC-SHARED-BUFFERS", f"{resources}#RUNTIME-CONFIG-RESOURCE-DISK", index]
    assert stale_after(project, folder, showing + others, change) == dict.fromkeys(showing, "stale")


def test_the_python_manual_freezes_with_its_sections_and_without_its_file_links(project):
    folder = manual("python3.11")
    import_folder(project, folder, options={})
    pages = frozen(project)
    left_out = {str(file.relative_to(folder)) for file in folder.rglob("*.html")} - pages.keys()
    assert {name for name in left_out if not name.startswith("genindex")} == {"py-modindex.html", "search.html"}
    assert not [each.url for each in pages.values() if "file:" in each.url or "Previous topic" in each.text]
    json = pages["library/json.html"]
    assert json.own_title == "json | JSON encoder and decoder"
    assert section(json, "json.dumps").startswith("json.dumps(obj, *, skipkeys=False")
    assert "Serialize obj to a JSON formatted str" in section(json, "json.dumps")
    assert "Deserialize" not in section(json, "json.dumps")
    assert section(json, "exceptions").startswith("Exceptions exception json.JSONDecodeError")
    assert "Standard Compliance" not in section(json, "exceptions")


def test_a_change_to_one_python_function_reopens_only_what_shows_it(project, tmp_path):
    for name in ("json.html", "csv.html", "os.path.html"):
        shutil.copy(manual("python3.11") / "library" / name, tmp_path)
    import_folder(project, tmp_path, options={})

    def change():
        edit(tmp_path / "json.html", "Keys in key/value pairs of JSON are always", "Keys are never")
        for file in tmp_path.glob("*.html"):
            file.write_text(file.read_text().replace(" documentation</title>", " manual</title>"))

    showing = ["json.html", "json.html#basic-usage", "json.html#json.dumps"]
    others = ["json.html#json.dump", "json.html#json.loads", "json.html#exceptions", "csv.html"]
    assert stale_after(project, tmp_path, showing + others, change) == dict.fromkeys(showing, "stale")
