"""Tells glass, leaves and solids apart, among the materials that ask to be blended or clipped."""

from dataclasses import replace

import numpy as np

from shadows.scene.model import Mesh, Model
from shadows.scene.solids import is_solid
from shadows.scene.transforms import Array, area_vectors, lengths

_SAMPLES = 16384
_CLEAR, _OPAQUE = 0.02, 0.98  # alphas
_TINTED = 0.08, 0.92  # alphas between these would plainly change if they were clipped
_EDGE_TEXELS, _EDGE_RISE = 2, 0.1  # an alpha that changes by more within so far is a soft edge
# Shares of what is seen, for it to be all or nothing: evenly tinted, evenly faint, and partial.
_MOST_TINTED, _MOST_EVEN, _MOST_PARTIAL = 0.002, 0.05, 0.7
_LEAST_OF_A_PANE = 0.9  # the share of its surface that is seen


def with_blending_resolved(model: Model) -> Model:
    """What is all or nothing but for soft edges is clipped, which is truer and cheaper."""
    blended = dict.fromkeys(part.mesh for part in model.parts if part.mesh.material.blended)
    resolved, is_changed = {}, False
    for mesh in blended:
        alphas = _alphas(mesh)
        alpha = alphas[0]
        seen = alpha > _CLEAR
        is_partial = seen & (alpha < _OPAQUE)
        is_even = is_partial & (np.ptp(alphas, axis=0) < _EDGE_RISE)
        is_tinted = is_even & (alpha > _TINTED[0]) & (alpha < _TINTED[1])
        shares = np.sum([is_tinted, is_even, is_partial], axis=1) / max(seen.sum(), 1)
        if (shares <= (_MOST_TINTED, _MOST_EVEN, _MOST_PARTIAL)).all():
            material = replace(mesh.material, blended=False, cutoff=0.5)
            is_changed |= bool(is_partial.any())
        else:
            material = replace(mesh.material, has_gaps=bool(seen.mean() < _LEAST_OF_A_PANE))
        resolved[mesh] = replace(mesh, material=material)
    meshes = {
        mesh: _told_from_leaves(resolved.get(mesh, mesh)) for mesh in {p.mesh for p in model.parts}
    }
    parts = [replace(part, mesh=meshes[part.mesh]) for part in model.parts]
    note = "a blended material has only soft edges, so it is clipped at one half, as leaves are"
    return replace(model, parts=parts, notes=[*model.notes, *[note] * is_changed])


def _told_from_leaves(mesh: Mesh) -> Mesh:
    """Exporters ask for alpha on all sorts of things. Only an open sheet with holes is a leaf."""
    material = mesh.material
    if material.cutoff is None:
        return mesh
    least = material.color[3] * mesh.vertices["color"][:, 3].min(initial=1)
    if least * (material.texture.least_alpha if material.texture else 1) >= max(
        material.cutoff, _OPAQUE
    ):
        return replace(mesh, material=replace(material, cutoff=None))
    if material.translucent and (_alphas(mesh)[0].min() >= material.cutoff or is_solid(mesh)):
        return replace(mesh, material=replace(material, is_solid=True))
    return mesh


def _alphas(mesh: Mesh) -> Array:
    """At points all over its surface, and then a little way off each of them in the texture."""
    random, material, corners = (
        np.random.default_rng(0),
        mesh.material,
        mesh.vertices[mesh.triangles],
    )
    areas = lengths(area_vectors(corners["position"].astype(np.float64))) + 1e-300
    chosen = corners[random.choice(len(areas), _SAMPLES, p=areas / areas.sum())]
    weights = random.dirichlet((1, 1, 1), _SAMPLES)
    alpha: Array = material.color[3] * (chosen["color"][..., 3] * weights).sum(axis=1)
    if not (texture := material.texture):
        return np.array([alpha, alpha])
    size = np.array(texture.pixels.shape[1::-1])
    ways = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])[:, None]
    # A face that takes one colour from a palette has no neighbours there.
    steps = np.minimum(np.ptp(chosen["uv"], axis=1) * size, _EDGE_TEXELS).astype(int)
    texels = np.floor((chosen["uv"] * weights[..., None]).sum(axis=1) * size) + ways * steps
    x, y = np.where(texture.repeat, texels % size, texels.clip(0, size - 1)).astype(int).T
    return np.asarray(alpha * texture.pixels[y, x, 3].T / 255)
