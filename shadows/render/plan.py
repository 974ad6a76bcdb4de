"""The passes of a frame under given settings. Making a plan needs no OpenGL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from shadows.errors import UnavailableError
from shadows.gpu.passes import Pass, Target, check_passes, target_views
from shadows.render import cascades
from shadows.render.gbuffer import gbuffer_pass
from shadows.render.shading import PICTURE, picture_passes
from shadows.settings import FLOOD_VIEWS, SCREEN_VIEWS, Changes, Settings, changed
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.techniques.inputs import LIGHT_DEPTH, OCCLUDERS, wide_format

__all__ = ["PICTURE", "Plan"]


class Plan:
    """Every pass of a frame, checked. Allocation, the timers and the EDRAM budget all read it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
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
        self.needs_gbuffer = self.on_screen or self.fits_receivers
        self.views = settings.shadow.cascades if self.fits_receivers and self.on_screen else 1

        self.surfaces = gbuffer_pass(settings)
        self.receivers = cascades.receiver_passes(settings) if self.fits_receivers else []
        self.survey: list[Pass] = []
        self.assignment: list[Pass] = []
        if self.views > 1:
            self.survey = cascades.survey_passes(settings)
            survey = self.survey[-1].targets[0]
            self.assignment = cascades.assignment_passes(settings, survey, technique)
        self.light_passes = [replace(step, per_view=True) for step in technique.light_passes]
        self.light_pass_names = {step.name for step in self.light_passes}
        self.camera_passes = [self._as_run(s) for s in technique.camera_passes if self.on_screen]
        self.finish = picture_passes(settings, technique.flood_result, cascaded=self.views > 1)
        self.occluders, self.occluder_shader = self._occluders()
        check_passes(self.passes)

    @property
    def passes(self) -> list[Pass]:
        """In the order in which they run."""
        camera = [self.surfaces] if self.needs_gbuffer else []
        return [*camera, *self._map_passes, *self.light_passes, *self.camera_passes, *self.finish]

    @property
    def megabytes(self) -> float:
        """The GPU memory of all targets, in MiB."""
        targets = target_views(self.passes, self.views).values()
        return sum(t.format.texel_bytes * w * h * copies for t, (w, h), copies in targets) / 2**20

    def changed(self, changes: Changes) -> "Plan":
        return Plan(changed(self.settings, changes))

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
        return [*self.receivers, self.occluders, *self.survey, *self.assignment]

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
