"""3MF as a model: its build's items, their components, and their colours and textures."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from lxml import etree

from shadows.formats.models.images import UnreadableImageError, decode_image
from shadows.formats.models.polygons import Placed, Polygons, as_model, gathered
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene import transforms
from shadows.scene.model import Material, Model, Texture
from shadows.scene.transforms import Array

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 1e-2, "inch": 0.0254, "foot": 0.3048}
_LINKS = "_rels/.rels"
_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"

Element = Any  # lxml's


def read_3mf(data: bytes, path: Path) -> Model:
    """In metres, with +Y up."""
    package = _Package(data)
    part = package.main_part()
    root = package.xml(part)
    metres = _METRES.get(root.get("unit", "millimeter"), 1.0)
    upright = transforms.rotation(transforms.X, -90) @ transforms.scaling(metres)
    items = package.placed(part, root.iterfind("{*}build/{*}item"))
    return as_model(gathered([(upright, items)]), list(package.notes))


class _Package:
    """The zip archive. Its model parts refer to each other's objects."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._members = {each.filename.lower(): each for each in self._archive.infolist()}
        if sum(each.file_size for each in self._members.values()) > MAX_MODEL_BYTES:
            raise ValueError(f"unpacked, it is past the limit of {MAX_MODEL_BYTES >> 20} MiB")
        self.notes: dict[str, None] = {}
        self.xml, self._resources = cache(self._parse), cache(self._list_resources)
        self._object, self._texture = cache(self._read_object), cache(self._read_texture)

    def main_part(self) -> str:
        links = self.xml(_LINKS) if _LINKS in self._members else ()
        named = (link.get("Target") for link in links if link.get("Type").endswith("/3dmodel"))
        return str(next(named, "3D/3dmodel.model"))

    def placed(self, part: str, uses: Iterator[Element]) -> Placed:
        """What these items or components show."""
        return gathered(
            (_matrix(use), self._object(use.get(_PATH, part), use.get("objectid"))) for use in uses
        )

    def _read(self, name: str) -> bytes:
        if not (member := self._members.get(unquote(name).lstrip("/").lower())):
            raise ValueError(f"its part {name} is missing")
        return self._archive.read(member)

    def _parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True)
        return etree.fromstring(self._read(name), parser)

    def _list_resources(self, part: str) -> dict[str, Element]:
        return {each.get("id"): each for each in self.xml(part).iterfind("{*}resources/*")}

    def _read_object(self, part: str, number: str) -> Placed:
        if (source := self._resources(part).get(number)) is None:
            raise ValueError(f"it shows the object {number}, which it does not hold")
        if source.find("{*}mesh") is None:
            return self.placed(part, source.iterfind("{*}components/{*}component"))
        vertices = source.iterfind("{*}mesh/{*}vertices/{*}vertex")
        positions = np.array([(v.get("x"), v.get("y"), v.get("z")) for v in vertices], float)
        # A triangle takes its look from a group of properties: its own, or else its object's.
        groups: dict[str | None, list[tuple[str, ...]]] = {}
        group, usual = source.get("pid"), source.get("pindex", "0")
        for triangle in source.iterfind("{*}mesh/{*}triangles/{*}triangle"):
            get, first = triangle.get, triangle.get("p1", usual)
            row = get("v1"), get("v2"), get("v3"), first, get("p2", first), get("p3", first)
            groups.setdefault(get("pid", group), []).append(row)
        meshes = (self._mesh(part, positions, np.array(r, np.intp), g) for g, r in groups.items())
        return dict.fromkeys(meshes, np.eye(4)[None])

    def _mesh(self, part: str, positions: Array, rows: Any, group: str | None) -> Polygons:
        mesh = Polygons(positions, rows[:, :3].ravel(), np.full(len(rows), 3))
        if group is None:
            return mesh
        entries, chosen = self._resources(part).get(group, ()), rows[:, 3:].ravel()
        written = [each.get("displaycolor") or each.get("color") for each in entries]
        if written and all(written):
            colors = np.array([list(bytes.fromhex(f"{each[1:]:F<8}")) for each in written])
            return replace(mesh.unwelded(), vertex_colors=colors[chosen])
        if not (written and entries.get("texid")):
            self.notes["its mixed and layered materials are plain grey"] = None
        elif material := self._texture(part, entries.get("texid")):
            uv = np.array([(each.get("u"), each.get("v")) for each in entries], float)
            return replace(mesh.unwelded(), uv=uv[chosen], material=material)
        return mesh

    def _read_texture(self, part: str, number: str) -> Material | None:
        name = self._resources(part)[number].get("path")
        try:
            return Material(
                texture=Texture(decode_image(self._read(name), name)), double_sided=True
            )
        except UnreadableImageError as error:
            self.notes[f"its texture {error}, and is left out"] = None
            return None


def _matrix(use: Element) -> Array:
    matrix = np.eye(4)
    if written := use.get("transform"):
        matrix[:3] = np.array(written.split(), float).reshape(4, 3).T
    return matrix
