"""The frame: every pass, in the order in which they run.

The renderer goes down this list once for each light. light_frame.py says how often each stage runs.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

from shadows.gpu.passes import Draw, Pass
from shadows.gpu.profile import Profile
from shadows.pipeline import cascades, glass, history, shading
from shadows.pipeline.air import air_passes
from shadows.pipeline.gbuffer import gbuffer_pass
from shadows.pipeline.lighting import Lighting
from shadows.settings import LAYER_VIEWS, Settings
from shadows.techniques.inputs import LIGHT_DEPTH, OCCLUDERS, VISIBILITY
from shadows.techniques.technique import Technique


class Stage(StrEnum):
    """The parts of a frame."""

    GBUFFER = "G-buffer"  # once, from the camera
    MOTION = "motion"  # once
    RECEIVERS = "receivers"  # for each face of the light; the shadow views are planned from these
    MAPS = "maps"  # for each shadow view
    SURVEY = "survey"  # for the widest cascade
    CASCADES = "cascades"  # gives each pixel its cascade,
    FACES = "faces"  # or its face of a cube
    LIGHT = "light passes"  # the technique's, for each shadow view
    CAMERA = "camera passes"  # the technique's, through its `resolve`
    PANES = "glass maps"  # for each shadow view, if there is glass
    TINT = "tint"  # what that takes from the light
    GLASS = "glass"  # the light on the glass itself
    HISTORY = "history"  # for each light
    AIR = "air"  # for each face of a bulb
    SUM = "sum"  # for each light but the last
    PICTURE = "picture"  # for the last,
    ANTIALIAS = "antialias"  # and then this, if the frame is shown by itself,
    ACCUMULATE = "accumulate"  # or this, if it is blended with others,
    SHOW = "show"  # and then this


MAP_STAGES = Stage.RECEIVERS, Stage.MAPS, Stage.SURVEY, Stage.CASCADES, Stage.FACES
TINT_STAGES = Stage.PANES, Stage.TINT
TECHNIQUE_STAGES = Stage.LIGHT, Stage.CAMERA


class Blending(NamedTuple):
    """How frames are blended with each other. Neither the console nor a truth does any of it."""

    has_history: bool  # a moving frame draws on the last one's visibility
    is_temporal: bool  # and on its shaded picture
    samples: int  # frames in the mean that is a still

    @classmethod
    def of(cls, settings: Settings, technique: Technique, moving: bool) -> "Blending":
        image = settings.image
        may_blend = settings.on_screen and not (settings.xbox.enabled or technique.progressive)
        has_history = may_blend and moving and image.history
        smooths = may_blend and image.view == "shaded" and image.antialias
        return cls(has_history, has_history and smooths, image.samples if smooths else 1)


def frame_passes(
    settings: Settings,
    lighting: Lighting,
    technique: Technique,
    profile: Profile,
    blending: Blending,
) -> list[Pass]:
    on_screen, views = settings.on_screen, lighting.views(settings)
    # Even a single map needs the receivers, to tell which faces and which lights reach any.
    finds_receivers = settings.fit == "receivers" or lighting.faces > 1 or lighting.several
    frame: list[Pass] = []
    defines = {**lighting.defines(settings), "MOTION": blending.has_history}
    steadied = {VISIBILITY.name: history.STEADIED.name} if blending.has_history else {}

    def add(stage: Stage, passes: Iterable[Pass], **traits: Any) -> None:
        for step in passes:
            step = step if step.draw else step.also_defining(**defines)
            if stage in (Stage.SUM, Stage.PICTURE):
                step = step.also_reading(**{k: v for k, v in steadied.items() if k in step.reads})
            frame.append(profile.adapted(replace(step, stage=stage, **traits)))

    if on_screen or finds_receivers or settings.image.view in LAYER_VIEWS:
        add(
            Stage.GBUFFER,
            [gbuffer_pass(settings, blending.has_history, lighting.emission)],
            kept=True,
        )
    if lighting.glass:
        add(Stage.GBUFFER, glass.in_view_passes(settings), kept=True)
    if blending.has_history:
        add(Stage.MOTION, [history.motion_pass(settings)])
    if finds_receivers:
        add(Stage.RECEIVERS, cascades.receiver_passes(settings), per_view=True)
    add(Stage.MAPS, [_occluder_pass(settings)], per_view=True, kept=True)
    if on_screen and settings.cascades > 1:
        survey = cascades.survey_passes(settings, fine=lighting.shaped)
        add(Stage.SURVEY, survey, per_view=True, kept=True)
        add(Stage.CASCADES, [cascades.cascade_pass(settings, survey[-1], technique)])
    if on_screen and lighting.faces > 1:
        add(Stage.FACES, [cascades.face_pass(settings, lighting.faces)])
    if views > 1:
        add(Stage.MAPS, [cascades.tile_pass(settings)])
    add(Stage.LIGHT, technique.light_passes, per_view=True, kept=True)
    if on_screen:
        shared = cascades.shared_among(views, technique.camera_passes, settings)
        add(Stage.CAMERA, shared, per_light=not technique.progressive)
    if lighting.glass:
        add(Stage.CAMERA, technique.tint_passes)
        add(Stage.PANES, glass.map_passes(settings), per_view=True, kept=True)
        add(Stage.TINT, [] if technique.tint_passes else glass.tint_passes(settings, views))
    if lighting.glass and settings.image.view == "shaded":
        add(
            Stage.GLASS, [glass.light_pass(settings, defines | shading.effects(settings, lighting))]
        )
    if blending.has_history:
        add(Stage.HISTORY, [history.steadying_pass(settings)])
    if lighting.has_glow(settings):
        add(Stage.AIR, air_passes(lighting.glass), per_view=True)
    if lighting.several:
        add(Stage.SUM, shading.sum_passes(settings, lighting))
    add(Stage.PICTURE, shading.picture_passes(settings, technique, lighting))
    if settings.image.view == "shaded":
        add(Stage.ANTIALIAS, [shading.antialias_pass(settings)])
    if blending.is_temporal or blending.samples > 1:
        accumulate, show = shading.accumulating_passes(settings, blending.has_history)
        add(Stage.ACCUMULATE, [accumulate])
        add(Stage.SHOW, [show])
    return _without_unread_occluders(frame)


def _occluder_pass(settings: Settings) -> Pass:
    targets = OCCLUDERS, LIGHT_DEPTH
    return Pass("occluders", settings.map_extent, targets, "scene/occluder.frag", draw=Draw())


def _without_unread_occluders(frame: list[Pass]) -> list[Pass]:
    """The light draws depth alone, unless some pass reads the 2007 occluder target."""
    if any(OCCLUDERS.name in step.reads.values() for step in frame):
        return frame
    depth_alone: dict[str, Any] = {"targets": (LIGHT_DEPTH,), "shader": "scene/depth.frag"}
    return [replace(step, **depth_alone) if step.name == "occluders" else step for step in frame]
