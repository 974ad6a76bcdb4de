"""COLLADA, OFF and 3MF, metals in other dialects, and the guesses that are made of a model."""

import shutil
import zipfile

import numpy as np
import pytest
import trimesh
from gltf_writer import CARD_UV, Gltf, leaf_card
from helpers import ROOT
from PIL import Image

from shadows.errors import InputError
from shadows.formats.models import read_model
from shadows.formats.scenes import load_scene
from shadows.scene import transforms
from shadows.scene.model import linear, srgb

pytestmark = pytest.mark.quick

MODELS = ROOT / "tests/models"


def triangles(model):
    pose = model.rig.pose()
    return np.concatenate(
        [
            transforms.apply(matrix, part.mesh.vertices["position"])[part.mesh.triangles]
            for part in model.parts
            for matrix in part.model_from_mesh(pose)
        ]
    )


def area(model):
    return trimesh.triangles.area(triangles(model)).sum()


def colors(part):
    mesh = part.mesh
    return np.unique(mesh.vertices["color"][mesh.triangles.ravel()] * mesh.material.color, axis=0)


def edited(folder, name, *pairs):
    text = (MODELS / name).read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text)
    return read_model(folder / name)


def test_off_has_concave_and_five_sided_faces_and_says_when_it_is_cut_off():
    assert area(read_model(MODELS / "concave.off")) == pytest.approx(3)
    assert area(read_model(MODELS / "house.off")) == pytest.approx(2 * 3 + 3 * (4 + 2 * 2**0.5))
    assert "3 of its 6 faces" in read_model(MODELS / "cut.off").notes[0]


@pytest.mark.parametrize("name", ["red.off", "red.3mf"])
def test_a_red_cube_is_red(name):
    (part,) = read_model(MODELS / name).parts
    assert colors(part).tolist() == [[1, 0, 0, 1]]


def test_off_with_its_counts_in_the_header_and_a_see_through_corner(tmp_path):
    points = "0 0 0 0 0 1 1 1 1 1", "1 0 0 0 0 1 1 1 1 1", "0 1 0 0 0 1 1 1 1 1"
    lines = "CNOFF4 2 0", "# by hand", *points, "", "1 1 0 0 0 1 0 1 0 .5", "3 0 1 2", "3 1 3 2"
    (tmp_path / "m.off").write_text("\r\n".join(lines), "utf-8-sig")
    solid, clear = read_model(tmp_path / "m.off").parts
    assert (solid.mesh.material.is_glass, clear.mesh.material.is_glass) == (False, True)
    assert colors(clear).tolist() == [[0, 1, 0, 0.5], [1, 1, 1, 1]]
    assert (clear.mesh.vertices["normal"] == (0, 0, 1)).all()


def test_a_collada_skin_stands_at_rest():
    seen = triangles(read_model(MODELS / "skinned-and-prop.dae"))
    assert seen.min(axis=1)[:, 0].tolist() == [0, 0, 5, 5]


def test_a_collada_file_is_turned_by_its_up_axis():
    corners = np.unique(triangles(read_model(MODELS / "x-up.dae")).reshape(-1, 3).round(6), axis=0)
    assert corners.tolist() == [[-2, 0, 0], [0, 0, 0], [0, 0, 3], [0, 1, 0]]


@pytest.mark.parametrize(
    ("changes", "alpha"),
    [
        ((), 0.3),
        ([("A_ONE", "RGB_ZERO")], 0.7),
        ([("<float>1<", "<float>0.5<")], 0.15),
        ([("<float>1<", "<float>0<")], 1),
        ([("A_ONE", "RGB_ZERO"), ("<transparency><float>1</float></transparency>", "")], 0.7),
    ],
)
def test_collada_transparency(tmp_path, changes, alpha):
    model = edited(tmp_path, "window.dae", *changes)
    material = model.parts[0].mesh.material
    assert material.color == pytest.approx((0.4, 0.6, 0.8, alpha))
    assert (material.is_glass, bool(model.notes)) == (alpha < 1, alpha == 1)


