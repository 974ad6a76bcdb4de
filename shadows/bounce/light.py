"""The light that reaches a point straight from a lamp or from the sky, found by rays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.scene.geometry import Floats, Mask
from shadows.scene.light import Light
from shadows.scene.model import linear
from shadows.scene.sky import Radiance
from shadows.scene.tracer import FAR, Hits, Tracer, short_of
from shadows.scene.transforms import Array, disc_points, lengths

Rgb = tuple[float, float, float]

_ROUNDING = 2.0**-16  # of a ray's length and of its start, by which a point is put off its surface


class Places(NamedTuple):
    """Points of surfaces, relative to a tracer's origin."""

    points: Floats
    normals: Floats


class Points(NamedTuple):
    """Such places, with their colours."""

    points: Floats
    normals: Floats  # on the side that the ray came from
    albedos: Floats
    emissions: Floats

    @classmethod
    def met(cls, tracer: Tracer, starts: Floats, ways: Floats) -> tuple[Mask, "Points"]:
        """Which rays meet a caster, and where."""
        hits = tracer.casters.first_hits(starts, ways, np.full(len(starts), FAR))
        met = np.flatnonzero(found := hits["geomID"] >= 0)
        return found, cls(*landings(starts, ways, hits, met), *tracer.casters.colors(hits, met))


# What `direct` is, once it has its tracer and its light.
Shine = Callable[[Places | Points, Array, Array], Floats]


def landings(starts: Floats, ways: Floats, hits: Hits, met: NDArray[Any]) -> tuple[Floats, Floats]:
    """The points and normals of these hits. A ray that leaves one misses its own triangle."""
    starts, ways, normals = (each.take(met, axis=0) for each in (starts, ways, hits["Ng"]))
    signs = np.where(np.einsum("ij,ij->i", normals, ways) > 0, np.float32(-1), np.float32(1))
    normals *= (signs / np.maximum(lengths(normals), 1e-30))[:, None]
    distances = hits["tfar"][met, None]
    clearances = _ROUNDING * (distances + lengths(starts)[:, None])
    return starts + ways * distances + normals * clearances, np.asarray(normals, np.float32)


class Daylight(NamedTuple):
    """The sky as a light. Its sun is a light like any other, and no part of this."""

    above: Rgb  # this and the next are for a sky with no image
    below: Rgb
    tint: Rgb

    def along(self, ways: Floats, image: Radiance | None) -> Floats:
        if image is None:
            radiance = np.where(ways[:, 1:2] > 0, self.above, self.below)
        else:
            across = np.arctan2(ways[:, 0], -ways[:, 2]) / (2 * np.pi) + 0.5
            down = np.arccos(ways[:, 1].clip(-1, 1)) / np.pi
            places = zip((down, across), image.shape, strict=False)
            radiance = image[
                tuple((each * side).astype(int).clip(0, side - 1) for each, side in places)
            ]
        return np.asarray(radiance * self.tint, np.float32)


def on_disc(rng: np.random.Generator, count: int) -> Array:
    area, turn = rng.random((2, count))
    return disc_points(area, 2 * np.pi * turn)


def direct(
    tracer: Tracer, light: Light, at: Places | Points, aims: Array, nearest: Array | float = 0.0
) -> Floats:
    """What the light gives each point, by one ray to the place that it `aims` at on the unit disc.

    It is on the scale of frame/lighting.glsl. No lamp counts as being nearer than `nearest`.
    """
    ways, reach = light.toward(at.points, tracer.origin, aims)
    if light.place is None:
        gains = np.einsum("ij,ij->i", ways, at.normals).clip(0)
    else:
        gains = _from_lamp(light.shading(tracer.origin), at, ways, reach, nearest)
    lit, result = np.flatnonzero(gains * light.intensity), np.zeros((len(gains), 3), np.float32)
    result[lit] = np.outer(gains[lit], linear(light.color) * light.intensity)
    if light.shadows:
        rays = short_of(at.points[lit], ways[lit].astype("f4"), reach[lit].astype("f4"))
        result[lit] *= tracer.passed(*rays)
    return result


def _from_lamp(
    shading: dict[str, Any], at: Places | Points, ways: Array, reach: Array, nearest: Array | float
) -> Array:
    """As frame/light.glsl has it, but a rectangle is sampled rather than integrated."""
    to_centre, forward = shading["light_place"][:3] - at.points, np.array(shading["light_forward"])
    distances = np.maximum(lengths(to_centre), 1e-6)
    gains = (1 - np.minimum(distances / shading["light_range"], 1) ** 4) ** 2
    if gain := shading.get("rect_gain"):
        area = 4 * np.linalg.norm(np.cross(shading["rect_across"], shading["rect_up"]))
        gains *= np.einsum("ij,ij->i", ways, at.normals).clip(0)
        return np.asarray(
            gains * gain * area * (-ways @ forward).clip(0) / np.maximum(reach, nearest) ** 2
        )
    gains *= (np.einsum("ij,ij->i", to_centre, at.normals) / distances).clip(0)
    if cosines := shading.get("cone_cosines"):
        t = np.interp(-to_centre @ forward / distances, cosines, (0, 1))
        gains *= t * t * (1 if shading["has_inner_cone"] else 3 - 2 * t)
    return np.asarray(
        gains * (shading.get("target_distance", 1) / np.maximum(distances, nearest)) ** 2
    )
