"""Writes the porting kit: shaders, a page, a program and test vectors."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from inspect import getsource
from pathlib import Path

import jinja2

from shadows.errors import InputError
from shadows.export.kit_shaders import HLSL_TOOLS, as_hlsl, shaders
from shadows.export.kit_vectors import jumps, vectors
from shadows.files import check_writable, read_bytes, write_all
from shadows.formats.request import Request
from shadows.limits import MAX_MODEL_BYTES
from shadows.pipeline.plan import Plan
from shadows.scene import cascades
from shadows.scene.light_space import BORDER_TEXELS, Window
from shadows.settings import changed, defaults, flatten, layered
from shadows.techniques import DEFAULT
from shadows.techniques.jfa_sweep import CELL

_FILES = Path(__file__).parent / "files"
SCENE = _FILES / "vectors.toml"
_AS_THE_KIT = {
    "shadow.technique": DEFAULT,
    "shadow.fit": "scene",
    "shadow.distance": 1e6,
    "sweep.flood": True,
    "sweep.edge_on": 0,
    "xbox.enabled": False,
    "image.view": "visibility",
    "image.light": 0,
}
_HEEDED = re.compile(
    r"shadow\.(technique|map_size|cascades|layers|\w+_texels|denoise\w*)|flood\.(steps|rule|edge_texels)"
    r"|sweep\.(preset|\w+\.\w+)|image\.(size|backend)"
)
_SMALL = {"image.size": (480, 270), "shadow.map_size": 768}  # the vectors, unless asked otherwise


def write_kit(folder: Path, request: Request) -> list[str]:
    """The request's settings become the shaders' constants. Returns notes on the rest."""
    check_writable(folder / "README.md")
    shot, settings = replace(request, layers=[(_SMALL, "export"), *request.layers]).open()
    if settings.technique != DEFAULT:
        raise InputError(f"export: the kit is of {DEFAULT} alone, and not of {settings.technique}")
    notes, settings = _unheeded(request), changed(settings, _AS_THE_KIT)
    cascaded = changed(settings, {"shadow.fit": "receivers"})
    plans = Plan(settings), Plan(cascaded)
    texts = shaders(*plans)
    files = {name: text.encode() for name, text in texts.items()}
    files |= (hlsl := as_hlsl(texts))
    if not hlsl:
        notes.append(f"export: the kit has no HLSL, which needs {' and '.join(HLSL_TOOLS)}")
    files["README.md"] = _page(*plans, files)
    files["example.py"] = (_FILES / "example.py").read_bytes()
    files |= {"fit.py": _fit()} if cascaded.cascades > 1 else {}
    files |= vectors(shot, settings, cascaded)
    for name, data in files.items():
        if (path := folder / name).exists() and read_bytes(path, MAX_MODEL_BYTES) != data:
            raise InputError(f"{path}: it differs, so it is not replaced; choose another folder")
    write_all({folder / name: data for name, data in files.items() if not (folder / name).exists()})
    return notes


def _unheeded(request: Request) -> list[str]:
    """Refuses a setting that would change the shadows, if the kit lacks it."""
    usual = flatten(defaults().model_dump())
    kits = usual | _AS_THE_KIT
    notes = []
    for changes, source in request.layers:
        values = flatten(layered([(changes, source)]).model_dump())
        for key in sorted(flatten(changes).keys() & kits.keys()):
            is_copied_default = isinstance(source, Path) and values[key] == usual[key]
            if is_copied_default or values[key] == kits[key] or _HEEDED.fullmatch(key):
                continue
            if key.startswith(("shadow.", "sweep.", "xbox.enabled")):
                raise InputError(f"{source}: {key}: the kit has only {json.dumps(kits[key])}")
            notes.append(f"{source}: {key} changes nothing in the kit")
    for changes, source in request.shot_changes:
        if any(key.startswith("light") for key in flatten(changes)):
            raise InputError(f"{source}: light: the kit's test vectors have lights of their own")
    return notes


def _page(plan: Plan, cascaded: Plan, files: Mapping[str, bytes]) -> bytes:
    """It tells only of the shaders that are among the `files`."""
    text = (_FILES / "README.md").read_text(encoding="utf-8")
    steps = {"steps": jumps(plan, "flood"), "lower_steps": jumps(plan, "lower flood")}
    page = jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True).render(
        steps,
        cascade_steps=jumps(cascaded, "cascade flood"),
        cell=CELL,
        reach=plan.technique.reach_texels,
        denoises="denoise_up.frag" in files,
        has_hlsl="hlsl/sweep.frag.hlsl" in files,
    )
    return str(page).encode()


def _fit() -> bytes:
    """files/fit.py, with the product's own source in place of its imports."""
    imports, _, body = getsource(cascades).partition("\nMAX_RADIUS_FRACTION")
    constants, _, functions = f"MAX_RADIUS_FRACTION{body}".partition("\n\n\n")
    inlined = (
        *(
            line
            for line in imports.splitlines()
            if re.match("(from|import) (?!shadows|numpy as)", line)
        ),
        "\nArray = NDArray[np.float64]\nBox = tuple[float, float, float, float]",
        f"{BORDER_TEXELS = }",
        f"{constants}\n\n\n{getsource(Window)}\n\n{functions}\n",
    )
    head, *_, tail = re.split("from shadows.*\n", (_FILES / "fit.py").read_text(encoding="utf-8"))
    return (head + "\n".join(inlined) + tail).encode()
