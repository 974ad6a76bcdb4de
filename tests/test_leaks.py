"""Thin walls and narrow gaps: no light where none can come, and no black where it can."""

import numpy as np
import pytest
import trimesh
from gltf_writer import leaf_card
from helpers import FLOOR, box, looking_down, make_shot, visibility
from test_bounce import EVEN, INSIDE, NO_SUN, indirect
from test_closed_forms import model_of, sheet

TWO_SIDED = {"doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}
SIDES = np.array([4, 2.6, 5])
MIDDLE = np.array([0, 1.3, 0])


def room_of_sheets(folder, material=None):
    """Its walls have no thickness, and end where they meet. Double-sided ones face outward."""
    mesh = trimesh.creation.box(SIDES).apply_translation(MIDDLE)
    if not material:
        mesh.invert()
    return model_of(folder, mesh, material)


def toward_the_sunlit_corner(folder, seed):
    rng = np.random.default_rng(seed)
    way = rng.uniform(0.3, 1, 3) * (rng.choice((-1, 1)), -1, rng.choice((-1, 1)))
    sun = {"direction": way.tolist(), "angular_diameter_degrees": rng.uniform(0.5, 5)}
    eye = MIDDLE + rng.uniform(-0.3, 0.3, 3) * SIDES
    corner = MIDDLE + np.sign(way) * (-0.5, 0.5, -0.5) * SIDES
    camera = {"position": eye.tolist(), "target": corner.tolist(), "fov_degrees": 80}
    return make_shot([room_of_sheets(folder)], sun, camera)


@pytest.mark.parametrize("technique", ["auto", "hard", "smrt"])
@pytest.mark.parametrize("seed", range(4))
def test_no_sun_comes_in_at_the_corners_of_a_room_of_sheets(tmp_path, seed, technique):
    seen = visibility(toward_the_sunlit_corner(tmp_path, seed), technique, size=(640, 360))
    assert (seen > 0.1).sum() <= 1  # where three walls meet


@pytest.mark.parametrize("seed", range(4))
def test_no_skylight_does_either(tmp_path, seed):
    assert indirect(toward_the_sunlit_corner(tmp_path, seed), size=(640, 360)).max() < 0.02


# The wall at -2 just faces the sun's centre. A little leaks there, as docs/algorithm.md says.
@pytest.mark.parametrize(
    ("x", "technique", "most"),
    [(2, "auto", 0.002), (2, "hard", 0.002), (-2, "hard", 0.002), (-2, "auto", 0.02)],
)
def test_a_wall_that_is_edge_on_to_the_sun_is_dark_under_its_roof(tmp_path, x, technique, most):
    sun = {"direction": (-0.001, -1, -0.2), "angular_diameter_degrees": 0.5}
    camera = {"position": (0, 1.3, 0), "target": (x, 2.2, 0), "fov_degrees": 60}
    assert visibility(make_shot([room_of_sheets(tmp_path)], sun, camera), technique).mean() < most


def test_the_gaps_between_double_sided_solids_are_lit_as_between_plain_ones(tmp_path):
    places = np.mgrid[:4, :1, :3].reshape(3, -1).T * 0.43 + (0, 0.6, 0)
    posts = [trimesh.creation.box((0.36, 1.2, 0.36)).apply_translation(at) for at in places]
    camera = {"position": (1.1, 1.5, 3), "target": (0.6, 0.6, 0.4)}
    two_sided, plain = (
        indirect(
            make_shot(
                [FLOOR, model_of(tmp_path, trimesh.util.concatenate(posts), material)],
                NO_SUN,
                camera,
                sky=EVEN,
            ),
            size=(320, 180),
        )[..., 0]
        for material in (TWO_SIDED, TWO_SIDED | {"doubleSided": False})
    )
    assert (two_sided >= 0.25 * plain).all()


@pytest.mark.parametrize("cupboards", [0, 2])
def test_a_camera_inside_a_double_sided_solid_is_in_the_dark(tmp_path, cupboards):
    beside = [box((-1.8, 0, 1.2), (0.2, 2.4, 2.4)), box((-1, 0, 1.9), (1.8, 2.4, 0.2))]
    objects = [room_of_sheets(tmp_path, TWO_SIDED), *beside[:cupboards]]
    shot = make_shot(objects, NO_SUN, INSIDE, sky=EVEN)
    assert indirect(shot).max() < 0.02


def test_a_rope_before_the_sky_gets_its_light():
    """It is thinner than a pixel. Under an even sky of 1, all that is in the open gets 1."""
    ropes = [box((x, 0, 0), (0.004, 2, 0.004)) for x in np.linspace(-1, 1, 30).tolist()]
    camera = {"position": (0, 1, 3), "target": (0, 1, 0)}
    shot = make_shot(ropes, NO_SUN, camera, sky=EVEN)
    is_rope = visibility(make_shot(ropes, {"direction": (0, 0, 1)}, camera)) < 0.5
    assert is_rope.sum() > 100
    assert indirect(shot, size=(320, 180))[is_rope] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("gap", [0.5, 0.6, 0.7, 0.8])
def test_no_sun_gets_past_a_partition_under_the_edge_of_a_roof(tmp_path, gap):
    """The roof's edge throws a wide penumbra on the partition, which climbs through every layer."""
    partition = model_of(tmp_path, sheet([(0, 0, -9), (0, 0, 9), (0, 3, 9), (0, 3, -9)]), TWO_SIDED)
    roof = sheet([(gap - 3, 3, -9), (gap - 3, 3, 9), (9, 3, 9), (9, 3, -9)])
    sun = {"direction": (1, -1.1, 0.3), "angular_diameter_degrees": 4}
    objects = [FLOOR, partition, model_of(tmp_path, roof, TWO_SIDED)]
    shot = make_shot(objects, sun, looking_down(2, 0.27, x=0.5))
    assert visibility(shot).max() < 0.005


def test_blended_hair_leaves_no_edges_in_the_light_under_it(tmp_path):
    strands = np.tile(np.uint8([0, 0, 90, 90]).repeat(16), (64, 2))
    hair = str(leaf_card(tmp_path / "hair.glb", strands, alphaMode="BLEND"))
    places = np.random.default_rng(0).uniform((-1, 0.02, -1), (1, 0.25, 1), (30, 3))
    cards = [{"model": hair, "position": at.tolist(), "scale": 0.25} for at in places]
    shot = make_shot([FLOOR, *cards], NO_SUN, looking_down(6, 1.5), sky=EVEN)
    light = indirect(shot, size=(320, 180))[..., 0]
    assert light.min() < 0.9  # they do shade the floor
    assert max(np.abs(np.diff(light, axis=axis)).max() for axis in (0, 1)) < 0.02


@pytest.mark.parametrize("metres", [300, 3000])
@pytest.mark.parametrize(
    "lamp", [{"kind": "spot", "cone_degrees": 110}, {"kind": "rect", "size": (0.3, 0.2)}]
)
def test_a_vast_floor_does_not_shade_itself_under_a_lamp(lamp, metres):
    floor, camera = box((0, -0.2, 0), (metres, 0.2, metres)), {"position": (1, 0.8, 1.5)}
    for seed in range(8):
        place = np.random.default_rng(seed).uniform((-2, 0.5, -2), (2, 2.5, 2)).tolist()
        light = lamp | {"position": place, "target": (0, 0, 0)}
        shot = make_shot([floor], light, camera | {"target": (0, 0, 0)})
        assert visibility(shot, "hard").min() == 1


@pytest.mark.parametrize(("metres", "drop"), [(3000, 0.25), (30_000, 1.5)])
def test_a_vast_floor_does_not_clip_the_casters_near_a_bulb(metres, drop):
    """A plate covers x < 0 at this `drop` under the bulb, so the floor is lit where x > 0."""
    objects = [box((0, -0.2, 0), (metres, 0.2, metres)), box((-5, 3 - drop, 0), (10, 0.001, 10))]
    bulb = {"kind": "point", "position": (0, 3, 0), "radius": 0.002}
    seen = visibility(make_shot(objects, bulb, looking_down(1, 0.5)))
    assert seen[:, :150].max() == 0
    assert seen[:, 170:].min() == 1


@pytest.mark.parametrize("z", [-0.8, 0.3])
@pytest.mark.parametrize(
    "light", [{"kind": "rect", "size": (0.8, 0.6)}, {"kind": "spot", "radius": 0.25}]
)
def test_a_wall_behind_furniture_keeps_a_large_lamp_in(light, z):
    """The lamp sees a bench, a lattice behind that, and only then the wall."""
    objects = [
        FLOOR,
        {"model": "builtin:bench", "position": (1.1, 0, 0), "rotation_degrees": 80},
        {"model": "builtin:lattice", "position": (1.5, 0, 0), "rotation_degrees": 90, "scale": 0.6},
        box((0.2, 0, z), (0.1, 1.2, 0.4)),
        box((2, 0, 0), (0.01, 4, 20)),
    ]
    light = light | {"position": (-1, 1.4, z), "target": (2, 0.5, 0)}
    seen = visibility(make_shot(objects, light, looking_down(3, 1.2, x=3.25)), size=(200, 200))
    assert seen.mean() < 0.002
    assert np.percentile(seen, 99) < 0.03
