"""What OpenGL's state holds, so that no call sets it to what it is already."""

from collections.abc import Collection
from itertools import chain
from typing import Any

import moderngl

_CLIP_DISTANCES = 0x3000, 0x3001  # see gpu/place.glsl


class State:
    """Whoever draws on the context behind its back calls `forget`, and keeps to texture unit 0."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        units = range(1, context.info["GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS"])
        self._free_units = [unit for unit in units if unit != context.default_texture_unit]
        self._units: dict[str, int] = {}  # by the sampler's name
        self.textures: dict[int, moderngl.Texture | None] = dict.fromkeys(units)  # by unit
        self._values: dict[str, Any] = {}

    def forget(self) -> None:
        """Leaves the context as others expect it: nothing enabled, and no clip distances."""
        self._values.clear()
        self._context.enable_only(moderngl.NOTHING)
        for distance in _CLIP_DISTANCES:
            self._context.disable_direct(distance)

    def unit_for(self, sampler: str, taken: Collection[int]) -> int:
        """Each name has a unit of its own while they last, so most textures stay bound."""
        free = self._free_units
        own = self._units.setdefault(sampler, free[len(self._units) % len(free)])
        return next(unit for unit in chain([own], free) if unit not in taken)

    def enable(self, flags: int = 0, **values: Any) -> None:
        """Enables only these flags and those of every pass, and sets attributes of the context."""
        if not self._values:
            for distance in _CLIP_DISTANCES:
                self._context.enable_direct(distance)
        if self._values.get("flags") != flags:
            self._context.enable_only(flags | moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE)
            self._values["flags"] = flags
        if values:
            _assign(self._context, self._values, values)

    def use(self, framebuffer: moderngl.Framebuffer, **values: Any) -> None:
        """Binds it, with these attributes."""
        framebuffer.extra = framebuffer.extra or {}
        _assign(framebuffer, framebuffer.extra, values)
        framebuffer.use()


def _assign(owner: object, held: dict[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if held.get(name) != value:
            setattr(owner, name, value)
            held[name] = value
