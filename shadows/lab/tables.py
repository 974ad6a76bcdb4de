"""Tables of figures, in which users' names stay text."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

_COLUMNS = {
    "penumbra_error": ("penumbra error", ".4f"),
    "worst_patch": ("worst patch", ".3f"),
    "ssim": ("SSIM", ".4f"),
    "flicker": ("flicker", ".4f"),
    "total_ms": ("ms", ".1f"),
    "megabytes": ("MiB", ".0f"),
}


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """With a BOM for Excel. A name that a spreadsheet would run gets an apostrophe."""
    names = dict.fromkeys(
        key for row in rows for key, value in row.items() if not isinstance(value, dict | list)
    )
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(names)
    for row in rows:
        cells = (row.get(name) for name in names)
        writer.writerow(
            re.sub(r"^(?=[-+=@\t\r])", "'", c) if isinstance(c, str) else c for c in cells
        )
    return file.getvalue().encode("utf-8-sig", errors="replace")


def paper_tables(rows: Sequence[Mapping[str, Any]]) -> dict[str, bytes]:
    """The main figures as Markdown, and as LaTeX for the booktabs package."""
    judged = [row for row in rows if not row["is_truth"]]
    figures = [[row[key] for key in _COLUMNS] for row in judged]
    headers, formats = zip(("set-up", ""), *_COLUMNS.values(), strict=True)

    def table(format: str, escaped: Callable[[str], str]) -> bytes:
        titles = (escaped(" ".join(row["title"].split())) for row in judged)
        cells = [[title, *each] for title, each in zip(titles, figures, strict=True)]
        options: dict[str, Any] = {"missingval": "n/a", "disable_numparse": [0] if cells else True}
        text = tabulate(cells, headers, format, floatfmt=formats, **options)
        return f"{text}\n".encode(errors="replace")

    return {
        "table.md": table("pipe", lambda text: re.sub(r"[][\\`*_<>|&$~]", r"\\\g<0>", text)),
        "table.tex": table("latex_booktabs", lambda text: re.sub(r"^(?=[\[*])", "\u00a0", text)),
    }
