"""The porting kit's test vectors: what the product is given, and what it makes of that."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shadows.formats.pictures import array_bytes
from shadows.formats.scenes import build_scene
from shadows.gpu.passes import Format, Pass, Target
from shadows.pipeline.cascades import CASCADE_LEVEL
from shadows.pipeline.light_frame import LightFrame
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.scene.cascades import coarse_cell
from shadows.scene.light import Spot, Sun
from shadows.scene.light_space import heights_of
from shadows.scene.posing import posed_vertices
from shadows.scene.scene import Shot
from shadows.scene.solids import solid_signs
from shadows.scene.transforms import Array
from shadows.settings import Settings
from shadows.techniques.inputs import GBUFFER_DEPTH, LIGHT_DEPTH, RECEIVER_READS


def vectors(shot: Shot, settings: Settings, cascaded: Settings) -> dict[str, bytes]:
    """For one map of a sun and of a spot, and for a sun's cascades over a wide floor."""
    sun = Sun(direction=(0.4, -0.85, 0.2), angular_diameter_degrees=8)
    spot = Spot(position=(-8, 18, -3), target=(0, 0, 0), radius=1.0)
    files = {
        **_vector("sun", shot.lit_by([sun]), settings, sun.spread),
        **_vector("spot", shot.lit_by([spot]), settings, spot.radius),
    }
    if cascaded.cascades > 1:
        floor, *others = shot.scene.file.object
        objects = floor.model_copy(update={"scale": (6, 6, 6)}), *others
        scene = build_scene(
            "kit", shot.scene.file.model_copy(update={"object": objects}), Path(), ""
        )
        camera = shot.camera.model_copy(update={"position": (-1.7, 2.0, 6.0)})
        low = replace(shot, scene=scene, camera=camera).lit_by([sun := sun.resized(3)])
        files |= _vector("cascades", low, cascaded, sun.spread)
    return files


def jumps(plan: Plan, start: str) -> list[int]:
    return [step.uniforms["jump"] for step in plan.passes if step.name.startswith(start)]


def _for_the_fit(frame: LightFrame) -> dict[str, Any]:
    """The inputs of files/fit.py."""
    (_, face, _, space), settings = frame.views[0], frame.plan.settings
    axes, _ = face.projection.seen_from(frame.shot.eye)
    _, _, per_metre, shift = (space.clip_from_world @ axes.T)[2]
    return {
        "most_cascades": settings.cascades,
        "light_from_world": axes.tolist(),
        "near": (shift + 1) / per_metre,
        "far": (shift - 1) / per_metre,
        "bounds": face.projection.bounds,
        "widest_penumbra": face.projection.widest_penumbra,
        "least_texel": face.projection.least_texel,
        "cascade_cell": coarse_cell(settings.map_size),
        "cascade_steps": jumps(frame.plan, "cascade flood"),
    }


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
        executor, frame = renderer.executor, renderer.frame
        maps = [executor.read(LIGHT_DEPTH.name, frame.own_run, n) for n in range(len(frame.views))]
        arrays = {
            "light_depth": 1 - heights_of(np.squeeze(maps)),
            "gbuffer_depth": executor.read(GBUFFER_DEPTH.name)[..., 0],
            "gbuffer_normal": renderer.frame.probe(unpack)[0](),
            "flood": executor.read(renderer.plan.technique.flood_result, frame.own_run),
            "casters": _casters(shot),
            "visibility": renderer.read_visibility()[::-1],
        }
        if settings.cascades > 1:
            arrays["cascade_level"] = executor.read(CASCADE_LEVEL.name, frame.own_run)[..., 0]
    numbers = {
        **(_for_the_fit(frame) if settings.cascades > 1 else {}),
        "light_clip_from_world": np.squeeze(
            [v.space.clip_from_world for v in frame.views]
        ).tolist(),
        "light_size": light_size,
        "view_from_world": shot.camera.view_from_world.tolist(),
        "fov_degrees": shot.camera.fov_degrees,
        "highest": shot.scene.levels[1],
        "steps": settings.flood.steps,
        "lower_steps": jumps(renderer.plan, "lower flood"),
    }
    files = {f"vectors/{name}/inputs.json": json.dumps(numbers, indent=1).encode()}
    for key, array in arrays.items():
        files[f"vectors/{name}/{key}.npy"] = array_bytes(array.astype(np.float32))
    return files
