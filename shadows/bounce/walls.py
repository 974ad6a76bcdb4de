"""Moves each probe clear of the surfaces, and maps the walls round it.

Lengths here are in the probe's own cell, so a cell that is long and thin counts as a cube.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from shadows.scene.animation import Indices
from shadows.scene.geometry import Floats, Mask
from shadows.scene.tracer import FAR, Group
from shadows.scene.transforms import Array, lengths, unit

_TEXELS = 9  # along a side of the map, as in bounce/probes.glsl
# A probe is inside something if this share of its lines meet a back face at both ends. Behind a
# lone sheet none do, and inside solids that overlap many meet a front.
_BURIED = 0.25
_CLEARANCE, _MOST_DEPTH = 0.2, 0.35  # that it keeps from a surface, and that it is dug out from
_MOVES = 2
_LEAST_ROOM = 0.02  # of all probes; a shut place with fewer is a pocket
_NEIGHBOURS = [
    *permutations([np.s_[1:, :], np.s_[:-1, :]]),
    *permutations([np.s_[:, 1:], np.s_[:, :-1]]),
]


class Walls(NamedTuple):
    """Of each probe.

    A texel of its octahedral map holds 1 / the distance, measured as |x| + |y| + |z|. For a plane
    that is linear across each face of the octahedron, so a coarse map tells just where a wall is.
    """

    maps: Floats
    shifts: Array  # from its node
    is_free: Mask
    sky: Array  # the share of its rays that meet nothing
    inside: Array  # and of those that meet a back face; a double-sided one only with one opposite
    is_shut: Mask  # none of its rays meets the sky or glass


def _octahedron() -> Array:
    """The point of each texel, as frame/packing.glsl unfolds them."""
    v, u = np.meshgrid(*[np.linspace(-1, 1, _TEXELS)] * 2, indexing="ij")
    y = 1 - np.abs(u) - np.abs(v)
    x, z = (np.copysign(np.abs(each) + np.minimum(y, 0), each) for each in (u, v))
    return np.stack([x, y, z], axis=2).reshape(-1, 3)


def _widened(planes: Floats) -> Floats:
    """The maps, with each ray's plane carried on to the texels beside it.

    Or a wall would fade between its last ray and the next, and let light in round its end
    or at the tip of a corner.
    """
    ways = _octahedron().astype(np.float32).reshape(_TEXELS, _TEXELS, 3)
    planes = planes.reshape(-1, *ways.shape)
    maps = np.einsum("pvuk,vuk->pvu", planes, ways)
    for here, beside in _NEIGHBOURS:
        carried = np.einsum("pvuk,vuk->pvu", planes[:, *beside], ways[here])
        maps[:, *here] = np.maximum(maps[:, *here], carried)
    return np.asarray(maps, np.float32)


def find_walls(walls: Group, nodes: Array, sizes: Array) -> Walls:
    """For probes at these nodes, whose cells have these sizes in metres."""
    ways, count = _octahedron(), len(nodes)
    opposites = np.abs(ways[:, None] + ways).sum(axis=2).argmin(axis=1)
    maps, shifts = np.zeros((count, len(ways)), np.float32), np.zeros((count, 3))
    planes = np.zeros((count, len(ways), 3), np.float32)
    is_free, is_shut = np.zeros((2, count), bool)
    is_opaque = np.array([*(not g.material.is_glass for g in walls.geometries), False])
    inside, moved = np.zeros(count), np.arange(count)
    for move in range(_MOVES + 1):
        steps = (sizes[moved, None] * ways).reshape(-1, 3).astype(np.float32)
        starts = (nodes + shifts * sizes)[moved].astype(np.float32).repeat(len(ways), axis=0)
        metres, shape = lengths(steps), (len(moved), len(ways))
        headings = np.asarray(steps / metres[:, None], np.float32)
        hits = walls.first_hits(starts, headings, np.full(len(starts), FAR))
        nearness = (hits["geomID"] >= 0) * metres / np.maximum(hits["tfar"], 1e-3 * metres)
        maps[moved] = nearness.reshape(shape)
        normals = np.where(maps[moved, :, None] > 0, hits["Ng"].reshape(*shape, 3), 0)
        normals = (normals * sizes[moved, None]).astype(np.float32)
        facing = np.einsum("prk,rk->pr", normals, ways.astype(np.float32))
        planes[moved] = normals * (maps[moved] / np.where(facing, facing, 1))[..., None]
        backs = walls.back_faces(hits, steps).reshape(shape)
        culled = backs & walls.one_sided(hits).reshape(shape)
        inside[moved] = (culled | (backs & backs[:, opposites])).mean(axis=1)
        is_free[moved] = (culled & culled[:, opposites]).mean(axis=1) <= _BURIED
        is_shut[moved] = is_opaque[hits["geomID"]].reshape(shape).all(axis=1)
        if move == _MOVES:
            break
        # Away from the nearest surface; or if it is buried, out through that.
        nearest = (maps[moved] / lengths(ways)).argmax(axis=1)
        inverse = maps[moved, nearest]
        near = np.flatnonzero(inverse > lengths(ways[nearest]) / _MOST_DEPTH)
        moved, nearest = moved[near], nearest[near]
        normals = unit(planes[moved, nearest])
        depths = np.vecdot(normals, ways[nearest]) / inverse[near]
        wanted = np.where(is_free[moved], -_CLEARANCE, _CLEARANCE) * np.sign(depths) + depths
        is_due = ~is_free[moved] | (np.abs(depths) < 0.8 * _CLEARANCE)
        moved = moved[is_due]
        shifts[moved] += (wanted[:, None] * normals)[is_due]
    return Walls(_widened(planes), shifts, is_free, (maps == 0).mean(axis=1), inside, is_shut)


def neighbours(nodes: Indices) -> Indices:
    """Nodes × 3 × 3 × 3: the numbers of the nodes round each, or -1. Its own is in the middle."""
    numbers = np.full(nodes.max(axis=0) + 3, -1)
    numbers[*nodes.T + 1] = np.arange(len(nodes))
    return np.asarray(sliding_window_view(numbers, (3, 3, 3))[*nodes.T])


def find_links(walls: Group, points: Floats, around: Indices, is_free: Mask) -> Mask:
    """Which of its `neighbours` each probe sees. A buried one sees itself alone."""
    links = (around >= 0) & is_free[around] & is_free[:, None, None, None]
    links[:, 1, 1, 1] = False
    links[links] = walls.in_sight(points[links.nonzero()[0]], points[around[links]])
    links[:, 1, 1, 1] = True
    return np.asarray(links)


def is_hollow(around: Indices, links: Mask, found: Walls, is_seen: Mask) -> Mask:
    """Which probes are shut inside a double-sided solid, or where solids overlap.

    Alone, such a probe is like one in a room. But from a room, a chain of probes that see each
    other leads to the sky or to a window. The camera may be in such a place, so one that holds a
    probe that `is_seen` is spared.
    """
    graph = scipy.sparse.coo_array((links[links], (links.nonzero()[0], around[links])))
    _, rooms = scipy.sparse.csgraph.connected_components(graph, directed=False)
    is_shut = np.bincount(rooms, ~found.is_shut) == 0
    is_inside = np.bincount(rooms, found.inside - _BURIED) > 0
    is_pocket = np.bincount(rooms) <= _LEAST_ROOM * len(around)
    is_spared = np.bincount(rooms, is_seen) > 0
    return np.asarray((is_shut & (is_pocket | is_inside) & ~is_spared)[rooms])
