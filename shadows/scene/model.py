"""A model in memory, whatever file or recipe it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shadows.limits import MAX_COORDINATE, MAX_MODEL_TRIANGLES
from shadows.scene import hulls
from shadows.scene.animation import Clip, Indices, Rig
from shadows.scene.camera import Camera
from shadows.scene.clip_bounds import slices
from shadows.scene.light import Light
from shadows.scene.transforms import Array, apply, triple

# A zero normal asks for flat shading. Colours are linear, and v runs down the texture.
# `shape` is filled in by `drawn_vertices` of facets.py.
VERTEX = np.dtype(
    [
        ("position", "f4", 3),
        ("normal", "f4", 3),
        ("uv", "f4", 2),
        ("color", "f2", 4),
        ("shape", "f4", 2),
    ]
)
INFLUENCE = np.dtype([("joints", "f4", 4), ("weights", "f4", 4)])

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # of linear red, green and blue
_UNMOVED = np.eye(4)[None]
_LOOSENESS = 0.03  # of a model's size, by which the hull of its clip may well be too large

Records = NDArray[Any]  # an array of one of the structured types
Pixels = NDArray[np.uint8]


def linear(srgb: ArrayLike) -> Array:
    """Linear light from sRGB values in 0 to 1."""
    value = np.asarray(srgb, dtype=np.float64)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


@lru_cache(64)
def linear_triple(srgb: tuple[float, ...], scale: float = 1.0) -> tuple[float, float, float]:
    """As `linear`, for one colour that is asked for in every frame."""
    return triple(linear(srgb) * scale)


def srgb(light: ArrayLike) -> Array:
    """The inverse of `linear`."""
    value = np.asarray(light, dtype=np.float64).clip(0, 1)
    return np.array(np.where(value <= 0.0031308, 12.92 * value, 1.055 * value ** (1 / 2.4) - 0.055))


def make_vertices(positions: NDArray[Any], **others: NDArray[Any] | None) -> Records:
    """VERTEX records, white and flat-shaded unless a `normal`, `uv` or `color` is given."""
    if not np.isfinite(positions).all():
        raise ValueError("a vertex position is NaN or infinite")
    check_coordinates(positions, 1e30)  # a transform may still shrink them
    vertices = np.zeros(len(positions), VERTEX)
    vertices["position"] = positions
    vertices["color"] = 1
    for name, values in others.items():
        if values is not None:
            vertices[name][:, : values.shape[1]] = np.nan_to_num(values, posinf=0, neginf=0)
    return vertices


def check_coordinates(points: NDArray[Any], most: float = MAX_COORDINATE) -> None:
    if not np.abs(points).max(initial=0) <= most:
        raise ValueError(f"a vertex lies past the limit of {MAX_COORDINATE:,.0f} m from the origin")


def check_triangle_count(count: int) -> None:
    if count > MAX_MODEL_TRIANGLES:
        raise ValueError(f"{count:,} triangles are past the limit of {MAX_MODEL_TRIANGLES:,}")


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, and how it is sampled."""

    pixels: Pixels  # sRGB and alpha, top row first
    repeat: tuple[bool, bool] = (True, True)
    smooth: bool = True
    srgb: bool = True  # false for numbers, such as normals

    @cached_property
    def least_alpha(self) -> float:
        return int(self.pixels[..., 3].min()) / 255


