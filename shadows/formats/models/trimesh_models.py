"""Models by way of trimesh: its objects in a script, and the formats that have no reader here."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote

from PIL import Image

from shadows.formats.models.gltf import read_gltf
from shadows.formats.models.images import UnreadableImageError, read_image
from shadows.scene import transforms
from shadows.scene.model import Model, Part

_Z_UP = re.compile(rb"<up_axis>\s*Z_UP")  # trimesh does not read COLLADA's


class _Textures:
    """Finds a model's images for trimesh, and notes those that are missing."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.notes = folder, list[str]()

    def get(self, name: str) -> bytes:
        try:
            image = Image.fromarray(read_image(self.folder, unquote(name)))
        except UnreadableImageError as error:
            self.notes.append(f"it is drawn without a texture: {error}")
            image = Image.new("RGB", (1, 1), "white")
        image.save(file := io.BytesIO(), "png", compress_level=0)
        return file.getvalue()


def read_with_trimesh(data: bytes, path: Path) -> Model:
    """In metres and with +Y up, as far as the file says."""
    import trimesh  # slow to import

    kind, textures = path.suffix.lower()[1:], _Textures(path.parent)
    scene = trimesh.load_scene(io.BytesIO(data), kind, cast(Any, textures))
    if scene.is_empty:
        raise ValueError("it has no triangles")
    if scene.units:
        scene.apply_scale(trimesh.units.unit_conversion(scene.units, "meters"))
    if kind == "3mf" or _Z_UP.search(data):
        scene.apply_transform(transforms.rotation(transforms.X, -90))
    return replace(from_trimesh(scene, path), notes=textures.notes)


def from_trimesh(mesh_or_scene: Any, path: Path) -> Model:
    model = read_gltf(
        mesh_or_scene.export(file_type="glb", tree_postprocessor=_without_metals), path
    )
    return replace(model, parts=list(map(_double_sided, model.parts)))


def _without_metals(document: dict[str, Any]) -> None:
    """Unless they are asked for: glTF takes a material that does not say for one."""
    for material in document.get("materials", ()):
        material.setdefault("pbrMetallicRoughness", {}).setdefault("metallicFactor", 0)


def _double_sided(part: Part) -> Part:
    """Such triangles are seldom wound with care."""
    material = part.mesh.material
    if material.cutoff is not None:
        return part
    return replace(part, mesh=replace(part.mesh, material=replace(material, double_sided=True)))
