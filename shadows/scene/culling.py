"""Which parts of a scene a view can see."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise, product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shadows.scene import hulls, transforms
from shadows.scene.instances import WIND_REACH, Batch
from shadows.scene.transforms import Array

MOST_SPHERES = 8  # as in uniforms/history.glsl
_RUN_TRIANGLES, _MAX_RUNS = 4096, 128
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def cropped(clip_from_world: Array, low: ArrayLike, high: ArrayLike) -> Array:
    """The matrix of the part of a view between two corners, which are fractions of its sides."""
    matrix, centre = clip_from_world.copy(), np.add(low, high)[:, None] - 1
    matrix[:2] = (matrix[:2] - centre * matrix[3]) / np.subtract(high, low)[:, None]
    return matrix


def triangle_runs(batch: Batch) -> list[int]:
    """Where the runs of a mesh's triangles start and end. Only a large, lone mesh has several."""
    count = len(batch.part.mesh.triangles)
    whole = len(batch.copies) > 1 or batch.part.skin or batch.group.clip
    runs = 1 if whole else min(max(count // _RUN_TRIANGLES, 1), _MAX_RUNS)
    return [count * run // runs for run in range(runs + 1)]


class Culler:
    """A box round each piece of a scene that holds it at every time.

    A batch's pieces are its instances, or the runs of its triangles.
    """

    def __init__(self, batches: Sequence[Batch]) -> None:
        boxes = [piece_boxes(batch) for batch in batches]
        self.spans = [slice(*ends) for ends in pairwise(accumulate(map(len, boxes), initial=0))]
        self._boxes = np.concatenate([np.zeros((0, 7)), *boxes]).T.copy()
        moving = [
            np.broadcast_to(b.group.moving[b.copies], len(o))
            for b, o in zip(batches, boxes, strict=True)
        ]
        self._moving = np.concatenate([np.zeros(0, bool), *moving])

    def any_moves(self, visible: NDArray[np.bool_]) -> bool:
        return bool(visible @ self._moving)

    @cached_property
    def moving_spheres(self) -> Array:
        """Rows of a centre and a radius, which hold all that moves."""
        boxes = self._boxes.T[self._moving]
        groups = [boxes] * bool(len(boxes))
        while len(groups) < MOST_SPHERES and (
            wide := [g for g in groups if np.ptp(g[:, :3], 0).any()]
        ):
            widest = max(wide, key=lambda group: _sphere(group)[3])
            along = widest[:, np.ptp(widest[:, :3], axis=0).argmax()]
            first = along - along.min() <= np.ptp(along) / 2
            groups = [*(g for g in groups if g is not widest), widest[first], widest[~first]]
        return np.array(list(map(_sphere, groups))).reshape(-1, 4)

    def moving_corners(self, clip_from_world: Array) -> Array:
        """The lower left and the upper right of all that moves, as fractions of the view."""
        boxes = self._boxes.T[self.visible([clip_from_world])[0] & self._moving]
        corners = (boxes[:, None, :3] + _CORNERS * boxes[:, None, 4:]).reshape(-1, 3)
        clip = corners @ clip_from_world[:, :3].T + clip_from_world[:, 3]
        if not len(clip) or clip[:, 3].min() <= 0:  # a box reaches behind the eye
            return np.array([(0.0, 0.0), (1.0, 1.0)])
        places = (0.5 + 0.5 * clip[:, :2] / clip[:, 3:]).clip(0, 1)
        return np.array([places.min(axis=0), places.max(axis=0)])

    def visible(self, matrices: ArrayLike) -> NDArray[np.bool_]:
        """For each view's clip_from_world and each piece, whether that may lie in its frustum."""
        planes = transforms.FRUSTUM @ np.asarray(matrices)
        deepest = np.concatenate((planes, np.abs(planes[..., :3])), axis=2) @ self._boxes
        return np.asarray(deepest.min(axis=1) >= 0)


def _sphere(boxes: Array) -> Array:
    centres, halves = boxes[:, :3], boxes[:, 4:]
    centre = ((centres - halves).min(axis=0) + (centres + halves).max(axis=0)) / 2
    return np.append(centre, transforms.lengths(np.abs(centres - centre) + halves).max())


def piece_boxes(batch: Batch) -> Array:
    """Rows of the centre, 1, and the half extent."""
    group, part, pose = batch.group, batch.part, batch.group.rest_pose
    local_from_piece = group.shapes[batch.copies]
    if group.clip:
        corners = [hulls.box(group.model_hull)]
    elif part.skin:
        corners = [hulls.box(part.hull(pose))]
    else:
        local_from_piece = batch.rest_matrices
        positions, triangles = part.mesh.vertices["position"], part.mesh.triangles
        runs = pairwise(triangle_runs(batch))
        corners = [hulls.box(positions[triangles[start:end].ravel()]) for start, end in runs]
    low, high = np.min(corners, axis=1)[..., None], np.max(corners, axis=1)[..., None]
    axes = local_from_piece[:, :3, :3]
    centres = (axes @ (low + high) / 2)[..., 0] + local_from_piece[:, :3, 3]
    halves = (np.abs(axes) @ (high - low) / 2)[..., 0]
    if group.spinning:
        halves[:, ::2] = np.hypot(*(np.abs(centres) + halves)[:, ::2].T)[:, None]
        centres[:, ::2] = 0
    centres += group.places[batch.copies]
    halves += WIND_REACH * group.winds[batch.copies, None]
    return np.column_stack([centres, np.ones(len(centres)), halves])
