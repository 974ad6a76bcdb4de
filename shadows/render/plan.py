"""The passes of a frame under given settings. Making a plan needs no OpenGL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from shadows.errors import UnavailableError
from shadows.gpu.passes import Pass, Target, check_passes, target_views
from shadows.render import cascades
from shadows.render.gbuffer import gbuffer_pass
from shadows.render.lighting import ONE_ROUND_LIGHT, Lighting
from shadows.render.shading import PICTURE, other_light_passes, picture_passes
from shadows.settings import FLOOD_VIEWS, SCREEN_VIEWS, Changes, Settings, changed
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.techniques.inputs import LIGHT_DEPTH, OCCLUDERS, wide_format
from shadows.xbox.edram import MEMORY_MEGABYTES

__all__ = ["PICTURE", "Plan"]


class Plan:
    """Every pass of a frame, checked. Allocation, the timers and the EDRAM budget all read it."""

    def __init__(self, settings: Settings, lighting: Lighting = ONE_ROUND_LIGHT) -> None:
        if settings.image.view != "shaded":  # which alone shows more than one light
            lighting = lighting._replace(several=False, bodies=0)
        self.settings, self.lighting = settings, lighting
        view, kind = settings.image.view, TECHNIQUES[settings.technique]
        if settings.xbox.enabled and kind.console_lacks:
            raise UnavailableError(
                f"{settings.technique} cannot run in Xbox mode: it needs {kind.console_lacks}, "
                "which the console lacks; use jfa"
            )
        if view in FLOOD_VIEWS and not kind.flood_unit_texels:
            kind = TECHNIQUES[CLASSIC]
        self.technique = technique = kind(settings)
        self.on_screen = view in SCREEN_VIEWS  # if not, the picture is of one shadow view
        self.fits_receivers = settings.fit == "receivers"
        # Even a single map needs them, to tell which faces and which lights reach any.
        finds_receivers = self.fits_receivers or lighting.faces > 1 or lighting.several
        self.needs_gbuffer = self.on_screen or finds_receivers
        cascade_count = settings.shadow.cascades if self.fits_receivers else 1
        self.views = max(cascade_count, lighting.faces) if self.on_screen else 1  # of one light
        self.defines = {
            "CASCADED": self.views > 1,
            "SHAPED": lighting.shaped,
            "SEVERAL": lighting.several,
        }

        self.surfaces = gbuffer_pass(settings)
        self.receivers = cascades.receiver_passes(settings) if finds_receivers else []
        self.survey: list[Pass] = []
        self.assignment: list[Pass] = []  # of pixels to cascades
        self.face_assignment: list[Pass] = []  # or to faces, which also serves a single map
        if self.on_screen and cascade_count > 1:
            self.survey = cascades.survey_passes(settings, fine=lighting.shaped)
            self.assignment = cascades.assignment_passes(settings, self.survey[-1], technique)
        if self.on_screen and lighting.faces > 1:
            self.face_assignment = cascades.face_passes(settings, lighting.faces)
        self.light_passes = [replace(step, per_view=True) for step in technique.light_passes]
        self.light_pass_names = {step.name for step in self.light_passes}
        self.camera_passes = [self._as_run(s) for s in technique.camera_passes if self.on_screen]
        self.other_light = other_light_passes(settings) if lighting.several else []
        self.finish = picture_passes(settings, technique.flood_result, self.views > 1, lighting)
        self.occluders, self.occluder_shader = self._occluders()
        check_passes(self.passes)

    @property
    def passes(self) -> list[Pass]:
        """In the order in which they run."""
        camera = [self.surfaces] if self.needs_gbuffer else []
        shadows = [*self._map_passes, *self.light_passes, *self.camera_passes]
        return [*camera, *shadows, *self.other_light, *self.finish]

    @property
    def megabytes(self) -> float:
        """The GPU memory of all targets, with the most views that one light may have, in MiB."""
        return self.megabytes_with(self.views)

    @cached_property
    def kept_views(self) -> int:
        """How many views may keep targets of their own. All further ones take turns in one set."""
        if not self.lighting.several:
            return 0
        budget = float(self.settings.shadow.kept_megabytes)
        if self.settings.xbox.enabled:
            budget = min(budget, MEMORY_MEGABYTES - self.megabytes)
        return int(max(budget, 0) / (self.megabytes_with(2) - self.megabytes_with(1)))

    def megabytes_with(self, views: int) -> float:
        targets = target_views(self.passes, views).values()
        return sum(t.format.texel_bytes * w * h * copies for t, (w, h), copies in targets) / 2**20

    def changed(self, changes: Changes) -> "Plan":
        return Plan(changed(self.settings, changes), self.lighting)

    def maps_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What it takes to place and draw the light's maps, and to give each pixel its own."""
        return _total(self._map_passes, pass_ms)

    def shadow_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What the technique takes beyond the maps and the G-buffer."""
        return _total([*self.light_passes, *self.camera_passes], pass_ms)

    def shadows_ms(self, pass_ms: Mapping[str, float]) -> float:
        """Both together: what having shadows costs."""
        return self.maps_ms(pass_ms) + self.shadow_ms(pass_ms)

    @property
    def _map_passes(self) -> list[Pass]:
        assignments = {step.name: step for step in (*self.assignment, *self.face_assignment)}
        return [*self.receivers, self.occluders, *self.survey, *assignments.values()]

    def _as_run(self, step: Pass) -> Pass:
        """A technique's camera pass, fitted to this plan's number of views."""
        if step.depth:  # it draws from the light
            return replace(step, per_view=True)
        if step.additive and self.views > 1:
            return cascades.shared_among_cascades(step, self.settings)
        return replace(step, additive=False)

    def _occluders(self) -> tuple[Pass, str]:
        """The light's pass and its shader: depth alone, unless the occluder target is read."""
        kernels = (*self.light_passes, *self.camera_passes, *self.finish)
        wanted = any(OCCLUDERS in step.reads.values() for step in kernels)
        wanted |= any(not step.reads for step in self.light_passes)  # so it may read anything
        colors = [Target(OCCLUDERS, wide_format(self.settings))] if wanted else []
        step = Pass("occluders", self.settings.map_extent, (*colors, LIGHT_DEPTH), per_view=True)
        return step, "scene/occluder.frag" if wanted else "scene/depth.frag"


def _total(passes: Sequence[Pass], pass_ms: Mapping[str, float]) -> float:
    return sum(pass_ms.get(step.name, 0.0) for step in passes)
