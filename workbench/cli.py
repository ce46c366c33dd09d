"""The `workbench` command. Every error leaves with status 2, so that no CI job takes a crash for a verdict."""

import gc
import io
import os
import sys
from typing import NoReturn

from workbench.errors import Refused

COMMANDS = (
    "serve",
    "worker",
    "notify",
    "demo",
    "project",
    "audit",
    "user",
    "token",
    "import",
    "freeze",
    "withdraw",
    "sample",
    "health",
    "capture",
    "tune",
    "pool",
    "status",
    "queue",
    "plan",
    "model",
    "suggest",
    "estimate",
    "stop",
    "report",
    "trend",
    "gate",
    "decide",
    "verify",
    "export",
    "evidence",
    "experiment",
    "backup",
    "restore",
    "score",
    "replay",
)
# Commands that use no model, and so start without loading the apps; each with the app that it is in.
WITHOUT_MODELS = {"score": "evaluation", "replay": "evaluation"}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Exports are UTF-8, whatever the locale.
    try:
        run(sys.argv[1:])
        sys.stdout.flush()
        gc.freeze()  # The process is ending, and a last sweep would only delay it.
    except Refused as error:
        _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    except KeyboardInterrupt:
        _fail("interrupted")
    except SystemExit:
        raise
    except BaseException as error:  # A panic in a compiled library is no Exception.
        if "--traceback" in sys.argv:
            sys.excepthook(type(error), error, error.__traceback__)
        if isinstance(error, OSError) and error.filename:
            _fail(f"{error.filename}: {error.strerror}")
        _fail(f"{type(error).__name__}: {error}")


def run(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "help"
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are small, and idle threads cost start-up time.
    gc.set_threshold(200_000, 20, 100)  # Starting and importing keep most objects, so frequent sweeps find nothing.
    if name not in ("serve", "demo"):
        # Polars keeps its freed memory for the next file, instead of asking the system for it again.
        os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000,muzzy_decay_ms:0")
    if name == "demo":
        from workbench.home import home

        # The demo and its accounts never touch a real install's data.
        os.environ.update(WORKBENCH_HOME=str(home() / "demo"), WORKBENCH_DEMO="1", DATABASE_URL="")

    from django.core.management import load_command_class

    known = WITHOUT_MODELS if name in WITHOUT_MODELS else _load_apps()
    if name in ("help", "--help", "-h"):
        print("usage: workbench COMMAND [--help]\n")
        for each in (*COMMANDS, "migrate", "changepassword"):
            print(f"  {each:<15}{load_command_class(known[each], each).help}")
    elif name == "--version":
        from importlib.metadata import version

        print(version("judging-workbench"))
    elif name not in known:
        from difflib import get_close_matches

        guess = "".join(f" Did you mean '{each}'?" for each in get_close_matches(name, COMMANDS, 1))
        raise Refused(f"there is no command '{name}'.{guess} 'workbench help' lists them.")
    else:
        if known[name].startswith(("django", "axes")):
            from workbench.database import create_file

            create_file()
        # Django would turn a CommandError into status 1, which means hold; with this option it raises instead.
        load_command_class(known[name], name).run_from_argv(["workbench", name, "--traceback", *arguments[1:]])


def _load_apps() -> dict[str, str]:
    """Set Django up, and return the app of each command."""
    import django
    from django.core.management import get_commands

    django.setup()
    return get_commands()


def _fail(message: str) -> NoReturn:
    print(f"workbench: {message}", file=sys.stderr)
    sys.exit(2)
