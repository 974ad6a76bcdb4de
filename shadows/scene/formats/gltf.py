"""glTF and GLB: the node tree, its skins and its clips.

trimesh is not used for these. It drops skins, clips, sparse accessors, samplers and texture
transforms, and without a word, so such files would load wrong.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from shadows.scene.animation import Clip, Rig, Track
from shadows.scene.formats import gltf_schema as schema
from shadows.scene.formats.gltf_file import GltfFile, normalized
from shadows.scene.formats.gltf_fixtures import with_fixtures
from shadows.scene.formats.gltf_meshes import TRIANGLES, MeshReader
from shadows.scene.model import Model, Part, Skin, check_triangle_count
from shadows.scene.transforms import Array

EXTENSIONS = (
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
)


def read_gltf(data: bytes, path: Path) -> Model:
    file = GltfFile(data, path)
    document = file.document
    if lacking := [name for name in document.extensions_required if name not in EXTENSIONS]:
        raise ValueError(f"it requires the extension {', '.join(lacking)}, which is not supported")
    rig = _rig(document.nodes)
    clips: dict[str, Clip] = {}
    for number, animation in enumerate(document.animations):
        name = animation.name or f"clip{number}"
        clips[f"{name}{number}" if name in clips else name] = _clip(file, animation)
    reader = MeshReader(file)
    shown = _shown_nodes(document, rig)
    parts = _parts(file, shown, reader)
    model = Model(parts, rig, clips, [*_left_out(document), *reader.notes])
    return with_fixtures(model, file, shown)


def _left_out(document: schema.Document) -> list[str]:
    notes = []
    if any(part.mode < TRIANGLES for mesh in document.meshes for part in mesh.primitives):
        notes.append("its points and lines are not drawn")
    if any(c.target.path == "weights" for clip in document.animations for c in clip.channels):
        notes.append("its morph targets are not animated")
    if "EXT_mesh_gpu_instancing" in document.extensions_used:
        notes.append("EXT_mesh_gpu_instancing is not supported, so each such mesh appears once")
    return notes


def _rig(nodes: list[schema.Node]) -> Rig:
    parents = [-1] * len(nodes)
    for parent, node in enumerate(nodes):
        for child in node.children:
            if parents[child] >= 0:
                raise ValueError(f"nodes[{child}] has two parents: a shared node, or a cycle")
            parents[child] = parent
    rig = Rig(parents)
    for number, node in enumerate(nodes):
        for path, values in rig.rest.items():
            values[number] = getattr(node, path)
        if node.matrix:
            rig.matrices[number] = np.reshape(node.matrix, (4, 4)).T
    return rig


def _shown_nodes(document: schema.Document, rig: Rig) -> list[int]:
    shown = np.full(len(document.nodes), not document.scenes)
    if document.scenes:
        shown[document.scenes[document.scene].nodes] = True
        for nodes in rig.generations[1:]:
            shown[nodes] |= shown[rig.parents[nodes]]
    return list(np.flatnonzero(shown).tolist())


def _parts(file: GltfFile, shown: list[int], reader: MeshReader) -> list[Part]:
    document = file.document
    users: dict[tuple[int, int | None], list[int]] = defaultdict(list)
    for number in shown:
        if (node := document.nodes[number]).mesh is not None:
            users[node.mesh, node.skin].append(number)

    primitives = [
        (primitive, document.meshes[mesh].weights, skin, numbers)
        for (mesh, skin), numbers in users.items()
        for primitive in document.meshes[mesh].primitives
        if primitive.mode >= TRIANGLES and "POSITION" in primitive.attributes
    ]
    corners = [p.attributes["POSITION"] if p.indices is None else p.indices for p, *_ in primitives]
    check_triangle_count(sum(document.accessors[index].count for index in corners) // 3)

    skins = [_skin(file, skin) for skin in document.skins]
    parts = []
    for primitive, weights, skin, numbers in primitives:
        if (mesh := reader.read(primitive, weights)) is None:
            continue
        if skin is None or mesh.influences is None:
            parts.append(Part(mesh, numbers))
        elif mesh.influences["joints"].max() < len(skins[skin].joints):
            parts.append(Part(mesh, numbers[:1], skins[skin]))
        else:
            raise ValueError(f"a vertex refers to a joint that skins[{skin}] does not have")
    return parts


def _skin(file: GltfFile, skin: schema.Skin) -> Skin:
    joints = np.arange(len(file.document.nodes))[skin.joints]
    if skin.inverse_bind_matrices is None:
        return Skin(joints, np.tile(np.eye(4), (len(joints), 1, 1)))
    matrices = file.array(skin.inverse_bind_matrices)[: len(joints)].reshape(len(joints), 4, 4)
    return Skin(joints, matrices.transpose(0, 2, 1).astype(np.float64))


def _clip(file: GltfFile, animation: schema.Animation) -> Clip:
    """Channels that share their keys become one track, which is sampled in one go."""
    shared: dict[tuple[str, str, bytes], dict[int, Array]] = defaultdict(dict)
    for channel in animation.channels:
        node, path = channel.target.node, channel.target.path
        if node is None or path not in ("translation", "rotation", "scale"):
            continue
        curve = animation.samplers[channel.sampler]
        times = file.array(curve.input).astype(np.float64)
        values = normalized(file.array(curve.output)).astype(np.float64)
        rows = len(times) * (3 if curve.interpolation == "CUBICSPLINE" else 1)
        width = len(getattr(file.document.nodes[node], path))
        if not rows or values.shape != (rows, width):
            raise ValueError(f"accessors[{curve.output}] does not match its animation's keys")
        shared[path, curve.interpolation, times.tobytes()][node] = values
    return Clip(
        [
            Track(
                path,
                kind,
                np.array(list(curves)),
                np.frombuffer(keys),
                np.stack(list(curves.values()), 1),
            )
            for (path, kind, keys), curves in shared.items()
        ]
    )