@dataclass(frozen=True, eq=False)
class Material:
    """What a surface looks like, and where it is clipped away."""

    color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # linear, and alpha
    texture: Texture | None = None
    cutoff: float | None = None  # alpha below this is clipped; None is opaque
    double_sided: bool = False
    is_solid: bool = False  # though clipped, it is no leaf: it has no holes, or it is closed
    unlit: bool = False  # it shows its own colour under any light
    blended: bool = False  # it covers only the share of a pixel that its alpha says
    has_gaps: bool = (
        False  # though blended, it is no pane: much of it is clear, as hair's cards are
    )
    transmission: float = 0.0  # the share of what is not metal that passes light, in its colour
    metallic: float = 0.0
    roughness: float = 1.0
    emission: tuple[float, ...] = (0.0, 0.0, 0.0)  # linear
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    # All of a material's textures share one set of coordinates.
    normal_map: Texture | None = None  # in glTF's tangent space
    roughness_map: Texture | None = None  # in its green channel; the blue one scales `metallic`
    occlusion_map: Texture | None = None  # this and the next are in the red channel
    transmission_map: Texture | None = None
    emission_map: Texture | None = None

    @property
    def textures(self) -> dict[str, Texture]:
        """Those that it has, by the name of their sampler."""
        slots = {
            "base_texture": self.texture,
            "normal_map": self.normal_map,
            "roughness_map": self.roughness_map,
            "occlusion_map": self.occlusion_map,
            "transmission_map": self.transmission_map,
            "emission_map": self.emission_map,
        }
        return {name: texture for name, texture in slots.items() if texture}

    @property
    def is_glass(self) -> bool:
        """Whether any light passes through it where it is not clipped."""
        is_all_metal = self.metallic == 1 and not self.roughness_map
        return self.blended or (self.transmission > 0 and not is_all_metal)

    @property
    def is_opaque(self) -> bool:
        """Neither clipped nor glass, so its triangles alone give its shadow."""
        return self.cutoff is None and not self.is_glass

    @property
    def translucent(self) -> bool:
        """Clipped sheets, such as leaves, let light through to their far side."""
        is_sheet = self.cutoff is not None and self.double_sided and not self.is_solid
        return is_sheet and not (self.unlit or self.is_glass)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material."""

    vertices: Records
    triangles: NDArray[np.uint32]
    material: Material
    influences: Records | None = None

    def __post_init__(self) -> None:
        if self.triangles.max(initial=0) >= len(self.vertices):
            raise ValueError("a triangle refers to a vertex that does not exist")

    @cached_property
    def hull(self) -> Array:
        return hulls.enclose(self.vertices["position"])

    @cached_property
    def joint_boxes(self) -> dict[int, Array]:
        """The corners of a box round the vertices that each joint moves."""
        assert self.influences is not None
        vertices, slots = np.nonzero(self.influences["weights"])
        joints = self.influences["joints"][vertices, slots].astype(int)
        positions = self.vertices["position"][vertices]
        return {int(joint): hulls.box(positions[joints == joint]) for joint in np.unique(joints)}


@dataclass(frozen=True, eq=False)
class Skin:
    """The joints that bend a mesh."""

    joints: Indices  # nodes
    joint_from_mesh: Array  # the inverse bind matrices

    def palette(self, pose: Array) -> Array:
        """model_from_mesh for each joint."""
        return pose.take(self.joints, axis=0) @ self.joint_from_mesh


@dataclass(frozen=True, eq=False)
class Morph:
    """The targets that a clip blends a mesh toward."""

    node: int  # whose weights they follow
    rest: Array  # the weights that the mesh's own vertices have
    moves: Mapping[str, NDArray[np.float32]]  # targets × vertices × 3, by field of VERTEX

    def added_weights(self, clip: Clip | None, time: float) -> Array:
        if not clip or self.node not in clip.weights:
            return 0 * self.rest
        return np.array(clip.weights[self.node].sample(clip.looped(time))[0] - self.rest)

    def blended(self, vertices: Records, weights: Array) -> Records:
        vertices, active = vertices.copy(), np.flatnonzero(weights)
        for name, moves in self.moves.items():
            vertices[name] += np.tensordot(weights[active].astype(np.float32), moves[active], 1)
        return vertices

    def extremes(self, vertices: Records, clip: Clip) -> Records:
        """The vertices at the least coordinates that the clip gives them, then at the most."""
        weights = clip.weights[self.node].control_points.reshape(-1, len(self.rest)) - self.rest
        low, high = vertices.copy(), vertices.copy()
        for moves, own in zip(self.moves["position"], weights.T, strict=True):
            low["position"] += np.minimum(own.min() * moves, own.max() * moves)
            high["position"] += np.maximum(own.min() * moves, own.max() * moves)
        return np.concatenate([low, high])


@dataclass(frozen=True, eq=False)
class Part:
    """A mesh and every node that shows it. A skinned mesh follows its joints, not its node."""

    mesh: Mesh
    nodes: Sequence[int] = (0,)
    skin: Skin | None = None
    morph: Morph | None = None
    casts: bool = True  # a shadow

    def model_from_mesh(self, pose: Array) -> Array:
        return _UNMOVED if self.skin else pose.take(self.nodes, axis=0)

    def casting_without(self, chosen: NDArray[np.bool_]) -> list["Part"]:
        """The same triangles in one part or two, of which the `chosen` cast no shadow."""
        if not chosen.any() or chosen.all():
            return [replace(self, casts=False) if chosen.any() else self]
        rest, own = (
            replace(self.mesh, triangles=self.mesh.triangles[m]) for m in (~chosen, chosen)
        )
        return [replace(self, mesh=rest), replace(self, mesh=own, casts=False)]

    def is_mirrored(self, pose: Array) -> NDArray[np.bool_]:
        """For each of its nodes. A skin is mirrored if most of its joints are."""
        if not self.skin:
            return np.array(np.linalg.det(self.model_from_mesh(pose)) < 0)
        joints = self.skin.palette(pose)[list(self.mesh.joint_boxes)]
        return np.array([np.median(np.linalg.det(joints)) < 0])

    def morphed(self, clip: Clip | None) -> "Part":
        """A stand-in whose hull holds this one's all through the clip's weights."""
        if not (self.morph and clip and self.morph.node in clip.weights):
            return self
        mesh, ends = self.mesh, self.morph.extremes(self.mesh.vertices, clip)
        if mesh.influences is not None:
            return replace(
                self, mesh=replace(mesh, vertices=ends, influences=np.tile(mesh.influences, 2))
            )
        corners = make_vertices(hulls.box(ends["position"]))
        return replace(self, mesh=Mesh(corners, mesh.triangles[:0], mesh.material))

    def hull(self, pose: Array) -> Array:
        if self.skin:
            nodes, corners = self.carriers
            return apply(pose[nodes], corners).reshape(-1, 3)
        return hulls.repeat(self.mesh.hull, self.model_from_mesh(pose))

    @cached_property
    def carriers(self) -> tuple[Indices, Array]:
        """The nodes that move it, and points round all that each moves, in the node's own space."""
        if not self.skin:
            return np.array(self.nodes), self.mesh.hull[None]
        joints, boxes = map(np.array, zip(*self.mesh.joint_boxes.items(), strict=True))
        return self.skin.joints[joints], apply(self.skin.joint_from_mesh[joints], boxes)


