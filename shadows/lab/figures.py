"""What the lab's matplotlib figures share."""

import io
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

FORMATS = "png", "pdf", "svg"

_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def styled(style: Mapping[Any, Any]) -> AbstractContextManager[None]:
    """Users' names are never read as formulas, and text stays text in a PDF or an SVG."""
    shared: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42}
    return rc_context(shared | dict(style))


def figure_bytes(figure: Figure, format: str, **options: Any) -> bytes:
    figure.savefig(file := io.BytesIO(), format=format, metadata=_NO_DATE.get(format), **options)
    return file.getvalue()
