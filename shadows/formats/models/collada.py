"""COLLADA as a model, from what pycollada makes of the file. Skins and morphs stand at rest."""

import io
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from shadows.formats.models.images import UnreadableImageError, read_image, with_alpha
from shadows.formats.models.polygons import (
    PLAIN,
    Placed,
    Polygons,
    as_model,
    blinn_roughness,
    gathered,
)
from shadows.scene import transforms
from shadows.scene.model import LUMINANCE, Material, Model, Pixels, Texture

_TO_Y_UP = {"X_UP": (transforms.Z, 90), "Y_UP": (transforms.Z, 0), "Z_UP": (transforms.X, -90)}


def read_collada(data: bytes, path: Path) -> Model:
    """In metres, with +Y up."""
    import collada  # slow to import

    file = collada.Collada(io.BytesIO(data), ignore=[collada.DaeError])
    reader = _Reader(path.parent)
    reader.notes |= dict.fromkeys(f"a part is left out: {error.msg}" for error in file.errors[:3])
    if file.animations:
        reader.notes["it stands at rest: only a glTF's animations are played"] = None
    asset, scene = file.assetInfo, file.scene or next(iter(file.scenes), None)
    upright = transforms.rotation(*_TO_Y_UP[asset.upaxis]) @ transforms.scaling(
        asset.unitmeter or 1
    )
    roots = [(upright, reader.placed(node)) for node in (scene.nodes if scene else ())]
    return as_model(gathered(roots), list(reader.notes))


class _Reader:
    """Makes each node, mesh and material once, however often the file shows it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.notes = folder, dict[str, None]()
        self.placed, self._mesh = cache(self._read_node), cache(self._read_mesh)
        self._material, self._image = cache(self._read_material), cache(self._read_image)

    def _read_node(self, node: Any) -> Placed:
        if hasattr(node, "children"):
            return gathered((node.matrix, self.placed(child)) for child in node.children)
        source = getattr(node, "controller", node)
        if not (shape := getattr(source, "source_geometry", getattr(source, "geometry", None))):
            return {}  # a light or a camera
        effects = {each.symbol: each.target.effect for each in node.materials}
        meshes = (self._mesh(each, effects.get(each.material)) for each in shape.primitives)
        bind_shape = getattr(source, "bind_shape_matrix", np.eye(4))
        return dict.fromkeys(filter(None, meshes), bind_shape[None])

    def _read_mesh(self, primitive: Any, effect: Any) -> Polygons | None:
        if primitive.vertex is None or not len(primitive):
            return None
        if type(primitive).__name__ == "LineSet":
            self.notes["its lines are not drawn"] = None
            return None
        corners = primitive.index.reshape(-1, primitive.nindices)

        def column(semantic: str) -> Any:
            sources = primitive.sources.get(semantic)
            return sources[0][4].data[corners[:, sources[0][0]]] if sources else None

        return Polygons(
            positions=column("VERTEX").astype(np.float64),
            corners=np.arange(len(corners)),
            sides=np.array(getattr(primitive, "vcounts", [3] * len(primitive)), np.intp),
            material=self._material(effect) if effect else PLAIN,
            normals=column("NORMAL"),
            uv=column("TEXCOORD"),
            vertex_colors=column("COLOR"),
        )

    def _read_material(self, effect: Any) -> Material:
        colors, glow = self._map(effect.diffuse), self._map(effect.emission)
        alpha, mask = self._opacity(effect)
        if mask is not None:
            colors = with_alpha(np.full_like(mask, 255) if colors is None else colors, mask, 3)
        is_bump = effect.xmlnode.find(".//{*}extra//{*}bump") is not None
        bumps = self._map(effect.bumpmap) if is_bump else None
        blended = alpha < 1 or mask is not None
        return Material(
            color=(*_color(effect.diffuse, 0.6 if colors is None else 1.0)[:3], alpha),
            texture=None if colors is None else Texture(colors),
            blended=blended,
            cutoff=0.5
            if not blended and colors is not None and colors[..., 3].min() < 255
            else None,
            double_sided=True,
            roughness=blinn_roughness(effect.shininess if type(effect.shininess) is float else 0),
            emission=_color(effect.emission, float(glow is not None))[:3],
            emission_map=None if glow is None else Texture(glow),
            normal_map=None if bumps is None else Texture(bumps, srgb=False),
        )

    def _opacity(self, effect: Any) -> tuple[float, Pixels | None]:
        """A factor, and an image whose alpha multiplies it."""
        element = effect.xmlnode.find(".//{*}transparent")
        channel, opaque_at = ("A_ONE" if element is None else element.get("opaque", "A_ONE")).split(
            "_"
        )
        is_given = effect.xmlnode.find(".//{*}transparency") is not None
        factor = effect.transparency if is_given and type(effect.transparency) is float else 1.0

        def opacity(colors: Any) -> Any:
            share = factor * (colors[..., 3] if channel == "A" else colors[..., :3] @ LUMINANCE)
            return np.clip(share if opaque_at == "ONE" else 1 - share, 0, 1)

        if (image := self._map(effect.transparent)) is not None:
            return 1.0, np.dstack([image[..., :3], (255 * opacity(image / 255)).round()]).astype(
                "u1"
            )
        if hasattr(effect.transparent, "sampler"):  # its image is missing
            return 1.0, None
        if alpha := float(opacity(np.array(_color(effect.transparent, 1.0)))):
            return alpha, None
        # Some exporters mean the reverse by these numbers.
        self.notes[f"the effect {effect.id} would hide it, so it is taken as opaque"] = None
        return 1.0, None

    def _map(self, value: Any) -> Pixels | None:
        return self._image(value.sampler.surface.image.path) if hasattr(value, "sampler") else None

    def _read_image(self, name: str) -> Pixels | None:
        try:
            return read_image(self._folder, unquote(name))
        except UnreadableImageError as error:
            self.notes[f"its texture {error}, and is left out"] = None
            return None


def _color(value: Any, otherwise: float) -> tuple[float, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (otherwise,) * 4
