"""Reads a sky image, and lights a scene with it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from shadows.errors import InputError, needed
from shadows.files import locate, noting_reads, read_bytes
from shadows.limits import MAX_MODEL_BYTES, MAX_TEXTURE_SIDE
from shadows.scene.description import Sky
from shadows.scene.light import Light, Sun
from shadows.scene.scene import Scene, Shot
from shadows.scene.sky import Radiance, SkyImage

_NO_SUN = Sun(intensity=0, shadows=False)  # a scene has one light at least


def is_sky(source: str | Path) -> bool:
    return Path(source).suffix.lower() in (".hdr", ".exr")


def read_sky(path: Path) -> Radiance:
    if not is_sky(path):
        raise InputError(f"{path}: a sky image is a .hdr or an .exr, which can hold a sun")
    read_bytes(path, MAX_MODEL_BYTES)  # so that it is noted, and a missing file is named as such
    image = needed("OpenImageIO", "openimageio", "a sky image").ImageBuf(str(path))
    width, height = image.spec().width, image.spec().height
    if width > MAX_TEXTURE_SIDE:
        raise InputError(f"{path}: {width} texels across is past the limit of {MAX_TEXTURE_SIDE}")
    if abs(width - 2 * height) > 1:
        raise InputError(
            f"{path}: it is {width}x{height}, and a sky is twice as wide as it is high"
        )
    if not image.read(force=True) or image.has_error:
        image.geterror()  # or it would be printed at exit
        raise InputError(f"{path}: cannot read it: it is cut off, or no image")
    pixels = image.get_pixels()
    colors = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
    return np.asarray(np.nan_to_num(colors).clip(0, 1e9), np.float32)


def with_its_sky(scene: Scene, has_light: bool = True) -> Scene:
    """With the image that its file names, whose sun is its light if it has none."""
    file, sky = scene.file, scene.file.sky
    if not (sky and sky.image):
        return scene
    with noting_reads() as digests:
        pixels = read_sky(locate(scene.folder, sky.image))
    image = SkyImage.of(pixels, sky.intensity, sky.rotation_degrees)
    if not has_light:
        file = file.model_copy(update={"light": image.sun or _NO_SUN})
    return replace(scene, file=file, sky=image, digests={**scene.digests, **digests})


def under_sky(shot: Shot, path: Path) -> Shot:
    """The shot under this image, whose sun takes the place of its own. Its lamps stay."""
    sky = Sky(image=str(locate(Path(), str(path)).absolute()))
    scene = with_its_sky(replace(shot.scene, file=shot.scene.file.model_copy(update={"sky": sky})))
    assert scene.sky
    lights: list[Light] = [scene.sky.sun] if scene.sky.sun else []
    lights = [*lights, *(each for each in shot.lights if each.place is not None)] or [_NO_SUN]
    own = tuple(lights) if lights[1:] else lights[0]
    scene = replace(scene, file=scene.file.model_copy(update={"light": own}))
    return replace(shot, scene=scene).lit_by(lights)
