"""Brings a texture's contents to the host: at once, or a frame late and with no wait."""

from collections.abc import Callable, Hashable
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.gpu.context import Gpu, Texture

_NUMPY_TYPES = {"f1": np.uint8, "nu2": np.uint16, "u4": np.uint32, "f2": np.float16}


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
        buffer = self._gpu.context.buffer(reserve=_bytes_of(texture), dynamic=True)
        self._gpu.driver.submit(texture.read_into, buffer)

        def collect() -> NDArray[Any]:
            data = buffer.read()
            buffer.release()
            return _array(texture, data)

        return collect

    def relayed(self, texture: Texture, key: Hashable, late: bool) -> NDArray[Any]:
        """What it holds now; or if `late`, what it held at the last call with this key."""
        if key in self._buffers and late:
            texels = _array(texture, self._buffers[key].read())
        else:
            texels = self.now(texture)
        if key not in self._buffers:
            self._buffers[key] = self._gpu.context.buffer(reserve=texels.nbytes, dynamic=True)
        self._gpu.driver.submit(texture.read_into, self._buffers[key])
        return texels

    def release(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].release()


def _bytes_of(texture: Texture) -> int:
    number = np.dtype(_NUMPY_TYPES.get(texture.dtype, np.float32))
    return texture.width * texture.height * texture.components * number.itemsize


def _array(texture: Texture, data: bytes) -> NDArray[Any]:
    width, height = texture.size
    return np.frombuffer(data, _NUMPY_TYPES.get(texture.dtype, np.float32)).reshape(
        height, width, -1
    )
