"""Uniform blocks go up together, in one buffer, and are bound by their ranges in it."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

import moderngl

from shadows.errors import InputError

_BUFFERS = 8  # that are filled in turn, so a block that stays the same is seldom sent again


class UniformBuffers:
    """No buffer is written while a draw may read it: each gets new storage when its turn comes."""

    def __init__(self, context: moderngl.Context) -> None:
        self._alignment: int = context.info["GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT"]
        self._buffers = deque(context.buffer(reserve=16, dynamic=True) for _ in range(_BUFFERS))
        self._ranges: dict[bytes, tuple[moderngl.Buffer, int]] = {}
        self._bindings: dict[str, int] = {}  # this and the next are by the block's name
        self._bound: dict[str, bytes] = {}

    def binding(self, block: str) -> int:
        """Binding 0 is left to pyglet, which binds its own block there at every resize."""
        return self._bindings.setdefault(block, len(self._bindings) + 1)

    def upload(self, blocks: Iterable[bytes]) -> None:
        """Makes sure that all of these are on the GPU."""
        if (wanted := dict.fromkeys(blocks)).keys() <= self._ranges.keys():
            return
        self._buffers.rotate()
        buffer, data = self._buffers[0], bytearray()
        self._ranges = {key: at for key, at in self._ranges.items() if at[0] is not buffer}
        self._bound = {name: key for name, key in self._bound.items() if key in self._ranges}
        for block in (each for each in wanted if each not in self._ranges):
            self._ranges[block] = buffer, len(data)
            data += block + bytes(-len(block) % self._alignment)
        buffer.orphan(len(data))
        buffer.write(data)

    def bind(self, blocks: Mapping[str, bytes], names: Sequence[str]) -> None:
        for name in names:
            if (block := blocks.get(name)) is None:
                raise InputError(f"nothing sets the uniform block {name!r} for this pass")
            if block not in self._ranges:  # its buffer's turn may unbind the others
                self.upload(blocks[each] for each in names if each in blocks)
                return self.bind(blocks, names)
            if self._bound.get(name) != block:
                buffer, offset = self._ranges[block]
                buffer.bind_to_uniform_block(self.binding(name), offset, len(block))
                self._bound[name] = block
        return None
