"""Writes small glTF files."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# A level square of 2 × 2 m that faces up. u runs along x, and v along z.
CARD = np.float32([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
CARD_UV = (CARD[:, ::2] + 1) / 2
CARD_INDICES = np.uint16([0, 1, 2, 0, 2, 3])


class Gltf:
    def __init__(self, **document):
        self.document, self.data = {"asset": {"version": "2.0"}, **document}, b""

    def add(self, kind, item):
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def view(self, data):
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, array):
        rows = array.reshape(len(array), -1)
        layout = {"componentType": _COMPONENTS[rows.dtype.name], "type": _TYPES[rows.shape[1]]}
        where = {"bufferView": self.view(rows.tobytes()), "count": len(rows)}
        return self.add("accessors", layout | where)

    def texture(self, image):
        file = io.BytesIO()
        image.save(file, "png")
        source = self.add("images", {"bufferView": self.view(file.getvalue())})
        sampler = self.add("samplers", {"wrapS": 33071, "wrapT": 33071})
        return {"index": self.add("textures", {"source": source, "sampler": sampler})}

    def mesh(self, positions=CARD, indices=CARD_INDICES, material=None, **attributes):
        arrays = {"POSITION": positions, **attributes}
        primitive = {"attributes": {name: self.accessor(a) for name, a in arrays.items()}}
        primitive["indices"] = self.accessor(indices)
        if material:
            primitive["material"] = self.add("materials", material)
        return self.add("meshes", {"primitives": [primitive]})

    def solid(self, mesh, material=None, **attributes):
        """A mesh of trimesh's, with flat faces."""
        corners = np.array(mesh.triangles.reshape(-1, 3), "f4")
        return self.mesh(corners, np.arange(len(corners), dtype="u4"), material, **attributes)

    def save(self, path):
        buffer = {"byteLength": len(self.data)}
        if path.suffix.lower() == ".gltf":
            buffer["uri"] = "data:;base64," + base64.b64encode(self.data).decode()
        text = json.dumps(self.document | {"buffers": [buffer]}).encode()
        if path.suffix.lower() == ".glb":
            text += b" " * (-len(text) % 4)
            body = struct.pack("<I4s", len(text), b"JSON") + text
            body += struct.pack("<I4s", len(self.data), b"BIN") + self.data
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
        path.write_bytes(text)
        return path


def leaf_card(path, alpha, **material):
    """A green card with these alpha bytes."""
    pixels = np.dstack([np.full((*alpha.shape, 3), (0, 255, 0)), alpha]).astype(np.uint8)
    gltf = Gltf()
    surface = {"baseColorTexture": gltf.texture(Image.fromarray(pixels))}
    material = {
        "alphaMode": "MASK",
        "doubleSided": True,
        "pbrMetallicRoughness": surface,
    } | material
    gltf.add("nodes", {"mesh": gltf.mesh(material=material, TEXCOORD_0=CARD_UV)})
    return gltf.save(path)
