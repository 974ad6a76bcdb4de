"""The camera's eye: exposure, bloom, and where it stands when a model is opened on its own."""

import numpy as np
import pytest
import trimesh
from gltf_writer import CARD, Gltf
from helpers import FLOOR, ROOT, box, looking_down, make_shot, picture, settings_for

import shadows
from shadows.bounce.exposure import exposure_for
from shadows.formats.capture import read_capture
from shadows.formats.scenes import load_scene
from shadows.scene.model import linear
from shadows.scene.still import still_batches
from shadows.scene.tracer import Tracer
from shadows.settings import layered

STRAY = ROOT / "tests/models/room-with-bulb-and-stray.glb"
BARE = {"size": (64, 36), "shadow__map_size": 64, "fog__density": 0, "image__tone_map": False}
BARE |= {"look__specular": False, "look__ambient_level": 0}


def floor_under(intensity, **changes):
    sun = {"direction": (0, -1, 0), "color": (1, 1, 1), "intensity": intensity}
    return linear(picture(make_shot([FLOOR], sun, looking_down(4, 1)), **BARE | changes) / 255)


def test_exposure_leaves_daylight_alone_and_makes_up_most_of_what_is_beyond_it():
    assert floor_under(0.7).mean() == pytest.approx(0.49, abs=0.01)
    dim, dimmer = (floor_under(each).mean() for each in (0.032, 0.001))
    assert 0.1 < dim < 0.18
    assert dim / dimmer == pytest.approx(2, rel=0.05)  # one stop of five
    assert floor_under(0.032, image__exposure=3).mean() == pytest.approx(3 * dim, rel=0.03)
    for off in ({"image__auto_exposure": False}, {"xbox__enabled": True}):
        assert floor_under(0.032, **off).mean() == pytest.approx(0.7 * 0.032, rel=0.05)


@pytest.mark.parametrize("intensity", [11, 100, 1e5])
@pytest.mark.parametrize("shaded", [0, 0.7])
def test_no_strength_of_sun_burns_out_the_floor_beside_a_shadow(intensity, shaded):
    sun = {"direction": (0, -1, 0), "color": (1, 1, 1), "intensity": intensity}
    roof = box((2 * shaded * 16 / 9 - 16 / 9 - 2, 30, 0), (4, 0.1, 4))
    shot = make_shot([FLOOR, roof], sun | {"angular_diameter_degrees": 0}, looking_down(4, 1))
    halved = {"image__exposure": 0.5, "look__bloom": False, "shadow__map_size": 256}
    seen = linear(picture(shot, **BARE | halved) / 255)
    assert (seen < 0.1).mean() == pytest.approx(shaded, abs=0.03)
    assert 1 < 2 * seen[:, -8:].mean() < 1.25


def test_a_window_may_burn_out_so_that_the_room_is_seen():
    room, outside = np.full((60, 3), 0.2), np.full((40, 3), 1.5)
    assert exposure_for(np.vstack([room, outside]), room[:0], openness=0, painted=0) > 0.6
    assert exposure_for(1e4 * room, room[:0], openness=0, painted=0) * 2000 <= 1.25


@pytest.mark.parametrize("clear", [0.25, 0.75])
def test_a_night_in_fog_is_brightened_only_until_the_fog_has_its_own_colour(clear):
    dusk, night = (0.13, 0.19, 0.3), {"direction": (0, -1, 0), "intensity": 1e-5}
    fog = {"fog__color": dusk, "fog__density": -np.log(clear) / 40, "look__light_shafts": False}
    seen = picture(make_shot([FLOOR], night, looking_down(40, 1)), **BARE | fog)
    assert seen.mean(axis=(0, 1)) / 255 == pytest.approx(dusk, abs=0.01)


def test_a_thing_before_a_black_backdrop_is_not_burnt_out():
    sun = {"direction": (0, -1, 0), "color": (1, 1, 1), "intensity": 0.4}
    shot = make_shot([box((0, 0, 0), (1, 1, 1))], sun, looking_down(20, 2))
    metered, plain = (
        linear(picture(shot, **BARE, fog__color=(0, 0, 0), image__auto_exposure=on)[18, 32] / 255)
        for on in (True, False)
    )
    assert metered == pytest.approx(plain, rel=0.08)


def test_both_sides_of_a_split_have_the_exposure_of_the_left():
    right = {"split__enabled": True, "split__right": "hard:look.ambient_level=0.05"}
    seen = floor_under(0.03, size=(320, 180), **right)[150]
    added = 0.05 * 0.5 * linear((0.8, 0.85, 0.9))
    assert seen[300] / seen[20] == pytest.approx(1 + added / 0.03, rel=0.04)


