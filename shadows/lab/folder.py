"""A report's folder. A new report replaces what an earlier one wrote there, and nothing else."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shadows.errors import InputError
from shadows.files import check_replaceable, check_writable, folded, write_all

INDEX, RESULTS = "index.html", "results.json"

_REPORTS_NAME = re.compile(
    r"index\.html|sheet\.(png|pdf)|results\.(json|csv)|table\.(md|tex)"
    r"|\d{2,}-[\w-]*\.png|plot-\d{2,}-[\w-]*\.svg",
    re.IGNORECASE,
)


def check_folder(folder: Path) -> list[Path]:
    """The files of an earlier report. Refuses if any other file has a name that a report uses."""
    check_writable(folder / INDEX)
    digests = _earlier_digests(folder)
    named = sorted(path for path in folder.iterdir() if _REPORTS_NAME.fullmatch(path.name))
    for path in sorted(named, key=lambda path: path.name != RESULTS):
        check_replaceable(path)
        if digests.get(path.name) != _digest_of(path):
            raise InputError(
                f"{path}: no report wrote it as it stands, so it is not replaced; "
                "move it, or choose another folder with -o"
            )
    return named


def replace_report(folder: Path, files: Mapping[str, bytes], results: Mapping[str, Any]) -> None:
    """An interrupted run leaves the earlier report whole."""
    digests = {name: _digest(data) for name, data in files.items()}
    files = {**files, RESULTS: _sealed({**results, "files": digests})}
    # Where letter case is ignored, a new file has already taken the place of its twin.
    twins = {folded(name): folder / name for name in files}
    obsolete = [
        path
        for path in check_folder(folder)
        if not ((twin := twins.get(folded(path.name))) and twin.exists() and twin.samefile(path))
    ]
    write_all({folder / name: data for name, data in files.items()}, obsolete)


def _sealed(results: Mapping[str, Any]) -> bytes:
    """With a digest of the rest, which shows any edit."""
    rest = {key: value for key, value in results.items() if key != "digest"}
    return json.dumps(rest | {"digest": _digest(json.dumps(rest).encode())}, indent=2).encode()


def _earlier_digests(folder: Path) -> dict[str, str]:
    """Of each file, as the report that wrote results.json left it."""
    try:
        results = json.loads((folder / RESULTS).read_bytes())
        return {**results["files"], RESULTS: _digest(_sealed(results))}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
