"""glTF primitives and materials as meshes."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.errors import needed
from shadows.formats.models import gltf_schema as schema
from shadows.formats.models.gltf_file import GltfFile, normalized
from shadows.formats.models.images import UnreadableImageError
from shadows.formats.models.specular_glossiness import with_specular
from shadows.scene.model import INFLUENCE, Material, Mesh, Records, Texture, make_vertices
from shadows.validation import validate

TRIANGLES, STRIP, FAN = 4, 5, 6
_NEAREST, _CLAMP, _MIRROR = 9728, 33071, 33648
_IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")

Arrays = dict[str, NDArray[Any]]


class MeshReader:
    """Turns one file's primitives into meshes that share their textures."""

    def __init__(self, file: GltfFile) -> None:
        self._file = file
        self._document = file.document
        self._textures: dict[object, Texture] = {}
        self._material = cache(self._read_material)
        self.notes: dict[str, None] = {}  # in order, and each once

    def read(self, primitive: schema.Primitive, morph_weights: list[float]) -> Mesh | None:
        """The primitive's triangles, if it has any."""
        arrays, indices = self._arrays(primitive)
        triangles = _triangles(indices.ravel().astype(np.uint32), primitive.mode)
        if not len(triangles):
            return None
        for weight, target in zip(morph_weights, primitive.targets, strict=False):
            for name in target.keys() & arrays.keys() if weight else ():
                arrays[name] = arrays[name] + weight * self._file.array(target[name])

        if primitive.material is None:
            grey = 1.0 if "COLOR_0" in arrays else 0.6  # pure white would show no shading
            material, use = Material(color=(grey, grey, grey, 1.0)), None
        else:
            material, use = self._material(primitive.material)
        vertices = make_vertices(
            arrays["POSITION"],
            normal=arrays.get("NORMAL"),
            uv=self._uv(use, arrays) if use else None,
            color=normalized(arrays["COLOR_0"]) if "COLOR_0" in arrays else None,
        )
        return Mesh(vertices, triangles, material, _influences(arrays))

    def _arrays(self, primitive: schema.Primitive) -> tuple[Arrays, NDArray[Any]]:
        """The primitive's attributes by name, and its indices."""
        arrays = {name: self._file.array(index) for name, index in primitive.attributes.items()}
        if draco := primitive.extensions.get("KHR_draco_mesh_compression"):
            codec = needed("DracoPy", "dracopy", f"{self._file.path}: its Draco compression")
            decoded = codec.decode(bytes(self._file.view(draco["bufferView"])))
            for name, unique_id in draco["attributes"].items():
                values = np.asarray(decoded.get_attribute_by_unique_id(unique_id)["data"])
                arrays[name] = self._file.as_stored(values, primitive.attributes[name])
            return arrays, np.asarray(decoded.faces)
        if primitive.indices is None:
            return arrays, np.arange(len(arrays["POSITION"]), dtype=np.uint32)
        return arrays, self._file.array(primitive.indices)

    def _sampler(self, texture: int) -> schema.Sampler:
        index = self._document.textures[texture].sampler
        return schema.Sampler() if index is None else self._document.samplers[index]

    def _read_material(self, index: int) -> tuple[Material, schema.TextureUse | None]:
        """The material, and the use of a texture whose coordinates all of its textures take."""
        source, old = self._document.materials[index], None
        surface = source.pbr_metallic_roughness
        if (extension := source.extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
            old = validate(schema.SpecularGlossiness, extension, self._file.path)
            surface = schema.Surface.model_construct(
                base_color_factor=old.diffuse_factor,
                base_color_texture=old.diffuse_texture,
                metallic_factor=0.0,
            )
        base, normals = surface.base_color_texture, source.normal_texture
        glow = source.emissive_texture
        rough = old.specular_glossiness_texture if old else surface.metallic_roughness_texture
        extension = source.extensions.get("KHR_materials_transmission", {})
        clear = validate(schema.Transmission, extension, self._file.path)
        occlusion = source.occlusion_texture
        leading = base or glow or normals or rough or clear.transmission_texture or occlusion

        def detail(use: schema.TextureUse | None, srgb: bool) -> Texture | None:
            """The texture, unless the model must do without it."""
            if not (use and leading):
                return None
            try:
                if self._layout(use) != self._layout(leading):
                    raise UnreadableImageError(
                        "it has other coordinates than the material's colour"
                    )
                return self._texture(use.index, srgb)
            except UnreadableImageError as error:
                self.notes[f"textures[{use.index}] is left out: {error}"] = None
                return None

        extension = source.extensions.get("KHR_materials_emissive_strength", {})
        strength = validate(schema.EmissiveStrength, extension, self._file.path).emissive_strength
        emission_map, roughness_map = detail(glow, srgb=True), detail(rough, srgb=False)
        strength *= bool(emission_map or not glow)  # or all of it would glow
        material = Material(
            color=surface.base_color_factor,
            texture=detail(base, srgb=True),
            cutoff=source.alpha_cutoff if source.alpha_mode == "MASK" else None,
            blended=source.alpha_mode == "BLEND",
            transmission=min(max(clear.transmission_factor, 0.0), 1.0),
            transmission_map=detail(clear.transmission_texture, srgb=False),
            metallic=min(max(surface.metallic_factor, 0.0), 1.0) * bool(roughness_map or not rough),
            occlusion_strength=occlusion.strength if occlusion else 1.0,
            occlusion_map=detail(occlusion, srgb=False),
            double_sided=source.double_sided,
            unlit="KHR_materials_unlit" in source.extensions,
            roughness=surface.roughness_factor,
            emission=tuple(max(strength * each, 0.0) for each in source.emissive_factor),
            normal_scale=normals.scale if normals else 1.0,
            normal_map=detail(normals, srgb=False),
            roughness_map=roughness_map,
            emission_map=emission_map,
        )
        if old and (roughness_map or not rough):  # without its map, all of it would be chrome
            factors = *old.specular_factor, old.glossiness_factor
            material = with_specular(material, factors, roughness_map)
        return material, leading

    def _layout(self, use: schema.TextureUse) -> object:
        """All that `_uv` takes from a use."""
        sampler, moved = self._sampler(use.index), use.extensions.get("KHR_texture_transform")
        return use.tex_coord, moved, sampler.wrap_s == _MIRROR, sampler.wrap_t == _MIRROR

    def _texture(self, index: int, srgb: bool) -> Texture:
        """moderngl has no mirrored repeat, so such a texture holds its mirror image too."""
        texture, sampler = self._document.textures[index], self._sampler(index)
        webp, *others = (texture.extensions.get(e, {}).get("source") for e in _IMAGE_EXTENSIONS)
        source = next((each for each in (webp, texture.source, *others) if each is not None), None)
        if source is None:
            raise UnreadableImageError("it has no image in a format that we read")
        wraps, smooth = (sampler.wrap_s, sampler.wrap_t), sampler.mag_filter != _NEAREST
        pixels = self._file.image(source)
        if (key := (id(pixels), wraps, smooth, srgb)) not in self._textures:
            for axis, wrap in enumerate(wraps[::-1]):
                if wrap == _MIRROR:
                    pixels = np.concatenate([pixels, np.flip(pixels, axis)], axis)
            repeat = sampler.wrap_s != _CLAMP, sampler.wrap_t != _CLAMP
            self._textures[key] = Texture(pixels, repeat, smooth, srgb)
        return self._textures[key]

    def _uv(self, use: schema.TextureUse, arrays: Arrays) -> NDArray[Any] | None:
        extension = use.extensions.get("KHR_texture_transform", {})
        move = validate(schema.TextureTransform, extension, self._file.path)
        uv = arrays.get(f"TEXCOORD_{use.tex_coord if move.tex_coord is None else move.tex_coord}")
        if uv is None:
            return None
        cos, sin = np.cos(move.rotation), np.sin(move.rotation)
        uv = (uv * move.scale) @ np.array([[cos, -sin], [sin, cos]]) + move.offset
        sampler = self._sampler(use.index)
        return np.array(uv / np.where(np.equal((sampler.wrap_s, sampler.wrap_t), _MIRROR), 2, 1))


def _triangles(indices: NDArray[np.uint32], mode: int) -> NDArray[np.uint32]:
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    i = np.arange(max(len(indices) - 2, 0))
    corners = (i, i + 1 + i % 2, i + 2 - i % 2) if mode == STRIP else (i + 1, i + 2, 0 * i)
    return indices[np.stack(corners, axis=1)]


def _influences(arrays: Arrays) -> Records | None:
    """The four joints that move each vertex most."""
    sets = [name.removeprefix("JOINTS_") for name in arrays if name.startswith("JOINTS_")]
    if not sets:
        return None
    joints = np.hstack([arrays[f"JOINTS_{n}"] for n in sets])
    weights = np.hstack([normalized(arrays[f"WEIGHTS_{n}"]) for n in sets])
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(weights, strongest, axis=1)
    weights[weights.sum(axis=1) <= 0] = 1, 0, 0, 0
    influences = np.empty(len(joints), INFLUENCE)
    influences["joints"] = np.take_along_axis(joints, strongest, axis=1) * (weights > 0)
    influences["weights"] = weights / weights.sum(axis=1, keepdims=True)
    return influences
