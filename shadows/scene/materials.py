"""What the shaders of shaders/scene are told of a batch and its material."""

from typing import Any

import numpy as np

from shadows.scene.instances import Batch
from shadows.scene.model import Material, Pixels, Texture


def batch_defines(batch: Batch) -> dict[str, int]:
    material = batch.part.mesh.material
    return {
        "CLIPPED": material.cutoff is not None,
        "TEXTURED": bool(material.texture),
        "NORMAL_MAPPED": bool(material.normal_map),
        "ROUGHNESS_MAPPED": bool(material.roughness_map),
        "EMISSION_MAPPED": bool(material.emission_map),
        "OCCLUSION_MAPPED": bool(material.occlusion_map),
        "TRANSMISSION_MAPPED": bool(material.transmission_map),
        "BLENDED": material.blended,
        "UNLIT": material.unlit,
        "SKINNED": batch.part.skin is not None,
        "WINDY": bool(batch.group.winds.any()),
    }


def material_uniforms(material: Material) -> dict[str, Any]:
    return {
        "base_color": tuple(map(float, material.color)),
        "emission_factor": tuple(map(float, material.emission)),
        "finish_factors": (material.roughness, material.metallic, material.occlusion_strength),
        "transmission_factor": material.transmission,
        "normal_scale": material.normal_scale,
        "cutoff": material.cutoff,
        "translucency": float(material.translucent),
    }


def sampled_pixels(texture: Texture, is_clipped: bool) -> Pixels:
    """Editors leave clear texels black, which would seep into the leaves' smaller levels."""
    pixels = np.ascontiguousarray(texture.pixels)
    clear = pixels[..., 3] == 0
    if is_clipped and clear.any() and not clear.all() and not pixels[clear].any():
        pixels = pixels.copy()
        pixels[clear, :3] = pixels[~clear, :3].mean(axis=0)
    return pixels
