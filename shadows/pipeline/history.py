"""What a frame draws on from those before it. docs/motion.md says how."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.pipeline.gbuffer import GBUFFER_MOTION
from shadows.pipeline.glass import STACK
from shadows.pipeline.shadow_views import ShadowView
from shadows.scene.light import Light
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array
from shadows.settings import Settings
from shadows.techniques.inputs import (
    ABSORBED,
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    MOTION,
    SHADOW_TILES,
    VISIBILITY,
)

STEADIED = Target("steadied", Format.RG32, history=True)  # visibility, and how fast it changes
COARSE_FRAMES = 8  # that a coarse pass or an unchanged tile is kept for, in live frames
_RIM = (1, 0), (0, 1), (-1, 0), (0, -1)


class Kind(Enum):
    """Why a frame is drawn."""

    ALONE = auto()  # it is the whole picture
    SAMPLE = auto()  # it is one of those whose mean is a still
    FILM = auto()  # it follows the last frame, and is one of those whose mean is a film's picture
    LIVE = auto()  # it follows the last frame, and is blended with it; the GPU is never idle


class Blending(NamedTuple):
    """How frames are blended. A truth has no history, and the console no blending."""

    has_history: bool  # a moving frame draws on the last one's visibility
    is_temporal: bool  # and on its shaded picture
    samples: int  # frames in the mean that is a still

    @classmethod
    def of(cls, settings: Settings, is_progressive: bool, moving: bool) -> "Blending":
        image = settings.image
        may_blend = settings.on_screen and not settings.xbox.enabled
        has_history = may_blend and moving and image.history and not is_progressive
        smooths = may_blend and image.view == "shaded" and image.antialias
        return cls(has_history, has_history and smooths, image.samples if smooths else 1)

    def accumulates(self, kind: Kind) -> bool:
        """Whether the shaded picture of such a frame is blended with others."""
        return self.is_temporal if kind in (Kind.LIVE, Kind.ALONE) else self.samples > 1


@dataclass(frozen=True)
class History:
    """One frame's place among the others. With no `last` shot, it draws on nothing."""

    kind: Kind = Kind.ALONE
    last: Shot | None = None
    views: Mapping[int, Sequence[ShadowView]] = field(default_factory=dict)  # of each light
    number: int = 0  # of frames since the one that drew on nothing
    identity: object = field(default_factory=object)  # the same for all since that one
    jitter: tuple[float, float] = (0.0, 0.0)  # pixels by which the picture is shifted
    last_jitter: tuple[float, float] = (0.0, 0.0)
    sample: int = 0  # how many of the mean's frames came before it
    rests: int = 0  # frames for which nothing has moved
    is_wider: bool = False  # it fills columns that the last frame did not
    is_shown: bool = True  # if not, the last picture stays while a still gathers its samples

    def then(
        self,
        shot: Shot,
        views: Mapping[int, Sequence[ShadowView]],
        kind: Kind,
        step: float,
        turns: int,
    ) -> "History":
        """That of the next frame, once this one has drawn `shot` with these `views`.

        The jitter has moved so many `turns`, each across by `step` of a pixel; or not if that is 0.
        """
        number, sample = self.number + 1, 0 if kind is Kind.LIVE else turns
        x, y = ((0.5 + turns * by) % 1 - 0.5 for by in (step, 0.618034 * bool(step)))
        jitters = (x, y), self.jitter
        return History(kind, shot, views, number, self.identity, *jitters, sample, self.rests + 1)

    def at(self, shot: Shot) -> "History":
        """For the frame that draws this shot."""
        if self.last and self.last.moment == shot.moment:
            return self
        return replace(self, rests=0)

    def has_receivers(self, shot: Shot, light: int) -> bool:
        """Whether those that the last frame found on this light's faces will do for this shot."""
        if not (self.kind is Kind.LIVE and self.last and light in self.views):
            return False
        before, now = (each.lights_now[light].faces_for(each.camera) for each in (self.last, shot))
        return before == now

    @property
    def tile_turn(self) -> int | None:
        """Which of the unchanged tiles are worked out again; None for all, as at rest."""
        reuses = self.kind is Kind.LIVE and not self.rests
        return self.number % COARSE_FRAMES if reuses else None

    def epoch(self, view: int) -> object:
        """Changes when a view's coarse passes are due again. Live views take turns."""
        if self.kind is Kind.LIVE:
            return self.identity, (self.number + 2 * view) // COARSE_FRAMES
        return self.identity, self.number - self.sample


