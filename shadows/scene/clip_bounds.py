"""How far a clip can carry a point away from where a few poses show it.

Poses alone prove nothing: a jump or a fast rotor falls between them. So the clip is cut into
slices, and the keys give a bound on how far each node strays from the pose in a slice's middle.
"""

from typing import NamedTuple

import numpy as np

from shadows.scene.animation import Clip, Rig
from shadows.scene.transforms import Array

_FIRST_SLICES, _MOST_SLICES = 8, 128


class Slices(NamedTuple):
    """The times to pose a clip at, and for each node how far its points may be from such a pose."""

    times: Array
    slack: Array


def slices(rig: Rig, clip: Clip, radii: Array, tolerance: float) -> Slices:
    """`radii` say how far each node's points lie from its origin, and are NaN if it has none.

    The slices that stray most are cut in two, until the slack is within the tolerance or there are
    too many. Either way the bound holds.
    """
    steps = [track.times for track in clip.tracks if track.interpolation == "STEP"]
    starts = np.linspace(0, clip.duration, _FIRST_SLICES + 1)  # the last is the end alone
    while True:
        ends = np.append(starts[1:], starts[-1])
        by_radius, fixed = _strays(rig, clip, starts, ends)
        strays = np.nan_to_num(by_radius * radii + fixed)
        worst = strays.max(axis=1)
        wide = np.flatnonzero(worst > max(tolerance, worst.max() / 4))
        wide = wide[np.argsort(-worst[wide])][: _MOST_SLICES - len(starts)]
        cuts = [_cut(starts[n], ends[n], np.concatenate([[], *steps])) for n in wide]
        if not np.setdiff1d(cuts, starts).size:
            return Slices((starts + ends) / 2, strays.max(axis=0))
        starts = np.union1d(starts, cuts)


def _cut(start: float, end: float, steps: Array) -> float:
    """The middle; or a step, since no slice that holds one can be narrow enough."""
    middle, inside = (start + end) / 2, steps[(steps > start) & (steps < end)]
    return float(inside[np.abs(inside - middle).argmin()]) if len(inside) else middle


def _strays(rig: Rig, clip: Clip, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Slices × nodes of `a` and of `b`: a point at radius r strays by at most a × r + b."""
    moved = {path: np.zeros((len(starts), len(rig.parents))) for path in rig.rest}
    offset = np.linalg.norm(rig.rest["translation"], axis=1)  # both at their largest
    stretch = np.abs(rig.rest["scale"]).max(axis=1)
    for track in clip.tracks:
        middle = track.travelled((starts + ends) / 2)
        before, after = middle - track.travelled(starts), track.travelled(ends, "left") - middle
        points = track.control_points
        # However far it travels, it stays in its keys' box. No turn moves a point by over 2r.
        most = 2 if track.path == "rotation" else np.linalg.norm(np.ptp(points, (0, 1)), axis=-1)
        moved[track.path][:, track.nodes] = np.minimum(np.maximum(before, after), most)
        if track.path == "translation":
            offset[track.nodes] = np.linalg.norm(points, axis=-1).max(axis=(0, 1))
        elif track.path == "scale":
            stretch[track.nodes] = np.abs(points).max(axis=(0, 1, 3))

    # In the parent's space, which a node's fixed matrix leads to.
    fixed = np.linalg.norm(rig.matrices[:, :3, :3], 2, axis=(1, 2))
    a, b = fixed * (moved["rotation"] * stretch + moved["scale"]), fixed * moved["translation"]
    offset, stretch = (
        fixed * offset + np.linalg.norm(rig.matrices[:, :3, 3], axis=1),
        fixed * stretch,
    )
    # In the model's: a node strays with its parent, and by itself as far as the parent magnifies.
    for nodes in rig.generations[1:]:
        above = rig.parents[nodes]
        b[:, nodes] = a[:, above] * offset[nodes] + b[:, above] + stretch[above] * b[:, nodes]
        own = a[:, above] * stretch[nodes] + stretch[above] * a[:, nodes]
        stretch[nodes] *= stretch[above]
        a[:, nodes] = np.minimum(own, 2 * stretch[nodes])
    return a, b
