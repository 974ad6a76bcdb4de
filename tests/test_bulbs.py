"""A glTF's light inside a mesh: a bulb lets it out, and a shade or a cupboard keeps its shadow."""

import numpy as np
import pytest
import trimesh
from gltf_writer import Gltf
from helpers import FLOOR, looking_down, make_shot, visibility
from PIL import Image
from trimesh.creation import annulus, box, icosphere

from shadows.formats.models import read_model

PLAIN, GLOWING = {"doubleSided": True}, {"emissiveFactor": [1, 1, 1]}
DOWN = [-(0.5**0.5), 0, 0, 0.5**0.5]
UPRIGHT = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))
SLAB = box((8, 0.1, 8)).apply_translation((0, -2.1, 0))  # under the floor


def lamp(*pieces, kind="point"):
    """Meshes and materials, round a light at the origin."""
    light = {"type": kind} | ({"spot": {"outerConeAngle": 1.3}} if kind == "spot" else {})
    gltf = Gltf(extensions={"KHR_lights_punctual": {"lights": [light]}})
    gltf.add("nodes", {"rotation": DOWN, "extensions": {"KHR_lights_punctual": {"light": 0}}})
    for piece in (*pieces, (SLAB, PLAIN)):
        gltf.add("nodes", {"mesh": gltf.solid(*piece)})
    return gltf


def on_the_floor(gltf, folder, technique="auto"):
    """The light's visibility from 2 m below it, out to 3 m each way, and how far out that is."""
    hung = {"model": str(gltf.save(folder / "lamp.glb")), "position": (0, 2, 0), "lights": True}
    shot = make_shot([FLOOR, hung], camera=looking_down(1, 3))
    shot = shot.lit_by([light for light in shot.lights if light.place])
    seen = visibility(shot, technique, size=(60, 60), shadow__map_size=512)
    return seen, np.hypot(*np.meshgrid(*[(np.arange(60) - 29.5) / 10] * 2))


def without_shadow(gltf, folder):
    parts = read_model(gltf.save(folder / "lamp.glb")).parts
    return sum(len(part.mesh.triangles) * len(part.nodes) for part in parts if not part.casts)


BULB = icosphere(2, 0.04)
ENVELOPES = {
    "glowing bulb": [(BULB, GLOWING)],
    "plain bulb": [(BULB, PLAIN)],
    "plain globe": [(icosphere(2, 0.15), PLAIN)],
    "off its middle": [(BULB.copy().apply_translation((0.01, 0.025, 0)), GLOWING)],
    "bulb in a globe": [(BULB, GLOWING), (icosphere(2, 0.25), GLOWING)],
    "tube": [(box((1.2, 0.04, 0.04)), GLOWING)],
    "dome on a ceiling": [
        (icosphere(2, 0.2).apply_translation((0, 0.1, 0)), GLOWING),
        (box((8, 0.3, 8)).apply_translation((0, 0.25, 0)), PLAIN),
    ],
}


@pytest.mark.parametrize("technique", ["auto", "raytraced"])
@pytest.mark.parametrize("name", ENVELOPES)
def test_a_light_gets_out_of_its_own_bulb(tmp_path, name, technique):
    seen, _ = on_the_floor(lamp(*ENVELOPES[name]), tmp_path, technique)
    assert seen.min() > 0.99


@pytest.mark.parametrize("technique", ["auto", "raytraced"])
@pytest.mark.parametrize(
    ("material", "below", "passed"),
    [(GLOWING, 0.08, 1), (GLOWING, 0.005, 1), (PLAIN, 0.005, 1), (PLAIN, 0.03, 1), (PLAIN, 0.1, 0)],
)
def test_a_spot_passes_its_lens_but_not_a_table(tmp_path, technique, material, below, passed):
    plate = box((0.8, 0.01, 0.8)).apply_translation((0, -below, 0))
    seen, _ = on_the_floor(lamp((plate, material), kind="spot"), tmp_path, technique)
    assert np.abs(seen - passed).max() < 0.01


