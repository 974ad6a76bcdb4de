"""Writes the porting kit: shaders, a page, a program and test vectors."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import jinja2
import numpy as np

from shadows.errors import InputError
from shadows.export.bundle import bundle
from shadows.files import DATA, check_writable, read_bytes, write_all
from shadows.formats.pictures import array_bytes
from shadows.formats.request import Request
from shadows.formats.scenes import build_scene
from shadows.gpu.passes import Format, Pass, Target
from shadows.limits import MAX_MODEL_BYTES
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.scene.light import Spot, Sun
from shadows.scene.posing import posed_vertices
from shadows.scene.scene import Shot
from shadows.scene.solids import solid_signs
from shadows.scene.transforms import Array
from shadows.settings import Changes, Settings, changed, defaults, flatten, layered
from shadows.techniques import DEFAULT
from shadows.techniques.inputs import GBUFFER_DEPTH, LIGHT_DEPTH, RECEIVER_READS
from shadows.techniques.jfa_sweep import CELL

_FILES = Path(__file__).parent / "files"
_STAND_INS = {
    "shadow/side.glsl": "kit/side.glsl",
    "gpu/atlas.glsl": "kit/atlas.glsl",
    "scene/material.glsl": "kit/material.glsl",
}
# Each shader of the kit, and how the name of its pass in the product starts.
_PASSES = {
    "seeds": "seeds",
    "pyramid_blocks": "pyramid blocks",
    "pyramid": "pyramid levels",
    "flood": "flood",
    "cuts": "cuts",
    "layers": "layers",
    "lower_seeds": "lower seeds",
    "lower_flood": "lower flood",
    "sweep": "visibility",
    "denoise_across": "denoise across",
    "denoise_up": "denoise up",
}
# The one uniform block, in an order that std140 packs without a gap.
_BLOCK = {
    **dict.fromkeys(("map_from_offset", "offset_from_map"), "mat4"),
    "ray_from_pixel": "mat3",
    **dict.fromkeys(("gbuffer_texel", "target_texel", "texel_heights"), "vec2"),
    **dict.fromkeys(("pixel_width", "texel_width", "penumbra_scale"), "float"),
    **dict.fromkeys(("map_size", "map_texel"), "float"),
    "jump": "int",
    "light_clip_from_world": "mat4",
    "scene_ceiling": "vec3",
    "clip_up": "float",
    "target_size": "ivec2",
    "pyramid_side": "int",
}
_SAMPLERS = (
    *("light_depth", "gbuffer_depth", "gbuffer_normal", "flood", "noisy_visibility"),
    *("coarse_bounds", "pyramid", "cuts", "layers", "lower_flood", "noisy_visibility_across"),
)
# `kernel` is a keyword of Metal.
_RENAMED = {"kernel": "result_at", "gl_VertexID": "VERTEX_NUMBER", "PYRAMID_SIDE": "pyramid_side"}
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
    r"shadow\.(technique|map_size|layers|\w+_texels|denoise\w*)|flood\.(steps|rule|edge_texels)"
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
    shot, plan = _on_a_small_floor(shot), Plan(settings)
    sun = Sun(direction=(0.4, -0.85, 0.2), angular_diameter_degrees=8)
    spot = Spot(position=(-8, 18, -3), target=(0, 0, 0), radius=1.0)
    files = {name: text.encode() for name, text in shaders(plan).items()}
    files["README.md"] = _page(plan).encode()
    files["example.py"] = (_FILES / "example.py").read_bytes()
    files |= _vector("sun", shot.lit_by([sun]), settings, sun.spread)
    files |= _vector("spot", shot.lit_by([spot]), settings, spot.radius)
    for name, data in files.items():
        if (path := folder / name).exists() and read_bytes(path, MAX_MODEL_BYTES) != data:
            raise InputError(f"{path}: it differs, so it is not replaced; choose another folder")
    write_all({folder / name: data for name, data in files.items() if not (folder / name).exists()})
    return notes


def _on_a_small_floor(shot: Shot) -> Shot:
    """So that one map holds it all; and with no leaves, which the example does not clip."""
    floor, *others = shot.scene.file.object
    objects = floor.model_copy(update={"scale": (1, 1, 1)}), *others
    scene = build_scene(
        "kit", shot.scene.file.model_copy(update={"object": objects, "sky": None}), Path(), ""
    )
    opaque = [batch for batch in scene.batches if batch.part.mesh.material.cutoff is None]
    return replace(shot, scene=replace(scene, batches=opaque))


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


def shaders(plan: Plan) -> dict[str, str]:
    """Of the plan's own passes, with the plan's own defines."""
    constants = plan.settings.shadow.model_dump(include={"bias_texels", "normal_offset_texels"}) | {
        "edge_texels": plan.settings.flood.edge_texels,
        "fade_distance": 1e30,
        "phase": (0, 0),
    }
    texts = {"screen.vert": _shader(["gpu/screen.vert"])}
    for name, start in _PASSES.items():
        if not (step := next((s for s in plan.passes if s.name.startswith(start)), None)):
            continue
        own = constants | {key: value for key, value in step.uniforms.items() if key != "jump"}
        if step.splats:
            texts[f"{name}.vert"] = _shader(
                ["gpu/kernel.glsl", step.shader, "kit/splat.vert"], step, own
            )
            texts[f"{name}.frag"] = _shader(["kit/splat.frag"])
        elif step.draw:
            texts[f"{name}.vert"] = _shader(["kit/casters.vert"])
            texts[f"{name}.frag"] = _shader([step.shader], step, own)
        else:
            texts[f"{name}.frag"] = _shader(
                ["gpu/kernel.glsl", step.shader, "gpu/kernel.frag"], step, own
            )
    return texts


def _shader(files: list[str], step: Pass | None = None, constants: Changes | None = None) -> str:
    """Each sampler takes the name of the texture that it reads."""
    defines = {k: v for k, v in (step.defines if step else {}).items() if k not in _RENAMED}
    text, uniforms = bundle(files, defines, constants or {}, _STAND_INS)
    reads = {k: v.replace("seeds", "flood") for k, v in (step.reads if step else {}).items()}
    renamed = _RENAMED | {sampler: name for sampler, name in reads.items() if sampler in uniforms}
    words = re.compile(rf"//.*|\b({'|'.join(renamed)})\b")
    text = words.sub(lambda match: renamed.get(match[1], match[0]), text)
    used = {renamed.get(name, name) for name in uniforms}
    assert used <= {*_BLOCK, *_SAMPLERS}, used
    members = "".join(f"    {kind} {name};\n" for name, kind in _BLOCK.items())
    lines = [f"BINDING(0) layout(std140) uniform Constants {{\n{members}}};"] * bool(used)
    lines += [
        f"BINDING({number}) uniform sampler2D {name};"
        for number, name in enumerate(_SAMPLERS, start=1)
        if name in used
    ]
    for way in ("in", "out"):  # Vulkan matches them by number
        numbers = count()
        located = partial(_located, numbers)
        text = re.sub(rf"(?m)^(flat )?{way} ", located, text)
    preamble = (DATA / "shaders/kit/preamble.glsl").read_text(encoding="utf-8")
    return "\n".join([preamble, *lines, "", text, ""])


def _located(numbers: Iterator[int], declaration: re.Match[str]) -> str:
    return f"layout(location = {next(numbers)}) {declaration[0]}"


def _jumps(plan: Plan, start: str) -> list[int]:
    return [step.uniforms["jump"] for step in plan.passes if step.name.startswith(start)]


def _page(plan: Plan) -> str:
    template = jinja2.Template((_FILES / "README.md").read_text(encoding="utf-8"))
    jumps = {"steps": _jumps(plan, "flood"), "lower_steps": _jumps(plan, "lower flood")}
    return f"{template.render(jumps, cell=CELL, reach=plan.technique.reach_texels)}\n"


def _casters(shot: Shot) -> Array:
    """Triangles × 3 × (x, y, z, solid), as scene/mesh.vert gives them."""
    triangles = []
    for batch in shot.scene.batches:
        points, mesh = posed_vertices(batch, shot.time, np.zeros(3)), batch.part.mesh
        solid = solid_signs(mesh) * (-1 if batch.clockwise else 1)
        corners = np.insert(points, 3, solid, axis=2)[:, mesh.triangles]
        triangles.append(corners.reshape(-1, 3, 4))
    return np.concatenate(triangles).astype(np.float32)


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
            "gbuffer_normal": renderer.frame.probe(unpack)[0](),
            "flood": executor.read(renderer.plan.technique.flood_result),
            "casters": _casters(shot),
            "visibility": renderer.read_visibility()[::-1],
        }
    numbers = {
        "light_clip_from_world": renderer.frame.views[0].space.clip_from_world.tolist(),
        "light_size": light_size,
        "view_from_world": shot.camera.view_from_world.tolist(),
        "fov_degrees": shot.camera.fov_degrees,
        "highest": shot.scene.levels[1],
        "steps": settings.flood.steps,
        "lower_steps": _jumps(renderer.plan, "lower flood"),
    }
    files = {f"vectors/{name}/inputs.json": json.dumps(numbers, indent=1).encode()}
    for key, array in arrays.items():
        files[f"vectors/{name}/{key}.npy"] = array_bytes(array)
    return files
