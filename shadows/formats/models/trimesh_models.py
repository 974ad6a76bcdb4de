"""trimesh's objects in a script, as models."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shadows.formats.models.gltf import read_gltf
from shadows.scene.model import Model, Part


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
