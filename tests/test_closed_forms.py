"""Faults near a light and in glass, against closed forms that the ray tracer must meet too."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from gltf_writer import CARD_UV, Gltf
from helpers import (
    FLOOR,
    ROOT,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    settings_for,
    stored_truth,
    traced_truth,
    visibility,
)
from PIL import Image
from scipy.ndimage import maximum_filter
from test_glass import BLUE, RED, SUN, blended, clear, pane, radiance, transmittance

from shadows.formats.models import read_model
from shadows.formats.scenes import load_scene
from shadows.lab.flicker import FlickerTest
from shadows.pipeline.composite import Compositor
from shadows.pipeline.history import most_change
from shadows.pipeline.offline import on_the_gpu, studio
from shadows.scene.light import Point, Spot

BOTH = pytest.mark.parametrize("technique", ["auto", "raytraced"])


def model_of(folder, mesh, material=None, normals=None, **placed):
    gltf = Gltf(nodes=[{"mesh": 0}])
    extra = {} if normals is None else {"NORMAL": np.array(normals, "f4")}
    gltf.solid(mesh, material, **extra)
    return {"model": str(gltf.save(folder / f"{len(list(folder.iterdir()))}.glb")), **placed}


def sheet(corners, faces=((0, 1, 2), (0, 2, 3))):
    return trimesh.Trimesh(corners, faces, process=False)


LEVEL = [(-2, 0, -2), (-2, 0, 2), (2, 0, 2), (2, 0, -2)]
BOTH_SIDES = (0, 1, 2), (0, 2, 3), (3, 1, 0), (3, 2, 1)  # with unlike diagonals


@BOTH
def test_any_number_of_panes_multiply_and_only_those_over_the_point(tmp_path, technique):
    tints = {6: (0.97,) * 3, 5.98: (0.97,) * 3, 3: BLUE, 2: (0.8, 0.9, 0.7), 1: RED}
    over = [pane(tmp_path, clear(tint), height, 0) for height, tint in tints.items()]
    under = [pane(tmp_path, clear((0.1, 0.9, 0.1)), height, 0) for height in (-0.5, -3)]
    seen = transmittance([*over, *under], technique=technique)
    assert np.abs(seen - np.prod(list(tints.values()), axis=0)).max() < 0.004


@BOTH
@pytest.mark.parametrize("direction", [(0, -1, 0), (0.3, -1, 0.1)])
def test_a_pane_of_two_opposite_faces_counts_once(tmp_path, technique, direction):
    material = clear(RED) | {"doubleSided": False}
    twice = model_of(tmp_path, sheet(LEVEL, BOTH_SIDES), material, position=(0, 1, 0))
    seen = transmittance([twice], SUN | {"direction": direction}, technique)
    assert np.abs(seen - RED).max() < 0.004


@BOTH
@pytest.mark.parametrize(("height", "tint"), [(0.001, RED), (-0.001, 1)])
def test_glass_that_lies_just_over_a_floor_tints_it(tmp_path, technique, height, tint):
    slanting = SUN | {"direction": (0.5, -1, 0.2)}
    seen = transmittance([pane(tmp_path, clear(RED), height, 0)], slanting, technique)
    assert np.abs(seen - tint).max() < 0.004


@pytest.mark.parametrize("count", [2, 5, 20])
def test_stacked_layers_near_their_opaque_colour(tmp_path, count):
    brown, black = np.array([0.4, 0.16, 0.03]), FLOOR | {"color": (0, 0, 0), "scale": 0.4}
    layers = [pane(tmp_path, blended(0.6, brown), 1 + n / 50, 0) for n in range(count)]
    shadowless, fog = SUN | {"shadows": False}, {"fog__color": (0.7, 0.8, 0.9)}
    expected = 0.5 * brown * (1 - 0.4**count)
    assert radiance([black, *layers], shadowless, **fog) == pytest.approx(expected, abs=0.004)


def test_moving_glass_and_its_tint_leave_no_trail(tmp_path):
    grain = np.random.default_rng(1).integers(0, 255, (96, 96, 1), "u1").repeat(3, axis=2)
    floor = pane(tmp_path, {"pbrMetallicRoughness": {"metallicFactor": 0}}, 0, 0, grain)
    bar = sheet([(0.5, 0, -0.2), (0.5, 0, 0.2), (1.5, 0, 0.2), (1.5, 0, -0.2)])
    bar = model_of(tmp_path, bar, clear(RED), position=(0, 1, 0), spin_degrees_per_second=400)
    shot = make_shot([floor, bar], SUN | {"direction": (0.3, -1, 0)}, looking_down(6, 2))
    settings = settings_for(shot, size=(96, 96), shadow__map_size=256, image__samples=4)
    with studio(shot, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        for number in range(1, 5):
            renderer.advance(gpu_scene, shot.at(number / 10), live=True)
        seen = renderer.read_picture().astype(int)
        renderer.complete(gpu_scene, shot.at(0.4))
        still = renderer.read_picture().astype(int)
    is_plain = maximum_filter(still @ (1, -1, 0), 5) < 8
    assert 0.6 < is_plain.mean() < 0.95
    assert (seen @ (1, -1, 0))[is_plain].max() < 12


@pytest.mark.parametrize("mode", ["BLEND", "MASK"])
def test_only_an_open_sheet_with_holes_is_a_leaf(tmp_path, mode):
    def material_of(corners, faces, uv, alphas):
        gltf, texels = Gltf(nodes=[{"mesh": 0}]), np.full((8, 8, 4), 255, "u1")
        texels[:, 4:, 3] = alphas
        surface = {"baseColorTexture": gltf.texture(Image.fromarray(texels))}
        material = {"pbrMetallicRoughness": surface, "alphaMode": mode, "doubleSided": True}
        indices = np.array(faces, "u4").ravel()
        gltf.mesh(np.array(corners, "f4"), indices, material, TEXCOORD_0=np.array(uv, "f4"))
        return read_model(gltf.save(tmp_path / "a.glb")).parts[0].mesh.material

    cube, card = trimesh.creation.box(), (LEVEL, BOTH_SIDES[:2])
    assert material_of(*card, CARD_UV, 0).translucent
    assert material_of(*card, CARD_UV, 255).cutoff is None
    assert not material_of(*card, np.multiply(CARD_UV, 0.3) + 0.05, 0).translucent
    assert not material_of(cube.vertices, cube.faces, cube.vertices[:, :2] + 0.5, 0).translucent


@BOTH
def test_a_backlit_card_whose_normals_point_up_is_as_bright_as_the_floor(tmp_path, technique):
    upright = sheet([(-1, 0, 0), (1, 0, 0), (1, 2, 0), (-1, 2, 0)])
    matte = {"pbrMetallicRoughness": {"metallicFactor": 0}}
    card = model_of(tmp_path, upright, matte, [(0, 1, 0)] * 6)
    sun = SUN | {"direction": (0, -0.6, 0.8)}
    shot = make_shot([card], sun, {"position": (0, 1, 1), "target": (0, 1, 0)})
    plain = {"image__tone_map": False, "look__specular": False, "look__ambient_level": 0}
    seen = picture(shot, technique, size=(16, 16), fog__density=0, **plain)[8, 8] / 255
    assert ((seen + 0.055) / 1.055) ** 2.4 == pytest.approx([0.5 * 0.6] * 3, abs=0.005)


def test_the_ray_tracer_sees_a_sheet_of_two_opposite_faces(tmp_path):
    roof = model_of(tmp_path, sheet(LEVEL, BOTH_SIDES), position=(0, 1, 0))
    shot = make_shot([FLOOR, roof], SUN, looking_down(3, 1))
    assert visibility(shot, "raytraced", size=(32, 32)).min() == 1


@pytest.mark.parametrize("technique", ["raytraced", "reference"])
def test_a_truths_still_is_as_smooth_as_any_other(technique):
    wires = box((-1, 0.02, 0), (0.012, 0.01, 9)) | {
        "color": (0, 0, 0),
        "rotation_degrees": (0, 9, 0),
    }
    wires |= {"row": {"count": 9, "step": (0.25, 0, 0)}, "casts_shadow": False}
    shot = make_shot([FLOOR, wires], SUN, looking_down(3, 1))
    own = {"size": (48, 48), "image__samples": 5, "shadow__map_size": 128, "reference__samples": 9}
    seen, usual = (picture(shot, each, **own).astype(int) for each in (technique, "auto"))
    assert np.abs(seen - usual).mean() < 0.05


@pytest.mark.parametrize("technique", ["auto", "raytraced"])
def test_a_lampshades_penumbra_runs_on_up_a_wall(technique):
    """The shade's edge is level, and so is a straight edge across the bulb."""
    radius, rim, wall = 0.04, np.array([0.17, -0.13]), 3.0
    shade = box((rim[0] + 0.001, 2 + rim[1], 0), (0.002, 1, 4))
    light = {"kind": "point", "position": (0, 2, 0), "radius": radius}
    camera = {"position": (2, 0.25, 0), "target": (wall, 0.25, 0), "fov_degrees": 25}
    shot = make_shot([FLOOR, shade, box((wall + 0.5, 0, 0), (1, 4, 4))], light, camera)
    seen = visibility(shot, technique, size=(16, 32), shadow__map_size=1024).mean(axis=1)
    heights = 0.25 + np.tan(np.radians(12.5)) * (15.5 - np.arange(32)) / 16
    ways = rim - np.stack([np.full(32, wall), heights - 2], axis=1)
    misses = (ways[:, 1] * rim[0] - ways[:, 0] * rim[1]) / np.linalg.norm(ways, axis=1)
    expected = disc_fraction(misses / radius)
    assert expected.max() > 0.15
    assert np.abs(seen - expected).max() < 0.03


