"""PLY and STL, parsed by trimesh."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from shadows.files import decode
from shadows.scene.formats.images import read_image
from shadows.scene.formats.polygons import PLAIN, Polygons, as_model
from shadows.scene.model import Material, Model, Texture


def read_stl(data: bytes, path: Path) -> Model:
    return as_model(_parse("stl", data, PLAIN))


def read_ply(data: bytes, path: Path) -> Model:
    header = data[: data.find(b"end_header")]
    material = PLAIN
    if named := re.search(rb"(?i)TextureFile +(.+)", header):
        pixels = read_image(path.parent, decode(named[1], path).strip())
        material = Material(texture=Texture(pixels), double_sided=True)
    meshes = _parse("ply", data, material, skip_materials=material is PLAIN)
    faces = re.search(rb"element face +(\d+)", header)
    if faces and sum(len(mesh.sides) for mesh in meshes) < int(faces[1]):
        raise ValueError("it is cut off: it holds fewer faces than its header says")
    return as_model(meshes)


def _parse(kind: str, data: bytes, material: Material, **options: Any) -> list[Polygons]:
    from trimesh.exchange.load import mesh_loaders  # slow to import, and glTF does without

    loaders: Any = mesh_loaders
    parsed = loaders[kind](io.BytesIO(data), **options)
    meshes = parsed["geometry"].values() if "geometry" in parsed else [parsed]
    return [_polygons(mesh, material) for mesh in meshes if mesh.get("faces") is not None]


def _polygons(mesh: dict[str, Any], material: Material) -> Polygons:
    faces = mesh["faces"]
    alike = isinstance(faces, np.ndarray) and faces.ndim == 2
    return Polygons(
        positions=np.asarray(mesh["vertices"], dtype=np.float64),
        corners=faces.ravel() if alike else np.concatenate(faces),
        sides=np.full(len(faces), faces.shape[1]) if alike else np.array(list(map(len, faces))),
        material=material,
        normals=mesh.get("vertex_normals"),
        uv=getattr(mesh.get("visual"), "uv", None),
        vertex_colors=mesh.get("vertex_colors"),
        face_colors=mesh.get("face_colors"),
    )