@dataclass(frozen=True, eq=False)
class Model:
    """Meshes on a tree of nodes, and the clips that move them."""

    parts: Sequence[Part]
    rig: Rig = field(default_factory=lambda: Rig([-1]))
    clips: Mapping[str, Clip] = field(default_factory=dict)
    notes: Sequence[str] = ()  # what the file holds that is not shown
    is_hidden: bool = False  # none of its parts is drawn
    lights: Sequence[Light] = ()  # these and the cameras follow (0, 0, their node)
    cameras: Mapping[str, Camera] = field(default_factory=dict)
    digests: Mapping[Path, str] = field(default_factory=dict)  # of the files that it was read from

    def checked(self) -> "Model":
        """Itself, if it has something to draw and stays within the limit at all times."""
        if not self.parts:
            raise ValueError("it holds no triangles")
        pose = self.rig.pose()
        for part in self.parts:
            check_coordinates(part.hull(pose))
        for clip in self.clips.values():
            for track in (*clip.tracks, *clip.weights.values()):
                check_coordinates(track.values)
        return self

    def hull(self, clip: Clip | None = None) -> Array:
        """Points whose convex hull holds the model at rest, or at every moment of the clip."""
        parts = [part.morphed(clip) for part in self.parts]
        first = self.rig.pose(clip)
        points = [part.hull(first) for part in parts]
        if clip and clip.tracks:
            is_moved = self.rig.with_descendants([n for track in clip.tracks for n in track.nodes])
            moved = [part for part in parts if is_moved[part.carriers[0]].any()]
            size = float(np.ptp(np.concatenate(points), axis=0).max())
            points += self._swept(moved, clip, _LOOSENESS * size)
        return hulls.enclose(np.concatenate(points))

    def _swept(self, parts: Sequence[Part], clip: Clip, tolerance: float) -> list[Array]:
        radii = np.full(len(self.rig.parents), np.nan)
        for nodes, corners in (part.carriers for part in parts):
            np.fmax.at(radii, nodes, np.linalg.norm(corners, axis=-1).max(axis=-1))
        times, slack = slices(self.rig, clip, radii, tolerance)
        poses = [self.rig.pose(clip, time) for time in times]
        seen = (np.concatenate([part.hull(pose) for pose in poses]) for part in parts)
        return [
            hulls.padded(hulls.enclose(points), slack[part.carriers[0]].max())
            for part, points in zip(parts, seen, strict=True)
        ]
