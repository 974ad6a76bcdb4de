"""The command line."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import typer

import shadows
from shadows.cli import workbench  # noqa: F401  (it adds its commands)
from shadows.cli.commands import app
from shadows.cli.terminal import say
from shadows.errors import ShadowsError
from shadows.files import noting_reads
from shadows.interrupts import unwind_on_signals
from shadows.techniques.plugins import offering

_INTERRUPTED = 130


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    if list(arguments[:1]) == ["--version"]:
        print(f"jfa-shadows {shadows.__version__}")
        return 0
    commands = [getattr(each.callback, "__name__", "") for each in app.registered_commands]
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        arguments = ["view", *arguments]
    try:
        for argument in arguments:
            argument.encode()
        with offering(), noting_reads():  # so that no output replaces an input
            command = typer.main.get_command(app)
            status = int(command.main(list(arguments), standalone_mode=False) or 0)
        sys.stdout.flush()
    except UnicodeEncodeError as error:
        say(f"error: {error.object!a}: this name is not valid UTF-8; rename it")
        return 2
    except ShadowsError as error:
        say(f"error: {error}")
        return error.exit_status
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        return error.exit_code
    except MemoryError:
        say("error: there is not enough memory; lower --size, or take a smaller model")
        return 1
    except OSError as error:  # the product's own files report theirs as ShadowsErrors
        say(f"error: {error.filename or 'standard output'}: {error.strerror}")
        with suppress(OSError):  # or Python would try to flush it again, and say so
            sys.stdout.close()
        return 1
    except KeyboardInterrupt:
        status = _INTERRUPTED  # as typer has it for one that falls inside a command
    if status == _INTERRUPTED:
        say("Interrupted.")
    return status


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    unwind_on_signals()
    sys.exit(run(sys.argv[1:]))
