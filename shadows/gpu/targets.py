"""The textures behind a list of passes' targets."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np

from shadows.errors import UnavailableError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import MOST_VIEWS, Format, Storage
from shadows.gpu.run import Run

_NUMPY_TYPES = {"f1": "u1", "nu2": "u2", "u4": "u4", "f2": "f2"}


@dataclass(eq=False)
class Copy:
    """One copy of a target: a texture, and a spare if it ping-pongs."""

    textures: list[moderngl.Texture]
    megabytes: float
    front: int = 0  # which of them holds its contents
    holders: int = 0
    # For each view: its last write, its last that was more than a patch, and what that drew on.
    versions: list[tuple[int, int]] = field(default_factory=lambda: [(0, 0)] * MOST_VIEWS)
    made_from: dict[int, Any] = field(default_factory=dict)

    @property
    def texture(self) -> moderngl.Texture:
        return self.textures[self.front]


Pool = dict[Hashable, Copy]  # the copies that several executors have in common


class Targets:
    """Each copy is made when it is first used."""

    def __init__(self, gpu: Gpu, pool: Pool | None = None) -> None:
        self.storage: Mapping[Hashable, Mapping[str, Storage]] = {}  # of each variant
        self.gpu, self._pool = gpu, {} if pool is None else pool
        self._shared: Collection[str] = ()
        self._copies: dict[tuple[Any, ...], Copy] = {}
        self._framebuffers: dict[tuple[moderngl.Texture, ...], moderngl.Framebuffer] = {}

    def allocate(
        self,
        storage: Mapping[Hashable, Mapping[str, Storage]],
        shared: Collection[str] = (),
        rows: int = 1,
    ) -> None:
        """Makes a first copy of each of the plain variant's, unless it has one that fits.

        `shared` ones are the pool's. Variants have in common those that are stored alike.
        """
        self.gpu.unbind()
        while self._framebuffers:
            self._framebuffers.popitem()[1].release()
        self.storage, self._shared, first = storage, shared, Run(rows=rows)
        names = storage.get(first.variant, ())
        wanted = {self._key(name, first, 0) for name in names}
        for key in self._copies.keys() - wanted:
            copy = self._copies.pop(key)
            copy.holders -= 1
            if not copy.holders:
                if self._pool.get(key) is copy:
                    del self._pool[key]
                for texture in copy.textures:
                    texture.release()
        for name in names:
            self.copy(name, first)

    def copy(self, name: str, run: Run, page: int = 0) -> Copy:
        if not (copy := self._copies.get(key := self._key(name, run, page))):
            stored, is_shared, rows, *_ = key
            copy = self._pool.get(key) or Copy([], rows * stored.megabytes)
            self._copies[key] = copy
            copy.holders += 1
            if is_shared:
                self._pool[key] = copy
        while len(copy.textures) < key[0].textures:
            copy.textures.append(self._texture(key[0], key[2]))
        return copy

    def framebuffer(self, textures: Sequence[moderngl.Texture]) -> moderngl.Framebuffer:
        if (key := tuple(textures)) not in self._framebuffers:
            colors = [texture for texture in textures if not texture.depth]
            depth = next((texture for texture in textures if texture.depth), None)
            self._framebuffers[key] = self.gpu.context.framebuffer(colors, depth)
        return self._framebuffers[key]

    @property
    def megabytes(self) -> float:
        """A copy that several executors hold is divided among them."""
        return sum(copy.megabytes / copy.holders for copy in self._copies.values())

    def _key(self, name: str, run: Run, page: int) -> tuple[Any, ...]:
        stored, is_shared = self.storage[run.variant][name], name in self._shared
        if stored.in_atlas:
            return stored, is_shared and run.shares, run.rows, run.owner, page
        whose = run.light if stored.target.history else run.owner
        return stored, is_shared, 1, whose if stored.per_light else None

    def _texture(self, stored: Storage, rows: int) -> moderngl.Texture:
        context, target, size = (
            self.gpu.context,
            stored.target,
            (stored.size[0], rows * stored.size[1]),
        )
        if target.format is Format.DEPTH:
            texture = context.depth_texture(size)
            texture.compare_func = ""
        else:
            texture = context.texture(size, target.format.channels, dtype=target.format.dtype)
        try:
            self.gpu.check_memory()
        except UnavailableError:
            texture.release()
            raise
        texture.filter = (moderngl.LINEAR if target.smooth else moderngl.NEAREST,) * 2
        number = np.dtype(_NUMPY_TYPES.get(target.format.dtype, "f4"))
        texture.extra = (size[1], size[0], target.format.channels), number  # for reading it back
        texture.repeat_x = texture.repeat_y = False
        if target.history:
            self.framebuffer([texture]).clear()
        return texture
