"""The truth of the `indirect` view, by path tracing. It knows nothing of probes."""

from collections.abc import Iterator, Sequence

import numpy as np

from shadows.bounce.light import Points, direct, on_disc
from shadows.bounce.sources import Sources
from shadows.scene.geometry import Floats
from shadows.scene.scene import Shot
from shadows.scene.tracer import FAR, Tracer, check_traceable
from shadows.scene.transforms import lengths, unit

_BATCH_PATHS = 1 << 16  # between two chances to stop
_MOST_BOUNCES = 32


class PathTracing:
    """`samples` paths from the point that each pixel's centre sees. Every surface is matte."""

    def __init__(self, shot: Shot, sources: Sources, size: Sequence[int], samples: int) -> None:
        check_traceable(shot.scene)
        self._shot, self._sources, self._size, self._samples = shot, sources, size, samples
        self._tracer = Tracer(shot.scene.batches, shot.time, shot.eye, sources.leaf_threshold)
        self._sums = np.zeros((size[0] * size[1], 4), np.float32)  # of light, and of paths
        self._rng = np.random.default_rng(0)
        self._steps, self.progress = self._work(), 0.0

    @property
    def indirect(self) -> Floats:
        """Rows × columns × the light's red, green and blue, and 1; bottom row first."""
        means = self._sums / np.maximum(self._sums[:, 3:], 1)
        return np.asarray(means, np.float32).reshape(self._size[1], -1, 4)

    def refine(self) -> None:
        self.progress = next(self._steps, 1.0)

    def _work(self) -> Iterator[float]:
        rays = self._shot.camera.rays(np.arange(len(self._sums)), self._size)
        seen = self._tracer.surfaces(rays, self._shot.near)
        pixels, normals = np.flatnonzero(seen.found), seen.normals.astype("f4")
        points = (seen.points + 4 * seen.normals * seen.clearances[:, None]).astype("f4")
        paths = len(pixels) * self._samples
        for first in range(0, paths, _BATCH_PATHS):
            own = np.arange(first, min(first + _BATCH_PATHS, paths)) % len(pixels)
            light = self._gathered(points[own], normals[own])
            np.add.at(self._sums, pixels[own], np.insert(light, 3, 1, axis=1))
            yield first / paths

    def _gathered(self, starts: Floats, normals: Floats) -> Floats:
        tracer, sources, rng = self._tracer, self._sources, self._rng
        light, weights = np.zeros_like(starts), np.ones_like(starts)
        paths = np.arange(len(starts))
        for _ in range(_MOST_BOUNCES):
            # A normal plus a random direction is distributed as the cosine.
            ways = unit(normals + 0.9999 * unit(rng.normal(size=normals.shape))).astype("f4")
            found, met = Points.met(tracer, starts, ways)
            if tracer.glass.geometries:
                reach = np.full(len(starts), FAR)
                reach[found] = lengths(met.points - starts[found])
                weights *= tracer.tints(starts, ways, reach)
            sky = sources.daylight.along(ways[~found], self._shot.scene.skylight)
            light[paths[~found]] += weights[~found] * sky
            paths, weights = paths[found], weights[found]
            lit = sum(
                direct(tracer, each, met, on_disc(rng, len(paths))) for each in sources.lights
            )
            light[paths] += weights * (met.albedos * lit + sources.glows * met.emissions)
            # Russian roulette: a dim path goes on now and then, and counts for those that stop.
            weights *= met.albedos
            chances = np.minimum(2 * weights.max(axis=1, initial=0), 1)
            if not (goes := rng.random(len(paths)) < chances).any():
                break
            paths, weights = paths[goes], weights[goes] / chances[goes, None]
            starts, normals = met.points[goes], met.normals[goes]
        return light
