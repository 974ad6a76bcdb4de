"""Brings a texture's contents to the host: at once, or a frame late and with no wait."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.gpu.context import Gpu, Texture


class Readback:
    """Arrays are rows × columns × channels, in the texture's own type, bottom row first."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._buffers: dict[Hashable, moderngl.Buffer] = {}

    def now(self, texture: Texture) -> NDArray[Any]:
        self._gpu.driver.finish()  # so that the wait is not Python's time
        return _array(texture, texture.read())

    def later(self, texture: Texture) -> Callable[[], NDArray[Any]]:
        """Copies it now. The result gives that copy once, and waits only if it is not there."""
        buffer = self._filled(texture)

        def collect() -> NDArray[Any]:
            data = buffer.read()
            buffer.release()
            return _array(texture, data)

        return collect

    def latest(self, texture: Texture, key: Hashable, late: bool) -> NDArray[Any]:
        """What it holds now; or if `late`, what it held at the last call with this key."""
        buffer = self._buffers.get(key := (key, texture.extra))
        texels = _array(texture, buffer.read()) if buffer and late else self.now(texture)
        self._buffers[key] = self._filled(texture, buffer)
        return texels

    def _filled(self, texture: Texture, buffer: moderngl.Buffer | None = None) -> moderngl.Buffer:
        shape, number = texture.extra
        buffer = buffer or self._gpu.context.buffer(reserve=math.prod(shape) * number.itemsize)
        self._gpu.driver.submit(texture.read_into, buffer)
        return buffer

    def release(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].release()


def _array(texture: Texture, data: bytes) -> NDArray[Any]:
    shape, number = texture.extra  # as targets.py notes them
    return np.frombuffer(data, number).reshape(shape)
