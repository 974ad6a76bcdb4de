"""The camera's boom. It draws in where an orbit would pass through a wall, and lets out again."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from shadows.scene.camera import Camera, swing
from shadows.scene.geometry import Mask
from shadows.scene.scene import Scene, origin_near
from shadows.scene.still import still_batches
from shadows.scene.tracer import Tracer
from shadows.scene.transforms import Array

_MOST_TRIANGLES = 200_000
_SHARES = 1.06 ** np.arange(-30, 2)  # of its length; the last is only the room behind the camera
# In degrees:
_NEAR, _FAR = range(-20, 21, 10), range(-50, 51, 10)  # the arcs along which it looks for walls
_HEIGHTS = -6, -3, 0, 3, 6  # of the near arcs; a beam crosses only one
_EASING = 4.0  # in which it makes most of a change


class Boom:
    """For one scene. It looks out only sideways, so the camera may still rise through a roof."""

    def __init__(self, scene: Scene) -> None:
        self.tracer = ThreadPoolExecutor(1).submit(_tracer_of, scene)  # until then it stays out
        self._length = self._left_at = 0.0  # as the user has set it, and as it last stood

    def orbited(self, camera: Camera, yaw_degrees: float, pitch_degrees: float) -> Camera:
        if not math.isclose(camera.distance, self._left_at, rel_tol=1e-6):  # a zoom, or a new view
            self._length = camera.distance
        degrees = math.hypot(yaw_degrees, pitch_degrees)
        for _ in range(steps := math.ceil(degrees / _EASING)):
            camera = camera.orbited(yaw_degrees / steps, pitch_degrees / steps)
            if self.tracer.done():
                eased = 1 - math.exp(-degrees / steps / _EASING)
                camera = camera.zoomed((self._clear_length(camera) / camera.distance) ** eased)
        self._left_at = camera.distance
        return camera

    def _clear_length(self, camera: Camera) -> float:
        """The longest that the camera can slide to and orbit at; or else its whole length."""

        def arcs(lengths: Array, yaws: Sequence[int], pitch: int = 0) -> Array:
            ways = [swing(-camera.forward, yaw, pitch) for yaw in yaws]
            return np.asarray(camera.target + np.multiply.outer(lengths, ways))

        def is_clear(arcs: Array) -> Mask:
            return np.asarray(self._is_open(arcs[..., :-1, :], arcs[..., 1:, :]).all(axis=-1))

        lengths = self._length * _SHARES
        near = np.array([arcs(lengths, _NEAR, pitch) for pitch in _HEIGHTS])
        fits = (~is_clear(near)).sum(axis=0) <= 1
        # It slides neither through a wall nor out of a window, which few of these would pass.
        slides = self._is_open(arcs(np.array([camera.distance]), _NEAR), near[_HEIGHTS.index(0)])
        fits &= slides[:, len(_NEAR) // 2] & (slides.mean(axis=1) > 0.5)
        fitting = lengths[:-1][fits[:-1] & fits[1:]]
        has_way_round = len(fitting) and is_clear(arcs(lengths, _FAR)).any()
        return float(fitting[-1]) if has_way_round else self._length

    def _is_open(self, starts: Array, ends: Array) -> Mask:
        tracer, points = self.tracer.result(), np.broadcast_arrays(starts, ends)
        first, last = ((each - tracer.origin).reshape(-1, 3).astype("f4") for each in points)
        return tracer.walls.in_sight(first, last).reshape(ends.shape[:-1])


def _tracer_of(scene: Scene) -> Tracer:
    origin = np.array(origin_near(scene.camera.position))
    tracer = Tracer(still_batches(scene.batches, _MOST_TRIANGLES), 0.0, origin, 0.5)
    tracer.walls.in_sight(np.zeros((1, 3), "f4"), np.ones((1, 3), "f4"))  # builds its tree
    return tracer