def test_a_concave_collada_polygon_keeps_its_notch(tmp_path):
    model = edited(
        tmp_path,
        "window.dae",
        ("0 0 0 1 0 0 1 2 3 0 2 3", "0 0 0 2 2 0 0 1 0 -2 2 0"),
        ('<triangles count="2"', '<polylist count="1"'),
        ("<p>0 1 2 0 2 3</p></triangles>", "<vcount>4</vcount><p>1 2 3 0</p></polylist>"),
    )
    assert area(model) == pytest.approx(2)


def test_a_3mfs_items_share_one_mesh():
    (part,) = read_model(MODELS / "items-1500.3mf").parts
    assert len(part.nodes) == 1500


def package(path, resources, item, **parts):
    spaces = 'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06"'
    build = f'<build><item objectid="{item}"/></build>'
    with zipfile.ZipFile(path, "w") as archive:
        for name, own in {"3dmodel": resources, **parts}.items():
            model = f'<model unit="meter" {spaces}><resources>{own}</resources>{build}</model>'
            archive.writestr(f"3D/{name}.model", model)
    return read_model(path)


def test_a_3mf_has_components_in_other_parts_and_colours_by_the_triangle(tmp_path):
    corners = "".join(f'<vertex x="{x}" y="0" z="{z}"/>' for x, z in ((0, 0), (1, 0), (0, 2)))
    faces = '<triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="1" pid="1" p1="1"/>'
    other = '<colorgroup id="1"><color color="#00FF00"/><color color="#8000ff33"/></colorgroup>'
    other += f'<object id="2" pid="1" pindex="0"><mesh><vertices>{corners}</vertices>'
    other += f"<triangles>{faces}</triangles></mesh></object>"
    use = 'objectid="2" p:path="/3D/Other.model" transform="2 0 0 0 2 0 0 0 2 7 0 0"'
    main = f'<object id="2"><components><component {use}/></components></object>'
    model = package(tmp_path / "m.3mf", main, 2, other=other)
    assert triangles(model)[0] == pytest.approx(np.array([(7, 0, 0), (9, 0, 0), (7, 4, 0)]))
    green, purple = map(colors, model.parts)
    assert green.tolist() == [[0, 1, 0, 1]]
    assert purple[0] == pytest.approx((float(linear(128 / 255)), 0, 1, 0.2), abs=1e-3)


def test_a_3mf_that_holds_itself_is_refused(tmp_path):
    own = '<object id="1"><components><component objectid="1"/></components></object>'
    with pytest.raises(InputError, match="contains itself"):
        package(tmp_path / "m.3mf", own, 1)


@pytest.mark.parametrize(
    ("name", "color"), [("pbr.obj", (1, 0.8, 0.3, 1)), ("specgloss-gold.gltf", (1, 0.77, 0.34, 1))]
)
def test_gold_is_a_metal(name, color):
    (gold,) = (m for p in read_model(MODELS / name).parts if (m := p.mesh.material).metallic)
    assert (gold.metallic, gold.roughness, *gold.color) == pytest.approx((1, 0.1, *color))


def test_an_mtl_has_maps_of_roughness_and_metal(tmp_path):
    shutil.copy(MODELS / "pbr.obj", tmp_path)
    Image.new("L", (4, 2), 51).save(tmp_path / "rough.png")
    Image.new("L", (2, 2), 204).save(tmp_path / "metal.png")
    (tmp_path / "pbr.mtl").write_text("newmtl gold\nPm 0\nmap_Pr rough.png\nmap_Pm metal.png")
    (gold,) = (m for p in read_model(tmp_path / "pbr.obj").parts if (m := p.mesh.material).metallic)
    assert (
        gold.roughness_map.pixels[..., 1:3] * (gold.roughness, gold.metallic) == (51, 204)
    ).all()


