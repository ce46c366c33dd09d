"""The data folder, and the secret key kept in it."""

import os
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("WORKBENCH_HOME") or user_data_path("judging-workbench")).expanduser().absolute()


def home_lock(folder: Path) -> FileLock:
    """Keep processes that start together from setting the folder up twice."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder / "setup.lock", mode=0o600, is_singleton=True)


@cache
def secret_key(folder: Path) -> str:
    file = folder / "secret-key"
    with home_lock(folder):
        file.touch(mode=0o600)
        if not file.stat().st_size:
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()
