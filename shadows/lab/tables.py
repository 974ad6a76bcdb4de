"""Tables of figures, in which users' names stay text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any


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
