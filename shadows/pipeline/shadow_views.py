"""Plans a light's shadow views. These are plain values: nothing here draws, or remembers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from shadows.scene.cascades import Receivers, fit_cascades, fit_face
from shadows.scene.light import Light
from shadows.scene.light_space import LightSpace, Projection, Region, Window
from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.techniques.technique import Technique

_AUTO_DISTANCE = 4.0  # times the distance from the scene's own camera to its target


class Face(NamedTuple):
    """One projection of a light. A bulb has six, and every other light one."""

    projection: Projection
    scene_window: Window  # the single map of fit = "scene"
    fade_distance: float  # from the camera, where a cascade's shadows end


class ShadowView(NamedTuple):
    """One map of one light: a cascade, a spot's frustum or a cube's face."""

    number: int  # of the cascade, or of the face
    face: Face
    window: Window
    space: LightSpace

    @property
    def widest_texels(self) -> float:
        """A bound on the radius of its penumbrae."""
        return self.face.projection.widest_penumbra / self.window.texel


def scene_fit_distance(shot: Shot, settings: Settings) -> float:
    """How far from the camera a sun's single map reaches."""
    given = settings.shadow.distance or settings.shadow.scene_fit_distance
    return given or _AUTO_DISTANCE * shot.scene.camera.distance


def light_faces(
    light: Light,
    whole: Light,
    shot: Shot,
    settings: Settings,
    technique: Technique,
    clearance: float = math.inf,
) -> list[Face]:
    """`light` is the `whole` one or a point of it."""
    shadow, distance = settings.shadow, scene_fit_distance(shot, settings)
    region, faces = Region.seen_by(shot.camera, settings.aspect, distance), []
    for number in range(light.faces):
        projection = light.projection(shot.scene.hull, whole, number)
        projection.clearance = clearance
        window = projection.scene_window(region, settings.map_size)
        widest = max(projection.widest_penumbra, technique.filter_texels * window.texel)
        projection.widest_penumbra = widest
        projection.least_texel = min(widest / technique.widest_texels, window.texel)
        fades = shadow.distance and projection.fades
        faces.append(Face(projection, window, shadow.distance if fades else math.inf))
    return faces


def fit_shadow_views(
    faces: Sequence[Face],
    receivers: Sequence[Receivers],
    settings: Settings,
    last: Sequence[ShadowView] = (),
    jitter_texels: tuple[float, float] = (0.0, 0.0),
    focus: Window | None = None,
) -> tuple[ShadowView, ...]:
    """At least one view, widest first. `receivers` are those of each face, if they are known.

    The `last` frame's views give the cascades their hysteresis. A picture of the light's map needs
    only the view that it shows, whose window is `focus` if that is given.
    """
    last = last if settings.on_screen else ()
    size, fits, first = settings.map_size, settings.fit == "receivers", faces[0]
    if not receivers:
        placed = [(0, first, first.scene_window)]
    elif len(faces) == 1 and fits:
        fitted = [view.window for view in last]
        windows = fit_cascades(
            first.projection, receivers[0], size, settings.cascades, first.fade_distance, fitted
        )
        placed = [(number, first, window) for number, window in enumerate(windows)]
    elif len(faces) == 1:
        placed = [(0, first, first.scene_window)]
    else:
        kept = {view.number: view.window for view in last}
        placed = [
            (
                n,
                face,
                fit_face(face.projection, own, size, kept.get(n)) if fits else face.scene_window,
            )
            for n, (face, own) in enumerate(zip(faces, receivers, strict=True))
            if own.exist
        ] or [(0, first, first.scene_window)]
    if not settings.on_screen:
        number, face, window = placed[min(settings.image.cascade, len(placed) - 1)]
        placed = [(number, face, focus or window)]
    shifted = ((number, face, window.shifted(jitter_texels)) for number, face, window in placed)
    return tuple(ShadowView(n, face, w, face.projection.space(w, size)) for n, face, w in shifted)
