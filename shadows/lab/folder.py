"""A report's folder. A new report replaces what an earlier one wrote there, and nothing else."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from shadows.errors import InputError
from shadows.files import check_writable, read_bytes, write_bytes
from shadows.limits import MAX_MODEL_BYTES

INDEX, RESULTS = "index.html", "results.json"

_REPORTS_NAME = re.compile(r"index\.html|sheet\.png|results\.(json|csv)|\d{2,}-[\w-]*\.png", re.I)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_folder(folder: Path) -> list[Path]:
    """The files of an earlier report. Refuses if any other file has a name that a report uses."""
    check_writable(folder / INDEX)
    digests = _earlier_files(folder)
    named = sorted(path for path in folder.iterdir() if _REPORTS_NAME.fullmatch(path.name))
    for path in named:
        known = digests.get(path.name, "unknown")
        if known and (not path.is_file() or known != digest(read_bytes(path, MAX_MODEL_BYTES))):
            raise InputError(
                f"{path}: no report wrote it as it stands, so it is not replaced; "
                "move it, or choose another folder with -o"
            )
    return named


def replace_report(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes them all aside first, so that an interrupted run leaves the earlier report whole."""
    earlier = check_folder(folder)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as aside:
        for name, data in files.items():
            write_bytes(Path(aside, name), data)
        try:
            for path in earlier:
                path.unlink()
            for name in files:
                Path(aside, name).replace(folder / name)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot replace it: {error.strerror}") from error


def _earlier_files(folder: Path) -> dict[str, str]:
    """Names and digests from results.json. The first release's has names alone."""
    try:
        results = json.loads((folder / RESULTS).read_bytes())
        pictures = [row[kind] for row in results["results"] for kind in ("image", "heat_map")]
        listed = results.get("files", dict.fromkeys([INDEX, "sheet.png", *pictures], ""))
        return {**listed, RESULTS: ""} if results["renderer"] else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}
