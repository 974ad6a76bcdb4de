"""Model files as exporters write them, judged by what is drawn."""

import DracoPy
import numpy as np
import pytest
import trimesh
from gltf_writer import CARD, CARD_INDICES, CARD_UV, Gltf, leaf_card
from helpers import OVERHEAD_SUN, looking_down, make_shot, picture
from PIL import Image

from shadows import InputError
from shadows.formats.models import read_model
from shadows.formats.scenes import load_scene

pytestmark = pytest.mark.quick

# Red and green in the top row, blue and yellow below.
COLORS = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]])
QUARTERS = Image.fromarray(COLORS.repeat(16, axis=0).repeat(16, axis=1))
NAMES = {(1, 0, 0): "r", (0, 1, 0): "g", (0, 0, 1): "b", (1, 1, 0): "y", (1, 1, 1): "w"}
OBJ = """mtllib my card.mtl
v -1 0 -1
v -1 0 1
v 1 0 1
v 1 0 -1
vt 0 1
vt 0 0
vt 1 0
vt 1 1
usemtl card
f 1/1 2/2 3/3 4/4
"""


def quarters(path, **placed):
    """From above, the colours of a 2 × 2 m square's quarters in reading order; `.` for none."""
    shot = make_shot([{"model": str(path), **placed}], OVERHEAD_SUN, looking_down(5, 1))
    black = {"fog__color": (0, 0, 0), "image__tone_map": False}
    seen = picture(shot, "hard", size=(32, 32), shadow__map_size=64, **black)[8::16, 8::16]
    return "".join(NAMES.get(tuple(pixel > 110), ".") for pixel in seen.reshape(4, 3))


def textured(image=QUARTERS, **use):
    gltf = Gltf()
    material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.texture(image) | use}}
    gltf.add("nodes", {"mesh": gltf.mesh(material=material, TEXCOORD_0=CARD_UV)})
    return gltf


@pytest.mark.parametrize("name", ["card.glb", "card.gltf", "Ma Carte é.GLB"])
def test_a_texture_is_the_right_way_up(tmp_path, name):
    assert quarters(textured().save(tmp_path / name)) == "rgby"


def test_a_palette_texture(tmp_path):
    assert quarters(textured(QUARTERS.quantize(4)).save(tmp_path / "m.glb")) == "rgby"


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ({"offset": (0.5, 0), "scale": (0.5, 1)}, "ggyy"),
        ({"offset": (0, 1), "rotation": np.pi / 2}, "bryg"),
    ],
)
def test_texture_transforms(tmp_path, transform, expected):
    gltf = textured(extensions={"KHR_texture_transform": transform})
    assert quarters(gltf.save(tmp_path / "m.glb")) == expected


def test_vertex_colours_multiply_the_base_colour(tmp_path):
    gltf, yellow = Gltf(), np.uint8([(255, 255, 0, 255)] * 4)
    cyan = {"pbrMetallicRoughness": {"baseColorFactor": (0, 1, 1, 1)}}
    gltf.add("nodes", {"mesh": gltf.mesh(material=cyan, COLOR_0=yellow)})
    assert quarters(gltf.save(tmp_path / "m.glb")) == "gggg"


def test_a_node_tree_with_instances_one_of_them_mirrored(tmp_path):
    gltf = Gltf(scenes=[{"nodes": [0]}])
    mesh = gltf.mesh()
    gltf.add("nodes", {"scale": (0.5, 0.5, 0.5), "children": [1, 2]})
    gltf.add("nodes", {"mesh": mesh, "translation": (-1, 0, -1)})
    gltf.add("nodes", {"mesh": mesh, "translation": (1, 0, 1), "scale": (-1, 1, 1)})
    gltf.add("nodes", {"mesh": mesh})  # in no scene
    assert quarters(gltf.save(tmp_path / "m.glb")) == "w..w"


@pytest.mark.parametrize(("double_sided", "expected"), [(True, "wwww"), (False, "....")])
def test_the_back_of_a_face(tmp_path, double_sided, expected):
    gltf = Gltf()
    mesh = gltf.mesh(indices=CARD_INDICES[::-1], material={"doubleSided": double_sided})
    gltf.add("nodes", {"mesh": mesh})
    assert quarters(gltf.save(tmp_path / "m.glb")) == expected


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        ({"alphaMode": "MASK"}, "..gg"),
        ({"alphaMode": "MASK", "alphaCutoff": 0.2}, ".ggg"),
        ({"alphaMode": "MASK", "alphaCutoff": 0.8}, "...g"),
        ({"alphaMode": "OPAQUE"}, "gggg"),
    ],
)
def test_each_material_has_its_own_cutoff(tmp_path, material, expected):
    alpha = np.kron([[10, 90], [170, 250]], np.ones((16, 16)))
    assert quarters(leaf_card(tmp_path / "m.glb", alpha, **material)) == expected