def test_what_is_brighter_than_white_glows_and_nothing_else_does(tmp_path):
    def row(strength, **changes):
        gltf = Gltf(nodes=[{"mesh": 0}])
        strong = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
        gltf.mesh(0.2 * CARD, material={"emissiveFactor": [1, 0, 0], "extensions": strong})
        lamp = {"model": str(gltf.save(tmp_path / "lamp.glb")), "position": (0, 0.01, 0)}
        shot = make_shot([FLOOR, lamp], {"intensity": 0}, looking_down(9, 1))
        own = {"size": (240, 240), "look__bounce": False, "image__auto_exposure": False}
        return picture(shot, **BARE | own | changes)[120].astype(int)

    glow = row(20)[146:]
    assert glow[0, 0] > 100
    assert np.all(np.diff(glow[:, 0]) <= 1)
    assert glow[30:].max() == glow[:, 1:].max() == 0
    assert row(20, look__bloom=False)[146:].max() == row(0.9)[146:].max() == 0


def test_an_interior_opens_inside_whatever_strays_from_it():
    scene = load_scene(STRAY)
    (x, y, z), bulb = scene.camera.position, scene.shot().light
    assert max(abs(x), abs(z)) < 1.45
    assert 0.2 < y < bulb.position[1] < bulb.position[1] + bulb.radius < 1.5  # the ceiling
    seen = shadows.render(STRAY, size=(96, 54), settings={"image.samples": 1})
    assert 110 < np.median(seen) < 200
    assert (seen > 250).mean() < 0.05


def test_an_orbit_stays_inside_an_interior():
    camera = load_scene(STRAY).camera
    path = np.array([camera.orbited(yaw, 0).position for yaw in range(360)])
    assert np.abs(path[:, ::2]).max() < 1.5  # the walls
    assert camera.distance > 0.5


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "assets/scenes").iterdir()))
def test_a_built_in_scene_can_be_orbited_without_passing_through_a_wall(name):
    scene = load_scene(name)
    walls = Tracer(still_batches(scene.batches), 0.0, np.zeros(3), 0.5).walls
    path = np.array([scene.camera.orbited(yaw, 0).position for yaw in range(-45, 46)], "f4")
    assert walls.in_sight(path[:-1], path[1:]).all()


def test_other_models_are_seen_from_outside_and_lit():
    for name in ("flipped-crate.glb", "house.off", "chair_zup_corner.stl"):
        scene = load_scene(ROOT / "tests/models" / name)
        assert np.linalg.norm(scene.camera.position) > 3
        assert picture(scene.shot(), size=(64, 36))[14:22, 28:36].mean() > 60


def test_an_old_capture_opens_without_them():
    for name in ("format-1", "format-2"):
        old = layered([(read_capture(ROOT / f"tests/stored/{name}.png").own_settings(), name)])
        assert not (old.look.bounce or old.look.bloom or old.image.auto_exposure)
    new = settings_for()
    assert new.look.bounce and new.look.bloom and new.image.auto_exposure


HUT = trimesh.creation.box((2, 1.5, 1)).apply_translation((7, 0.75, -3))
PLANE = trimesh.Trimesh(
    [(-40, 0, -40), (-40, 0, 40), (40, 0, 40), (40, 0, -40)], [(0, 1, 2), (0, 2, 3)]
)
GROUNDS = {
    "plane": PLANE,
    "grid": PLANE.subdivide().subdivide(),
    "slab": trimesh.creation.box((80, 0.2, 60)).apply_translation((0, -0.1, 0)),
    "disc": trimesh.creation.cylinder(30, segment=[(0, -0.2, 0), (0, 0, 0)]),
}


def staged(folder, meshes, up="y"):
    """The object that shows them as one OBJ."""
    mesh = trimesh.util.concatenate(meshes)
    if up == "z":
        mesh.vertices = mesh.vertices[:, [0, 2, 1]] * (1, -1, 1)
    mesh.export(folder / "a.obj")
    return load_scene(folder / "a.obj", up=up).file.object[0]


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("name", GROUNDS)
def test_what_stands_on_a_wide_ground_is_framed_and_not_the_ground(tmp_path, name, up):
    shown = staged(tmp_path, [HUT, GROUNDS[name]], up)
    assert shown.scale == pytest.approx([1.5] * 3)
    lift = 0.002 - 1.5 * GROUNDS[name].bounds[0, 1]
    assert shown.position == pytest.approx((-10.5, lift, 4.5), abs=1e-5)


def test_a_table_a_hamlet_a_slope_a_hall_and_a_bare_ground_are_framed_whole(tmp_path):
    slope = PLANE.subdivide().subdivide()
    slope.vertices[:, 1] = slope.vertices[:, 0] / 50
    leg, far_hut = (HUT.copy().apply_translation(by) for by in [(0, -1.6, 0), (-44, 0, 0)])
    hall = trimesh.creation.box((80, 20, 30)).apply_translation((0, -10, 0))  # with a chimney
    for meshes in (
        [GROUNDS["slab"], leg],
        [PLANE, HUT, far_hut],
        [slope, HUT],
        [hall, HUT],
        [PLANE],
    ):
        assert staged(tmp_path, meshes).scale == pytest.approx([3 / 80] * 3)