def test_in_a_town_a_spot_stays_before_its_sign_and_a_screen_casts(tmp_path):
    town = box((500, 1, 500)).apply_translation((0, -9, 0)), PLAIN
    sign = box((3, 0.1, 3)).apply_translation((0, -0.8, 0)), GLOWING
    for gltf in (lamp(town, sign, kind="spot"), lamp(town, sign, (box((4, 3, 4)), PLAIN))):
        model = read_model(gltf.save(tmp_path / "town.glb"))
        assert model.lights[0].position == (0, 0, 0)
        assert all(part.casts for part in model.parts)


def test_a_bulb_is_found_in_a_room_that_is_in_centimetres(tmp_path):
    gltf = lamp((icosphere(2, 2), GLOWING), (box((600, 280, 600)), PLAIN))
    assert without_shadow(gltf, tmp_path) == len(BULB.faces)


@pytest.mark.parametrize("material", [PLAIN, GLOWING])
def test_the_shade_round_a_bulb_keeps_its_shadow(tmp_path, material):
    """Its rim is 45° from straight down, and the light's radius is 0.032."""
    shade = annulus(0.2, 0.202, 0.4, transform=UPRIGHT)
    seen, out = on_the_floor(lamp((BULB, GLOWING), (shade, material)), tmp_path)
    assert seen[out < 1.5].min() > 0.99
    assert seen[out > 2.6].max() < 0.01


def test_a_shut_cupboard_keeps_its_light_in(tmp_path):
    assert on_the_floor(lamp((box((0.5, 0.5, 0.5)), PLAIN)), tmp_path)[0].max() == 0


def test_a_cube_that_serves_as_a_bulb_still_casts_where_it_is_a_wall(tmp_path):
    gltf = lamp((box((0.06, 0.06, 0.06)), PLAIN))
    gltf.add("nodes", {"mesh": 0, "translation": [1, 0, 0], "scale": [1, 50, 50]})
    assert without_shadow(gltf, tmp_path) == 12


def test_only_the_panes_of_a_lantern_with_one_material_lose_their_shadow(tmp_path):
    gltf, lantern = lamp(), box((0.3, 0.3, 0.3))
    glow = gltf.texture(Image.fromarray(np.uint8([[0, 0, 0, 255]] * 2)).convert("RGB"))
    is_pane = np.repeat(lantern.face_normals[:, 1] == 0, 3)
    uv = np.float32(np.where(is_pane[:, None], (0.9, 0.1), (0.1, 0.9)))
    material = GLOWING | {"emissiveTexture": glow}
    gltf.add("nodes", {"mesh": gltf.solid(lantern, material, TEXCOORD_0=uv)})
    assert without_shadow(gltf, tmp_path) == 8


CEILING = box((8, 0.2, 8)).apply_translation((0, 0.1, 0)), PLAIN
WIDEST = 0.01 * np.linalg.norm((8, 2.35, 8))
LENS = box((0.1, 0.01, 0.1)), GLOWING


@pytest.mark.parametrize(
    ("fitting", "radius"),
    [
        ([], WIDEST),
        ([LENS], WIDEST),
        ([(annulus(0.05, 0.06, 0.1, transform=UPRIGHT), PLAIN)], 0.04),
    ],
)
def test_a_downlight_is_as_wide_as_its_trim_allows(tmp_path, fitting, radius):
    (spot,) = read_model(lamp(CEILING, *fitting, kind="spot").save(tmp_path / "a.glb")).lights
    assert spot.radius == pytest.approx(radius, rel=0.01)


@pytest.mark.parametrize("degrees", [0, 2, 25, 50])
def test_a_spot_that_is_tilted_in_a_ceiling_has_all_of_its_disc_below_it(tmp_path, degrees):
    gltf, half_turn = lamp(CEILING, kind="spot"), np.radians(degrees - 90) / 2
    gltf.document["nodes"][0]["rotation"] = [np.sin(half_turn), 0, 0, np.cos(half_turn)]
    (spot,) = read_model(gltf.save(tmp_path / "a.glb")).lights
    assert spot.position[1] + spot.radius * np.sin(np.radians(degrees)) < 1e-6
    assert spot.radius > WIDEST / 8
