"""Rays against a posed scene. It knows nothing of maps, or of OpenGL."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.errors import UnavailableError, needed
from shadows.limits import MAX_TRACED_TRIANGLES
from shadows.scene.bvh import Bvh
from shadows.scene.geometry import Floats, Geometry, Mask
from shadows.scene.instances import Batch
from shadows.scene.scene import Scene
from shadows.scene.transforms import Array, lengths, unit

Hits = dict[str, NDArray[Any]]  # Embree's: geomID, primID, tfar, u, v and the normal Ng

FAR = np.float32(1e30)
_ROUNDING = 2.0**-20  # of a coordinate: a few steps of Embree's floats
_FLUSH = 2.0**-14  # the same, along a ray that grazes a surface


def rays_between(starts: Floats, ends: Floats, part: float = 1.0) -> tuple[Floats, Floats, Floats]:
    """Starts, ways and reaches, of rays that go this `part` of the way. Either may be one point."""
    ways = (ends - starts).astype(np.float32)
    distances = np.maximum(lengths(ways), 1e-20).astype(np.float32)
    return np.resize(starts, ways.shape), ways / distances[:, None], np.float32(part) * distances


def short_of(starts: Floats, ways: Floats, reach: Floats) -> tuple[Floats, Floats, Floats]:
    """These rays to a lamp, stopped before the ceiling or the wall that it may lie flush with."""
    return starts, ways, np.maximum(reach - _FLUSH * (reach + lengths(starts)), 0).astype("f4")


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


class Group:
    """Geometries that rays are sent at together."""

    def __init__(self, geometries: Sequence[Geometry], cull: bool = False) -> None:
        self.geometries = geometries
        self._is_clipped = np.array([*(each.cutoff is not None for each in geometries), False])
        meshes = [(g.vertices, g.facing_the_origin if cull else g.triangles) for g in geometries]
        self._tree = _tree(meshes) if meshes else None

    def first_hits(
        self, starts: Floats, ways: Floats, reach: Floats, tints: Floats | None = None
    ) -> Hits:
        """Embree has no filter here, so a ray is sent on from a clipped texel.

        If there are `tints`, it passes through all that it meets, and each multiplies its tint.
        """
        first = hits = self._nearest(starts, ways, reach)
        rays = np.arange(len(starts))
        while len(on := self._passing(hits, rays, tints)):
            rays, ways, gone = rays[on], ways[on], first["tfar"][rays[on]]
            starts = starts[on] + ways * hits["tfar"][on, None]
            nudge = 4 * _ROUNDING * np.abs(starts).sum(axis=1) + _ROUNDING * gone + 1e-12
            # Through the triangle: a step along a grazing ray might round to no step off it.
            through = unit(hits["Ng"][on] * np.vecdot(hits["Ng"][on], ways)[:, None].astype(float))
            starts = starts + (through * nudge[:, None]).astype(np.float32)
            hits = self._nearest(starts, ways, np.maximum(reach[rays] - gone, 0))
            for key, values in (hits | {"tfar": gone + hits["tfar"]}).items():
                first[key][rays] = values
        return first

    def is_open(self, starts: Floats, ways: Floats, reach: Floats) -> Mask:
        """Whether each ray gets as far as its `reach`. Either side of a triangle stops it."""
        if self._tree and len(starts) and not self._is_clipped.any():
            return np.asarray(self._tree.run(starts, ways, reach.copy(), query="OCCLUDED") < 0)
        return np.asarray(self.first_hits(starts, ways, reach)["geomID"] < 0)

    def in_sight(self, starts: Floats, ends: Floats, part: float = 1.0) -> Mask:
        """Whether nothing stands on this `part` of the way between them."""
        return self.is_open(*rays_between(starts, ends, part))

    def backs(self, hits: Hits, ways: Floats) -> Mask:
        """Whether each ray has met a side that a camera would cull."""
        return self.back_faces(hits, ways) & self.one_sided(hits)

    def back_faces(self, hits: Hits, ways: Floats) -> Mask:
        """Whether each ray has met a triangle from behind, even a double-sided one."""
        signs = [(-1) ** g.batch.clockwise for g in self.geometries]
        facing = np.einsum("ij,ij->i", np.where(hits["geomID"][:, None] < 0, 0, hits["Ng"]), ways)
        return np.asarray(facing * np.array([*signs, 0])[hits["geomID"]] > 0)

    def one_sided(self, hits: Hits) -> Mask:
        each = [not g.material.double_sided for g in self.geometries]
        return np.asarray(np.array([*each, False])[hits["geomID"]])

    def colors(self, hits: Hits, chosen: NDArray[Any]) -> tuple[Floats, Floats]:
        """Of the `chosen` hits: the share of the light that is sent on, and what is given off."""
        albedos, emissions = np.zeros((2, len(chosen), 3), np.float32)
        for geometry, on in self.by_geometry(hits["geomID"][chosen]):
            albedos[on], emissions[on] = geometry.colors(*_on_triangles(hits, chosen[on]))
        return albedos, emissions

    def by_geometry(self, numbers: NDArray[Any]) -> Iterator[tuple[Geometry, NDArray[Any]]]:
        """Each geometry that `numbers` names, and where."""
        order = np.argsort(numbers, kind="stable")
        for on in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
            if len(on) and numbers[on[0]] >= 0:
                yield self.geometries[numbers[on[0]]], on

    def _nearest(self, starts: Floats, ways: Floats, reach: Floats) -> Hits:
        if not (self._tree and len(starts)):
            none, zeros = np.full(len(starts), -1), dict.fromkeys("uv", 0 * reach)
            return {"geomID": none, "primID": none, "tfar": reach, "Ng": 0 * starts, **zeros}
        hits: Hits = self._tree.run(starts, ways, reach.copy(), output=1)
        hits["geomID"][hits["tfar"] >= reach] = -1
        return hits

    def _passing(self, hits: Hits, rays: NDArray[Any], tints: Floats | None) -> NDArray[Any]:
        """The hits from which the rays go on."""
        numbers = hits["geomID"]
        met = np.flatnonzero(self._is_clipped[numbers] if tints is None else numbers >= 0)
        passed = np.ones(len(met), bool)
        for geometry, on in self.by_geometry(numbers[met]):
            if tints is None:
                passed[on] = geometry.is_clipped(*_on_triangles(hits, met[on]))
            else:
                tints[rays[met[on]]] *= geometry.transmittance(*_on_triangles(hits, met[on]))
        return met[passed]


def _on_triangles(hits: Hits, chosen: NDArray[Any]) -> tuple[NDArray[Any], Floats, Floats]:
    return hits["primID"][chosen], hits["u"][chosen], hits["v"][chosen]


def _tree(meshes: Sequence[tuple[Floats, NDArray[np.int32]]]) -> Any:
    try:
        tree = _embree("rtcore_scene").EmbreeScene(robust=True)
    except UnavailableError:
        return Bvh(meshes)
    for mesh in meshes:
        _embree("mesh_construction").TriangleMesh(tree, *mesh)
    return tree


class Tracer:
    """Batches at one moment. Positions are relative to `origin`, which keeps them precise."""

    def __init__(
        self, batches: Sequence[Batch], time: float, origin: Array, leaf_threshold: float
    ) -> None:
        self.origin = origin
        self.geometries = [Geometry(batch, time, origin, leaf_threshold) for batch in batches]
        self._casting = [g for g in self.geometries if g.batch.casts and not g.material.is_glass]

    @cached_property
    def casters(self) -> Group:
        return Group(self._casting)

    @cached_property
    def opaque(self) -> Group:
        """The casters that are not clipped."""
        opaque = [each for each in self._casting if each.cutoff is None]
        return self.casters if opaque == self._casting else Group(opaque)

    @cached_property
    def glass(self) -> Group:
        return Group([g for g in self.geometries if g.material.is_glass and g.batch.casts])

    @cached_property
    def walls(self) -> Group:
        """All that the light may differ on the two sides of: opaque casters, and panes."""
        glass = [each for each in self.glass.geometries if not each.material.has_gaps]
        return Group([*self.opaque.geometries, *glass]) if glass else self.opaque

    @cached_property
    def _clipped(self) -> Group:
        return Group([each for each in self._casting if each.cutoff is not None])

    @cached_property
    def _seen(self) -> Group:
        """A ray that was sent on from a back face would miss a front face in the same place."""
        return Group([each for each in self.geometries if not each.material.is_glass], cull=True)

    def surfaces(self, rays: Array, near: float) -> Surfaces:
        """What a camera at the origin sees along `rays`, from `near` times their length on."""
        starts, ways = (rays * near).astype(np.float32), unit(rays).astype(np.float32)
        normals, corners = np.zeros((len(rays), 3)), np.zeros((len(rays), 3, 3))
        translucent, reach = np.zeros(len(rays), bool), np.full(len(rays), FAR)
        hits = self._seen.first_hits(starts, ways, reach)
        for geometry, on in self._seen.by_geometry(hits["geomID"]):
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
        """Whether each ray gets as far as its `reach`."""
        is_open = self.opaque.is_open(starts, ways, reach)
        if self._clipped.geometries:
            is_open[is_open] = self._clipped.is_open(starts[is_open], ways[is_open], reach[is_open])
        return is_open

    def passed(self, starts: Floats, ways: Floats, reach: Floats) -> Floats:
        """What gets along each ray of red, green and blue: its glass's tint, or 0 if blocked."""
        is_open, passed = self.is_open(starts, ways, reach), np.zeros((len(starts), 3), np.float32)
        passed[is_open] = self.tints(starts[is_open], ways[is_open], reach[is_open])
        return passed

    def tints(self, starts: Floats, ways: Floats, reach: Floats) -> Floats:
        """What each ray's glass passes of red, green and blue."""
        tints = np.ones((len(starts), 3), np.float32)
        self.glass.first_hits(starts, ways, reach, tints)
        return tints
