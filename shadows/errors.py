"""The failures that users meet. Each is one line of text and an exit status."""

import difflib
import importlib
from collections.abc import Iterable
from typing import Any


class ShadowsError(Exception):
    """A failure to report in one line, without a traceback."""

    exit_status = 1


class InputError(ShadowsError):
    """A bad file, option or value."""

    exit_status = 2


class UnavailableError(ShadowsError):
    """A valid request that cannot be met: no OpenGL, or past the Xbox 360's limits."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """Words for a name that does not exist, with one that does if that is near to it."""
    names = list(valid)
    if not names:
        return f"unknown {kind} {name!r}; there are none"
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.7)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    listed = f" (one of {', '.join(names)})" if len(names) <= 12 else ""
    return f"unknown {kind} {name!r}{hint}{listed}"


def needed(module: str, package: str, feature: str) -> Any:
    """Imports a module that serves one feature, and that some platforms have no wheel of."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cause = f"{feature} needs the package {package}, which is missing or has no wheel here"
        raise UnavailableError(cause) from error
