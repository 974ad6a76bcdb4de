"""Tells glass from leaves, among the materials that ask to be blended."""

from dataclasses import replace

import numpy as np

from shadows.scene.model import Mesh
from shadows.scene.transforms import Array, lengths

_SAMPLES = 4096
_CLEAR, _OPAQUE = 0.02, 0.98  # alphas
_EDGE_TEXELS, _EDGE_RISE = 2, 0.1  # an alpha that changes by more within so far is a soft edge
_MOST_EVEN, _MOST_PARTIAL = 0.05, 0.7  # of what is seen, for it to be all or nothing


def with_blending_resolved(mesh: Mesh) -> Mesh:
    """A surface that is nearly all or nothing is clipped instead, which is truer and cheaper."""
    if not mesh.material.blended:
        return mesh
    alpha, *beside = _alphas(mesh)
    seen = alpha > _CLEAR
    is_partial = seen & (alpha < _OPAQUE)
    is_even = is_partial & (np.ptp(beside, axis=0) < _EDGE_RISE)
    if is_even.sum() > _MOST_EVEN * seen.sum() or is_partial.sum() > _MOST_PARTIAL * seen.sum():
        return mesh
    return replace(mesh, material=replace(mesh.material, blended=False, cutoff=0.5))


def _alphas(mesh: Mesh) -> Array:
    """At points all over its surface, and then a little way off each of them in the texture."""
    random, material, corners = (
        np.random.default_rng(0),
        mesh.material,
        mesh.vertices[mesh.triangles],
    )
    a, b, c = corners["position"].astype(np.float64).transpose(1, 0, 2)
    areas = lengths(np.cross(b - a, c - a)) + 1e-300
    chosen = corners[random.choice(len(areas), _SAMPLES, p=areas / areas.sum())]
    weights = random.dirichlet((1, 1, 1), _SAMPLES)
    alpha: Array = material.color[3] * (chosen["color"][..., 3] * weights).sum(axis=1)
    if not (texture := material.texture):
        return np.array([alpha, alpha])
    size = np.array(texture.pixels.shape[1::-1])
    ways = _EDGE_TEXELS * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])[:, None]
    texels = np.floor((chosen["uv"] * weights[..., None]).sum(axis=1) * size) + ways
    x, y = np.where(texture.repeat, texels % size, texels.clip(0, size - 1)).astype(int).T
    return np.asarray(alpha * texture.pixels[y, x, 3].T / 255)
