"""A glTF file's document, and the arrays and images that it points to."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from shadows.errors import needed
from shadows.files import decode, locate, read_bytes
from shadows.formats.models.gltf_schema import BufferView, Document, Meshopt, Slice
from shadows.formats.models.images import decode_image, read_image
from shadows.limits import MAX_MODEL_BYTES, MAX_MODEL_TRIANGLES
from shadows.scene.model import Pixels
from shadows.validation import validate

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_VERSION_1 = "it is glTF 1.0; `gltf-pipeline -i old.gltf -o new.glb` makes 2.0 of it"


def _unpack_glb(data: bytes) -> tuple[bytes, memoryview]:
    """The JSON chunk and the binary chunk."""
    _, version, total, json_length = struct.unpack_from("<4sIII", data)
    if version == 1:
        raise ValueError(_VERSION_1)
    if total > len(data):
        raise ValueError(f"it is cut off: {len(data):,} of {total:,} bytes are there")
    json_end = 20 + json_length
    return data[20:json_end], memoryview(data)[json_end + 8 : total]


class GltfFile:
    """An open glTF file, which reads each buffer and image once."""

    def __init__(self, data: bytes, path: Path) -> None:
        self.path = path
        text, self._chunk = _unpack_glb(data) if data[:4] == b"glTF" else (data, memoryview(b""))
        tables = json.loads(decode(text, path))
        version = str(tables.get("asset", {}).get("version", ""))
        if version.startswith(("0", "1")) or isinstance(tables.get("meshes"), dict):
            raise ValueError(_VERSION_1)
        self.document = validate(Document, tables, path)
        self._buffers: dict[int, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}
        self._images: dict[object, Pixels] = {}

    def view(self, index: int) -> memoryview:
        view = self.document.buffer_views[index]
        if not (packed := next(filter(None, map(view.extensions.get, _MESHOPT)), None)):
            return self._stretch(view)
        if index not in self._unpacked:
            self._unpacked[index] = self._unpack(validate(Meshopt, packed, self.path))
        return self._unpacked[index]

    def _unpack(self, view: Meshopt) -> memoryview:
        if view.count * view.byte_stride > MAX_MODEL_BYTES:
            raise ValueError(f"unpacked, it is past the limit of {MAX_MODEL_BYTES >> 20} MiB")
        decode_view = needed("meshopt", "meshopt", f"{self.path}: unpacking it").decode_gltf_buffer
        rows = decode_view(
            bytes(self._stretch(view)), view.count, view.byte_stride, view.mode, view.filter
        )
        return memoryview(rows.tobytes())

    def _stretch(self, view: BufferView) -> memoryview:
        if view.buffer not in self._buffers:
            uri = self.document.buffers[view.buffer].uri
            self._buffers[view.buffer] = memoryview(self._fetch(uri)) if uri else self._chunk
        data = self._buffers[view.buffer][view.byte_offset : view.byte_offset + view.byte_length]
        if len(data) < view.byte_length:
            raise ValueError(f"buffers[{view.buffer}] is cut off")
        return data

    def array(self, index: int) -> NDArray[Any]:
        """An accessor's values, one row for each element."""
        accessor = self.document.accessors[index]
        if accessor.count > 3 * MAX_MODEL_TRIANGLES:
            raise ValueError(
                f"accessors[{index}] is past the limit of {MAX_MODEL_TRIANGLES:,} triangles"
            )
        width = _WIDTHS[accessor.type]
        values = self._rows(accessor, accessor.count, width, accessor.component_type)
        if sparse := accessor.sparse:
            where = self._rows(sparse.indices, sparse.count, 1, sparse.indices.component_type)
            values = values.copy()
            values[where[:, 0]] = self._rows(
                sparse.values, sparse.count, width, accessor.component_type
            )
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            raise ValueError(f"accessors[{index}] holds NaN or infinity")
        return normalized(values) if accessor.normalized else values

    def as_stored(self, values: NDArray[Any], index: int) -> NDArray[Any]:
        """Values that were decoded elsewhere, as this accessor means them. Draco widens them."""
        accessor = self.document.accessors[index]
        if values.dtype.kind != "f" and accessor.component_type != 5126:
            values = values.astype(_COMPONENTS[accessor.component_type])
        return normalized(values) if accessor.normalized else values

    def image(self, index: int) -> Pixels:
        """Entries that point to the same bytes give the very same array."""
        image = self.document.images[index]
        view, uri = image.buffer_view, image.uri or ""
        if (view, uri) not in self._images:
            if view is None and not uri.startswith("data:"):
                pixels = read_image(self.path.parent, unquote(uri))
            else:
                data = self._fetch(uri) if view is None else bytes(self.view(view))
                pixels = decode_image(data, f"images[{index}]")
            self._images[view, uri] = pixels
        return self._images[view, uri]

    def _rows(self, where: Slice, count: int, width: int, component: int) -> NDArray[Any]:
        dtype = np.dtype(_COMPONENTS[component])
        if where.buffer_view is None:
            return np.zeros((count, width), dtype)
        data = self.view(where.buffer_view)
        stride = self.document.buffer_views[where.buffer_view].byte_stride or width * dtype.itemsize
        if where.byte_offset + (count - 1) * stride + width * dtype.itemsize > len(data):
            raise ValueError(f"bufferViews[{where.buffer_view}] is too short for its accessor")
        return np.ndarray((count, width), dtype, data, where.byte_offset, (stride, dtype.itemsize))

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(locate(self.path.parent, unquote(uri)), MAX_MODEL_BYTES)


def normalized(values: NDArray[Any]) -> NDArray[Any]:
    """Integers as the fractions that they stand for."""
    if values.dtype.kind == "f":
        return values
    fractions: NDArray[Any] = np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
    return fractions
