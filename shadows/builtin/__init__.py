"""Models made from a seed. A scene file names them as `builtin:NAME`."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from shadows.builtin import chapel, cloister, figure, garden, masonry, plants, solids, street
from shadows.errors import InputError, unknown
from shadows.scene.model import Model

PREFIX = "builtin:"

RECIPES: dict[str, Callable[[np.random.Generator], Model]] = {
    "floor": solids.floor,
    "box": solids.cube,
    "sphere": solids.sphere,
    "cylinder": solids.cylinder,
    "meadow": garden.meadow,
    "lawn": garden.lawn,
    "salt-flat": garden.salt_flat,
    "bench": garden.bench,
    "fence": garden.fence,
    "armillary": garden.armillary,
    "column": masonry.column,
    "broken-column": masonry.broken_column,
    "rotunda": masonry.rotunda,
    "paving": masonry.paving,
    "terrace": masonry.terrace,
    "arch": masonry.arch,
    "pedestal": masonry.pedestal,
    "rock": masonry.rock,
    "arcade": cloister.arcade,
    "gallery": cloister.gallery,
    "cloister-walk": cloister.walk,
    "church": cloister.church,
    "pergola": cloister.pergola,
    "vine": cloister.vine,
    "lattice": cloister.lattice,
    "pot": cloister.pot,
    "chapel": chapel.chapel,
    "white-chapel": chapel.white_chapel,
    "urn": chapel.urn,
    "house": street.house,
    "lamp-post": street.lamp_post,
    "lantern": street.lantern,
    "oak": plants.oak,
    "birch": plants.birch,
    "far-tree": plants.far_tree,
    "bush": plants.bush,
    "grass": plants.grass,
    "flowers": plants.flowers,
    "walker": figure.walker,
    "monk": figure.monk,
}


def is_builtin(model: str) -> bool:
    return model.lower().startswith(PREFIX)


@lru_cache(maxsize=64)
def make(name: str, seed: int) -> Model:
    if name not in RECIPES:
        raise InputError(unknown("built-in model", name, RECIPES))
    return RECIPES[name](np.random.default_rng(seed))
