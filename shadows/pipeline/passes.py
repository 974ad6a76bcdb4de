"""The frame's three lists of passes: the camera's, each light's, and the finishing one."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum, auto
from itertools import product
from typing import Any, NamedTuple

from shadows.gpu.passes import Draw, Pass
from shadows.gpu.profile import Profile
from shadows.pipeline import cascades, fog, glass, history, shading
from shadows.pipeline.ambient import ambient_pass
from shadows.pipeline.gbuffer import gbuffer_pass
from shadows.pipeline.history import Blending
from shadows.pipeline.lighting import Lighting
from shadows.settings import LAYER_VIEWS, Settings
from shadows.techniques.inputs import CASTERS, LIGHT_DEPTH, OCCLUDERS, SHADOW_TILES
from shadows.techniques.technique import Technique
from shadows.xbox.halves import reading_halves, writing_halves


class Stage(StrEnum):
    """The labels under which times are added up."""

    MAPS = auto()  # what all techniques need: to draw maps, choose among them, tint and steady
    TECHNIQUE = auto()
    PICTURE = auto()  # all that is not for the shadows


class LightPasses(NamedTuple):
    """The shadow list. The technique's camera passes come after its maps."""

    maps: list[Pass]
    tint: list[Pass]
    fog_maps: list[Pass]
    surfaces: list[Pass]  # the light on the glass, and the history of visibility
    fog: list[Pass]
    shade: list[Pass]

    def without_cascades(self) -> "LightPasses":
        """With one view on each face, no flood is needed to choose among them."""
        maps = [step for step in self.maps if step.targets[0].name != cascades.CASCADE_FLOOD]
        return self._replace(maps=maps)


class Lists(NamedTuple):
    """frame.py runs them."""

    camera: list[Pass]
    receivers: list[Pass]  # for each face of a light; its views are fitted to these
    technique: list[Pass]
    lights: dict[tuple[bool, bool], LightPasses]  # by whether it is a bulb, and whether the last
    antialias: list[Pass]  # finishes a frame that is shown by itself,
    accumulate: list[Pass]  # and these one that is blended with others

    @property
    def all(self) -> list[Pass]:
        """Each pass once, and after those that it reads."""
        maps, *rest = zip(*self.lights.values(), strict=True)
        parts = self.camera, self.receivers, *maps, self.technique, *(v for p in rest for v in p)
        passes = [step for part in (*parts, self.antialias, self.accumulate) for step in part]
        return [step for number, step in enumerate(passes) if step not in passes[:number]]


def frame_lists(
    settings: Settings,
    lighting: Lighting,
    technique: Technique,
    profile: Profile,
    blending: Blending,
) -> Lists:
    on_screen, views, has_history = (
        settings.on_screen,
        lighting.views(settings),
        blending.has_history,
    )
    defines = {**lighting.defines(settings, technique), "MOTION": has_history}

    def planned(stage: Stage, passes: Iterable[Pass], **traits: Any) -> list[Pass]:
        """With the defines of this frame and of this machine."""
        defined = (step if step.draw else step.also_defining(**defines) for step in passes)
        staged = (replace(step, stage=stage, **traits) for step in defined)
        return [profile.adapted(reading_halves(step, settings)) for step in staged]

    # Even a single map needs the receivers, to tell which faces and which lights reach any.
    finds_receivers = settings.fit == "receivers" or lighting.faces > 1 or lighting.several
    camera = []
    if on_screen or finds_receivers or settings.image.view in LAYER_VIEWS:
        camera.append(gbuffer_pass(settings, has_history, lighting.emission))
    if lighting.glass:
        camera += glass.in_view_passes(settings)
    if has_history:
        camera.append(history.motion_pass(settings))
    if settings.shows("bounce"):
        camera.append(ambient_pass(settings).also_defining(SKY_IMAGE=lighting.sky_image))
    receivers = cascades.receiver_passes(settings) if finds_receivers else []

    casters = planned(Stage.MAPS, writing_halves([_map_pass(settings, technique)], settings))
    on_maps = planned(Stage.TECHNIQUE, technique.light_passes, per_view=True, kept=True)
    if not technique.console_lacks:  # its flood loses what it lost on the console
        on_maps = writing_halves(on_maps, settings)
    resolving = [*cascades.shared_among(views, technique.camera_passes, settings)] * on_screen
    # A user's own technique may change with time, or do more after its tiles.
    has_tiles = not technique.file and any(SHADOW_TILES in step.targets for step in resolving)
    own = {"EDGE_ON": lighting.edge_on, "REUSES": has_tiles and has_history}
    resolving = [step.also_defining(**own) for step in resolving]
    resolving += technique.indirect_passes
    choice, tint = cascades.Choice.of(settings, lighting, technique), []
    if lighting.glass:
        resolving = [*resolving, *technique.tint_passes]
        tint = glass.map_passes(settings)
        tint += [] if technique.tint_passes else glass.tint_passes(settings, views, choice)

    surfaces = []
    if lighting.glass and settings.image.view == "shaded":
        shown = defines | shading.effects(settings, lighting)
        surfaces.append(glass.light_pass(settings, choice).also_defining(**shown))
    steadying = history.steadying_passes(settings, lighting.glass, has_tiles) * has_history

    maps = [*casters, *on_maps, *planned(Stage.MAPS, choice.passes)]
    tint = planned(Stage.MAPS, tint)
    surfaces = [*planned(Stage.PICTURE, surfaces), *planned(Stage.MAPS, steadying)]

    lights = {}
    for is_bulb, is_last in product({False, lighting.faces > 1}, {True, not lighting.several}):
        glows = is_bulb and settings.shows("light_shafts")
        fog_maps = fog.map_passes(lighting.glass) if glows else []
        in_fog = fog.soft_light_passes(settings, lighting, glows, is_last)
        shade = shading.shading_passes(settings, technique, lighting, has_history, in_fog, is_last)
        fog_maps, in_fog, shade = (planned(Stage.PICTURE, own) for own in (fog_maps, in_fog, shade))
        lights[is_bulb, is_last] = LightPasses(maps, tint, fog_maps, surfaces, in_fog, shade)

    antialias = [shading.antialias_pass(settings)] if settings.image.view == "shaded" else []
    accumulates = blending.is_temporal or blending.samples > 1
    accumulate = shading.accumulating_passes(settings, has_history) if accumulates else []
    return Lists(
        planned(Stage.PICTURE, camera),
        planned(Stage.MAPS, receivers),
        planned(Stage.TECHNIQUE, resolving, per_light=not technique.progressive),
        lights,
        planned(Stage.PICTURE, antialias),
        planned(Stage.PICTURE, accumulate),
    )


def _map_pass(settings: Settings, technique: Technique) -> Pass:
    """The light draws depth alone, unless something reads the occluder target of 2007."""
    own = *technique.light_passes, *technique.camera_passes
    is_read = any(OCCLUDERS.name in step.reads.values() for step in own)
    if is_read or settings.half_floats or settings.image.view == "occluder":
        step = Pass(
            "occluders", settings.map_extent, (OCCLUDERS, LIGHT_DEPTH), "scene/occluder.frag"
        )
    else:
        step = Pass("occluders", settings.map_extent, (LIGHT_DEPTH,), "scene/depth.frag")
    return replace(step, draw=Draw(subject=CASTERS), per_view=True, kept=True)
