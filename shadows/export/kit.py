"""Writes the porting kit: shaders, a page, a program and test vectors."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from shadows.errors import InputError
from shadows.export.bundle import Bundle, bundle
from shadows.files import DATA, check_writable, read_bytes, write_all
from shadows.formats.pictures import array_bytes
from shadows.formats.request import Request
from shadows.gpu.passes import Format, Pass, Target
from shadows.limits import MAX_MODEL_BYTES
from shadows.render.offline import studio
from shadows.scene.light import Spot, Sun
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed, defaults, flatten, layered
from shadows.techniques import DEFAULT
from shadows.techniques.inputs import GBUFFER_DEPTH, LIGHT_DEPTH, RECEIVER_READS
from shadows.techniques.jfa_sweep import CELL, SweepOptions

_FILES = Path(__file__).parent / "files"
_KERNELS = {
    "seeds": "techniques/cell_seeds.glsl",
    "flood": "techniques/cell_flood.glsl",
    "sweep": "techniques/sweep/one_layer.glsl",
    "denoise": "shadow/denoise.glsl",
}
_STAND_INS = {"shadow/side.glsl": "kit/side.glsl", "shadow/pyramid/search.glsl": "kit/pyramid.glsl"}
# The one uniform block, in an order that std140 packs without a gap.
_BLOCK = {
    **dict.fromkeys(("map_from_offset", "offset_from_map"), "mat4"),
    "ray_from_pixel": "mat3",
    **dict.fromkeys(("gbuffer_texel", "target_texel", "texel_heights"), "vec2"),
    **dict.fromkeys(("pixel_width", "texel_width", "penumbra_scale"), "float"),
    **dict.fromkeys(("map_size", "map_texel"), "float"),
    "jump": "int",
}
_SAMPLERS = ("light_depth", "gbuffer_depth", "gbuffer_normal", "flood", "noisy_visibility")
_AS_THE_KIT = {
    "shadow.technique": DEFAULT,
    "shadow.fit": "scene",
    "shadow.layers": 1,
    "shadow.distance": 1e6,
    "sweep.flood": True,
    "xbox.enabled": False,
    "image.view": "visibility",
    "image.light": 0,
}
_HEEDED = re.compile(
    r"shadow\.(technique|map_size|\w+_texels|denoise\w*)|flood\.(steps|rule|edge_texels)"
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
    sun = Sun(direction=(0.85, -0.7, 0.2), angular_diameter_degrees=5)
    spot = Spot(position=(-9, 12, -1), target=(0, 0, 0), radius=0.6)
    files = {name: text.encode() for name, text in shaders(settings).items()}
    files["README.md"] = _page(settings).encode()
    files["example.py"] = (_FILES / "example.py").read_bytes()
    files |= _vector("sun", shot.lit_by([sun]), settings, sun.spread)
    files |= _vector("spot", shot.lit_by([spot]), settings, spot.radius)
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


def shaders(settings: Settings) -> dict[str, str]:
    defines = {"CELL": CELL, "FLOOD": 1, "DENOISE": settings.shadow.denoise}
    defines["NEAREST"] = settings.flood.rule == "nearest"
    preamble = (DATA / "shaders/kit/preamble.glsl").read_text(encoding="utf-8")
    vertex = bundle(["gpu/screen.vert"], {}, {}, {}).text.replace("gl_VertexID", "VERTEX_NUMBER")
    texts = {"screen.vert": vertex}
    for name, kernel in _KERNELS.items():
        files = "gpu/kernel.glsl", kernel, "gpu/kernel.frag"
        texts[f"{name}.frag"] = _declared(bundle(files, defines, _constants(settings), _STAND_INS))
    return {name: f"{preamble}\n{text}\n" for name, text in texts.items()}


def _constants(settings: Settings) -> dict[str, Any]:
    """The settings, and what one map of a round light leaves unused."""
    sweep = settings.options(SweepOptions)
    unused = {"view_index": 0, "fade_distance": 1e30, "scene_ceiling": (0, 0, 1), "phase": (0, 0)}
    outline = {"outline_axes": (1, 0, 0, 1), "corner_tangents": (0, 0), "sphere_radius": 0}
    shared = settings.shadow.model_dump(exclude={"map_size"})
    return shared | dict(sweep.budget) | settings.flood.model_dump() | unused | outline


def _declared(shader: Bundle) -> str:
    assert shader.uniforms.keys() <= {*_BLOCK, *_SAMPLERS}, shader.uniforms
    members = "".join(f"    {kind} {name};\n" for name, kind in _BLOCK.items())
    lines = [f"BINDING(0) layout(std140) uniform Constants {{\n{members}}};"]
    lines += [
        f"BINDING({number}) uniform sampler2D {name};"
        for number, name in enumerate(_SAMPLERS, start=1)
        if name in shader.uniforms
    ]
    body = shader.text.replace("out vec4 result;", "layout(location = 0) out vec4 result;")
    return "\n".join([*lines, "", body])


def _page(settings: Settings) -> str:
    template = jinja2.Template((_FILES / "README.md").read_text(encoding="utf-8"))
    steps = settings.flood.steps
    return f"{template.render(cell=CELL, steps=steps, reach=CELL * sum(steps))}\n"


def _vector(name: str, shot: Shot, settings: Settings, light_size: float) -> Mapping[str, bytes]:
    """The product's own inputs and result, bottom row first."""
    sides = Target("sides", Format.VECTOR4)
    unpack = Pass("sides", settings.image.size, (sides,), "kit/sides.glsl", reads=RECEIVER_READS)
    with studio(shot, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        executor = renderer.executor
        arrays = {
            "light_depth": executor.read(LIGHT_DEPTH.name)[..., 0],
            "gbuffer_depth": executor.read(GBUFFER_DEPTH.name)[..., 0],
            "gbuffer_normal": renderer.frame.probe(unpack)[0],
            "flood": executor.read(renderer.plan.technique.flood_result),
            "visibility": renderer.read_visibility()[::-1],
        }
    numbers = {
        "light_clip_from_world": renderer.frame.views[0].space.clip_from_world.tolist(),
        "light_size": light_size,
        "view_from_world": shot.camera.view_from_world.tolist(),
        "fov_degrees": shot.camera.fov_degrees,
        "steps": settings.flood.steps,
    }
    files = {f"vectors/{name}/inputs.json": json.dumps(numbers, indent=1).encode()}
    for key, array in arrays.items():
        files[f"vectors/{name}/{key}.npy"] = array_bytes(array)
    return files