def is_cut(last: Shot, shot: Shot) -> bool:
    """Whether so much has changed that the last frame would only mislead."""
    old, new = last.camera, shot.camera
    return (
        shot.scene is not last.scene
        or len(shot.lights) != len(last.lights)
        or (shot.scene.moves and not 0 <= shot.time - last.time <= 1)
        or math.dist(old.position, new.position) > 0.5 * max(old.distance, new.distance)
        or float(old.forward @ new.forward) < math.cos(math.radians(new.fov_degrees / 2))
        or not math.isclose(old.fov_degrees, new.fov_degrees, rel_tol=0.3)
        or any(
            (a.kind, a.shadows) != (b.kind, b.shadows)
            or not math.isclose(a.intensity, b.intensity, rel_tol=0.3)
            for a, b in zip(last.lights, shot.lights, strict=True)
        )
    )


def most_change(last: Light, light: Light) -> float:
    """The most that a move of the light can change any point's visibility, whatever shades it.

    That is the part of the light that lies where none of it lay before: a crescent, whose area is
    its width times the light's diameter.
    """
    if last == light:
        return 0.0
    old, new = (each.shading(np.zeros(3)) for each in (last, light))
    if any(old.get(key) != new.get(key) for key in ("light_range", "cone_cosines")):
        return 1.0  # no shadow was worked out where it did not reach
    rim = _rim_points(light)
    shift = float(np.linalg.norm(rim - _rim_points(last), axis=1).max())
    radius = float(np.linalg.norm(rim[:2] - rim[2:], axis=1).min()) / 2
    growth = abs(light.degrees_across - last.degrees_across) / max(light.degrees_across, 1e-9)
    return min(2 / math.pi * shift / max(radius, 1e-12) + 2 * growth, 1.0)


def light_radius(light: Light) -> float:
    """In metres, or a sun's as a tangent."""
    rim = _rim_points(light)
    return float(np.linalg.norm(rim[:2] - rim[2:], axis=1).max()) / 2


@lru_cache(128)
def _rim_points(light: Light) -> Array:
    """Four places on its rim; for a sun, the ways to them."""
    points = (light.point(u, v).shading(np.zeros(3))["light_place"] for u, v in _RIM)
    return np.array([point[:3] for point in points])


def motion_pass(settings: Settings) -> Pass:
    """Finds where each pixel was in the last frame, and whether it was in sight there."""
    reads = reading(GBUFFER_DEPTH, GBUFFER_MOTION, MOTION)
    return Pass("motion", settings.surface_size, (MOTION,), "history/motion.glsl", reads=reads)


def steadying_passes(settings: Settings, with_glass: bool, has_tiles: bool) -> list[Pass]:
    """Blend the technique's result with the light's last one. They also keep what glass passes."""
    target = replace(STEADIED, format=Format.RGBA64) if with_glass else STEADIED
    reads = reading(VISIBILITY, STEADIED, MOTION, GBUFFER_ALBEDO, GBUFFER_DEPTH)
    reads |= reading(ABSORBED, STACK) if with_glass else {}
    size, shader = settings.surface_size, "history/visibility.glsl"
    blend = Pass("history", size, (target,), shader, reads=reads, per_light=True)
    if with_glass or not has_tiles:
        return [blend]
    blend = replace(blend, mask=SHADOW_TILES.name, fill=1.0)
    copy = replace(blend, name="settled history", shader="history/settled.glsl", mask_sign=-1)
    return [blend, replace(copy, reads=reading(VISIBILITY), fill=None)]
