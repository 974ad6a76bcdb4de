"""glTF's materials, lights, cameras and extensions against its specification; and OBJ's slips."""

import math

import meshopt
import numpy as np
import pytest
from gltf_writer import CARD, CARD_INDICES, CARD_UV, Gltf
from helpers import SMALL, UNMETERED, looking_down, make_shot, picture, refusal
from PIL import Image

from shadows.formats.models import read_model
from shadows.formats.request import Request
from shadows.scene.model import linear

PLAIN = UNMETERED | {
    "size": (33, 33),
    "fog__density": 0,
    "image__antialias": False,  # at this size FXAA takes a smooth ramp for edges
    "image__tone_map": False,
    "look__specular": False,
}
DARK = PLAIN | {"look__ambient_level": 0, "look__lamps": False}
DOWNWARD = [-(0.5**0.5), 0, 0, 0.5**0.5]  # turns a node's −z to −y


def card(folder, material=None, gltf=None, **node):
    gltf = gltf or Gltf()
    gltf.add("nodes", {"mesh": gltf.mesh(material=material, TEXCOORD_0=CARD_UV), **node})
    return gltf.save(folder / "card.glb")


def from_above(folder, light=None, time=0.0, **keys):
    shot = make_shot([{"model": "card.glb", **keys}], light, looking_down(2, 0.9), folder, time)
    return shot.lit_by(shot.lights[-1:])  # the model's own, if it is asked for


