"""glTF and GLB: the node tree, its skins and its clips.

trimesh is not used for these. It drops skins, clips, sparse accessors, samplers and texture
transforms, and without a word, so such files would load wrong.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shadows.formats.models import gltf_schema as schema
from shadows.formats.models.blending import with_blending_resolved
from shadows.formats.models.gltf_file import GltfFile, normalized
from shadows.formats.models.gltf_fixtures import with_fixtures
from shadows.formats.models.gltf_meshes import TRIANGLES, MeshReader
from shadows.formats.models.images import KTX2
from shadows.formats.models.polygons import SPLATS
from shadows.limits import MAX_MORPHED_VERTICES, MAX_PLACED_MESHES
from shadows.scene.animation import Clip, Rig, Track
from shadows.scene.model import Mesh, Model, Morph, Part, Skin, check_triangle_count
from shadows.scene.transforms import Array

EXTENSIONS = (
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
)


_INSTANCING = "EXT_mesh_gpu_instancing"
_HARMLESS = ("KHR_materials_", "EXT_materials_", "KHR_xmp", "EXT_lights_")  # to geometry
# Without these a still picture is the same, or another note says what is lost.
_UNSEEN = (
    *("KHR_xmp", "KHR_materials_variants", "KHR_animation_pointer", "KHR_texture_basisu"),
    *("KHR_audio", "KHR_physics", "KHR_implicit_shapes", "MSFT_lod", "MSFT_texture_dds", "OMI_"),
)
_CONVERTIBLE = {
    "KHR_texture_basisu": f"its images are {KTX2}",
    "KHR_gaussian_splatting": f"it is {SPLATS}",
}


def read_gltf(data: bytes, path: Path) -> Model:
    file = GltfFile(data, path)
    document = file.document
    for name in document.extensions_required:
        if name not in EXTENSIONS and not name.startswith(_HARMLESS):
            advice = _CONVERTIBLE.get(name, "that extension is not supported")
            raise ValueError(f"it requires {name}: {advice}")
    rig = _rig(document.nodes)
    clips: dict[str, Clip] = {}
    for number, animation in enumerate(document.animations):
        name = animation.name or f"clip{number}"
        clips[f"{name}{number}" if name in clips else name] = _clip(file, animation)
    reader, shown = MeshReader(file), _shown_nodes(document, rig)
    rig, copies = _with_instances(file, rig, shown)
    visible = _visible_nodes(document, rig, shown)
    parts = _parts(file, visible, reader, list(clips.values()), copies)
    if is_hidden := not parts and visible != shown:  # it still has a size, to be framed by
        parts = _parts(file, shown, reader, list(clips.values()), copies)
        reader.notes["KHR_node_visibility hides all of it"] = None
    if not parts and "KHR_gaussian_splatting" in document.extensions_used:
        raise ValueError(f"it is {SPLATS}")
    model = Model(parts, rig, clips, [*_left_out(document), *reader.notes], is_hidden)
    return with_fixtures(with_blending_resolved(model), file, shown, visible)


def _left_out(document: schema.Document) -> list[str]:
    notes = []
    if any(part.mode < TRIANGLES for mesh in document.meshes for part in mesh.primitives):
        notes.append("its points and lines are not drawn")
    if any(c.target.path == "pointer" for clip in document.animations for c in clip.channels):
        notes.append("what KHR_animation_pointer moves stands still")
    used = [*document.extensions_used, *(name for m in document.materials for name in m.extensions)]
    used = [*document.extensions_required, *(name for name in used if not name.startswith(_UNSEEN))]
    if ignored := [name for name in dict.fromkeys(used) if name not in EXTENSIONS]:
        notes.append(f"it is drawn without {', '.join(ignored)}")
    return notes


def _with_instances(file: GltfFile, rig: Rig, shown: list[int]) -> tuple[Rig, dict[int, range]]:
    """The rig with a child for each instance, and those children by their node."""
    copies: dict[int, range] = {}
    parents, rest = [rig.parents], {path: [values] for path, values in rig.rest.items()}
    total, identity = len(rig.parents), Rig([-1]).rest
    for node in shown:
        listed = file.document.nodes[node].extensions.get(_INSTANCING, {}).get("attributes")
        if not listed:
            continue
        count = max(file.document.accessors[index].count for index in listed.values())
        copies[node] = range(total, total := total + count)
        if total > MAX_PLACED_MESHES:
            raise ValueError(f"its instances are past the limit of {MAX_PLACED_MESHES:,}")
        parents.append(np.full(count, node))
        for path, values in rest.items():
            index = listed.get(path.upper())
            own = identity[path] if index is None else file.array(index)
            values.append(np.broadcast_to(own, (count, identity[path].size)))
    if not copies:
        return rig, copies
    whole = Rig(np.concatenate(parents).tolist())
    whole.rest = {path: np.concatenate(values) for path, values in rest.items()}
    whole.matrices[: len(rig.matrices)] = rig.matrices
    return whole, copies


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
    if not document.scenes:
        return list(range(len(document.nodes)))
    shown = rig.with_descendants(document.scenes[document.scene].nodes)
    return list(np.flatnonzero(shown).tolist())


def _visible_nodes(document: schema.Document, rig: Rig, shown: list[int]) -> list[int]:
    """KHR_node_visibility hides a node with all that is under it."""
    own = (node.extensions.get("KHR_node_visibility", {}) for node in document.nodes)
    hidden = rig.with_descendants(
        [n for n, each in enumerate(own) if not each.get("visible", True)]
    )
    return [number for number in shown if not hidden[number]]


def _parts(
    file: GltfFile,
    shown: list[int],
    reader: MeshReader,
    clips: Sequence[Clip],
    copies: Mapping[int, range],
) -> list[Part]:
    """Nodes share a part if they have the same mesh, skin and weights, and no clip morphs them."""
    document, morphed = file.document, {node for clip in clips for node in clip.weights}
    users: dict[tuple[int, int | None, tuple[float, ...], int | None], list[int]] = defaultdict(
        list
    )
    for number in shown:
        if (node := document.nodes[number]).mesh is not None:
            own = tuple(
                document.meshes[node.mesh].weights if node.weights is None else node.weights
            )
            key = node.mesh, node.skin, own, number if number in morphed else None
            users[key] += copies.get(number, [number])
    primitives = [
        (primitive, list(weights), skin, morphing, numbers)
        for (mesh, skin, weights, morphing), numbers in users.items()
        for primitive in document.meshes[mesh].primitives
        if primitive.mode >= TRIANGLES and "POSITION" in primitive.attributes and numbers
    ]
    check_triangle_count(sum(_triangle_count(document, each) for each, *_ in primitives))

    skins = [_skin(file, skin) for skin in document.skins]
    parts = []
    for primitive, weights, skin, morphing, numbers in primitives:
        if (mesh := reader.read(primitive, weights)) is None:
            continue
        part = Part(mesh, numbers)
        if morphing is not None and primitive.targets:
            part = replace(part, morph=_morph(file, primitive, mesh, morphing, weights, clips))
        if skin is not None and mesh.influences is not None:
            if mesh.influences["joints"].max() >= len(skins[skin].joints):
                raise ValueError(f"a vertex refers to a joint that skins[{skin}] does not have")
            part = replace(part, nodes=numbers[:1], skin=skins[skin])
        parts.append(part)
    return parts


def _triangle_count(document: schema.Document, primitive: schema.Primitive) -> int:
    index = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    corners = document.accessors[index].count
    return corners // 3 if primitive.mode == TRIANGLES else max(corners - 2, 0)


def _morph(
    file: GltfFile,
    primitive: schema.Primitive,
    mesh: Mesh,
    node: int,
    weights: list[float],
    clips: Sequence[Clip],
) -> Morph:
    shape = len(primitive.targets), len(mesh.vertices), 3
    if shape[0] * shape[1] > MAX_MORPHED_VERTICES:
        raise ValueError(
            f"its morph targets are past the limit of {MAX_MORPHED_VERTICES:,} vertices"
        )
    if any(
        clip.weights[node].values.shape[2] != shape[0] for clip in clips if node in clip.weights
    ):
        raise ValueError(f"a clip's weights do not match the morph targets of nodes[{node}]")
    moves = {name: np.zeros(shape, np.float32) for name in ("position", "normal")}
    for number, target in enumerate(primitive.targets):
        for name, values in moves.items():
            if name.upper() in target.keys() & primitive.attributes.keys():
                values[number] = file.array(target[name.upper()])
    return Morph(node, np.array([*weights, *[0.0] * shape[0]][: shape[0]]), moves)


def _skin(file: GltfFile, skin: schema.Skin) -> Skin:
    joints = np.arange(len(file.document.nodes))[skin.joints]
    if skin.inverse_bind_matrices is None:
        return Skin(joints, np.tile(np.eye(4), (len(joints), 1, 1)))
    matrices = file.array(skin.inverse_bind_matrices)[: len(joints)].reshape(len(joints), 4, 4)
    return Skin(joints, matrices.transpose(0, 2, 1).astype(np.float64))


def _clip(file: GltfFile, animation: schema.Animation) -> Clip:
    """Channels that share their keys become one track, which is sampled in one go."""
    shared: dict[tuple[str, str, bytes], dict[int, Array]] = defaultdict(dict)
    weights: dict[int, Track] = {}
    for channel in animation.channels:
        node, path = channel.target.node, channel.target.path
        if node is None or path not in ("translation", "rotation", "scale", "weights"):
            continue
        curve = animation.samplers[channel.sampler]
        times = file.array(curve.input).astype(np.float64)
        values = normalized(file.array(curve.output)).astype(np.float64)
        rows = len(times) * (3 if curve.interpolation == "CUBICSPLINE" else 1)
        if path == "weights" and rows and values.size % rows == 0:
            keyed = values.reshape(rows, 1, -1)
            weights[node] = Track(path, curve.interpolation, np.array([node]), times[:, 0], keyed)
            continue
        width = 0 if path == "weights" else len(getattr(file.document.nodes[node], path))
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
        ],
        weights,
    )
