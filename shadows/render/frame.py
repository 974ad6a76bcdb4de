"""The frame: every pass, in the order in which they run.

The renderer goes down this list once for each light. light_frame.py says how often each stage runs.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from typing import Any

from shadows.gpu.passes import Draw, Pass
from shadows.gpu.profile import Profile
from shadows.render import cascades, shading
from shadows.render.air import air_passes
from shadows.render.gbuffer import gbuffer_pass
from shadows.render.lighting import Lighting
from shadows.settings import LAYER_VIEWS, Settings
from shadows.techniques.inputs import LIGHT_DEPTH, OCCLUDERS
from shadows.techniques.technique import Technique


class Stage(StrEnum):
    """The parts of a frame."""

    GBUFFER = "G-buffer"  # once, from the camera
    RECEIVERS = "receivers"  # for each face of the light; the shadow views are planned from these
    MAPS = "maps"  # for each shadow view
    SURVEY = "survey"  # for the widest cascade
    CASCADES = "cascades"  # gives each pixel its cascade,
    FACES = "faces"  # or its face of a cube
    LIGHT = "light passes"  # the technique's, for each shadow view
    CAMERA = "camera passes"  # the technique's, through its `resolve`
    AIR = "air"  # for each face of a bulb
    SUM = "sum"  # for each light but the last
    PICTURE = "picture"  # for the last


MAP_STAGES = Stage.RECEIVERS, Stage.MAPS, Stage.SURVEY, Stage.CASCADES, Stage.FACES
TECHNIQUE_STAGES = Stage.LIGHT, Stage.CAMERA


def frame_passes(
    settings: Settings, lighting: Lighting, technique: Technique, profile: Profile
) -> list[Pass]:
    on_screen, views = settings.on_screen, lighting.views(settings)
    # Even a single map needs the receivers, to tell which faces and which lights reach any.
    finds_receivers = settings.fit == "receivers" or lighting.faces > 1 or lighting.several
    frame: list[Pass] = []

    def add(stage: Stage, passes: Iterable[Pass], **traits: Any) -> None:
        for step in passes:
            step = step if step.draw else step.also_defining(**lighting.defines(settings))
            frame.append(profile.adapted(replace(step, stage=stage, **traits)))

    if on_screen or finds_receivers or settings.image.view in LAYER_VIEWS:
        add(Stage.GBUFFER, [gbuffer_pass(settings)], kept=True)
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
        add(Stage.CAMERA, cascades.shared_among(views, technique.camera_passes, settings))
    if lighting.has_glow(settings):
        add(Stage.AIR, air_passes(), per_view=True)
    if lighting.several:
        add(Stage.SUM, shading.sum_passes(settings, lighting))
    add(Stage.PICTURE, shading.picture_passes(settings, technique, lighting))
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
