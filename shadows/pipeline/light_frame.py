"""One light's turn through the frame: its shadow views, and what each run of a pass is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, zip_longest
from typing import Any

from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.gpu.blocks import Blocks
from shadows.gpu.executor import Executor
from shadows.gpu.launch import Run
from shadows.gpu.passes import Pass
from shadows.gpu.scene import GpuScene
from shadows.pipeline import uniforms
from shadows.pipeline.air import air_views
from shadows.pipeline.cascades import read_receivers
from shadows.pipeline.frame import MAP_STAGES, Stage
from shadows.pipeline.history import History, Kind
from shadows.pipeline.plan import Plan
from shadows.pipeline.shadow_views import Face, ShadowView, fit_shadow_views, light_faces
from shadows.scene.cascades import Receivers
from shadows.scene.instances import WIND_PERIOD
from shadows.scene.light import Light
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot


@dataclass(frozen=True)
class LightFrame:
    """It is also the `Frame` that a technique's `resolve` is given."""

    executor: Executor
    plan: Plan
    gpu_scene: GpuScene
    shot: Shot
    number: int  # of the light
    light: Light
    is_first: bool
    is_last: bool
    camera_run: Run  # a draw from the camera
    blocks: Blocks  # those of the frame and of the light
    history: History
    focus: Window | None = None
    point: Light | None = None  # of the light, from which the maps are drawn instead
    jitter_texels: tuple[float, float] = (0.0, 0.0)

    def run(self, *steps: Pass, **uniforms: Any) -> None:
        for step, run in self._in_turn(map(self._planned, steps)):
            own = run._replace(uniforms={**run.uniforms, **uniforms}) if uniforms else run
            self.executor.run(step, own)

    def _in_turn(self, steps: Iterable[Pass]) -> Iterator[tuple[Pass, Run]]:
        """Passes that keep to their own view go view by view, which spares binding each again."""
        for keep_to_a_view, group in groupby(steps, lambda s: s.per_view and not s.additive):
            each = ([(step, run) for run in self.runs(step)] for step in group)
            yield from filter(
                None, chain.from_iterable(zip_longest(*each) if keep_to_a_view else each)
            )

    def _planned(self, step: Pass) -> Pass:
        if step.name not in self.plan.by_name:
            raise InputError(f"{step.name}: the technique runs this pass, but does not list it")
        return self.plan.by_name[step.name]

    def compute(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        self.executor.write(step, texels)

    def from_point(self, point: Light, jitter_texels: tuple[float, float]) -> "LightFrame":
        frame = replace(self, point=point, jitter_texels=jitter_texels, history=History())
        frame.run_stages(*MAP_STAGES)
        return frame

    def probe(self, step: Pass) -> list[NDArray[Any]]:
        """What a kernel that is no part of the frame gives for each view."""
        return [collect() for collect in self.probe_later(step)]

    def probe_later(self, step: Pass) -> list[Callable[[], NDArray[Any]]]:
        step = step.also_defining(**self.plan.lighting.defines(self.plan.settings))
        return [self.executor.probe_later(step, run) for run in self.view_runs]

    def run_stages(self, *stages: Stage) -> None:
        for stage, passes in self.plan.stages:
            if stage in stages:
                self.run(*passes)

    def runs(self, step: Pass) -> Sequence[Run]:
        """How often a pass runs for this light, and with what."""
        if step.draw and not step.per_view:
            return [self.camera_run]
        if step.stage == Stage.RECEIVERS:
            return () if self._is_later_sample else self._face_runs
        if not self._needs(step.stage):
            return []
        if step.stage == Stage.MOTION:  # which comes before there are views
            return [Run(self.blocks)]
        if step.stage == Stage.AIR:
            return self._drawing(self._air_views, self._air_runs) if step.draw else self._air_runs
        if step.stage == Stage.GLASS:  # the camera's draw, with each view's maps
            blocks, drawn = self.camera_run.blocks, self.camera_run.draw_list
            return [
                r._replace(blocks={**r.blocks, **blocks}, draw_list=drawn) for r in self.view_runs
            ]
        runs = self._draw_runs if step.draw else self.view_runs
        if step.draw and (least := step.draw.least_radius):
            runs = [
                run if view.widest_texels >= least else run._replace(draw_list=None)
                for view, run in zip(self.views, runs, strict=True)
            ]
        return runs if step.per_view and step.stage != Stage.SURVEY else runs[:1]

    def _needs(self, stage: str) -> bool:
        match stage:
            case Stage.MOTION:
                return self.is_first
            case Stage.SURVEY:
                return self.casts and self._is_cascaded and self.views[0].space.penumbra_scale > 0
            case Stage.CASCADES:
                return self.casts and self._is_cascaded
            case Stage.FACES:
                return self.casts and not self._is_cascaded
            case Stage.AIR:
                return self.casts and self.light.faces > 1
            case Stage.HISTORY | Stage.GLASS:
                return self.reaches_receivers or self.is_last
            case Stage.ANTIALIAS:
                return self.is_last and not self.plan.accumulates(self.history.kind)
            case Stage.ACCUMULATE:
                return self.is_last and self.plan.accumulates(self.history.kind)
            case Stage.SHOW:
                return self._needs(Stage.ACCUMULATE) and self.history.is_shown
            case Stage.SUM:
                return self.reaches_receivers and not self.is_last
            case Stage.PICTURE:
                return self.is_last
        return self.casts

    @cached_property
    def views(self) -> tuple[ShadowView, ...]:
        """They are planned when the first pass needs them, which is after the receiver passes."""
        last = self.history.views.get(self.number, ()) if self.plan.settings.on_screen else ()
        if self._is_later_sample and last:
            return tuple(last)
        return fit_shadow_views(
            self._faces,
            self._receivers,
            self.plan.settings,
            last,
            self.jitter_texels,
            self.focus,
        )

    @property
    def _is_later_sample(self) -> bool:
        """All the samples of a still have the first one's views."""
        return self.history.sample > 0

    @cached_property
    def reaches_receivers(self) -> bool:
        if self._is_later_sample:
            return bool(self.history.views[self.number])
        return not self._receivers or any(each.exist for each in self._receivers)

    @cached_property
    def casts(self) -> bool:
        """Whether the light's maps are drawn."""
        needed = self.reaches_receivers or not self.plan.lighting.several
        return (self.light.shadows and needed) or not self.plan.settings.on_screen

    @cached_property
    def view_runs(self) -> list[Run]:
        """A kernel's run for each view."""
        regions = uniforms.regions_block(self.views, self.shot.eye, self._is_cascaded)
        clock = {"time": self.shot.time % WIND_PERIOD}  # for techniques that want it
        return [
            Run(
                self._view_blocks(view) | regions,
                clock,
                index,
                owner=(self.number, view.number),
                light=self.number,
                epoch=(self.history.epoch(view.number), view.window, self.number, self.light),
            )
            for index, view in enumerate(self.views)
        ]

    @cached_property
    def _air_views(self) -> list[ShadowView]:
        return air_views(self._faces)

    @cached_property
    def _air_runs(self) -> list[Run]:
        return [Run(self._view_blocks(view), view=view.number) for view in self._air_views]

    def _view_blocks(self, view: ShadowView) -> Blocks:
        own = uniforms.map_block(view, self.shot, self.plan.settings)
        return self.blocks | own | uniforms.view_block(view, self.shot.eye, self.casts)

    @cached_property
    def _draw_runs(self) -> list[Run]:
        return self._drawing(self.views, self.view_runs)

    def _drawing(self, views: Sequence[ShadowView], kernel_runs: Sequence[Run]) -> list[Run]:
        """A draw of the casters for each view. It gets no block that depends on the camera."""
        shot, runs = self.shot, []
        for view, run in zip(views, kernel_runs, strict=True):
            matrix = view.space.clip_from_world
            casters = self.gpu_scene.cull(matrix, shot.time, shot.origin, run.owner)
            blocks = uniforms.draw_block(matrix, casters, self.plan.settings)
            blocks["MapUniforms"] = run.blocks["MapUniforms"]
            runs.append(run._replace(blocks=blocks, draw_list=casters))
        return runs

    @cached_property
    def _faces(self) -> list[Face]:
        plan, light = self.plan, self.point or self.light
        return light_faces(light, self.light, self.shot, plan.settings, plan.technique)

    @cached_property
    def _face_runs(self) -> list[Run]:
        planes = (uniforms.plane_block(face, self.shot.eye) for face in self._faces)
        return [
            Run(self.blocks | plane, view=n, light=self.number) for n, plane in enumerate(planes)
        ]

    @cached_property
    def _receivers(self) -> list[Receivers]:
        """Of each face, read back from the GPU; none if the frame has no passes that find them."""
        if self._is_later_sample or not self.plan.of(Stage.RECEIVERS):
            return []
        late = self.history.kind is Kind.LIVE and self.number in self.history.views
        return [
            read_receivers(self.executor, run, face.projection.seen_from(self.shot.eye)[1], late)
            for face, run in zip(self._faces, self._face_runs, strict=True)
        ]

    @property
    def _is_cascaded(self) -> bool:
        return self.light.faces == 1 and self.plan.settings.cascades > 1
