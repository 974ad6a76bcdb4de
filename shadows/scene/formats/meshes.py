"""OBJ with MTL, PLY and STL, parsed by trimesh."""

import io
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shadows.files import decode, locate, read_bytes
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.animation import Rig
from shadows.scene.formats.images import decode_image
from shadows.scene.model import (
    Material,
    Mesh,
    Model,
    Part,
    Pixels,
    Texture,
    check_triangle_count,
    linear,
    make_vertices,
)

# These formats do not say which side of a face is outside, so both are drawn.
_PLAIN = Material(color=(0.6, 0.6, 0.6, 1.0), double_sided=True)
_WHITE = Material(double_sided=True)
# An option of an MTL texture line, such as `-s 2 2 1` or `-clamp on`.
_OPTION = re.compile(
    r"-(imfchan|type)\s+\w+\s+|-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\de]*)(?=\s))+)\s+"
)


def _parse(kind: str, file: io.BytesIO | io.StringIO, **options: Any) -> list[dict[str, Any]]:
    """trimesh's arrays for each mesh of the file."""
    from trimesh.exchange.load import mesh_loaders  # slow to import, and glTF does without

    loaders: Any = mesh_loaders
    parsed = loaders[kind](file, **options)
    meshes = parsed["geometry"].values() if "geometry" in parsed else [parsed]
    return [mesh for mesh in meshes if mesh.get("faces") is not None and len(mesh["faces"])]


def read_stl(data: bytes, path: Path) -> Model:
    return _model([(mesh, _PLAIN) for mesh in _parse("stl", io.BytesIO(data))])


def read_ply(data: bytes, path: Path) -> Model:
    header = data[: data.find(b"end_header")]
    material = _PLAIN
    if named := re.search(rb"(?i)TextureFile +(.+)", header):
        pixels = _image(path, decode(named[1], path).strip())
        material = Material(texture=Texture(pixels), double_sided=True)
    meshes = _parse("ply", io.BytesIO(data), skip_materials=material is _PLAIN)
    faces = re.search(rb"element face +(\d+)", header)
    if faces and sum(len(mesh["faces"]) for mesh in meshes) < int(faces[1]):
        raise ValueError("it is cut off: it holds fewer faces than its header says")
    return _model([(mesh, material) for mesh in meshes])


def read_obj(data: bytes, path: Path) -> Model:
    text = decode(data, path)
    libraries = [
        locate(path.parent, name.strip()) for name in re.findall(r"\nmtllib(.+)", "\n" + text)
    ]
    notes = [
        f"{file.name} is missing, so its materials are plain grey"
        for file in libraries
        if not file.is_file()
    ]
    libraries = [file for file in libraries if file.is_file()]
    library = "\n".join(decode(read_bytes(file, MAX_MODEL_BYTES), file) for file in libraries)
    # Under another name trimesh hands map_Kd over as text, and not as an image or silently nothing.
    library = re.sub(r"(?im)^\s*map_kd\b", "map_color", library)
    meshes = _parse("obj", io.StringIO(text), resolver=defaultdict(lambda: library))
    beside = libraries[0] if libraries else path
    return _model([(mesh, _mtl_material(mesh, beside)) for mesh in meshes], notes)


def _mtl_material(mesh: dict[str, Any], library: Path) -> Material:
    """Also moves the mesh's texture coordinates as the texture's -s and -o options say."""
    visual = mesh.get("visual")
    if visual is None or not (keys := visual.material.kwargs):
        return _PLAIN
    pixels = None
    for key in ("map_color", "map_d"):
        if key in keys and visual.uv is not None:
            line = " ".join(keys[key])
            options = {}
            while option := _OPTION.match(line):
                options[option[2]], line = (option[3] or "").split(), line[option.end() :]
            image = _image(library, line.strip('"'))
            if pixels is None:
                scale = np.array([*options.get("s", []), 1, 1][:2], dtype=float)
                offset = np.array([*options.get("o", []), 0, 0][:2], dtype=float)
                visual.uv = visual.uv * scale + offset
            pixels = image if key == "map_color" else _masked(pixels, image)
    color = np.broadcast_to(keys.get("kd", 1.0 if "map_color" in keys else 0.6), 3)
    clipped = "map_d" in keys or (pixels is not None and pixels[..., 3].min() < 255)
    return Material(
        color=(*color.tolist(), 1.0),
        texture=None if pixels is None else Texture(pixels),
        cutoff=0.5 if clipped else None,
        double_sided=True,
    )


