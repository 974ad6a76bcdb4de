"""Places vertices on the CPU, as scene/mesh.vert does on the GPU."""

import numpy as np

from shadows.scene.instances import Batch
from shadows.scene.transforms import Array


def posed_vertices(batch: Batch, time: float, origin: Array) -> Array:
    """Instances × vertices × 3, morphed, skinned and blown by the wind, relative to `origin`."""
    group, mesh, skin = batch.group, batch.part.mesh, batch.part.skin
    _, local_from_model, pose = group.pose(time)
    vertices, morph = mesh.vertices, batch.part.morph
    if morph:
        vertices = morph.blended(vertices, morph.added_weights(group.clip, time))
    points = np.insert(vertices["position"].astype(np.float64), 3, 1, axis=1)
    if skin and mesh.influences is not None:
        joints = skin.palette(pose)[mesh.influences["joints"].astype(int)]
        points = np.einsum("vi,vijk,vk->vj", mesh.influences["weights"], joints, points)
    records = batch.instances(local_from_model, pose, origin)
    rows = np.stack([records[f"row{n}"] for n in range(3)], axis=2)
    world: Array = points @ rows
    if group.winds.any():
        strength, phase, lift = records["wind"].T[..., None]
        above_foot = world - (points[:, 3:] * rows[:, None, 3])
        above_foot[..., 1] += lift
        leafy = mesh.material.cutoff is not None
        world += strength[..., None] * _wind(above_foot, phase, time, leafy)
    return world


def _wind(above_foot: Array, phase: Array, time: float, leafy: bool) -> Array:
    """The waves of scene/wind.glsl. A test holds the two together."""
    gust = 0.6 * np.sin(0.9 * time - phase) + 0.4 * np.sin(1.73 * time - 2 * phase)
    height = above_foot[..., 1].clip(0, 10)
    push: Array = (gust * 0.002 * height**2)[..., None] * (0.9, 0.0, 0.44)
    if leafy:
        ripple = 2.1 * above_foot[..., (1, 2, 0)] + 1.3 * above_foot[..., (2, 0, 1)]
        flutter = np.sin(np.array((2.9, 3.7, 2.3)) * time + ripple + phase[..., None])
        push += flutter * ((0.75 + 0.25 * gust) * 0.04 * np.minimum(2 * height, 1))[..., None]
    return push
