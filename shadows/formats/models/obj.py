"""An OBJ as one mesh for each of its materials."""

import re
from pathlib import Path

import numpy as np

from shadows.formats.models.mtl import Look, read_mtl
from shadows.formats.models.names import find_beside, legible, uncommented
from shadows.formats.models.obj_text import ObjText
from shadows.formats.models.polygons import Polygons, as_model
from shadows.scene.animation import Indices
from shadows.scene.model import Model

_LIBRARY = re.compile(r'[^\s"].*?\.mtl\b', re.IGNORECASE)


def read_obj(data: bytes, path: Path) -> Model:
    obj = ObjText(data)
    looks, notes = _looks(obj, path)
    names, numbers = np.unique(obj.material_names, return_inverse=True)
    materials = numbers[obj.materials]
    sides = _grouped(obj.sides, materials)
    corners = _grouped(obj.corners, materials.repeat(obj.sides))
    meshes = [_polygons(obj, corners[n], sides[n], looks.get(str(names[n]), Look())) for n in sides]
    return as_model(meshes, list(dict.fromkeys([*obj.notes, *notes])))


def _looks(obj: ObjText, path: Path) -> tuple[dict[str, Look], list[str]]:
    """The materials that the faces use, and notes on what is missing."""
    wanted = {obj.material_names[number] for number in np.unique(obj.materials)} - {""}
    looks: dict[str, Look] = {}
    notes = []
    for line in dict.fromkeys(obj.libraries):
        # A name may have spaces, and a line may have several names.
        several = _LIBRARY.findall(uncommented(line)) or uncommented(line).split()
        for name in [line] if find_beside(path.parent, line) else several:
            if library := find_beside(path.parent, name):
                looks |= read_mtl(library, wanted)
            else:
                notes.append(f"{legible(name)} is missing, so its materials are plain grey")
    if not notes and (unknown := sorted(wanted - looks.keys())):
        listed = ", ".join(map(legible, unknown[:5])) + ", …" * (len(unknown) > 5)
        notes.append(f"no library has the material {listed}, which is plain grey")
    return looks, notes + [note for look in looks.values() for note in look.notes]


def _grouped(rows: Indices, keys: Indices) -> dict[int, Indices]:
    counts = np.bincount(keys)
    groups = np.split(rows[np.argsort(keys, kind="stable")], counts.cumsum())
    return {key: group for key, group in enumerate(groups) if len(group)}


def _polygons(obj: ObjText, corners: Indices, sides: Indices, look: Look) -> Polygons:
    vertices, indices = _welded(corners)
    points, normals = obj.points[vertices[:, 0]], obj.normals[vertices[:, 2]]
    colored = np.isfinite(points[:, 5]).any()  # a common extension: v x y z r g b
    return Polygons(
        positions=points[:, :3],
        corners=indices,
        sides=sides,
        material=look.material,
        normals=np.where(np.isfinite(normals).all(axis=1, keepdims=True), normals, 0),
        uv=np.nan_to_num(obj.uv[vertices[:, 1]]) * look.scale + look.offset,
        vertex_colors=np.nan_to_num(points[:, 3:], nan=1) if colored else None,
    )


def _welded(corners: Indices) -> tuple[Indices, Indices]:
    """The vertices, and which of them each corner is.

    Most corners at a point are alike and share a vertex. Each of the others gets its own.
    """
    point = corners[:, 0] - corners[:, 0].min()
    usual = np.zeros((point.max() + 1, 3), corners.dtype)
    usual[point] = corners
    used = usual[:, 0] > 0
    which = (used.cumsum() - 1)[point]
    unusual = (usual[point, 1:] != corners[:, 1:]).any(axis=1)
    which[unusual] = used.sum() + np.arange(unusual.sum())
    return np.concatenate([usual[used], corners[unusual]]), which
