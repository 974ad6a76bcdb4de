"""Plans a light's shadow views. These are plain values: nothing here draws, or remembers."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from shadows.scene.cascades import MAX_RADIUS_FRACTION, Receivers, fit_cascades, pixels_across
from shadows.scene.light import Light
from shadows.scene.light_space import LightSpace, Projection, Region, Window
from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.techniques.technique import Technique

_AUTO_DISTANCE = 4.0  # times the distance from the scene's own camera to its target
_WIDE_TANGENT = 0.75  # as in shadow/cascades/wide_cones.glsl
_TEXELS_PER_PIXEL = 2  # along a side, in a smaller map; with fewer, foliage would shade itself less
_KEPT_SHORTFALL = 1.3  # the last frame's size stays until it is too small by this factor


class Face(NamedTuple):
    """One projection of a light. A bulb has six, and every other light one."""

    number: int  # of all that the light could have
    projection: Projection
    scene_window: Window  # the single map of fit = "scene"
    fade_distance: float  # from the camera, where a cascade's shadows end


class ShadowView(NamedTuple):
    """One map of one light: a cascade, a spot's frustum or a cube's face."""

    number: int  # among the light's
    face: Face
    window: Window
    space: LightSpace

    @property
    def place(self) -> tuple[int, Window]:
        """Two views of one light that have the same show the same."""
        return self.face.number, self.window

    @property
    def widest_texels(self) -> float:
        """A bound on the radius of its penumbrae."""
        return self.face.projection.widest_penumbra / self.window.texel


def finer_cascades(views: Sequence[ShadowView]) -> list[ShadowView]:
    """Those that follow the first view on its face."""
    return [view for view in views[1:] if view.face.number == views[0].face.number]


def scene_fit_distance(shot: Shot, settings: Settings) -> float:
    """How far from the camera a sun's single map reaches."""
    given = settings.shadow.distance or settings.shadow.scene_fit_distance
    return given or _AUTO_DISTANCE * shot.scene.camera.distance


def held_texels(settings: Settings, technique: Technique) -> float:
    """The radius of the widest cone that a finer cascade keeps, and does not pass on."""
    return min(technique.widest_texels, MAX_RADIUS_FRACTION * settings.map_size)


def light_faces(
    shot: Shot, light: int, settings: Settings, technique: Technique, point: Light | None
) -> list[Face]:
    """They may look from one `point` of the light."""
    whole, around = shot.lights_now[light], shot.surroundings(light)
    shadow, distance = settings.shadow, scene_fit_distance(shot, settings)
    region, faces = Region.seen_by(shot.camera, settings.aspect, distance), []
    for number in whole.faces_for(shot.camera):
        projection = (point or whole).projection(around, whole, number)
        window = projection.scene_window(region, settings.map_size)
        widest = max(projection.widest_penumbra, technique.filter_texels * window.texel)
        projection.widest_penumbra = widest
        projection.least_texel = min(widest / technique.widest_texels, window.texel)
        if whole.is_wide_angle and technique.splits_wide_cones:
            projection.split_texel = _WIDE_TANGENT / held_texels(settings, technique)
        fades = shadow.distance and projection.fades
        faces.append(Face(number, projection, window, shadow.distance if fades else math.inf))
    return faces


def sufficient_size(
    faces: Sequence[Face],
    receivers: Sequence[Receivers],
    shot: Shot,
    settings: Settings,
    smaller: Collection[int],
    last: Sequence[ShadowView],
) -> int | None:
    """The least size, of the usual and any `smaller` ones, at which cascades would add nothing."""
    if not smaller:
        return None
    pixel = shot.camera.pixel_width(settings.surface_size[1])
    lit = ((face.projection, own) for face, own in zip(faces, receivers, strict=True) if own.exist)
    needed = _TEXELS_PER_PIXEL * max((pixels_across(*each) for each in lit), default=0) / pixel
    kept, sizes = last[0].space.size if last else math.inf, (*smaller, settings.map_size)
    enough = (size for size in sizes if needed <= size * (_KEPT_SHORTFALL if size >= kept else 1))
    return min(enough, default=None)


def fit_shadow_views(
    faces: Sequence[Face],
    receivers: Sequence[Receivers],
    settings: Settings,
    last: Sequence[ShadowView] = (),
    jitter_texels: tuple[float, float] = (0.0, 0.0),
    focus: Window | None = None,
    sufficient: int | None = None,
) -> tuple[ShadowView, ...]:
    """At least one view: the first face's cascades, widest first, and then the other faces.

    `receivers` are those of each face, if they are known. The `last` frame's views give the
    cascades their hysteresis. A picture of the light's map needs only the view that it shows, whose
    window is `focus` if that is given. Maps of a `sufficient` size need no cascades.
    """
    size = sufficient or settings.map_size
    last = [view for view in last if view.space.size == size] if settings.on_screen else ()
    lit = [(face, own) for face, own in zip(faces, receivers, strict=False) if own.exist]
    count, is_cube = 1 if sufficient else settings.cascades, len(faces) > 1
    if is_cube:  # its cascades take the room that its unlit faces leave in the atlas
        count = min(count, 1 + len(faces) - len(lit))
    is_face = is_cube or bool(sufficient)  # a map with no cascades is fitted as closely as a face
    placed: list[tuple[Face, Window]] = []
    for face, own in lit:
        windows = [face.scene_window]
        if settings.fit == "receivers":
            kept = [view.window for view in last if view.face.number == face.number]
            most = 1 if placed else count
            windows = fit_cascades(
                face.projection, own, size, most, face.fade_distance, kept, is_face
            )
        placed += [(face, window) for window in windows]
    if not placed:  # it lights only fog, if that
        placed = [(faces[0], faces[0].scene_window.resized(settings.map_size, size))]
    numbered = list(enumerate(placed))
    if not settings.on_screen:
        number, (face, window) = numbered[min(settings.image.cascade, len(numbered) - 1)]
        numbered = [(number, (face, focus or window))]
    shifted = ((n, face, window.shifted(jitter_texels)) for n, (face, window) in numbered)
    return tuple(ShadowView(n, face, w, face.projection.space(w, size)) for n, face, w in shifted)
