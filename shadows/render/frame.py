"""One frame in the making: the uniforms that its passes share, and the calls that run them."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.gpu.passes import Pass
from shadows.gpu.pipeline import Pipeline
from shadows.gpu.shaders import matrix_bytes
from shadows.render import gbuffer
from shadows.render.gpu_scene import GpuScene
from shadows.render.plan import Plan
from shadows.render.shading import body_uniform, light_uniforms, look_uniforms, sky_uniforms
from shadows.render.shadow_maps import ShadowMaps
from shadows.render.shadow_view import ShadowView
from shadows.render.work import Work, finish
from shadows.scene import transforms
from shadows.scene.light import Light
from shadows.scene.light_space import LightSpace
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array, triple
from shadows.techniques.inputs import VISIBILITY

_ORIGIN_GRID = 256.0  # metres; positions on the GPU are relative to the grid point by the camera
_WIND_PERIOD = 200 * math.pi  # seconds after which every wave of wind.glsl repeats


class Frame:
    """Runs the passes of one frame. It is what a technique's `prepare` and `resolve` are given."""

    light: Light

    def __init__(
        self, pipeline: Pipeline, plan: Plan, maps: ShadowMaps, stage: GpuScene, shot: Shot
    ) -> None:
        self._pipeline, self._plan, self._maps = pipeline, plan, maps
        self._scene, self.shot = stage, shot
        self._eye = np.array(shot.camera.position)
        origin = np.round(self._eye / _ORIGIN_GRID) * _ORIGIN_GRID
        self._world_from_gpu = transforms.translation(origin)
        self.redrawn: Sequence[ShadowView] = ()  # by the last `draw_from_light`
        settings = plan.settings
        self._shared = {
            **gbuffer.camera_uniforms(shot.camera, settings),
            **look_uniforms(settings, shot),
            **sky_uniforms(shot.lights_now),
            "bodies": body_uniform(shot.lights_now, self._eye) if plan.lighting.bodies else b"",
            "eye": triple(self._eye - origin),
            "time": shot.time % _WIND_PERIOD,
            "leaf_threshold": settings.leaves.threshold,
            **vars(settings.shadow),
            "edge_texels": settings.flood.edge_texels,
            "whole_cells": settings.flood.whole_cells,
        }
        self._by_view: dict[ShadowView, dict[str, Any]] = {}
        self._waiting: deque[Callable[[], None]] | None = None
        stage.pose(shot.time, origin)

    def defer(self) -> None:
        """From now on passes wait until `catch_up` runs them."""
        self._waiting = deque()

    def catch_up(self) -> Work[None]:
        """Runs the passes that wait, and yields after each."""
        while self._waiting:
            self._waiting.popleft()()
            yield

    def _do(self, call: Callable[..., None], *args: Any) -> None:
        if self._waiting is None:
            call(*args)
        else:
            self._waiting.append(partial(call, *args))

    @property
    def uniforms(self) -> dict[str, Any]:
        """All that a shader may declare, as the widest view sees it."""
        return self.uniforms_of(self._maps.views[0])

    @property
    def space(self) -> LightSpace:
        """That of the widest view."""
        return self._maps.views[0].space

    def uniforms_of(self, view: ShadowView) -> dict[str, Any]:
        if view not in self._by_view:
            self._by_view[view] = self._shared | view.uniforms
        return self._by_view[view]

    @cached_property
    def clip_from_world(self) -> Array:
        """The camera's."""
        camera, (width, height) = self.shot.camera, self._plan.settings.image.size
        return camera.clip_from_view(width / height) @ camera.view_from_world

    def draw_gbuffer(self) -> None:
        clip_from_world = self.clip_from_world
        columns = self._plan.surfaces.size[0]
        first, _, drawn, _ = self._pipeline.scissors.get(
            self._plan.surfaces.size, (0, 0, columns, 0)
        )
        cropped = clip_from_world.copy()
        cropped[0] = (columns * cropped[0] + (columns - 2 * first - drawn) * cropped[3]) / drawn
        sight = self._scene.look(cropped, "camera")
        matrix = matrix_bytes(clip_from_world @ self._world_from_gpu)
        shader = gbuffer.gbuffer_shader(self._plan.settings)
        uniforms = self._shared | {"clip_from_world": matrix}
        self._do(
            self._pipeline.draw,
            self._plan.surfaces,
            (0, 0, 0, 0),
            lambda: self._scene.draw(shader, uniforms, True, sight),
        )

    def shine(self, number: int) -> None:
        """Makes this one of the shot's lights the frame's."""
        light = self.light = self.shot.lights_now[number]
        self._number = number
        self._shared |= light_uniforms(light, self._eye)
        self._by_view.clear()

    def aim(
        self, light: Light, jitter_texels: tuple[float, float] = (0.0, 0.0), steady: bool = False
    ) -> None:
        """Places the shadow views for the frame's light, or for one point of it."""
        finish(self.catch_up())  # the fit reads the G-buffer
        faces = [light.projection(self.shot.scene.hull, self.light, n) for n in range(light.faces)]
        self._maps.place(
            self._number, faces, self.shot, self._eye, self._shared, jitter_texels, steady
        )
        self._by_view.clear()

    def draw_from_light(self, step: Pass, shader: str) -> None:
        """Draws each view that has changed, and gives each pixel the view that is to serve it."""
        views = self._maps.views
        self.redrawn = [view for view in views if self._draw_view(view, step, shader)]
        surveyed = self._maps.assignment is self._plan.assignment and views[0].space.penumbra_scale
        for survey in self._plan.survey if surveyed and views[0] in self.redrawn else ():
            self._do(self._pipeline.run, survey, self.uniforms, 0, views[0].slot)
        for assignment in self._maps.assignment:
            self.run(assignment, **self._maps.assignment_uniforms)

    def draw_layer(self, step: Pass, shader: str, cull: bool = True) -> None:
        """Draws the scene, or only its front faces, once more into each view that has changed."""
        for view in self.redrawn:
            targets, space = self._pipeline.slot_textures(view.slot), view.space
            matrix = matrix_bytes(space.clip_from_world @ self._world_from_gpu)
            uniforms = self.uniforms_of(view) | {"clip_from_world": matrix}
            textures = {sampler: targets[name] for sampler, name in step.reads.items()}
            sight = self._scene.look(space.clip_from_world, view.slot)
            draw = partial(self._scene.draw, shader, uniforms, cull, sight, textures)
            self._do(self._pipeline.draw, step, (0, 0, 0, 1), draw, view.slot)

    def run(self, step: Pass, **uniforms: Any) -> None:
        """Runs a full-screen pass: once, or for each view. A light pass skips those that stand."""
        views = self.redrawn if step.name in self._plan.light_pass_names else self._maps.views
        for view in views if self._pipeline.runs_per_view(step) else views[:1]:
            shared = self.uniforms_of(view)
            self._do(
                self._pipeline.run,
                step,
                shared | uniforms if uniforms else shared,
                view.index,
                view.slot,
            )

    def leave_unshadowed(self) -> None:
        """Stands in for the technique, under a light that casts no shadow in the picture."""
        last = next(s for s in self._plan.camera_passes[::-1] if VISIBILITY in s.targets)
        self._do(self._pipeline.clear, last, 1.0)

    def compute(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        """Fills the pass's target on the CPU, bottom row first."""
        with self._pipeline.gpu.timer.on_the_cpu(step.name):
            self._pipeline.textures[step.targets[0].name].write(texels())

    def _draw_view(self, view: ShadowView, step: Pass, shader: str) -> bool:
        """False if its targets hold this very map already."""
        space = view.space
        sight = self._scene.look(space.clip_from_world, view.slot)
        matrix = matrix_bytes(space.clip_from_world @ self._world_from_gpu)
        moment = self.shot.time if sight.moves else None
        origin = self._world_from_gpu.tobytes()
        contents = self._scene, step.name, origin, matrix, space.penumbra_scale, moment
        if contents == view.contents:
            return False
        view.contents, uniforms = contents, self.uniforms_of(view) | {"clip_from_world": matrix}
        self._do(
            self._pipeline.draw,
            step,
            (0, 0, 0, 1),
            lambda: self._scene.draw(shader, uniforms, False, sight),
            view.slot,
        )
        return True
