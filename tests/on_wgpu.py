"""The porting kit on WebGPU, by way of HLSL: a top-left origin, and Direct3D's default culling."""

import re
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import wgpu

KIT = Path(sys.argv[1])
example = runpy.run_path(KIT / "example.py")
# Row 0 is at the top of clip space, and depth runs from 0 to 1.
API = np.array([(1, 0, 0, 0), (0, -1, 0, 0), (0, 0, 0.5, 0.5), (0, 0, 0, 1)])
FORMATS = {1: "r32float", 2: "rg32float", 4: "rgba32float"}
SAMPLER_SHIFT = 16

adapter = next(a for a in wgpu.gpu.enumerate_adapters_sync() if a.info["backend_type"] == "Vulkan")
features = ["float32-filterable", "texture-adapter-specific-format-features"]
device = adapter.request_device_sync(required_features=features)


@cache
def module(name):
    """The shader, and the binding of each of its textures."""
    spirv, hlsl, stage = Path("s.spv"), KIT / f"hlsl/{name}.hlsl", name[-4:]
    shifted = "--shift-sampler-binding", str(SAMPLER_SHIFT)
    command = "glslangValidator", "-V", "-D", "-e", "main", "-S", stage, *shifted, hlsl, "-o", spirv
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    found = re.findall(r"BINDING\((\d+)\) uniform sampler2D (\w+)", (KIT / name).read_text())
    return device.create_shader_module(code=spirv.read_bytes()), {n: int(b) for b, n in found}


def texture(size, channels, data=None):
    usage = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_DST|COPY_SRC"
    made = device.create_texture(size=(*size, 1), format=FORMATS[channels], usage=usage)
    if data is not None:
        layout = {"bytes_per_row": 4 * channels * size[0]}
        device.queue.write_texture({"texture": made}, np.ascontiguousarray(data), layout, made.size)
    return made


def bindings(constants, numbers, textures):
    uniforms = device.create_buffer_with_data(data=constants, usage="UNIFORM")
    entries = [(0, "buffer", {"buffer": uniforms})]
    for name, number in numbers.items():
        kind = "linear" if name == "cuts" else "nearest"
        sampler = device.create_sampler(mag_filter=kind, min_filter=kind)
        entries += [(number, "texture", textures[name].create_view())]
        entries += [(number + SAMPLER_SHIFT, "sampler", sampler)]
    kinds = [{"binding": n, "visibility": "VERTEX|FRAGMENT", kind: {}} for n, kind, _ in entries]
    layout = device.create_bind_group_layout(entries=kinds)
    resources = [{"binding": n, "resource": resource} for n, _, resource in entries]
    return layout, device.create_bind_group(layout=layout, entries=resources)


def run(step, constants, textures, casters):
    own, is_draw = (KIT / f"{step.shader}.vert").exists(), step.shader == "layers"
    vertex, vertex_numbers = module(f"{step.shader}.vert" if own else "screen.vert")
    fragment, numbers = module(f"{step.shader}.frag")
    layout, group = bindings(constants, vertex_numbers | numbers, textures)
    blend = {"operation": "min" if is_draw else "add", "src_factor": "one", "dst_factor": "one"}
    written = {
        "format": FORMATS[step.channels],
        "blend": {"color": blend, "alpha": blend} if own else None,
    }
    corner = {"format": "float32x4", "offset": 0, "shader_location": 0}
    buffers = [{"array_stride": 16, "attributes": [corner]}] * is_draw
    pipeline = device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        vertex={"module": vertex, "entry_point": "main", "buffers": buffers},
        primitive={"front_face": "cw", "cull_mode": "none" if is_draw else "back"},
        fragment={"module": fragment, "entry_point": "main", "targets": [written]},
    )
    target, encoder = texture(step.size, step.channels), device.create_command_encoder()
    cleared = {"clear_value": (float(is_draw),) * 4, "load_op": "clear", "store_op": "store"}
    drawing = encoder.begin_render_pass(
        color_attachments=[{"view": target.create_view(), **cleared}]
    )
    drawing.set_pipeline(pipeline)
    drawing.set_bind_group(0, group)
    if is_draw:
        drawing.set_vertex_buffer(0, device.create_buffer_with_data(data=casters, usage="VERTEX"))
    drawing.draw(3 * len(casters) if is_draw else example["CUT_VERTICES"] if own else 3)
    drawing.end()
    device.queue.submit([encoder.finish()])
    return target


for folder in sorted((KIT / "vectors").iterdir()):
    inputs, arrays = example["load"](folder)
    maps, casters = arrays.pop("light_depth"), arrays.pop("casters")
    side, screen = len(maps[0]), arrays["gbuffer_depth"].shape[::-1]
    textures = {name: texture(screen, a[0, 0].size, a) for name, a in arrays.items()}
    textures["blended"], maps = texture(screen, 1), [texture((side, side), 1, m) for m in maps]
    for step in example["passes"](inputs, side, screen):
        constants = example["block"](inputs, side, screen, step, API)
        textures["light_depth"] = maps[step.cascade]
        textures[step.target] = run(step, constants, textures, casters)
    source, layout = {"texture": textures[step.target]}, {"bytes_per_row": 4 * screen[0]}
    seen = np.frombuffer(device.queue.read_texture(source, layout, (*screen, 1)), "f4")
    np.save(f"wgpu-{folder.name}.npy", seen.reshape(screen[::-1]))