def test_draco(tmp_path):
    gltf = Gltf(extensionsRequired=["KHR_draco_mesh_compression"])
    gltf.add("nodes", {"mesh": gltf.mesh(CARD * 0)})
    data = DracoPy.encode(CARD * (0.5, 1, 1) + (0.5, 0, 0), CARD_INDICES.reshape(-1, 3))
    draco = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    primitive = gltf.document["meshes"][0]["primitives"][0]
    primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    assert quarters(gltf.save(tmp_path / "m.glb")) == ".w.w"


@pytest.mark.parametrize(
    ("positions", "indices", "options"),
    [
        (CARD[:, (0, 2, 1)] * (1, -1, 1), CARD_INDICES, {"up": "z"}),
        (CARD, CARD_INDICES[::-1], {"winding": "clockwise"}),
        (CARD * (1, 1, -1), CARD_INDICES[::-1], {"handedness": "left", "winding": "clockwise"}),
    ],
    ids=["z-up", "xna", "directx"],
)
def test_other_conventions(tmp_path, positions, indices, options):
    gltf = Gltf()
    material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.texture(QUARTERS)}}
    mesh = gltf.mesh(positions.astype("f4"), indices, material, TEXCOORD_0=CARD_UV)
    gltf.add("nodes", {"mesh": mesh})
    path = gltf.save(tmp_path / "m.glb")
    assert quarters(path, **options) == "rgby"
    assert quarters(path) != "rgby"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Kd 1 0 0", "rrrr"),
        ("map_Kd textures\\My Colours.png", "rgby"),
        ("map_Kd -s 0.5 1 1 C:\\artist\\mask.png", "ww.."),
        ("map_Kd textures/my colours.png\nmap_d mask.png", "r..y"),
    ],
)
def test_obj_with_mtl(tmp_path, lines, expected):
    (tmp_path / "textures").mkdir()
    QUARTERS.save(tmp_path / "textures/my colours.png")
    Image.fromarray(np.kron(np.eye(2), np.full((16, 16), 255)).astype("u1")).save(
        tmp_path / "mask.png"
    )
    (tmp_path / "my card.mtl").write_text(f"newmtl card\n{lines}\n", "utf-8-sig", newline="\r\n")
    (tmp_path / "card.OBJ").write_text(OBJ, "utf-8-sig", newline="\r\n")
    assert quarters(tmp_path / "card.OBJ") == expected


def test_obj_geometry_agrees_with_trimesh(tmp_path):
    sphere = trimesh.creation.icosphere(2)
    sphere.export(tmp_path / "m.obj", include_normals=True)
    (part,) = read_model(tmp_path / "m.obj").parts
    corners = part.mesh.vertices[part.mesh.triangles]
    assert corners["position"] == pytest.approx(sphere.triangles, abs=1e-6)
    assert corners["normal"] == pytest.approx(sphere.vertex_normals[sphere.faces], abs=1e-6)


@pytest.mark.parametrize("block", [1, 1 << 20])
def test_obj_in_its_rarer_spellings(tmp_path, monkeypatch, block):
    monkeypatch.setattr("shadows.formats.models.obj_text._BLOCK_LETTERS", block)
    (tmp_path / "m.mtl").write_text("newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1")
    (tmp_path / "m.obj").write_text(
        "mtllib m.mtl\nvn 0 1 0\n"
        "  v -1 0 -1 # indented\nv\t-1\t0\t0\nv 0 0 0 1.0\nv 0 0 -1e0\n"
        "usemtl Material #1\nf -4//1 -3//1 \\\n -2//1 -1//1\n"
        "v 0 0 1\nv 1 0 1\nv 1 0 0\nv 0.5 0 0\nl 1 2\n"
        "g other\nusemtl Material #2\nf 3 -4 -3 -2 -1"
    )
    assert quarters(tmp_path / "m.obj") == "r..b"
    (tmp_path / "m.obj").write_text("v -1 0 -1 0 1 0\nv -1 0 2 0 1 0\nv 1.5 0 -1 0 1 0\nf 1 2 3")
    assert quarters(tmp_path / "m.obj") == "ggg."


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("4/4", "9/4", "does not exist"),
        ("4/4", "-9/4", "does not exist"),
        ("4/4", "4", "cut off"),
        ("v 1 0 1", "v 1 0", "cut off"),
        ("v 1 0 1", "v 1,5 0 1", "not a number"),
        ("v 1 0 1", "v 1 nan 1", "NaN"),
        ("f 1/1", "l 1/1", "no triangles"),
    ],
)
def test_a_damaged_obj(tmp_path, good, bad, words):
    (tmp_path / "m.obj").write_text(OBJ.replace(good, bad))
    with pytest.raises(InputError, match=words):
        read_model(tmp_path / "m.obj")


