"""Brings the settings of a stored file up to date: a capture's, a scene's or a settings file's."""

import re
from typing import Any

from shadows.settings.overrides import Changes, flatten

# Formats 1 and 2 had these. Each only turned a correction off.
_RETIRED = (
    *("flood.whole_cells", "shadow.creases", "shadow.least_taps"),
    *("sweep.crowding", "pcf.capped", "pcss.pyramid"),
)
_AS_VARIATION = re.compile(rf":\s*(?:{'|'.join(map(re.escape, _RETIRED))})\s*=[^:]*", re.IGNORECASE)


def migrated(stored: Changes) -> dict[str, Any]:
    try:
        flat = flatten(stored)
    except ValueError:  # `changed` says what is wrong with them
        return dict(stored)
    if isinstance(right := flat.get("split.right"), str):
        flat["split.right"] = _AS_VARIATION.sub("", right)
    return {key: value for key, value in flat.items() if key not in _RETIRED}