@BOTH
@pytest.mark.parametrize("middle", [(0.15, 0.1), (-0.1, 0.12), (0.05, -0.16)])
def test_a_long_post_beside_a_bulb_has_no_seam_in_its_shadow(technique, middle):
    """Its vertices are all far from the bulb. Its edges are upright, so a plan shows the answer."""
    post = box((middle[0], 0, middle[1]), (0.06, 6, 0.06))
    light = {"kind": "point", "position": (0, 2.5, 0), "radius": 0.1}
    shot = make_shot([FLOOR, post], light, looking_down(40, 5))
    seen = visibility(shot, technique, size=(100, 100), raytraced__samples=1024)
    x, z = np.meshgrid(*[(np.arange(100) - 49.5) / 10] * 2)
    corners = np.add(middle, 0.03 * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]))
    misses = [(x * b - z * a) / np.hypot(x - a, z - b) for a, b in corners]
    hidden = np.ptp(disc_fraction(np.array(misses) / 0.1), axis=0)
    is_behind = x * middle[0] + z * middle[1] > 0.2
    assert hidden[is_behind].max() > 0.3
    assert np.abs(seen - (1 - hidden))[is_behind].max() < 0.05


@BOTH
@pytest.mark.parametrize("radius", [0, 0.004])
def test_a_cap_just_under_a_small_bulb_throws_its_whole_shadow(technique, radius):
    """It is 15 mm below the light and 30 mm square, so its edges fall 2 m out on the floor."""
    cap = box((0, 1.984, 0), (0.03, 0.001, 0.03))
    light = {"kind": "point", "position": (0, 2, 0), "radius": radius}
    shot = make_shot([FLOOR | {"scale": 40}, cap], light, looking_down(6, 4))
    seen = visibility(shot, technique, size=(80, 80))
    out = np.abs(np.meshgrid(*[(np.arange(80) - 39.5) / 10] * 2)).max(axis=0)
    assert seen[out < 1.2].max() < 0.01
    assert seen[out > 3.1].min() > 0.99


