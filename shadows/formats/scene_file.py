"""A shot and its settings, as a scene file."""

import re
from pathlib import Path
from typing import Any

import tomli_w

from shadows import builtin
from shadows.files import locate, path_from
from shadows.formats.capture import picture_settings
from shadows.scene.scene import Shot
from shadows.settings import Settings, flatten, layered
from shadows.techniques import plugins

_NUMBERS = re.compile(r"\[\n((?: +[-+.\de]+,\n)+) *\]")  # tomli-w gives each a line of its own


def scene_text(path: Path, shot: Shot, settings: Settings) -> str:
    """What is to lie at `path`. It lists only the settings that differ from the defaults."""
    tables = shot.scene.file.model_dump(exclude_defaults=True, exclude={"light", "settings"})
    for item in tables.get("object", ()):
        if not builtin.is_builtin(item["model"]):
            item["model"] = path_from(path.parent, locate(shot.scene.folder, item["model"]))
    if image := tables.get("sky", {}).get("image"):
        tables["sky"]["image"] = path_from(path.parent, locate(shot.scene.folder, image))
    lights = [light.model_dump(exclude_none=True) for light in shot.lights]
    tables |= {"time": shot.time, "camera": shot.camera.model_dump()}
    tables |= {"light": lights if lights[1:] else lights[0]}
    text = tomli_w.dumps(tables | {"settings": _changed_settings(path, settings)})
    return _NUMBERS.sub(lambda rows: f"[{' '.join(rows[1].split()).rstrip(',')}]", text)


def _changed_settings(path: Path, settings: Settings) -> dict[str, Any]:
    usual, files = flatten(layered([]).model_dump(mode="json")), plugins.in_use(settings)
    own = flatten(picture_settings(settings)) | {"shadow.technique": settings.shadow.technique}
    for key in plugins.NAMING_KEYS:
        name, colon, variations = own[key].partition(":")
        if name in files:
            own[key] = path_from(path.parent, files[name]) + colon + variations
    tables: dict[str, Any] = {}
    for key, value in own.items():
        if value != usual[key]:
            section, _, name = key.partition(".")
            tables.setdefault(section, {})[name] = value
    return tables