def test_an_obj_point_may_have_several_normals(tmp_path):
    lines = ["v 0 0 0", "v 1 0 0", "v 0 1 0", "v 0 0 1", "vn 0 0 1", "vn 0 1 0"]
    (tmp_path / "m.obj").write_text("\n".join([*lines, "f 1//1 2//1 3//1", "f 1//2 4//2 2//2"]))
    mesh = read_model(tmp_path / "m.obj").parts[0].mesh
    assert mesh.vertices["normal"][mesh.triangles].tolist() == [[[0, 0, 1]] * 3, [[0, 1, 0]] * 3]


def test_a_missing_mtl_is_mentioned(tmp_path):
    (tmp_path / "card.obj").write_text(OBJ)
    (note,) = load_scene(tmp_path / "card.obj").notes
    assert "my card.mtl is missing" in note


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("m.ply", {}, "bbbb"),
        ("m.PLY", {"file_type": "ply", "encoding": "ascii"}, "bbbb"),
        ("m.stl", {}, "wwww"),
        ("m.STL", {"file_type": "stl_ascii"}, "wwww"),
    ],
)
def test_ply_and_stl(tmp_path, name, options, expected):
    mesh = trimesh.Trimesh(CARD, CARD_INDICES.reshape(-1, 3), vertex_colors=(0, 0, 255))
    mesh.export(tmp_path / name, **options)
    assert quarters(tmp_path / name) == expected


def test_a_model_alone_is_framed_alike_at_any_scale(tmp_path):
    frames = []
    for scale, offset in ((1, 0), (1e-4, 0), (1e4, 5e4)):
        torus = trimesh.creation.torus(1, 0.3).apply_scale(scale).apply_translation([offset] * 3)
        torus.export(tmp_path / "torus.glb")
        shot = load_scene(tmp_path / "torus.glb").shot()
        frames.append(picture(shot, size=(160, 90), shadow__map_size=512).astype(int))
    assert frames[0].std() > 15
    assert all(np.abs(frame - frames[0]).mean() < 0.5 for frame in frames[1:])


@pytest.mark.parametrize(
    ("kind", "extents"), [("off", (1, 2, 3)), ("dae", (1, 2, 3)), ("3MF", (1e-3, 3e-3, 2e-3))]
)
def test_formats_that_trimesh_reads(tmp_path, kind, extents):
    """A 3MF is in millimetres, with Z up."""
    path = tmp_path / f"une boîte.{kind}"
    trimesh.creation.box((1, 2, 3)).export(path, kind.lower())
    model = read_model(path)
    assert sum(len(part.mesh.triangles) for part in model.parts) == 12
    assert np.ptp(model.hull(), axis=0) == pytest.approx(extents)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="cannot load it"):
        read_model(path)


def test_a_collada_file_has_its_up_axis_its_unit_and_its_texture(tmp_path):
    (tmp_path / "m.dae").write_text(COLLADA)
    assert "my skin.png is missing" in read_model(tmp_path / "m.dae").notes[0]
    Image.new("RGB", (2, 2), "red").save(tmp_path / "My Skin.PNG")
    model = read_model(tmp_path / "m.dae")
    assert np.ptp(model.hull(), axis=0) == pytest.approx((0.01, 0.02, 0), abs=1e-6)
    assert (model.parts[0].mesh.material.texture.pixels == (255, 0, 0, 255)).all()


COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01" name="cm"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="i"><init_from>my%20skin.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
<newparam sid="f"><surface type="2D"><init_from>i</init_from></surface></newparam>
<newparam sid="s"><sampler2D><source>f</source></sampler2D></newparam>
<technique sid="t"><lambert><diffuse><texture texture="s" texcoord="uv"/></diffuse></lambert>
</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="pa" count="9">0 0 0 1 0 0 0 0 2</float_array><technique_common>
<accessor source="#pa" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<source id="u"><float_array id="ua" count="6">0 0 1 0 0 1</float_array><technique_common>
<accessor source="#ua" count="3" stride="2"><param name="S" type="float"/>
<param name="T" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="k"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#u" offset="0" set="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="c"><node id="n"><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="k" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#c"/></scene></COLLADA>"""
