"""Makes a technique of one GLSL file that defines `shadow`. Its uniforms become its settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, create_model

from shadows.errors import InputError
from shadows.settings import Options, Settings
from shadows.techniques.pyramid import PYRAMID, pyramid_passes
from shadows.techniques.technique import Technique, visibility_passes
from shadows.validation import Listed, validate

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_UNIFORM = re.compile(r"^[ \t]*uniform\s+(?:\w+p\s+)?(\w+)\s+([^;]+);[ \t]*(?://(.*))?", re.M)
_DECLARATOR = re.compile(r"\s*(\w+)\s*(?:=\s*(?:\w+\s*\(([^()]*)\)|([^,()]+)))?\s*(?:,|$)")
_RANGE = re.compile(rf"\s*({_NUMBER}) to ({_NUMBER})\b[:,.]?")
_BLOCK_COMMENT = re.compile(r"//.*|(/\*[\s\S]*?\*/)")
_SCALARS: dict[str, Any] = {
    "bool": bool,
    "float": Annotated[float, Field(ge=-1e38, le=1e38)],
    "int": Annotated[int, Field(ge=-(2**31), lt=2**31)],
    "uint": Annotated[int, Field(ge=0, lt=2**32)],
}
_OF_THE_FRAME = "time"


def shader_technique(path: Path, name: str, text: str) -> type[Technique]:
    text = _BLOCK_COMMENT.sub(lambda m: "\n" * m[0].count("\n") if m[1] else m[0], text)
    fields = dict(_fields(path, text))
    definitions: dict[str, Any] = {uniform.lower(): field for uniform, field in fields.items()}
    table = create_model(f"{name} options", __base__=Options, **definitions)
    table.section = name
    validate(table, {}, path)
    searches = "shadow/pyramid/search.glsl" in text

    class ShaderFile(Technique):
        summary = f"The shader in {path.name}."
        options = table if fields else None

        def __init__(self, settings: Settings) -> None:
            uniforms = {each: settings.get(f"{name}.{each.lower()}") for each in fields}
            first, *rest = visibility_passes(settings, str(path), uniforms, sampled=True)
            if searches:
                self.light_passes = pyramid_passes(settings)
                first = first.also_reading(PYRAMID)
            self.camera_passes = [first, *rest]

    return ShaderFile


def _fields(path: Path, text: str) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """From lines such as `uniform int taps = 12;  // 1 to 64: its help`."""
    for line in _UNIFORM.finditer(text):
        kind, declared, comment = line[1], line[2].strip(), line[3] or ""
        row = text.count("\n", 0, line.start()) + 1
        if "sampler" in kind:
            continue
        count = int(kind[-1]) if re.fullmatch(r"[iu]?vec[234]", kind) else 0
        scalar = {"i": "int", "u": "uint", "v": "float"}[kind[0]] if count else kind
        if scalar not in _SCALARS or _DECLARATOR.sub("", declared):
            raise InputError(
                f"{path}:{row}: a setting is a bool, a number or a vector, with a plain default"
            )
        bounds = _RANGE.match(comment)
        limits = Field(ge=float(bounds[1]), le=float(bounds[2])) if bounds else None
        one: Any = _SCALARS[scalar]
        if limits and scalar != "bool":
            one = Annotated[one, limits]
        for name, listed, single in _DECLARATOR.findall(declared):
            if hasattr(Options, name.lower()) or name.lower() == "section" or name[0] == "_":
                raise InputError(f"{path}:{row}: a setting cannot be named {name!r}; rename it")
            unset = bounds[1] if bounds else "0" if scalar == "bool" else "1"
            written = (listed or single or unset).split(",")
            values = [re.sub(r"(?<=[\d.])[fFuU]$", "", each.strip()) for each in written]
            default = (values * count if len(values) == 1 else values) if count else values[0]
            help = comment[bounds.end() if bounds else 0 :].strip() or f"uniform {kind} {name}"
            field = Field(default, validate_default=True, description=help)
            vector: Any = tuple.__class_getitem__((one,) * count)
            if name != _OF_THE_FRAME:
                yield name, (Annotated[vector, Listed] if count else one, field)