def lamp(gltf, light, **node):
    gltf.document["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    return gltf.add("nodes", {"extensions": {"KHR_lights_punctual": {"light": 0}}, **node})


@pytest.mark.parametrize("slot", ["emissive", "opaque"])
def test_clear_texels_keep_their_colour_where_alpha_means_nothing(folder, slot):
    pixels, gltf = np.zeros((8, 8, 4), "u1"), Gltf()
    pixels[3:5, 3:5] = 255, 128, 0, 255
    texture = gltf.texture(Image.fromarray(pixels))
    glowing = {"emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}
    surface = (
        {"baseColorFactor": [0, 0, 0, 1]} if slot == "emissive" else {"baseColorTexture": texture}
    )
    card(folder, {"pbrMetallicRoughness": surface} | (glowing if slot == "emissive" else {}), gltf)
    seen = picture(from_above(folder), **PLAIN)
    assert seen[16, 16, 0] > 200 and seen[:6].max() <= 1


@pytest.mark.parametrize("changes", [{}, {"look__emission": False}, {"xbox__enabled": True}])
def test_an_unlit_material_has_its_own_colour_under_any_light(folder, changes):
    surface = {"baseColorFactor": [0.5, 0.2, 0.1, 1]}
    card(folder, {"pbrMetallicRoughness": surface, "extensions": {"KHR_materials_unlit": {}}})
    for light in ({"intensity": 9}, {"direction": (0, 1, 0), "intensity": 0}):
        seen = picture(from_above(folder, light), **PLAIN | {"look__specular": True} | changes)
        assert linear(seen[16, 16] / 255) == pytest.approx([0.5, 0.2, 0.1], abs=0.01)


def test_a_hidden_node_hides_its_children_and_their_lights_but_no_camera(folder):
    gltf, hidden = (
        Gltf(cameras=[{"perspective": {"yfov": 1}}]),
        {"KHR_node_visibility": {"visible": False}},
    )
    children = [gltf.add("nodes", {"mesh": gltf.mesh()}), lamp(gltf, {"type": "point"}, camera=0)]
    gltf.add("nodes", {"children": children, "extensions": hidden})
    gltf.save(folder / "card.glb")
    assert not from_above(folder).scene.batches
    model = read_model(card(folder, gltf=gltf))
    assert [part.nodes for part in model.parts] == [[3]] and not model.lights and model.cameras


def test_a_spot_fades_from_its_inner_cone(folder):
    gltf = Gltf()
    lamp(gltf, {"type": "spot", "spot": {}}, translation=[0, 1, 0], rotation=DOWNWARD)
    card(folder, {"pbrMetallicRoughness": {"baseColorFactor": [0.3] * 3 + [1]}}, gltf)
    row = linear(picture(from_above(folder, lights=True), **DARK)[16, :, 0] / 255)
    cosines = 1 / np.hypot(1, (np.arange(33) - 16) * 1.8 / 33)
    inward = (cosines - math.cos(math.pi / 4)) / (1 - math.cos(math.pi / 4))
    assert row / row[16] == pytest.approx(inward**2 * cosines**3, abs=0.01)


def test_a_back_face_has_the_fronts_mapped_normal_reversed(folder):
    """So the back, lit from the opposite side, is exactly as bright as the front."""
    gltf = Gltf()
    tilted = gltf.texture(Image.new("RGB", (2, 2), (200, 160, 220)))
    card(folder, {"normalTexture": tilted, "doubleSided": True}, gltf)

    def brightness(side):
        light = {"direction": side * np.array([-1, -1, 0.5]), "intensity": 0.5}
        shot = make_shot([{"model": "card.glb"}], light, looking_down(2 * side, 0.9 * side), folder)
        return int(picture(shot, **DARK)[16, 16, 0])

    assert brightness(-1) == pytest.approx(brightness(1), abs=1) and brightness(1) > 100


def test_cameras_of_one_name_stay_apart(folder):
    gltf = Gltf(cameras=[{"perspective": {"yfov": 1}}])
    gltf.document["nodes"] = [{"camera": 0, "translation": [0, 0, z]} for z in (2, 9)]
    card(folder, gltf=gltf)
    for name, z in ((True, 2), ("camera0-2", 9)):
        assert from_above(folder, camera=name).camera.position == (0, 0, z)


def test_a_light_and_a_camera_move_with_their_nodes(command, folder):
    gltf = Gltf(cameras=[{"perspective": {"yfov": 1}}])
    child = lamp(gltf, {"type": "point"}, camera=0, translation=[0, 2, 0], rotation=DOWNWARD)
    target = {"node": gltf.add("nodes", {"children": [child]}), "path": "translation"}
    keys = gltf.accessor(np.float32([0, 2])), gltf.accessor(np.float32([(1, 0, 0), (-1, 0, 0)]))
    curve = dict(zip(("input", "output"), keys, strict=True))
    gltf.add("animations", {"channels": [{"sampler": 0, "target": target}], "samplers": [curve]})
    card(folder, gltf=gltf)
    for time, x in ((0, 3), (0.5, 1.5), (1.5, -1.5)):
        shot = from_above(folder, time=time, lights=True, camera=True, animation="clip0", scale=3)
        assert shot.lights_now[0].position == pytest.approx((x, 6, 0))
        assert shot.camera.position == pytest.approx((x, 6, 0))

    command("render", "card.glb", *SMALL, "--time", 0.5, "-o", "early.png")
    command("render", "early.png", "--time", 1.5, "-o", "later.png")
    command("render", "card.glb", *SMALL, "--time", 1.5, "-o", "direct.png")
    later, direct = (np.array(Image.open(name), int) for name in ("later.png", "direct.png"))
    assert np.abs(later - direct).max() <= 1
    lost = "--set", "camera.follows=0,0,9"
    assert "follows: it has no" in refusal(command, "render", "card.glb", *lost, "-o", "a.png")


def test_an_extension_that_is_left_out_is_named(folder):
    gltf = Gltf(extensionsUsed=["KHR_xmp_json_ld", "EXT_lights_ies", "KHR_texture_transform"])
    path = card(folder, {"extensions": {"KHR_materials_sheen": {}}}, gltf)
    assert read_model(path).notes == ["it is drawn without EXT_lights_ies, KHR_materials_sheen"]


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt(folder, extension):
    gltf = Gltf(extensionsRequired=[extension])
    gltf.add("nodes", {"mesh": gltf.mesh()})
    exponential = meshopt.encode_filter_exp(CARD, 16)
    packings = ((exponential, "ATTRIBUTES", "EXPONENTIAL"), (CARD_INDICES, "TRIANGLES", "NONE"))
    for view, (rows, mode, kind) in zip(gltf.document["bufferViews"][:], packings, strict=True):
        where = gltf.document["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(rows, mode))]
        layout = {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode, "filter": kind}
        view |= {"buffer": 1, "extensions": {extension: where | layout}}  # a buffer with no bytes
    (part,) = read_model(gltf.save(folder / "packed.glb")).parts
    assert np.array_equal(part.mesh.vertices["position"], CARD)
    assert sorted(map(sorted, part.mesh.triangles.tolist())) == [[0, 1, 2], [0, 2, 3]]


WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\n"


@pytest.mark.parametrize("space", [b"\xc2\xa0", b"\xa0", "\u202f".encode(), "\u3000".encode()])
def test_any_space_in_an_obj_is_a_space(folder, space):
    (folder / "wedge.mtl").write_bytes(b"newmtl red\nKd 1 0 0\n".replace(b" ", space))
    text = f"mtllib wedge.mtl\nusemtl red\n{WEDGE}".encode()
    (folder / "wedge.obj").write_bytes(text.replace(b" ", space))
    (part,) = read_model(folder / "wedge.obj").parts
    assert len(part.mesh.triangles) == 2 and part.mesh.material.color[:3] == (1, 0, 0)


@pytest.mark.parametrize("rest", ["f 2 3", "f 2", "f "])
def test_a_cut_off_face_gets_a_note(folder, rest):
    (folder / "wedge.obj").write_text(WEDGE + rest)
    assert "cut off" in read_model(folder / "wedge.obj").notes[0]


def test_a_model_on_its_own_can_be_turned(command, folder):
    (folder / "spire.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 0 1 0\nv 0 0 9\nf 1 2 4\nf 2 3 4\n")

    def height(up):
        return Request("spire.obj", up=up).load()[0].scene.levels[1]

    assert [height(up) for up in (None, "z", "y")] == pytest.approx([3, 3, 2 / 3], abs=0.01)
    assert "z is taken as up" in command("render", "spire.obj", *SMALL, "-o", "a.png")[2]
    assert command("render", "spire.obj", "--up", "Y", *SMALL, "-o", "a.png")[::2] == (0, "")
    assert "on its own" in refusal(command, "render", "contact", "--up", "z", "-o", "a.png")
