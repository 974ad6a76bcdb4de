"""Rays against a posed scene, through Embree. It knows nothing of maps, or of OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from shadows.errors import UnavailableError, needed
from shadows.limits import MAX_TRACED_TRIANGLES
from shadows.scene.facets import card_vertices
from shadows.scene.instances import Batch
from shadows.scene.model import Texture, linear
from shadows.scene.posing import posed_vertices
from shadows.scene.scene import Scene
from shadows.scene.transforms import Array, unit

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Hits = dict[str, NDArray[Any]]  # Embree's: geomID, primID, tfar, u and v

_ROUNDING = 2.0**-20  # of a coordinate: a few steps of Embree's floats


def check_traceable(scene: Scene) -> None:
    _embree("rtcore_scene")
    if (count := sum(batch.triangle_count for batch in scene.batches)) > MAX_TRACED_TRIANGLES:
        raise UnavailableError(
            f"{scene.name}: {count:,} triangles are past the ray tracer's limit of "
            f"{MAX_TRACED_TRIANGLES:,}; --set lab.truth=reference judges by shadow maps instead"
        )


def _embree(module: str) -> Any:
    return needed(f"embreex.{module}", "embreex", "ray tracing, unlike --set lab.truth=reference,")


@dataclass(frozen=True)
class Surfaces:
    """What some rays from the origin first meet."""

    found: Mask  # for each ray; the other arrays are for those that met something
    points: Array
    normals: Array  # geometric, on the side that the ray came from
    clearances: Array  # how far above its triangle a ray must be, to be sure to miss it
    translucent: Mask


class _Geometry:
    """One batch in place. Triangle i is triangle i % n of the mesh, in instance i // n."""

    def __init__(self, batch: Batch, time: float, origin: Array, leaf_threshold: float) -> None:
        self.batch, self.mesh, self.material = batch, batch.part.mesh, batch.part.mesh.material
        self.vertices = posed_vertices(batch, time, origin).astype(np.float32).reshape(-1, 3)
        firsts = np.arange(0, len(self.vertices), len(self.mesh.vertices))[:, None, None]
        self.triangles = (firsts + self.mesh.triangles).astype(np.int32).reshape(-1, 3)
        self.cutoff, texture = self.material.cutoff, self.material.texture
        if self.cutoff is not None:
            self.cutoff = min(self.cutoff + leaf_threshold - 0.5, max(self.cutoff, 0.999))
            self._alpha = np.ascontiguousarray(texture.pixels[..., 3]) if texture else None

    @cached_property
    def _corners(self) -> Floats:
        """Each triangle's first corner and two edges, in uv and alpha; and if glass, in colour."""
        vertices, channels = self.mesh.vertices, [3, *[0, 1, 2] * self.material.is_glass]
        colors = vertices["color"] * np.array(self.material.color, np.float32)
        corners = np.hstack([vertices["uv"], colors[:, channels]])[self.mesh.triangles]
        corners[:, 1:] -= corners[:, :1]
        return np.asarray(corners, np.float32)

    def _interpolated(self, triangles: NDArray[Any], u: Floats, v: Floats) -> Floats:
        corners = self._corners.take(triangles % len(self._corners), axis=0)
        first, along_u, along_v = corners.transpose(1, 2, 0)
        return np.asarray(first + u * along_u + v * along_v)

    def is_clipped(self, triangles: NDArray[Any], u: Floats, v: Floats) -> Mask:
        """The alpha test of scene/material.glsl."""
        if self.cutoff is None:
            return np.zeros(len(triangles), bool)
        s, t, alpha, *_ = self._interpolated(triangles, u, v)
        if (texture := self.material.texture) and self._alpha is not None:
            alpha = alpha * _sampled(texture, self._alpha, s, t) / 255
        clipped: Mask = alpha < self.cutoff
        return clipped

    def transmittance(self, triangles: NDArray[Any], u: Floats, v: Floats) -> Array:
        """Of glass, as scene/details.glsl has it."""
        material, (s, t, alpha, *color) = self.material, self._interpolated(triangles, u, v)

        def mapped(texture: Texture | None, channel: int) -> Any:
            return _sampled(texture, _in_light(texture, channel), s, t) if texture else 1.0

        copies = self.batch.copies[triangles // len(self.mesh.triangles)]
        base = np.array([each * mapped(material.texture, n) for n, each in enumerate(color)])
        share = material.transmission * mapped(material.transmission_map, 0)
        share *= 1 - material.metallic * mapped(material.roughness_map, 2)
        alpha = alpha * mapped(material.texture, 3) if material.blended else 1.0
        covered = alpha * ~self.is_clipped(triangles, u, v)
        passed: Array = 1 + covered * (share * base * self.batch.group.tints[copies].T - 1)
        return passed.T.clip(0, 1)

    def is_thin(self, triangles: NDArray[Any]) -> Mask:
        """Whether light on either side counts: they are of a leaf, or of a card."""
        corners = self.mesh.triangles[triangles % len(self.mesh.triangles), 0]
        return np.asarray(self._cards[corners] | self.material.translucent)

    @cached_property
    def _cards(self) -> Mask:
        return card_vertices(self.mesh)

    @property
    def facing_the_origin(self) -> NDArray[np.int32]:
        """Its triangles, of which those that a camera there would cull have collapsed."""
        if self.material.double_sided:
            return self.triangles
        normals = self.front_normals(np.arange(len(self.triangles)))
        is_back = np.einsum("ij,ij->i", normals, self.vertices[self.triangles[:, 0]]) > 0
        return np.where(is_back[:, None], 0, self.triangles)

    def front_normals(self, triangles: NDArray[Any]) -> Array:
        a, b, c = self.vertices[self.triangles[triangles]].astype(np.float64).transpose(1, 0, 2)
        return unit(np.cross(b - a, c - a)) * (-1 if self.batch.clockwise else 1)


@lru_cache(16)
def _in_light(texture: Texture, channel: int) -> Floats:
    values = texture.pixels[..., channel] / 255
    return (linear(values) if texture.srgb and channel < 3 else values).astype(np.float32)


def _sampled(texture: Texture, channel: NDArray[Any], s: Floats, t: Floats) -> Floats:
    texels = [
        each % 1 * side - 0.5 if repeats else (each * side - 0.5).clip(0, side - 1)
        for each, side, repeats in zip((t, s), channel.shape, texture.repeat[::-1], strict=True)
    ]
    values: Floats = map_coordinates(channel, texels, "f4", int(texture.smooth), "grid-wrap")
    return values


class _Group:
    """Geometries in one of Embree's scenes."""

    def __init__(self, geometries: Sequence[_Geometry], cull: bool = False) -> None:
        self.geometries, self.embree = geometries, _embree("rtcore_scene").EmbreeScene(robust=True)
        for each in geometries:
            triangles = each.facing_the_origin if cull else each.triangles
            _embree("mesh_construction").TriangleMesh(self.embree, each.vertices, triangles)

    def first_hits(
        self, starts: Floats, ways: Floats, reach: Floats, tints: Floats | None = None
    ) -> Hits:
        """Embree has no filter here, so a ray is sent on from a clipped texel.

        If there are `tints`, it passes through all that it meets, and each multiplies its tint.
        """
        count = len(starts)
        first = {"geomID": np.full(count, -1), "primID": np.zeros(count, int), "t": reach.copy()}
        rays, gone = np.arange(count if self.geometries else 0), np.zeros(count, np.float32)
        while len(rays):
            hits = self.embree.run(starts, ways, dists=reach - gone, output=1)
            gone = gone + hits["tfar"]
            met = (hits["geomID"] >= 0) & (gone < reach)
            through = np.zeros(len(rays), bool)
            for number in np.flatnonzero(np.bincount(hits["geomID"][met])).tolist():
                on, geometry = met & (hits["geomID"] == number), self.geometries[number]
                triangles = hits["primID"][on]
                passed = geometry.is_clipped(triangles, hits["u"][on], hits["v"][on])
                if tints is not None:
                    tints[rays[on]] *= geometry.transmittance(
                        triangles, hits["u"][on], hits["v"][on]
                    )
                through[on] = passed | (tints is not None)
            stopped = met & ~through
            for key, values in (hits | {"t": gone}).items():
                if key in first:
                    first[key][rays[stopped]] = values[stopped]
            rays, ways, reach, gone = rays[through], ways[through], reach[through], gone[through]
            starts = starts[through] + ways * hits["tfar"][through, None]
            nudge = 4 * _ROUNDING * np.abs(starts).sum(axis=1) + _ROUNDING * gone + 1e-12
            starts, gone = starts + ways * nudge[:, None], gone + nudge
        return first


class Tracer:
    """A scene at one moment. Positions are relative to `origin`, which keeps them precise."""

    def __init__(self, scene: Scene, time: float, origin: Array, leaf_threshold: float) -> None:
        check_traceable(scene)
        geometries = [_Geometry(batch, time, origin, leaf_threshold) for batch in scene.batches]
        self._glass = _Group([g for g in geometries if g.material.is_glass and g.batch.casts])
        geometries = [each for each in geometries if not each.material.is_glass]
        casters = [each for each in geometries if each.batch.casts]
        self._opaque = _Group([each for each in casters if each.cutoff is None])
        self._clipped = _Group([each for each in casters if each.cutoff is not None])
        # A ray that was sent on from a back face would miss a front face in the same place.
        self._seen = _Group(geometries, cull=True)

    def surfaces(self, rays: Array, near: float) -> Surfaces:
        """What a camera at the origin sees along `rays`, from `near` times their length on."""
        starts, ways = (rays * near).astype(np.float32), unit(rays).astype(np.float32)
        normals, corners = np.zeros((len(rays), 3)), np.zeros((len(rays), 3, 3))
        translucent, reach = np.zeros(len(rays), bool), np.full(len(rays), 1e30, np.float32)
        hits = self._seen.first_hits(starts, ways, reach)
        for number, geometry in enumerate(self._seen.geometries):
            on = np.flatnonzero(hits["geomID"] == number)
            normals[on] = geometry.front_normals(hits["primID"][on])
            corners[on] = geometry.vertices[geometry.triangles[hits["primID"][on]]]
            translucent[on] = geometry.is_thin(hits["primID"][on])
        facing = (normals * rays).sum(axis=1)
        found = facing != 0
        rays, normals, corners, facing = rays[found], normals[found], corners[found], facing[found]
        # Where the ray meets the triangle's plane, again in double precision.
        points = rays * ((normals * corners[:, 0]).sum(axis=1) / facing)[:, None]
        # A corner's rounding counts along the normal alone, so a level floor may be of any size.
        rounding = (np.abs(corners) * np.abs(normals)[:, None]).sum(axis=2).max(axis=1, initial=0)
        clearances = _ROUNDING * (rounding + np.abs(points).max(axis=1, initial=0))
        toward_eye = normals * -np.sign(facing)[:, None]
        return Surfaces(found, points, toward_eye, clearances, translucent[found])

    def is_open(self, starts: Floats, ways: Floats, reach: Floats) -> Mask:
        """Whether each ray gets as far as its `reach`. Either side of a triangle stops it."""
        is_open = np.ones(len(starts), bool)
        if self._opaque.geometries and len(starts):
            is_open = (
                self._opaque.embree.run(starts, ways, dists=reach.copy(), query="OCCLUDED") < 0
            )
        if self._clipped.geometries:
            hits = self._clipped.first_hits(starts[is_open], ways[is_open], reach[is_open])
            is_open[is_open] = hits["geomID"] < 0
        return is_open

    def tints(self, starts: Floats, ways: Floats, reach: Floats) -> Floats:
        """What each ray's glass passes of red, green and blue."""
        tints = np.ones((len(starts), 3), np.float32)
        self._glass.first_hits(starts, ways, reach, tints)
        return tints
