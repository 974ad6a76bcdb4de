"""What a pass is given when it runs."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from shadows.gpu.draw_list import DrawList
from shadows.gpu.passes import Pass, Size, Tile, Uniforms

_NONE: Mapping = MappingProxyType({})  # type: ignore[type-arg]


class View(NamedTuple):
    """What tells whether a view's kept results still hold."""

    blocks: Mapping[str, bytes] = _NONE  # its own part of each block that has one for every view
    epoch: Hashable = None  # see Pass.coarse


class Run(NamedTuple):
    """A per-view pass runs for all the `views`, and any other sees the first."""

    blocks: Mapping[str, bytes] = _NONE
    uniforms: Uniforms = _NONE  # those that the pass does not set itself
    views: Sequence[View] = (View(),)
    rows: int = 1  # views in each texture of an atlas; the others are on further pages
    variant: Hashable = None  # of the list of passes; see Executor.load
    light: int = 0  # whose copy of the per-light targets it uses
    owner: Hashable = None  # who would like atlases of its own, to keep for the next frame
    shares: bool = True  # whether its atlases may be those of other executors
    crops: Mapping[Size, Tile] = _NONE  # all that a kernel need run on, unless it is kept unfilled
    draw_list: Callable[[Pass], DrawList] | None = None


class Turn(NamedTuple):
    """Neighbouring views of one page, which one draw call serves."""

    views: range = range(1)
    patch: Tile | None = None  # if any, the targets are right already outside it
