"""The textures behind a list of passes' targets."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import moderngl

from shadows.errors import UnavailableError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import Format, Storage

_VERSIONS = count(1)


@dataclass
class Copy:
    """One copy of a target. The first texture holds its contents, and any second is the spare."""

    textures: list[moderngl.Texture]
    version: int = 0  # of the last write
    whole_version: int = 0  # of the last that was more than a patch round the things that move

    def for_writing(self, ping_pongs: bool = False, is_patch: bool = False) -> moderngl.Texture:
        self.version = next(_VERSIONS)
        if not is_patch:
            self.whole_version = self.version
        if ping_pongs:
            self.textures.reverse()
        return self.textures[0]


class Targets:
    """A *slot* is one copy of all the per-view targets. Each is made when it is first used."""

    def __init__(self, gpu: Gpu) -> None:
        self.storage: Mapping[str, Storage] = {}
        self.gpu, self._kept_views = gpu, 0
        self._copies: dict[tuple[str, int, int], Copy] = {}  # by name, slot and light
        self._owners: dict[Hashable, int] = {}
        self._framebuffers: dict[tuple[moderngl.Texture, ...], moderngl.Framebuffer] = {}

    def allocate(self, storage: Mapping[str, Storage], kept_views: int = 0) -> None:
        """Makes slot 0 and the shared targets, and reuses those that already fit."""
        self.gpu.unbind()
        while self._framebuffers:
            self._framebuffers.popitem()[1].release()
        for name, slot, light in list(self._copies):
            if slot or light or storage.get(name) != self.storage[name]:
                for texture in self._copies.pop((name, slot, light)).textures:
                    texture.release()
        self.storage, self._kept_views, self._owners = storage, kept_views, {}
        for name in storage:
            self.copy(name)

    def slot(self, view: int, owner: Hashable) -> int:
        """The first `kept_views` owners get a slot each. All other views take turns in the rest."""
        if owner is not None and len(self._owners) < self._kept_views:
            self._owners.setdefault(owner, len(self._owners))
        return self._owners.get(owner, self._kept_views + view)

    def copy(self, name: str, slot: int = 0, light: int = 0) -> Copy:
        stored = self.storage[name]
        key = name, slot if stored.per_view else 0, light if stored.per_light else 0
        copy = self._copies.get(key) or self._copies.setdefault(key, Copy([]))
        while len(copy.textures) < stored.textures:
            copy.textures.append(self._texture(stored))
        return copy

    def framebuffer(self, textures: Sequence[moderngl.Texture]) -> moderngl.Framebuffer:
        if (key := tuple(textures)) not in self._framebuffers:
            colors = [texture for texture in textures if not texture.depth]
            depth = next((texture for texture in textures if texture.depth), None)
            self._framebuffers[key] = self.gpu.context.framebuffer(colors, depth)
        return self._framebuffers[key]

    @property
    def megabytes(self) -> float:
        return sum(self.storage[name].megabytes for name, *_ in self._copies)

    def _texture(self, stored: Storage) -> moderngl.Texture:
        context, (target, size, *_) = self.gpu.context, stored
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
        texture.repeat_x = texture.repeat_y = False
        if target.history:
            self.framebuffer([texture]).clear()
        return texture