def test_specular_and_glossiness_maps_give_back_the_metal_that_they_were_made_from(tmp_path):
    base, metal = np.array([0.8, 0.5, 0.2]), np.array([0.0, 0.4, 1.0])[:, None]
    specular = 0.04 * (1 - metal) + metal * base
    diffuse = (1 - metal) * 0.96 * base / (1 - specular.max(axis=1, keepdims=True))
    gltf, maps = Gltf(nodes=[{"mesh": 0}]), {}
    for name, values in (("diffuseTexture", diffuse), ("specularGlossinessTexture", specular)):
        pixels = np.dstack([255 * srgb(values)[None], [[255, 204, 51]]]).round().astype("u1")
        maps[name] = gltf.texture(Image.fromarray(pixels))
    extensions = {"KHR_materials_pbrSpecularGlossiness": maps}
    gltf.mesh(material={"extensions": extensions}, TEXCOORD_0=CARD_UV)
    material = read_model(gltf.save(tmp_path / "m.glb")).parts[0].mesh.material
    _, roughness, metallic, _ = material.roughness_map.pixels[0].T / 255
    assert metallic == pytest.approx(metal[:, 0], abs=0.02)
    assert roughness == pytest.approx([0, 0.2, 0.8])
    assert np.abs(linear(material.texture.pixels[0, :, :3] / 255) - base).max() < 0.02


def test_an_inside_out_crate_casts_though_it_holds_a_box():
    model = read_model(MODELS / "flipped-crate.glb")
    assert all(part.casts for part in model.parts)
    assert not model.notes


@pytest.mark.parametrize(("size", "color"), [(1.03, "white"), (1.25, "black")])
def test_a_shell_that_is_tight_or_inked_is_an_outline_and_a_note_says_so(tmp_path, size, color):
    gltf = Gltf(nodes=[{"mesh": 0}, {"mesh": 1}])
    ball = trimesh.creation.icosphere(2)
    ink = {"pbrMetallicRoughness": {"baseColorFactor": [float(color == "white")] * 3 + [1]}}
    gltf.mesh(np.float32(ball.vertices), np.uint16(ball.faces).ravel())
    gltf.mesh(np.float32(size * ball.vertices), np.uint16(ball.faces[:, ::-1]).ravel(), ink)
    model = read_model(gltf.save(tmp_path / "toon.glb"))
    assert [part.casts for part in model.parts] == [True, False]
    assert "toon outline" in model.notes[0]


@pytest.mark.parametrize(("name", "up"), [("picture_yup.obj", "y"), ("chair_zup_corner.stl", "z")])
def test_a_model_is_turned_only_if_it_plainly_stands_on_z(name, up):
    scene = load_scene(MODELS / name)
    assert (scene.file.object[0].up, bool(scene.notes)) == (up, up == "z")


def test_a_long_y_up_model_in_a_corner_is_not_turned(tmp_path):
    bed = trimesh.creation.box(bounds=[(0, 0, 0), (1, 0.5, 2)])
    (bed + trimesh.creation.box(bounds=[(0, 0, 0), (1, 1, 0.1)])).export(tmp_path / "bed.stl")
    assert load_scene(tmp_path / "bed.stl").file.object[0].up == "y"


def test_one_tinted_window_in_a_texture_is_glass():
    model = read_model(MODELS / "atlas100.obj")
    assert model.parts[0].mesh.material.is_glass
    assert not model.notes


@pytest.mark.parametrize("softness", [0.001, 4])
def test_a_note_says_when_clipping_changes_a_blended_surface(tmp_path, softness):
    alpha = 255 * np.clip((40.1 - np.hypot(*np.mgrid[-64:64, -64:64])) / softness, 0, 1)
    model = read_model(leaf_card(tmp_path / "leaf.glb", alpha, alphaMode="BLEND"))
    assert (model.parts[0].mesh.material.cutoff, len(model.notes)) == (0.5, softness > 1)
