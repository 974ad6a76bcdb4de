"""Reads model files."""

from pathlib import Path

from shadows.errors import InputError, ShadowsError, unknown
from shadows.files import read_bytes
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.formats.gltf import read_gltf
from shadows.scene.formats.obj import read_obj
from shadows.scene.formats.ply_stl import read_ply, read_stl
from shadows.scene.model import Model

READERS = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".obj": read_obj,
    ".ply": read_ply,
    ".stl": read_stl,
}


def read_model(path: Path) -> Model:
    """The model in the file, or an InputError that says what is wrong with it."""
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise InputError(f"{path}: {unknown('kind of model', suffix, READERS)}")
    data = read_bytes(path, MAX_MODEL_BYTES)
    try:
        model = READERS[suffix](data, path)
        if not model.parts:
            raise ValueError("it holds no triangles")
    except ShadowsError:
        raise
    except Exception as error:  # the parsers meet a damaged file with any kind of exception
        cause = error if type(error) is ValueError else f"it is damaged or cut off ({error!r})"
        raise InputError(f"{path}: cannot load it: {cause}") from error
    return model
