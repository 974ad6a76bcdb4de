"""The porting kit's shaders: the product's own, each as one file, and as HLSL."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from shadows.export.bundle import bundle
from shadows.files import DATA
from shadows.gpu.passes import Pass
from shadows.pipeline.plan import Plan
from shadows.settings import Changes

HLSL_TOOLS = "glslangValidator", "spirv-cross"
_STAND_INS = {
    "shadow/side.glsl": "kit/side.glsl",
    "shadow/depth.glsl": "kit/depth.glsl",
    "gpu/atlas.glsl": "kit/atlas.glsl",
    "frame/light.glsl": "kit/light.glsl",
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
_CASCADE_PASSES = {
    "cascade_seeds": "cascade seeds",
    "cascade_flood": "cascade flood",
    "levels": "cascade levels",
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
    "cascade": "float",
    "view_regions[8]": "vec4",
}
_SAMPLERS = (
    *("light_depth", "gbuffer_depth", "gbuffer_normal", "flood", "noisy_visibility"),
    *("coarse_bounds", "pyramid", "cuts", "layers", "lower_flood", "noisy_visibility_across"),
    *("cascade_flood", "cascade_level", "visibility", "blended"),
)
# `kernel` is a keyword of Metal.
_RENAMED = {"kernel": "result_at", "gl_VertexID": "VERTEX_NUMBER"}


def shaders(plan: Plan, cascaded: Plan) -> dict[str, str]:
    """Of the passes of a plan for one map, and of those by which the other chooses a cascade."""
    constants = plan.settings.shadow.model_dump(include={"bias_texels", "normal_offset_texels"}) | {
        "edge_texels": plan.settings.flood.edge_texels,
        "fade_distance": 1e30,
        "phase": (0, 0),
        "scene_texel": 1,
    }
    texts = {"screen.vert": _shader(["gpu/screen.vert"])}
    if cascaded.views > 1:
        texts["blend.frag"] = _shader(["gpu/kernel.glsl", "kit/blend.glsl", "gpu/kernel.frag"])
    for name, start in (_PASSES | _CASCADE_PASSES).items():
        passes = (plan if name in _PASSES else cascaded).passes
        if not (step := next((s for s in passes if s.name.startswith(start)), None)):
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
    text, uniforms = bundle(files, step.defines if step else {}, constants or {}, _STAND_INS)
    reads = {k: v.replace("seeds", "flood") for k, v in (step.reads if step else {}).items()}
    renamed = _RENAMED | {sampler: name for sampler, name in reads.items() if sampler in uniforms}
    words = re.compile(rf"//.*|\b({'|'.join(renamed)})\b")
    text = words.sub(lambda match: renamed.get(match[1], match[0]), text)
    used = {renamed.get(name, name) for name in uniforms}
    assert used <= {*_BLOCK, "view_regions", *_SAMPLERS}, used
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
        text = re.sub(rf"(?m)^{way} ", located, text)
    preamble = (DATA / "shaders/kit/preamble.glsl").read_text(encoding="utf-8")
    return "\n".join([preamble, *lines, "", text, ""])


def _located(numbers: Iterator[int], declaration: re.Match[str]) -> str:
    return f"layout(location = {next(numbers)}) {declaration[0]}"


def as_hlsl(texts: Mapping[str, str]) -> dict[str, bytes]:
    """For shader model 5; none if the two programs that make it are not installed."""
    if not all(map(shutil.which, HLSL_TOOLS)):
        return {}
    files = {}
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")
            subprocess.check_output([HLSL_TOOLS[0], "-V", name, "-o", "s.spv"], cwd=folder)
            to_hlsl = HLSL_TOOLS[1], "s.spv", "--hlsl", "--shader-model", "50"
            files[f"hlsl/{name}.hlsl"] = subprocess.check_output(to_hlsl, cwd=folder)
    return files