def test_a_change_of_range_or_cone_may_change_any_shadow_at_once():
    bulb, spot = Point(position=(0, 2, 0), range=3), Spot(position=(0, 2, 0), target=(0, 0, 0))
    assert most_change(bulb, bulb.model_copy(update={"range": 4})) == 1
    assert most_change(spot, spot.model_copy(update={"cone_degrees": 90})) == 1
    assert most_change(bulb, bulb.model_copy(update={"intensity": 2})) == 0


@BOTH
@pytest.mark.parametrize("offset", [0, 0.1])
@pytest.mark.parametrize("halvings", [0, 4])
def test_a_sheet_that_is_edge_on_to_a_panel_throws_its_shadow(
    tmp_path, technique, offset, halvings
):
    """A long fin from 1 m to 2 m up, under a panel 2 m wide and 3 m up."""
    corners = [(offset, 1, -9), (offset, 1, 9), (offset, 2, 9), (offset, 2, -9)]
    light = {"kind": "rect", "position": (0, 3, 0), "target": (0, 0, 0), "size": (2, 1)}
    fin = sheet(corners)
    for _ in range(halvings):
        fin = fin.subdivide()
    shot = make_shot([FLOOR, model_of(tmp_path, fin)], light, looking_down(0.9, 0.1))
    seen = visibility(shot, technique, size=(200, 8), shadow__map_size=512).mean(axis=0)
    x = (np.arange(200) - 99.5) / 40
    ends = [np.clip(x + (offset - x) * 3 / height, -1, 1) for height in (1, 2)]
    expected = 1 - np.abs(ends[0] - ends[1]) / 2
    assert expected.min() < 0.7
    assert np.abs(seen - expected).max() < 0.05


