"""One frame in the making: the uniforms that its passes share, and the calls that run them."""

import math
from typing import Any

import numpy as np

from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.pipeline import Pipeline
from shadows.gpu.shaders import matrix_bytes
from shadows.scene import transforms
from shadows.scene.light import Light, Spot
from shadows.scene.light_space import LightSpace, Region, fit
from shadows.scene.model import linear
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array, triple
from shadows.settings import Settings
from shadows.stage import Stage

LIGHT_DEPTH = Target("light_depth", Format.DEPTH)

_ORIGIN_GRID = 256.0  # metres; positions on the GPU are relative to the grid point by the camera
_AUTO_DISTANCE = 4.0  # times the distance from the scene's own camera to its target
_WIND_PERIOD = 200 * math.pi  # seconds after which every wave of wind.glsl repeats
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)


class Frame:
    def __init__(self, pipeline: Pipeline, stage: Stage, settings: Settings, shot: Shot) -> None:
        self._pipeline, self._stage, self._settings, self._shot = pipeline, stage, settings, shot
        self.light = shot.light_now
        self._aspect = settings.image.size[0] / settings.image.size[1]
        self._eye = np.array(shot.camera.position)
        self._origin = np.round(self._eye / _ORIGIN_GRID) * _ORIGIN_GRID
        self._view_from_world = shot.camera.view_from_world
        distance = settings.shadow.distance or _AUTO_DISTANCE * shot.scene.camera.distance
        self._region = Region.seen_by(shot.camera, self._aspect, distance)
        self.uniforms = self._camera_uniforms() | self._look_uniforms()
        self.aim(self.light)
        stage.pose(shot.time, self._origin)

    def aim(self, light: Light, jitter_texels: tuple[float, float] = (0.0, 0.0)) -> None:
        """Fits the map to the frame's light, or to one point of it."""
        size, hull = self._settings.shadow.map_size, self._shot.scene.hull
        self.space = fit(light, hull, self._region, size, jitter_texels, self.light)
        self.uniforms |= self._map_uniforms(self.space)

    def run(self, step: Pass, **uniforms: Any) -> None:
        """Runs a full-screen pass."""
        self._pipeline.run(step, self.uniforms | uniforms if uniforms else self.uniforms)

    def draw_from_light(self, step: Pass, shader: str) -> None:
        self._draw(step, shader, self.space.clip_from_world, clear=(0, 0, 0, 1), cull=False)

    def draw_from_camera(self, step: Pass, shader: str) -> None:
        clip_from_world = self._shot.camera.clip_from_view(self._aspect) @ self._view_from_world
        self._draw(step, shader, clip_from_world, clear=(0, 0, 0, 0), cull=True)

    def _draw(
        self, step: Pass, shader: str, clip_from_world: Array, clear: Any, cull: bool
    ) -> None:
        rebased = matrix_bytes(clip_from_world @ transforms.translation(self._origin))
        uniforms = self.uniforms | {"clip_from_world": rebased}
        self._pipeline.draw(step, clear, lambda: self._stage.draw(shader, uniforms, cull))

    def _camera_uniforms(self) -> dict[str, Any]:
        width, height = self._settings.surface_size
        half_width, half_height = self._shot.camera.half_extent(self._aspect).tolist()
        pixel = 2 * half_height / height
        view_from_pixel = [[pixel, 0, -half_width], [0, pixel, -half_height], [0, 0, -1]]
        return {
            "eye": triple(self._eye - self._origin),
            "ray_from_pixel": matrix_bytes(self._view_from_world[:3, :3].T @ view_from_pixel),
            "pixel_width": pixel,
            "surface_texel": (1 / width, 1 / height),
            "time": self._shot.time % _WIND_PERIOD,
            "leaf_threshold": self._settings.leaves.threshold,
        }

    def _map_uniforms(self, space: LightSpace) -> dict[str, Any]:
        shadow = self._settings.shadow
        map_from_offset = space.map_from_world @ transforms.translation(self._eye)
        offset_from_map = np.linalg.inv(map_from_offset).astype(np.float64)
        levels = self._shot.scene.hull[:, 1] - self._eye[1]
        return {
            "map_from_offset": matrix_bytes(map_from_offset),
            "offset_from_map": matrix_bytes(offset_from_map),
            "map_size": float(space.size),
            "map_texel": 1 / space.size,
            "penumbra_scale": space.penumbra_scale,
            "texel_width": space.texel_width,
            "texel_heights": space.texel_height,
            "far_over_near": space.far_over_near,
            "fade_distance": min(space.fade_distance, 1e30),
            "scene_floor": _level_in_map(offset_from_map, levels.min(), unbounded=0.0),
            "scene_ceiling": _level_in_map(offset_from_map, levels.max(), unbounded=1.0),
            "bias_texels": shadow.bias_texels,
            "normal_offset_texels": shadow.normal_offset_texels,
            "edge_texels": self._settings.flood.edge_texels,
        }

    def _look_uniforms(self) -> dict[str, Any]:
        light, settings, sky = self.light, self._settings, self._shot.scene.file.sky
        fog, lamp, zenith = linear(
            [settings.fog.color, light.color, sky.color if sky else settings.fog.color]
        )
        if isinstance(light, Spot):
            place = (*triple(light.position - self._eye), 1.0)
            cone = math.radians(light.cone_degrees) / 2
            spot = (math.cos(cone), math.cos(0.8 * cone), light.distance)
        else:
            place, spot = (*triple(-light.forward), 0.0), (-2.0, -1.0, 1.0)
        return {
            "light_place": place,
            "light_forward": triple(light.forward),
            "light_color": triple(lamp * light.intensity),
            "cone_cosines": spot[:2],
            "target_distance": spot[2],
            "fog_color": triple(fog),
            "fog_density": settings.fog.density,
            "has_sky": sky is not None,
            "zenith_color": triple(zenith),
            "cloud_cover": sky.clouds if sky else 0.0,
            "backdrop": (*_CORNFLOWER_BLUE, float(settings.xbox.enabled and not sky)),
            "exposure": settings.image.exposure,
            "tone_map": settings.image.tone_map,
        }


def _level_in_map(offset_from_map: Array, y: float, unbounded: float) -> tuple[float, float, float]:
    """The level plane at `y` as height = a × texel x + b × texel y + c, under a light above it."""
    a, b, rise, c = (offset_from_map[1] - y * offset_from_map[3]).tolist()
    if rise <= 1e-3 * abs(c):
        return 0.0, 0.0, unbounded
    return -a / rise, -b / rise, -c / rise