def _image(beside: Path, name: str) -> Pixels:
    """Exporters write the paths of their own machine, so the bare file name is tried too."""
    path = locate(beside.parent, name)
    if not path.is_file():
        path = locate(beside.parent, path.name)
    return decode_image(read_bytes(path, MAX_MODEL_BYTES), path.name)


def _masked(colors: Pixels | None, mask: Pixels) -> Pixels:
    """The colours, with the mask's alpha as theirs, or its grey if it has no alpha."""
    alpha = mask[..., 3] if mask[..., 3].min() < 255 else mask[..., 0]
    if colors is None:
        colors = np.full_like(mask, 255)
    size = max(colors.shape[1], mask.shape[1]), max(colors.shape[0], mask.shape[0])
    image = Image.fromarray(colors[..., :3]).resize(size)
    image.putalpha(Image.fromarray(alpha).resize(size, Image.Resampling.BILINEAR))
    return np.array(image)


def _model(meshes: list[tuple[dict[str, Any], Material]], notes: list[str] | None = None) -> Model:
    """One node for each mesh. It holds the mesh's centre, which float32 vertices might lose."""
    check_triangle_count(sum(len(mesh["faces"]) for mesh, _ in meshes))
    rig = Rig([-1] * len(meshes))
    parts = []
    for node, (mesh, material) in enumerate(meshes):
        positions = np.asarray(mesh["vertices"], dtype=np.float64)
        centre = rig.rest["translation"][node] = np.round(np.nan_to_num(positions[0]), -2)
        parts.append(Part(_mesh(mesh, positions - centre, material), (node,)))
    return Model(parts, rig, notes=notes or ())


def _mesh(mesh: dict[str, Any], positions: Any, material: Material) -> Mesh:
    faces = mesh["faces"]
    uv = getattr(mesh.get("visual"), "uv", None)
    vertices = make_vertices(
        positions,
        normal=mesh.get("vertex_normals"),
        uv=None if uv is None else uv[:, :2] * (1, -1) + (0, 1),
        color=_colors(mesh.get("vertex_colors")),
    )
    if isinstance(faces, np.ndarray) and faces.ndim == 2:
        corners = range(1, faces.shape[1] - 1)
        triangles = np.concatenate([faces[:, (0, i, i + 1)] for i in corners])
        owners = np.tile(np.arange(len(faces)), len(corners))
    else:  # polygons with differing numbers of corners
        fans = [
            (f[0], f[i], f[i + 1], n) for n, f in enumerate(faces) for i in range(1, len(f) - 1)
        ]
        triangles, owners = np.array(fans)[:, :3], np.array(fans)[:, 3]
    face_colors = _colors(mesh.get("face_colors"))
    if face_colors is not None:
        vertices = vertices[triangles.ravel()]
        vertices["color"][:, :3] = face_colors[owners].repeat(3, axis=0)
        triangles = np.arange(len(vertices)).reshape(-1, 3)
    if material is _PLAIN and (face_colors is not None or mesh.get("vertex_colors") is not None):
        material = _WHITE
    return Mesh(vertices, triangles.astype(np.uint32), material)


def _colors(srgb: Any) -> Any:
    """Linear colours from bytes, or from floats in 0 to 1."""
    if srgb is None:
        return None
    values = np.asarray(srgb)[:, :3]
    return linear(values / 255 if values.dtype.kind in "iu" or values.max() > 1 else values)