@BOTH
@pytest.mark.parametrize("height", [0, 0.03])
def test_a_floor_hides_the_part_of_a_bulbs_outline_that_is_sunk_in_it(technique, height):
    radius, wall = 0.1, 3.0
    light = {"kind": "point", "position": (0, height, 0), "radius": radius}
    camera = {"position": (2, 0.5, 0), "target": (wall, 0.5, 0), "fov_degrees": 30}
    shot = make_shot([FLOOR, box((wall + 0.5, 0, 0), (1, 4, 4))], light, camera)
    seen = visibility(shot, technique, size=(16, 16), shadow__map_size=512)
    assert np.abs(seen.mean(axis=1) - disc_fraction(height / radius)).max() < 0.03


def test_a_shade_that_is_close_to_its_bulb_leaves_no_step_between_the_cubes_faces(tmp_path):
    upright = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))
    drum = trimesh.creation.annulus(0.08, 0.083, 0.08, 48, upright)
    light = {"kind": "point", "position": (0, 1, 0), "radius": 0.04}
    shot = make_shot(
        [FLOOR, model_of(tmp_path, drum, position=(0, 1, 0))], light, looking_down(0.9, 2)
    )
    truth = traced_truth(shot, size=(270, 270))
    assert truth.worst_patch(visibility(shot, size=(270, 270))) < 0.09


def test_the_viewer_keeps_thin_lines_before_a_far_background():
    ropes = box((-1, 0, 0), (0.012, 3, 0.012)) | {"color": (0, 0, 0), "casts_shadow": False}
    ropes |= {"row": {"count": 5, "step": (0.5, 0, 0)}, "rotation_degrees": (0, 0, 20)}
    first = make_shot([ropes], SUN, {"position": (0, 1.5, 4), "target": (0, 1.5, 0)})
    shots = [replace(first, camera=first.camera.orbited(n, 0)) for n in range(14)]
    settings = settings_for(first, "hard", (128, 128), shadow__map_size=64, image__samples=8)
    with studio(first, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        assert all(renderer.advance(gpu_scene, shot, live=True) for shot in shots[1:])
        seen = renderer.read_picture()[32:96, :, 1].astype(float)
        renderer.complete(gpu_scene, shots[-1])
        still = renderer.read_picture()[32:96, :, 1].astype(float)
    ink, all_ink = ((np.median(each, 1, keepdims=True) - each).sum() for each in (seen, still))
    assert ink > 0.7 * all_ink > 0


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "smrt"])
def test_the_history_adds_no_flicker(technique):
    shot = load_scene("contact").shot()
    own = {"size": (240, 135), "shadow__map_size": 1024, "raytraced__samples": 64}
    test = FlickerTest(shot, settings_for(shot, **own), traced_truth(shot, 32, size=(240, 135)))

    def flicker(history):
        settings = settings_for(
            shot, technique, image__view="visibility", image__history=history, **own
        )
        with (
            on_the_gpu(shot) as gpu_scene,
            Compositor(gpu_scene, moving=True) as compositor,
        ):
            return test.flicker(
                lambda each: compositor.picture(each, settings, exact=True), history
            )

    assert flicker(True) <= flicker(False)


@pytest.mark.parametrize(("name", "most"), [("fin", 0.02), ("pendant", 0.03), ("light-wall", 0.08)])
def test_near_a_light_it_is_as_an_independent_tracer_has_it(name, most):
    path = ROOT / f"tests/accuracy/near/{name}.toml"
    seen = visibility(load_scene(path).shot(), size=(480, 270))
    assert stored_truth(path).worst_patch(seen) < most


@pytest.mark.parametrize("technique", ["auto", "pcss", "hard"])
def test_a_groove_that_the_light_shines_straight_into_has_no_acne(technique):
    """A texel is 4 cm wide, and a groove 7 cm wide and deep. Its sides see half the sun."""
    slabs = [box((0.5 * n, 0, 0), (0.43, 0.07, 10)) for n in range(-4, 5)]
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 0.5}
    shot = make_shot([FLOOR | {"scale": 0.5}, *slabs], sun, looking_down(8, 1))
    seen = visibility(shot, technique, shadow__fit="scene", shadow__map_size=320)
    assert np.minimum(1 - seen, np.abs(seen - 0.5)).max() < 0.05
    assert (seen < 0.9).mean() < 0.01
