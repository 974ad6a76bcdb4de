"""Scenes made in a script, of meshes that are in no file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shadows.errors import InputError
from shadows.formats.models import checked
from shadows.formats.models.polygons import Polygons, as_model
from shadows.formats.models.trimesh_models import from_trimesh
from shadows.formats.scenes import build_scene
from shadows.scene.description import SceneFile
from shadows.scene.model import Model
from shadows.scene.outlines import with_outlines_marked
from shadows.scene.scene import Scene
from shadows.validation import validate

_NAME = "objects"


def is_arrays(item: object) -> bool:
    """Whether it is a pair of vertices and faces, rather than two objects."""
    if not (isinstance(item, tuple | list) and len(item) == 2):
        return False
    return all(isinstance(rows, np.ndarray | tuple | list) for rows in item) and not any(
        len(rows) and isinstance(rows[0], np.ndarray | tuple | list) and np.ndim(rows[0]) > 1
        for rows in item
    )


def scene_of(items: Sequence[Any]) -> Scene:
    """Each item is a model, or the keys of an [[object]] with one as its `model`."""
    tables, loaded = [], {}
    for number, item in enumerate(items):
        table = dict(item) if isinstance(item, Mapping) else {"model": item}
        if isinstance(model := table.get("model", ""), str | Path):
            table["model"] = str(model)
        else:
            name = table["model"] = f"{_NAME}[{number}]"
            with checked(name):
                loaded[name, table.get("seed", 0)] = _model(model, name)
        tables.append(table)
    file = validate(SceneFile, {"object": tables, "sky": {}}, _NAME)
    return build_scene(_NAME, file, Path.cwd(), _NAME, loaded=loaded)


def _model(item: Any, name: str) -> Model:
    if is_arrays(item):
        model = _of_arrays(np.array(item[0], float), np.array(item[1]))
    elif hasattr(item, "export"):  # trimesh's meshes and scenes
        model = from_trimesh(item, Path(name))
    else:
        raise InputError(
            f"{name}: must be a file, a built-in model, a trimesh object, or vertices and faces "
            f"(got {type(item).__name__})"
        )
    return with_outlines_marked(model.checked())


def _of_arrays(vertices: Any, faces: Any) -> Model:
    if vertices.shape[1:] != (3,) or faces.ndim != 2 or faces.dtype.kind not in "iu":
        raise ValueError("give vertices as n × 3 numbers, and faces as m × 3 or more indices")
    return as_model([Polygons(vertices, faces.ravel(), np.full(len(faces), faces.shape[1]))])
