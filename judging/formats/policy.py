"""The policy file, which is TOML."""

import re
import tomllib
from typing import Any

from judging.formats.source import Source
from workbench.errors import BadFile


def read_policy(source: Source) -> dict[str, Any]:
    """The file's settings, which the caller validates."""
    try:
        settings = tomllib.loads(source.text)
    except ValueError as error:
        # Before Python 3.14 the place is only in the message.
        fault, line = re.split(r" \(at (?:line (\d+), column \d+|end of document)\)|$", str(error), maxsplit=1)[:2]
        raise BadFile(
            f"the TOML is not valid ({fault[:200]}). Write each setting once, as name = value, "
            'with text in straight quotes: headline = "nDCG@10".',
            int(line) if line else source.text.rstrip().count("\n") + 1,
        ) from None
    except RecursionError:
        raise BadFile("the TOML is nested too deeply. Write each setting as name = value.") from None
    if not settings:
        raise BadFile("the file has no settings. Write each as name = value.")
    if escape := re.search(r"(?m)^[^#\n]*?(?<!\\)\\(?:u0000|U00000000)", source.text):
        raise BadFile("the text holds a NUL character. Remove it.", source.text.count("\n", 0, escape.end()) + 1)
    return settings
