"""Merges the small, opaque things that stand still. A shadow map needs no materials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shadows.scene.description import Object
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import Batch, Group
from shadows.scene.model import Material, Mesh, Model, Part, Records
from shadows.scene.posing import posed_vertices
from shadows.scene.transforms import Array, triple

_MOST_TRIANGLES = 16_384  # of a batch; a larger one is worth its own call, and its own culling
_MOST_IN_ALL = 1_000_000  # as they are stored twice
_CELL = 64.0  # metres; positions are relative to their cell's centre, which keeps them precise


class Merged(NamedTuple):
    """One batch that casts the shadows of its members. Its vertices are ready to be drawn."""

    batch: Batch
    members: Sequence[Batch]


def merged_casters(batches: Sequence[Batch]) -> Iterator[Merged]:
    cells, room = defaultdict[tuple[float, float, float], list[Batch]](list), _MOST_IN_ALL
    for batch in batches:
        material, places = batch.part.mesh.material, batch.group.places[batch.copies]
        is_plain = material.is_opaque and not (batch.group.moves or batch.part.skin)
        is_small = batch.triangle_count <= min(_MOST_TRIANGLES, room)
        if batch.casts and is_plain and is_small and np.ptp(places, axis=0).max() < _CELL:
            cells[triple(np.round(places[0] / _CELL) * _CELL)].append(batch)
            room -= batch.triangle_count
    for centre, members in cells.items():
        if len(members) > 1:
            yield Merged(_joined(members, np.array(centre)), members)


def _joined(members: Sequence[Batch], centre: Array) -> Batch:
    vertices, triangles, count = list[Records](), [], 0
    for batch in members:
        own = np.tile(drawn_vertices(batch.part.mesh), (len(batch.copies), 1))
        own["position"] = posed_vertices(batch, 0.0, centre)
        own["shape"][..., 1] *= np.sign(np.linalg.det(batch.rest_matrices))[:, None]
        firsts = count + own.shape[1] * np.arange(len(own), dtype=np.uint32)
        triangles.append((batch.part.mesh.triangles + firsts[:, None, None]).reshape(-1, 3))
        vertices.append(own.ravel())
        count += own.size
    model = Model([Part(Mesh(np.concatenate(vertices), np.concatenate(triangles), Material()))])
    return next(Group(model, None, [Object(model="merged", position=triple(centre))]).batches())
