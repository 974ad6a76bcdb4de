"""An OBJ as one mesh for each of its materials."""

from pathlib import Path

import numpy as np

from shadows.files import decode, locate
from shadows.scene.animation import Indices
from shadows.scene.formats.mtl import Look, read_mtl
from shadows.scene.formats.obj_text import ObjText
from shadows.scene.formats.polygons import Polygons, as_model
from shadows.scene.model import Model


def read_obj(data: bytes, path: Path) -> Model:
    obj = ObjText(decode(data, path))
    looks: dict[str, Look] = {}
    notes = []
    for name in obj.libraries:
        if (library := locate(path.parent, name.strip('"'))).is_file():
            looks |= read_mtl(library, set(obj.material_names))
        else:
            notes.append(f"{library.name} is missing, so its materials are plain grey")
    names, numbers = np.unique(obj.material_names, return_inverse=True)
    materials = numbers[obj.materials]
    sides = _grouped(obj.sides, materials)
    corners = _grouped(obj.corners, materials.repeat(obj.sides))
    meshes = [_polygons(obj, corners[n], sides[n], looks.get(str(names[n]), Look())) for n in sides]
    return as_model(meshes, notes)


def _grouped(rows: Indices, keys: Indices) -> dict[int, Indices]:
    counts = np.bincount(keys)
    groups = np.split(rows[np.argsort(keys, kind="stable")], counts.cumsum())
    return {key: group for key, group in enumerate(groups) if len(group)}


def _polygons(obj: ObjText, corners: Indices, sides: Indices, look: Look) -> Polygons:
    vertices, indices = _welded(corners)
    points = obj.points[vertices[:, 0]]
    colored = np.isfinite(points[:, 5]).any()  # a common extension: v x y z r g b
    return Polygons(
        positions=points[:, :3],
        corners=indices,
        sides=sides,
        material=look.material,
        normals=obj.normals[vertices[:, 2]],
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
