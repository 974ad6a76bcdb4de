"""Picks what blocks the sky and bounces light: all that stands still, in few enough triangles."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from shadows.scene.geometry import Mask
from shadows.scene.instances import Batch
from shadows.scene.model import Mesh
from shadows.scene.transforms import Array

MOST_TRIANGLES = 1_000_000
_LEAST_CELLS = 12  # along a welded mesh


def is_moving(batch: Batch) -> Mask:
    """For each instance. What only sways in the wind counts as still."""
    group, part = batch.group, batch.part
    moving = group.spins[batch.copies] != 0
    if clip := group.clip:
        keyed = group.model.rig.with_descendants([n for track in clip.tracks for n in track.nodes])
        is_bent = bool(part.skin or (part.morph and part.morph.node in clip.weights))
        moving |= is_bent or keyed[np.take(part.nodes, batch.nodes)]
    return np.asarray(moving)


def still_batches(batches: Sequence[Batch], most: int = MOST_TRIANGLES) -> list[Batch]:
    """Past `most` triangles, meshes are made coarser; then the smallest things are left out."""
    still = [_only(batch, ~is_moving(batch)) for batch in batches]
    if (share := most / max(sum(batch.triangle_count for batch in still), 1)) < 1:
        coarse = cache(lambda mesh: _welded(mesh, share))
        parts = (replace(b.part, mesh=coarse(b.part.mesh), morph=None) for b in still)
        still = [replace(batch, part=part) for batch, part in zip(still, parts, strict=True)]
        sizes = np.concatenate([_sizes(batch) for batch in still])
        costs = np.concatenate([np.full(len(b.copies), len(b.part.mesh.triangles)) for b in still])
        order, fits = np.argsort(-sizes, kind="stable"), np.zeros(len(sizes), bool)
        fits[order] = costs[order].cumsum() <= 2 * most
        each = np.split(fits, np.cumsum([len(batch.copies) for batch in still])[:-1])
        still = list(map(_only, still, each))
    return [batch for batch in still if batch.triangle_count]


def _only(batch: Batch, chosen: Mask) -> Batch:
    return replace(batch, copies=batch.copies[chosen], nodes=batch.nodes[chosen])


def _sizes(batch: Batch) -> Array:
    extent = np.ptp(batch.part.mesh.vertices["position"], axis=0)
    return np.asarray(np.linalg.norm(batch.rest_matrices[:, :3, :3] @ extent, axis=1))


def _welded(mesh: Mesh, share: float) -> Mesh:
    """Vertex clustering: those in one cell move to the first of them, so no hole opens."""
    positions = mesh.vertices["position"]
    cells = max(math.sqrt(share * len(mesh.triangles) / 6), _LEAST_CELLS)
    places = (positions - positions.min(axis=0)) * (cells / (np.ptp(positions, axis=0).max() or 1))
    keys = places.astype(np.int64) @ (1 << 40, 1 << 20, 1)
    _, firsts, clusters = np.unique(keys, return_index=True, return_inverse=True)
    corners = clusters[mesh.triangles]
    kept = mesh.triangles[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    if not len(kept) or mesh.influences is not None:
        return mesh
    used, triangles = np.unique(kept, return_inverse=True)
    vertices = mesh.vertices[used]
    vertices["position"] = positions[firsts[clusters[used]]]
    return replace(mesh, vertices=vertices, triangles=triangles.reshape(-1, 3).astype(np.uint32))
