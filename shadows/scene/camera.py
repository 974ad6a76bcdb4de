"""The camera, and the moves that the viewer makes with it."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from shadows.limits import MAX_COORDINATE
from shadows.scene import transforms
from shadows.scene.transforms import Array, triple
from shadows.validation import Listed, Table

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], Listed]
_Index = Annotated[int, Field(ge=0)]
# An object of the scene, one of its copies, and a node of its model. It is stored only if given.
Mount = Annotated[
    Annotated[tuple[_Index, _Index, _Index], Listed] | None, Field(exclude_if=lambda v: v is None)
]


def swing(vector: Array, yaw_degrees: float, pitch_degrees: float) -> Array:
    """The vector turned about the vertical and tilted upward, stopping short of the poles."""
    x, y, z = vector.tolist()
    yaw = math.atan2(x, z) + math.radians(yaw_degrees)
    pitch = math.atan2(y, math.hypot(x, z)) + math.radians(pitch_degrees)
    pitch = min(max(pitch, -1.56), 1.56)
    heading = (math.cos(pitch) * math.sin(yaw), math.sin(pitch), math.cos(pitch) * math.cos(yaw))
    return np.array(np.multiply(heading, math.hypot(x, y, z)))


Ball = tuple[Sequence[float], float]  # its centre and its radius
Span = tuple[float, float]  # of the picture's width or height, as fractions
WHOLE = 0.0, 1.0


class Aimed(Table):
    """Something at a position that faces a target."""

    position: Point
    target: Point

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if self.distance < 1e-9:
            raise ValueError("position and target are the same point, so there is no direction")
        return self

    @property
    def distance(self) -> float:
        return math.dist(self.position, self.target)

    @property
    def forward(self) -> Array:
        return np.subtract(self.target, self.position, dtype=np.float64) / self.distance

    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Swung round the target."""
        arm = swing(-self.forward * self.distance, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"position": triple(arm + self.target)})

    def shifted(self, offset: Array) -> Self:
        moved = {"position": triple(offset + self.position), "target": triple(offset + self.target)}
        return self.model_copy(update=moved)


class Camera(Aimed):
    """An upright pinhole camera."""

    fov_degrees: float = Field(default=40.0, ge=0.1, le=170)  # vertical
    follows: Mount = None  # what carries it as time passes

    @property
    def view_from_world(self) -> Array:
        return transforms.look_along(self.position, np.subtract(self.target, self.position))

    def half_extent(self, aspect: float) -> Array:
        """Half the width and height of the picture, one metre ahead."""
        half_height = math.tan(math.radians(self.fov_degrees) / 2)
        return np.array([aspect * half_height, half_height])

    def pixel_width(self, rows: int) -> float:
        """Of a picture with so many rows, one metre ahead."""
        return 2 * float(self.half_extent(1.0)[1]) / rows

    def part_showing(self, balls: Sequence[Ball], aspect: float) -> tuple[Span, Span] | None:
        """The columns and the rows round the convex hull of some balls; None if it is not seen."""
        centres, radii = zip(*balls, strict=True)
        seen = transforms.apply(self.view_from_world, centres).tolist()
        columns, rows = (
            _span_of([(p[axis], -p[2], r) for p, r in zip(seen, radii, strict=True)], half)
            for axis, half in enumerate(self.half_extent(aspect).tolist())
        )
        return (columns, rows) if columns[0] < columns[1] and rows[0] < rows[1] else None

    def rays(self, pixels: ArrayLike, size: Sequence[int], within: ArrayLike = 0.5) -> Array:
        """To one metre ahead, through pixels that are counted in rows from the bottom left."""
        places = np.stack(np.divmod(pixels, size[0])[::-1], axis=1) + within
        in_view = (2 * places / size - 1) * self.half_extent(size[0] / size[1])
        return np.asarray(np.insert(in_view, 2, -1, axis=1) @ self.view_from_world[:3, :3])

    def clip_from_world(self, aspect: float, near: float) -> Array:
        """Its z only clips, at `near`. There is no far plane: gbuffer.frag writes the depth."""
        across, up = (1 / self.half_extent(aspect)).tolist()
        rows = (across, 0, 0, 0), (0, up, 0, 0), (0, 0, 0, -near), (0, 0, -1, 0)
        return np.asarray(np.array(rows) @ self.view_from_world)

    def carried(self, matrix: Array) -> Self:
        position, target = map(triple, transforms.apply(matrix, [self.position, self.target]))
        return self.model_copy(update={"position": position, "target": target})

    def zoomed(self, factor: float) -> Self:
        distance = min(max(self.distance * factor, 1e-3), 1e6)
        return self.model_copy(update={"position": triple(self.target - self.forward * distance)})

    def moved(self, right: float, up: float, ahead: float) -> Self:
        """Slid along its own axes, in metres."""
        return self.shifted(np.array([right, up, -ahead]) @ self.view_from_world[:3, :3])

    def turned(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Looking round from where it stands."""
        gaze = swing(self.forward * self.distance, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"target": triple(gaze + self.position)})


def _span_of(circles: Sequence[tuple[float, float, float]], half_extent: float) -> Span:
    """Of their convex hull. Each is how far it lies aside and ahead, and its radius."""
    first, angles = math.atan2(*circles[0][:2]), list[float]()
    for aside, ahead, radius in circles:
        middle = math.remainder(math.atan2(aside, ahead) - first, math.tau)
        away = math.hypot(aside, ahead)
        spread = math.asin(radius / away) if radius < away else math.pi
        angles += middle - spread, middle + spread
    half = (max(angles) - min(angles)) / 2
    if half >= math.pi / 2:  # it may lie all round the eye
        return WHOLE
    middle, edge = math.remainder(first + min(angles) + half, math.tau), math.atan(half_extent)
    ends = (min(max(angle, -edge), edge) for angle in (middle - half, middle + half))
    low, high = (0.5 + 0.5 * math.tan(angle) / half_extent for angle in ends)
    return low, high
