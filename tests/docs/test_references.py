"""What the manual names exists, and what exists is named in it."""

import re
from argparse import SUPPRESS
from collections import defaultdict
from itertools import product

from judging.connectors.rankers import ENGINES
from judging.connectors.sources import SOURCES
from judging.domain.captures.rankers import Options
from tests.docs.manual import PAGES, ROOT, parse, parser, prose, rows, spans, subcommands
from tests.projects import load_case
from tests.routes import operations
from workbench.accounts.models import Role
from workbench.cli import COMMANDS

ON_EVERY_COMMAND = {"-h", "--help", "--traceback"}
OF_OTHER_PROGRAMS = {"--build-arg", "--deploy"}
SAMPLES = dict.fromkeys(("N", "NUMBER", "ID", "JOB"), "1") | {"DAY": "2026-03-31"}
PROJECT = "/api/v1/projects/{slug}"


def options_of(parser):
    shown = {name for action in parser._actions if action.help != SUPPRESS for name in action.option_strings}
    return shown - ON_EVERY_COMMAND


def forms():
    """The options of each form of each command, by the words that choose it."""
    found = {("gate", "--fixture"): options_of(parser("gate", fixture=True))}
    for name in COMMANDS:
        inner = {(name, word): options_of(each) for word, each in subcommands(parser(name)).items()}
        found |= inner or {(name,): options_of(parser(name))}
    return found


def typed(synopsis):
    """Each way to type a synopsis, with sample values."""
    choices = [word.strip("[].").split("|") for word in synopsis.split()]
    return [[SAMPLES.get(word, word) for word in words] for words in product(*choices)]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+|(?<!\S)-m\b", text))


def test_the_commands_reference_has_every_command_and_option_and_each_synopsis_parses():
    real, documented = forms(), defaultdict(set)
    for command, options, _ in rows("commands.md", "| Command | Options |"):
        [synopsis] = spans(command)
        for words in typed(synopsis):
            for more in [[], *(each for option in spans(options) for each in typed(option))]:
                parse(words + more)
            form = tuple(words[:2]) if tuple(words[:2]) in real else tuple(words[:1])
            documented[form] |= options_in(" ".join([synopsis, *spans(options)]))
    assert documented == real


def test_the_commands_and_options_that_the_text_names_exist():
    real = forms()
    for page in PAGES:
        for span in spans(prose(page)):
            words = span.removeprefix("workbench ").split()
            fitting = [each for form, each in real.items() if form == tuple(words[: len(form)])]
            if span.startswith("workbench ") and words[0] not in ("COMMAND", "help"):
                inner = subcommands(parser(words[0]))
                assert not inner or len(words) == 1 or words[1] in inner, (page, span)
            if fitting or span.startswith(("--", "workbench ")):
                known = set().union(*fitting or real.values(), ON_EVERY_COMMAND, OF_OTHER_PROGRAMS)
                assert options_in(span) <= known, (page, span)


def test_the_commands_reference_has_every_key_of_the_json(workbench):
    load_case("better-average", slug="docs")
    documented = {key.split(".")[0] for keys, _ in rows("commands.md", "| Key |") for key in spans(keys)}
    status, report = workbench("status", "docs", "--json"), workbench("report", "docs", "old", "new", "--json")
    assert documented == {*status.json, *report.json}


def test_every_engine_and_source_is_documented_with_its_settings():
    for page, kinds, shared in (("rankers.md", ENGINES, Options.base_fields), ("snapshots.md", SOURCES, ())):
        words = set(re.findall(r"[\w-]+", " ".join(spans(prose(page))) + " ".join(re.findall(r"\n\w+ =", PAGES[page]))))
        assert {*kinds, *shared, *(name for each in kinds.values() for name in each.Settings.base_fields)} <= words


def test_the_environment_variables_are_those_that_the_code_reads():
    def variables(texts):
        return {name for text in texts for name in re.findall(r"\bWORKBENCH_(?!TEST_|OIDC_)[A-Z_]+[A-Z]\b", text)}

    sources = (
        file.read_text() for app in ("workbench", "judging", "evaluation") for file in ROOT.glob(f"{app}/**/*.py")
    )
    assert variables(PAGES.values()) == variables(sources) - {"WORKBENCH_DEMO"}


def test_the_api_calls_that_the_text_names_exist_and_each_path_has_its_role():
    def plain(path):
        return re.sub(r"\{\w+\}|SLUG", "ID", path.removeprefix(PROJECT).removeprefix("/api/v1/projects/SLUG"))

    real = {(each.method.upper(), plain(each.path)) for each in operations()}
    for page in PAGES:
        for method, path in re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/(?!2/)[^`?]*)", prose(page)):  # /2/ is Algolia.
            assert (method, plain(path)) in real, (page, method, path)
    documented = {
        (Role[role.strip().upper()], path) for role, paths in rows("api.md", "| Role |") for path in spans(paths)
    }
    inside = (each for each in operations() if each.path.startswith(f"{PROJECT}/"))
    assert documented == {(each.role, "/" + plain(each.path).split("/")[1]) for each in inside}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        folder = ROOT if (ROOT / page).exists() else ROOT / "docs"
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = folder / (path or page)
            assert target.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", prose(target.name), re.MULTILINE) if heading else [""]
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert heading in anchors, (page, path)
    listed = {name for cells in rows("README.md", "| Page |") for name in re.findall(r"([\w-]+\.md)\)", cells[0])}
    assert listed == PAGES.keys() - {"README.md"}
