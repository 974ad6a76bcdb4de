"""The point light: a sphere that shines every way, through the six faces of a cube."""

import math
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.camera import Camera, swing
from shadows.scene.light.lamp import Lamp, Surroundings, light_axes
from shadows.scene.light.local import SPHERE, LocalLamp
from shadows.scene.light.perspective import NEAR_FRACTION, Perspective
from shadows.scene.light_space import Outline, Projection
from shadows.scene.transforms import Array, X, Y, triple

# Off a face's axis the sphere's outline is an ellipse, this much longer at the face's corners.
_MOST_STRETCH = math.sqrt(3)
_AXES = (1 / _MOST_STRETCH, 0.0, 0.0, 1 / _MOST_STRETCH)
_NEAR_FRACTION = 2e-4  # of the farthest thing that it lights
_CROWDED = 1 / 16  # of that, for a caster as close as a socket: depths lose four bits
_WIDE_ASPECT = 2.0  # such a picture's sides are as far out as a usual one's corners
_SIDEWAYS_DEPTH = 0.15  # of its distance: a blocker of a large bulb may lie 81° off a face's axis
_SIDES = [transforms.rotation(Y, degrees) for degrees in (0, 90, 180, 270)]
_SIDES += [transforms.rotation(X, degrees) for degrees in (90, -90)]
# A cube faces one of a few ways, so that its texels hold still while the camera moves a little.
_AIMED = [[side @ light_axes(aim) for side in _SIDES] for aim in transforms.spiral_directions(48)]
# Or it stands nearly upright, off the world's axes for the reason in lamp.py, with any face first.
_UPRIGHT = [np.roll(_SIDES @ transforms.euler((7, 14, 7)), -first, axis=0) for first in range(6)]
_FACES = np.concatenate([*_AIMED, *_UPRIGHT])
_AIMS = -_FACES[:: len(_SIDES), 2, :3]


class Point(LocalLamp):
    """A bulb. Its intensity and its angular size are those at one metre."""

    kind: Literal["point"] = "point"
    radius: float = Field(default=0.1, ge=0, le=1e6)

    faces: ClassVar[int] = len(_SIDES)
    is_round: ClassVar[bool] = False

    @property
    def degrees_across(self) -> float:
        return 2 * math.degrees(math.atan(self.radius))

    def resized(self, degrees_across: float) -> Self:
        return self.model_copy(update={"radius": math.tan(math.radians(degrees_across) / 2)})

    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Round the origin, as it has no target."""
        position = swing(np.array(self.position), yaw_degrees, pitch_degrees)
        return self.model_copy(update={"position": triple(position)})

    def moved(self, matrix: Array) -> Self:
        intensity = self.intensity * transforms.scale_of(matrix) ** 2
        return self._moved(matrix, radius=self.radius).model_copy(update={"intensity": intensity})

    def point(self, u: float, v: float, w: float = 0.5) -> Self:
        """These points are a 3-sphere's with one axis left out: an even disc from every side."""
        depth = math.sqrt(max(1 - u * u - v * v, 0)) * math.cos(math.pi * w)
        position = self.position + self.radius * np.array([u, depth, v])
        return self.model_copy(update={"position": triple(position), "radius": 0.0})

    @property
    def half_axes(self) -> Array:
        return self.radius * np.eye(3)

    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        ways, distances = self._toward(offsets, eye, np.zeros(3))
        across = transforms.unit(np.cross(ways, np.eye(3)[np.abs(ways).argmin(axis=1)]))
        # The outline is the circle in which the cone from the point touches the sphere.
        sines = np.minimum(self.radius / distances, 1 - 1e-9)[:, None]
        rim = np.sqrt(1 - sines**2) * (
            on_disc[:, :1] * across + on_disc[:, 1:] * np.cross(ways, across)
        )
        return self._toward(offsets, eye, sines * distances[:, None] * (rim - sines * ways))

    def faces_for(self, camera: Camera) -> range:
        """The first face has the cascades, so it is aimed where pixels are smaller than texels.

        That is a little way ahead of the camera, and further ahead through a longer lens.
        A bulb in sight lights most faces, and leaves cascades little room. Its cube stays upright.
        """
        half_width, half_height = camera.half_extent(_WIDE_ASPECT)
        ahead = min(math.dist(self.position, camera.position) / (4 * half_height), camera.distance)
        way = camera.forward * ahead + camera.position - self.position
        to_bulb = transforms.unit(np.subtract(self.position, camera.position))
        is_in_sight = to_bulb @ camera.forward > 1 / math.hypot(1, half_width)
        least = len(_AIMED) if is_in_sight else 0
        first = self.faces * (least + int((_AIMS[least:] @ way).argmax()))
        return range(first, first + self.faces)

    def projection(self, around: Surroundings, whole: Lamp, face: int) -> Projection:
        hull, clearance, rim_distance, subject_distance = around
        farthest = float(transforms.lengths(hull - self.position).max())
        farthest = min(farthest, self.range or math.inf)
        # A horizon would push its near planes out too far, so they stop where a spot's would.
        least_near = min(_NEAR_FRACTION * farthest, NEAR_FRACTION * subject_distance)
        radius = _MOST_STRETCH * self.radius
        # The near planes make a cube inside the sphere, so that a model of the bulb hides nothing.
        near = self.radius / _MOST_STRETCH
        if clearance > self.radius:  # there is none, and they must not clip a caster to the side
            room = _SIDEWAYS_DEPTH * clearance
            near, least_near = min(near, room), min(least_near, max(room, _CROWDED * least_near))
        projection = Perspective(
            self,
            _FACES[face],
            hull,
            cone=1.05,
            least_near=max(near, least_near, 1e-9),
            radius=radius,
            whole_radius=radius,
            outline=Outline(_AXES, sphere_radius=self.radius),
            rim_distance=rim_distance,
        )
        projection.own_bounds = -1.001, -1.001, 1.001, 1.001
        return projection

    def shading(self, eye: Array) -> dict[str, Any]:
        return super().shading(eye) | {"glow_radius": max(self.radius, 1e-3)}

    def body(self, eye: Array) -> list[float]:
        return self._body(eye, SPHERE, *self.radius * np.eye(3)[:2])
