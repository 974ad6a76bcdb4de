"""Reads model files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from shadows.errors import InputError, ShadowsError, UnavailableError, unknown
from shadows.files import noting_reads, read_bytes
from shadows.formats.models.collada import read_collada
from shadows.formats.models.gltf import read_gltf
from shadows.formats.models.images import UnreadableImageError
from shadows.formats.models.obj import read_obj
from shadows.formats.models.off import read_off
from shadows.formats.models.ply_stl import read_ply, read_stl
from shadows.formats.models.polygons import SPLATS
from shadows.formats.models.three_mf import read_3mf
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.bulbs import with_lights_let_out
from shadows.scene.domes import with_sky_marked
from shadows.scene.model import Model
from shadows.scene.outlines import with_outlines_marked

READERS = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".obj": read_obj,
    ".ply": read_ply,
    ".stl": read_stl,
    ".3mf": read_3mf,
    ".dae": read_collada,
    ".off": read_off,
}


_AS_GLB = "open it in Blender, and export it as glTF 2.0 (.glb)"
_OTHERS = {
    ".fbx": f"an FBX file; {_AS_GLB}",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), f"a USD file; {_AS_GLB}"),
    ".blend": f"Blender's own file; {_AS_GLB}",
    ".ktx2": "a KTX2 texture, and no model; `ktx extract` of KTX-Software makes a PNG of it",
    **dict.fromkeys((".splat", ".ksplat", ".spz"), SPLATS),
}


def read_model(path: Path) -> Model:
    """The model in the file, or an InputError that says what is wrong with it."""
    suffix = path.suffix.lower()
    if suffix in _OTHERS:
        raise InputError(f"{path}: cannot load it: it is {_OTHERS[suffix]}")
    if suffix not in READERS:
        raise InputError(f"{path}: {unknown('kind of model', suffix, READERS)}")
    with checked(path), noting_reads() as digests:
        model = READERS[suffix](read_bytes(path, MAX_MODEL_BYTES), path).checked()
        model = with_lights_let_out(with_sky_marked(with_outlines_marked(model)))
    return replace(model, digests=digests)


@contextmanager
def checked(source: object) -> Iterator[None]:
    """The parsers meet a damaged model with any kind of exception. This makes one line of it."""
    try:
        with np.errstate(all="ignore"):  # what has overflowed is refused by its value
            yield
    except ShadowsError:
        raise
    except MemoryError as error:
        raise UnavailableError(f"{source}: there is not enough memory to load it") from error
    except RecursionError as error:
        raise InputError(
            f"{source}: cannot load it: it contains itself, or nests too deep"
        ) from error
    except Exception as error:
        cause = (
            error
            if type(error) in (ValueError, UnreadableImageError)
            else f"it is damaged or cut off ({error!r})"
        )
        raise InputError(f"{source}: cannot load it: {cause}") from error
