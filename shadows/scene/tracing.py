"""The true visibility of one shot, refined a little at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from shadows.scene.animation import Indices
from shadows.scene.geometry import Floats, Mask
from shadows.scene.light import Light
from shadows.scene.scene import Shot
from shadows.scene.tracer import Tracer, check_traceable, short_of
from shadows.scene.transforms import GOLDEN_ANGLE, disc_points

_BATCH_RAYS = 1 << 16  # between two chances to stop
_FIRST_RAYS = 16  # rays that every pixel gets
_NEIGHBOURHOOD = 9  # pixels; one gets more rays unless all the first rays this near it agree


class Rays(NamedTuple):
    """Rays toward the light. They start at offsets from the eye."""

    starts: Floats
    ways: Floats
    reach: Floats
    is_above: Mask  # the horizon of its own surface
    is_open: Mask


class Tracing:
    """One ray through each pixel's centre, and from there `samples` rays toward the light.

    The rays go to the points of Vogel's spiral, which each pixel turns by an angle of its own.
    """

    def __init__(
        self,
        shot: Shot,
        light: Light,
        size: tuple[int, int],
        samples: int,
        leaf_threshold: float,
        only: Mask | None = None,
        tinted: bool = False,
        jitter: tuple[float, float] = (0.0, 0.0),
        seed: int = 0,
    ) -> None:
        """If `only` some pixels are wanted, each of them gets all the rays."""
        check_traceable(shot.scene)
        self._only, self._centre = only, 0.5 - np.array(jitter)
        self._shot, self._light, self._samples = shot, light, samples
        self._eye, self._shape = np.array(shot.camera.position), size[::-1]
        self._tracer = Tracer(shot.scene.batches, shot.time, self._eye, leaf_threshold)
        pixels = size[0] * size[1]
        self._lit, self._cast, self._clearances = np.zeros((3, pixels), np.float32)
        self._starts, self._normals = np.zeros((2, pixels, 3), np.float32)
        self._absorbed = np.zeros((pixels * tinted, 3), np.float32)  # of open rays
        self._shifts, self._turns = np.random.default_rng(seed).random((2, pixels), np.float32)
        self._steps, self.progress = self._work(), 0.0

    @property
    def visibility(self) -> Floats:
        """Rows × columns, bottom row first. Pixels with no ray yet are lit."""
        mean = np.divide(self._lit, self._cast, out=np.ones_like(self._lit), where=self._cast > 0)
        return mean.reshape(self._shape)

    @property
    def absorbed(self) -> Floats:
        """Rows × columns × 3: the share of that light which glass takes, if it is `tinted`."""
        shares = self._absorbed / np.maximum(self._lit, 1)[:, None]
        return np.asarray(shares, np.float32).reshape(*self._shape, 3)

    def refine(self) -> None:
        self.progress = next(self._steps, 1.0)

    def rays_of(self, column: int, row: int) -> Rays:
        """All the rays of one pixel; none if it shows no surface."""
        pixels = self._find_surfaces(np.array([row * self._shape[1] + column]))
        return self._rays(pixels.repeat(self._samples), np.arange(self._samples * len(pixels)))

    def _work(self) -> Iterator[float]:
        """Yields how far it has got. The result does not depend on where it pauses."""
        seen = np.zeros(len(self._lit), bool)
        for pixels in _batches(np.flatnonzero(~seen if self._only is None else self._only)):
            seen[self._find_surfaces(pixels)] = True
            yield 0.0
        # Halving strides, so that the spiral is covered evenly wherever the work stops.
        order = sorted(range(self._samples), key=lambda index: f"{index:032b}"[::-1])
        if self._light.degrees_across == 0:
            order = order[:1]
        unsettled = np.flatnonzero(seen)
        for start, indices in (0, order[:_FIRST_RAYS]), (_FIRST_RAYS, order[_FIRST_RAYS:]):
            if start and indices and self._only is None:
                unsettled = np.flatnonzero(seen & self._near_a_penumbra())
            count = len(unsettled) * len(indices)
            for first in range(0, count, _BATCH_RAYS):
                rays = np.arange(first, min(first + _BATCH_RAYS, count))
                turns, pixels = np.divmod(rays, len(unsettled))
                self._cast_rays(unsettled[pixels], np.take(indices, turns))
                yield (start + first / len(unsettled)) / len(order)

    def _find_surfaces(self, pixels: Indices) -> Indices:
        """Notes where the rays of these pixels start, and returns those that show a surface."""
        rays = self._shot.camera.rays(pixels, self._shape[::-1], self._centre)
        found = self._tracer.surfaces(rays, self._shot.near)
        # A leaf is lit through its thickness, so its rays leave from the side toward the light.
        to_light, _ = self._light.toward(found.points, self._eye, np.zeros((len(found.points), 2)))
        backlit = found.translucent & ((found.normals * to_light).sum(axis=1) < 0)
        normals = np.where(backlit[:, None], -found.normals, found.normals)
        pixels = pixels[found.found]
        self._starts[pixels] = found.points
        self._clearances[pixels] = found.clearances
        self._normals[pixels] = normals
        return pixels

    def _cast_rays(self, pixels: Indices, index: Indices) -> None:
        rays = self._rays(pixels, index)
        np.add.at(self._lit, pixels, rays.is_open.astype(np.float32))
        if len(self._absorbed):
            lit = (each[rays.is_open] for each in (rays.starts, rays.ways, rays.reach))
            np.add.at(self._absorbed, pixels[rays.is_open], 1 - self._tracer.tints(*lit))
        np.add.at(self._cast, pixels, np.float32(1))

    def _rays(self, pixels: Indices, index: Indices) -> Rays:
        angle = index * GOLDEN_ANGLE % math.tau + math.tau * self._turns[pixels]
        on_disc = disc_points((index + self._shifts[pixels]) / self._samples, angle)
        starts = self._starts.take(pixels, axis=0)
        ways, reach = (a.astype("f4") for a in self._light.toward(starts, self._eye, on_disc))
        starts, ways, reach = short_of(starts, ways, reach)
        climbs = np.einsum("ij,ij->i", ways, self._normals.take(pixels, axis=0))
        above, rays = np.flatnonzero(climbs > 0), Rays(starts, ways, reach, climbs > 0, climbs > 0)
        starts, ways, reach = (each.take(above, axis=0) for each in (starts, ways, reach))
        # A ray clears its triangle along its own way. A lift along the normal would shift shadows.
        skips = self._clearances[pixels[above]] / climbs[above]
        starts += ways * skips[:, None]
        rays.starts[above] = starts
        rays.is_open[above] = self._tracer.is_open(starts, ways, np.maximum(reach - skips, 0))
        return rays

    def _near_a_penumbra(self) -> Mask:
        some_lit, some_dark = (
            scipy.ndimage.maximum_filter(each.reshape(self._shape), _NEIGHBOURHOOD).ravel()
            for each in (self._lit > 0, self._lit < self._cast)
        )
        is_near = np.asarray(some_lit & some_dark)
        if len(self._absorbed):
            most, least = (
                way * scipy.ndimage.maximum_filter(way * self.absorbed, _NEIGHBOURHOOD, axes=(0, 1))
                for way in (1, -1)
            )
            is_near |= (most - least).max(axis=2).ravel() > 1e-4
        return is_near


def _batches(pixels: Indices) -> list[Indices]:
    return [pixels[first : first + _BATCH_RAYS] for first in range(0, len(pixels), _BATCH_RAYS)]
