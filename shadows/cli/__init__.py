"""The command line."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from shadows.cli.commands import app
from shadows.cli.terminal import say
from shadows.errors import ShadowsError

_FIRST_WORDS = ("view", "render", "compare", "bench", "edram", "-h", "--help")


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    if not arguments or arguments[0] not in _FIRST_WORDS:
        arguments = ["view", *arguments]
    try:
        return int(typer.main.get_command(app).main(list(arguments), standalone_mode=False) or 0)
    except ShadowsError as error:
        say(f"error: {error}")
        return error.exit_status
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        return error.exit_code


def main() -> NoReturn:
    sys.exit(run(sys.argv[1:]))
