"""A scene's meshes, textures and baked clips, as data for the page's player."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows.formats.capture import encode
from shadows.scene.animation import Clip
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import INSTANCE, Batch, Group
from shadows.scene.materials import batch_defines, material_uniforms, sampled_pixels
from shadows.scene.model import INFLUENCE, VERTEX, Material, Pixels, Texture
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array

Span = tuple[int, int]  # where some bytes start, and how many they are

_POSES_PER_SECOND, _MOST_POSES = 48, 1200
_WEBP_SIDE = 16383


class Store:
    """The bytes of all of a page's scenes. What they share is stored once."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._spans: dict[Hashable, Span] = {}

    def add(self, data: bytes) -> Span:
        if data not in self._spans:
            self._spans[data] = len(self.data), len(data)
            self.data += data + bytes(-len(data) % 4)
        return self._spans[data]

    def floats(self, array: NDArray[Any]) -> Span:
        return self.add(array.astype("<f4").tobytes())

    def matrices(self, array: Array) -> Span:
        return self.floats(array.swapaxes(-1, -2))

    def image(self, key: Hashable, pixels: Pixels, is_exact: bool) -> Span:
        if key not in self._spans:
            image = Image.fromarray(pixels)
            kind = "png" if is_exact or max(image.size) > _WEBP_SIDE else "webp"
            self._spans[key] = self.add(encode(image, kind, quality=92, exact=True))
        return self._spans[key]


def layouts() -> dict[str, Any]:
    """The attributes in each buffer of a batch."""

    def layout(dtype: np.dtype[Any]) -> dict[str, Any]:
        fields = [
            {"name": f"in_{name}", "offset": at, "size": kind.shape[0], "bytes": kind.base.itemsize}
            for name, (kind, at, *_) in (dtype.fields or {}).items()
        ]
        return {"stride": dtype.itemsize, "fields": fields}

    return {
        "vertices": layout(VERTEX),
        "influences": layout(INFLUENCE),
        "instances": layout(INSTANCE),
    }


def batches(shot: Shot, store: Store) -> list[dict[str, Any]]:
    """Opaque ones come first, as on the desktop."""
    poses = {group: _poses(group) for group in dict.fromkeys(b.group for b in shot.scene.batches)}
    ordered = sorted(shot.scene.batches, key=lambda batch: batch_defines(batch)["CLIPPED"])
    return [_batch(batch, poses[batch.group], np.array(shot.origin), store) for batch in ordered]


def _poses(group: Group) -> list[Array]:
    """At even times, from the clip's start to its end."""
    clip: Clip | None = group.clip
    count = min(int(clip.duration * _POSES_PER_SECOND) + 2, _MOST_POSES) if clip else 1
    return [group.pose(time).nodes for time in np.linspace(0, clip.duration if clip else 0, count)]


def _batch(batch: Batch, poses: list[Array], origin: Array, store: Store) -> dict[str, Any]:
    group, part, mesh = batch.group, batch.part, batch.part.mesh
    motion = None
    if group.clip or group.spinning or part.skin:
        bones = part.skin.palette if part.skin else part.model_from_mesh
        motion = {
            "seconds": group.clip.duration if group.clip else 0,
            "poses": len(poses),
            "bones": store.matrices(np.array([bones(pose) for pose in poses])),
            "nodes": batch.nodes.tolist(),
            "shapes": store.matrices(group.shapes[batch.copies]),
            "places": (group.places[batch.copies] - origin).tolist(),
            "spins": group.spins[batch.copies].tolist(),
        }
    return {
        "defines": batch_defines(batch),
        "uniforms": material_uniforms(mesh.material),
        "textures": _textures(mesh.material, store),
        "indices": store.add(mesh.triangles.astype("<u4").tobytes()),
        "vertices": store.add(drawn_vertices(mesh).tobytes()),
        "influences": None if mesh.influences is None else store.add(mesh.influences.tobytes()),
        "instances": store.add(batch.instances(group.shapes, poses[0], origin).tobytes()),
        "count": len(batch.copies),
        "isGlass": mesh.material.is_glass,
        "casts": batch.casts,
        "doubleSided": mesh.material.double_sided,
        "clockwise": batch.clockwise,
        "motion": motion,
    }


def _textures(material: Material, store: Store) -> dict[str, Any]:
    def described(texture: Texture, image: Span, format: str) -> dict[str, Any]:
        return {
            "image": image,
            "format": format,
            "repeat": texture.repeat,
            "smooth": texture.smooth,
        }

    textures = {}
    for name, texture in material.textures.items():
        is_clipped = name == "base_texture" and material.cutoff is not None
        pixels = sampled_pixels(texture, is_clipped)
        image = store.image((texture, is_clipped), pixels, is_exact=not texture.smooth)
        textures[name] = described(texture, image, "SRGB8_ALPHA8" if texture.srgb else "RGBA8")
        if is_clipped:
            alpha = store.image((texture, "alpha"), pixels[..., 3], is_exact=True)
            textures["alpha_texture"] = described(texture, alpha, "R8")
    return textures
