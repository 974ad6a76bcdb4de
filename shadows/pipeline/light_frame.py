"""What the passes of a frame are given: by the camera, and by each light with its views."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from shadows.bounce.solver import Answer
from shadows.errors import InputError
from shadows.gpu.executor import Executor
from shadows.gpu.passes import MASK_TILE, Pass, Size, Tile
from shadows.gpu.run import Run, View
from shadows.gpu.scene import GpuScene
from shadows.pipeline import uniforms
from shadows.pipeline.cascades import read_receivers
from shadows.pipeline.crops import Crop, lit_crop, read_margin
from shadows.pipeline.draws import Draws
from shadows.pipeline.fog import fog_views
from shadows.pipeline.history import History, Kind
from shadows.pipeline.plan import Plan
from shadows.pipeline.shadow_views import (
    Face,
    ShadowView,
    finer_cascades,
    fit_shadow_views,
    light_faces,
    sufficient_size,
)
from shadows.scene.cascades import Receivers
from shadows.scene.instances import WIND_PERIOD
from shadows.scene.light import Light
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot
from shadows.techniques.technique import Share
from shadows.xbox.halves import reading_halves


@dataclass(frozen=True)
class Frame:
    """All that the lights of one frame have in common."""

    executor: Executor
    plan: Plan
    gpu_scene: GpuScene
    shot: Shot
    history: History
    ambience: Answer
    shown: Crop
    tile_fraction: float
    focus: Window | None  # what a picture of the light's map shows, if no cascade
    owner_of: Callable[[int, Plan], int | None]  # of a light's atlases; None if it takes turns
    views_beside: Mapping[int, Sequence[ShadowView]] | None  # of the other side of a split

    @cached_property
    def reprojection(self) -> NDArray[Any]:
        return uniforms.last_pixel_from_world(self.history, self.plan)

    @cached_property
    def draws(self) -> Draws:
        shot, plan, history = self.shot, self.plan, self.history
        matrix = uniforms.clip_from_world(shot, plan.settings, history.jitter)
        last_time = history.last.time if history.last and plan.blending.has_history else None
        return Draws(self.gpu_scene, shot, plan.settings, matrix, self.reprojection, last_time)

    @cached_property
    def camera_run(self) -> Run:
        shot, plan, history = self.shot, self.plan, self.history
        blocks = uniforms.frame_block(shot, plan.settings, history, plan.turns(history))
        blocks |= uniforms.look_block(
            shot, plan.settings, self.tile_fraction, self.ambience, history.last
        )
        blocks |= self.history_block(plan.settings.image.light)
        clock = {"time": shot.time % WIND_PERIOD}  # for techniques that want it
        own = {**clock, **self.gpu_scene.skies}
        blocks |= uniforms.probes_block(self.ambience.probes, shot.eye)
        if plan.settings.shows("bounce"):
            own |= self.gpu_scene.probes.of(self.ambience.probes)
        crops = self.shown.tiles(plan.settings.surface_size, 1, 2)
        return Run(blocks, own, crops=crops, draw_list=self.draws.of)

    def history_block(self, light: int) -> dict[str, bytes]:
        movers, shot = self.gpu_scene.culler.moving_spheres, self.shot
        return uniforms.history_block(
            shot, light, self.history, self.plan, movers, self.reprojection
        )


class LightFrame:
    """One light in one frame. It is the `Frame` that a technique's `resolve` is given."""

    def __init__(
        self,
        frame: Frame,
        number: int,
        point: Light | None = None,
        jitter_texels: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        """Finds its receivers, and fits its views. They may look from one `point` of it."""
        self._frame, self.number = frame, number
        self.executor, self.plan, self.shot = frame.executor, frame.plan, frame.shot
        settings, self.light = frame.plan.settings, frame.shot.lights_now[number]
        self.is_last = number == settings.image.light
        frames = self.plan.blending.samples if frame.history.kind is Kind.SAMPLE else 1
        self.share = Share(frame.history.sample, frames, frame.history.jitter)
        self._history = history = History() if point else frame.history
        self._blocks = {
            **frame.camera_run.blocks,
            **uniforms.light_block(self.shot, number, not self.is_last),
            **({} if self.is_last else frame.history_block(number)),
        }

        last, technique = history.views.get(number, ()), self.plan.technique
        if self.plan.lighting.edge_on:
            self._blocks |= uniforms.edge_on_block(self.shot, number, technique.edge_on_triangles)
        self._faces = faces = light_faces(self.shot, number, settings, technique, point)
        if history.sample and (last or not self.is_last):  # all samples have the first one's views
            self.views, self.is_seen = tuple(last), bool(last)
        else:
            receivers = self._receivers(faces, late=history.has_receivers(self.shot, number))
            smaller = {} if self.is_last else self.plan.smaller
            size = sufficient_size(faces, receivers, self.shot, settings, smaller, last)
            self.views = fit_shadow_views(
                faces, receivers, settings, last, jitter_texels, frame.focus, size
            )
            glows = self.light.place and settings.fog.density and settings.shows("light_shafts")
            seen = (each.may_glow if glows else each.exist for each in receivers)
            self.is_seen = not receivers or any(seen)
        if self.views:
            self.plan = self.plan.smaller.get(self.views[0].space.size, self.plan)
        self.passes = self.plan.lists.lights[self.light.faces > 1, self.is_last]
        if not finer_cascades(self.views):
            self.passes = self.passes.without_cascades()
        is_needed = self.is_seen or not self.plan.lighting.several
        self.casts = (self.light.shadows and is_needed) or not settings.on_screen
        self.casts |= bool(technique.indirect_passes)  # the sky casts, even if this light does not

    def draw_maps(self) -> None:
        """And chooses each pixel's view. That is kept, so it does not heed what a split shows."""
        crops = self._crops(read_margin(self.plan), heeds_split=False)
        self.executor.run(self.passes.maps, self.own_run._replace(crops=crops))

    def add_to_picture(self) -> None:
        """It is cropped closely, as the passes before it are wrong near the edge of theirs."""
        self.executor.run(self.passes.shade, self.own_run._replace(crops=self._crops(0)))

    def resolve(self) -> None:
        """Runs the technique's camera passes."""
        self.plan.technique.resolve(self)

    def run(self, *steps: Pass, **uniforms: Any) -> None:
        run = self.own_run
        if uniforms:
            run = run._replace(uniforms={**run.uniforms, **uniforms})
        self.executor.run(list(map(self._planned, steps)), run)

    def run_in_fog(self, *steps: Pass) -> None:
        """With the views that the fog is seen in."""
        self.executor.run(steps, self._fog_run)

    def compute(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        self.executor.write(step, texels)

    def from_point(self, point: Light, jitter_texels: tuple[float, float]) -> "LightFrame":
        light = LightFrame(self._frame, self.number, point, jitter_texels)
        light.draw_maps()
        return light

    def probe(self, step: Pass) -> list[Callable[[], NDArray[Any]]]:
        """What a kernel that is no part of the frame gives for each view; see Executor.probe."""
        plan = self.plan
        step = step.also_defining(**plan.lighting.defines(plan.settings, plan.technique))
        step = reading_halves(step, plan.settings)
        return [self.executor.probe(step, self.own_run, view) for view in range(len(self.views))]

    def all_blocks(self) -> Iterator[bytes]:
        yield from self.own_run.blocks.values()
        yield from self._fog_run.blocks.values()

    @cached_property
    def own_run(self) -> Run:
        rows = self.plan.atlas_rows(self.light.faces, self.executor.gpu.max_texture_size)
        beside = self._frame.views_beside
        places = [view.place for view in (beside or {}).get(self.number, self.views)]
        run = self._run_for(self.views, "light", rows)
        return run._replace(shares=places == [view.place for view in self.views])

    @cached_property
    def _fog_run(self) -> Run:
        if not self.passes.fog_maps:
            return self.own_run
        views = fog_views(self._faces)
        return self._run_for(views, "fog", len(views))

    def _run_for(self, views: Sequence[ShadowView], purpose: str, rows: int) -> Run:
        frame, shot, number, settings = self._frame, self.shot, self.number, self.plan.settings
        (maps, own_maps), (places, own_places) = uniforms.view_blocks(
            views, shot, settings, self.casts
        )
        regions = uniforms.regions_block(views, shot.eye)
        each = [
            View(map | place, (self._history.epoch(view.number), view.place, number, self.light))
            for view, map, place in zip(views, own_maps, own_places, strict=True)
        ]
        return frame.camera_run._replace(
            crops=self._crops(read_margin(self.plan)),
            blocks=self._blocks | maps | places | regions,
            views=each,
            rows=rows,
            variant=self.plan.variant,
            light=number,
            owner=frame.owner_of(number, self.plan),
            draw_list=replace(frame.draws, viewer=(number, purpose), views=views).of,
        )

    @cached_property
    def _lit(self) -> Crop:
        return lit_crop(self.plan, self.shot, self.number)

    def _crops(self, margin: int, heeds_split: bool = True) -> Mapping[Size, Tile]:
        """Round what it lights; but the last light shades the whole picture."""
        if self.is_last:
            return self._frame.camera_run.crops if heeds_split else {}
        crop = self._lit.grown(margin)
        if heeds_split:
            crop = crop.within(self._frame.shown)
        return crop.tiles(self.plan.settings.surface_size, 1, 2, MASK_TILE)

    def _receivers(self, faces: Sequence[Face], late: bool) -> list[Receivers]:
        """Of each face, read back from the GPU; none if the frame has no passes that find them."""
        if not (passes := self.plan.lists.receivers):
            return []
        planes, origins = uniforms.plane_block(faces, self.shot.eye)
        rows = 1 if self.plan.settings.xbox.enabled else len(faces)
        run = Run(self._blocks | planes, views=[View()] * len(faces), rows=rows, light=self.number)
        self.executor.run(passes, run)
        return read_receivers(self.executor, run, origins, late)

    def _planned(self, step: Pass) -> Pass:
        """A technique holds its passes as it declared them, without the plan's defines."""
        if step.name not in self.plan.by_name:
            raise InputError(f"{step.name}: the technique runs this pass, but does not list it")
        return self.plan.by_name[step.name]
