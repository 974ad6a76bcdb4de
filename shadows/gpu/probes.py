"""The probes' textures, laid out as bounce/probes.glsl reads them."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.bounce.lattice import CORNERS
from shadows.bounce.solver import Probes
from shadows.bounce.transfer import Transfer
from shadows.gpu.context import Gpu

PROBE_SAMPLERS = "probe_nodes", "probe_walls", "probe_faces"
_ROW = 128  # of nodes or of probes, in each texture
_KEPT = 2  # of each kind, for the sides of a split


def lattice_texels(transfer: Transfer | None) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each node, its probe's shift and number, counted from 1; and the maps of walls.

    A row under each map has a texel for each corner of a cell that the probe may stand at. Its
    bits say which of that cell's corners the probe sees.
    """
    if not transfer:
        return np.zeros((1, _ROW, 4)), np.zeros((1, 1, 1))
    numbers = transfer.numbers.ravel()
    nodes = np.c_[transfer.shifts[numbers], numbers + 1][:, None, None]
    in_cells = transfer.links[:, *(1 + CORNERS - CORNERS[:, None]).transpose(2, 0, 1)]
    tiles = np.pad(transfer.walls, [(1, 0), (0, 1), (0, 0)])
    tiles[1:, -1, : len(CORNERS)] = np.packbits(in_cells, axis=2, bitorder="little")[..., 0]
    return _tiled(nodes), _tiled(tiles[..., None])


def face_texels(probes: Probes | None) -> NDArray[Any]:
    """Six to a probe. Probe 0 is a typical one, for a point that has none round it."""
    faces = probes.smoothed[:, None] if probes else np.zeros((1, 1, 6, 4), "f4")
    return _tiled(np.insert(faces, 0, np.median(faces[::16], axis=0), axis=0))


def _tiled(tiles: NDArray[Any]) -> NDArray[Any]:
    """From tiles × rows × columns × channels, to rows of _ROW tiles."""
    _, height, width, channels = tiles.shape
    padded = np.pad(tiles, [(0, -len(tiles) % _ROW), (0, 0), (0, 0), (0, 0)])
    rows = padded.reshape(-1, _ROW, height, width, channels).transpose(0, 2, 1, 3, 4)
    return rows.reshape(-1, _ROW * width, channels)


class ProbeTextures:
    """New light gets a new texture, so none is written while a draw may read it."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._lattices: dict[object, list[moderngl.Texture]] = {}
        self._faces: dict[object, list[moderngl.Texture]] = {}

    def of(self, probes: Probes | None) -> dict[str, moderngl.Texture]:
        """By sampler."""
        transfer = probes.transfer if probes else None
        lattice = self._lattices.pop(transfer, None) or [
            *map(self._upload, lattice_texels(transfer))
        ]
        faces = self._faces.pop(probes, None) or [self._upload(face_texels(probes))]
        self._lattices[transfer], self._faces[probes] = lattice, faces
        self.release(_KEPT)
        return dict(zip(PROBE_SAMPLERS, lattice + faces, strict=True))

    def release(self, kept: int = 0) -> None:
        """All but those that were last used."""
        for held in (self._lattices, self._faces):
            while len(held) > kept:
                for texture in held.pop(next(iter(held))):
                    texture.release()

    def _upload(self, texels: NDArray[Any]) -> moderngl.Texture:
        (height, width, channels), data = texels.shape, texels.astype("f4").tobytes()
        texture = self._gpu.context.texture((width, height), channels, data, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture
