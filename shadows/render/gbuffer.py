"""The camera's pass. It comes first, and knows no light."""

from typing import Any

import numpy as np

from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.shaders import matrix_bytes
from shadows.scene.camera import Camera
from shadows.settings import Settings
from shadows.techniques.inputs import (
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    GBUFFER_GEOMETRIC_NORMAL,
    GBUFFER_NORMAL,
)

GBUFFER_FINISH = Target("gbuffer_finish", Format.COLOR)


def gbuffer_pass(settings: Settings) -> Pass:
    colors = [GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_GEOMETRIC_NORMAL, GBUFFER_DEPTH]
    if settings.shows("emission") or settings.shows("specular"):
        colors.append(GBUFFER_FINISH)
    return Pass("surfaces", settings.surface_size, (*colors, Target("camera_depth", Format.DEPTH)))


def gbuffer_shader(settings: Settings) -> str:
    return "scene/gbuffer.frag" if settings.shows("normal_maps") else "scene/gbuffer_smooth.frag"


def camera_uniforms(camera: Camera, settings: Settings) -> dict[str, Any]:
    """The uniforms of frame/gbuffer.glsl, which turn a pixel and its depth back into a point."""
    width, height = settings.surface_size
    half_width, half_height = camera.half_extent(width / height).tolist()
    pixel = 2 * half_height / height
    view_from_pixel = np.array((pixel, 0, -half_width, 0, pixel, -half_height, 0, 0, -1))
    world_from_view = camera.view_from_world[:3, :3].T
    return {
        "ray_from_pixel": matrix_bytes(world_from_view @ view_from_pixel.reshape(3, 3)),
        "pixel_width": pixel,
        "gbuffer_texel": (1 / width, 1 / height),
    }
