"""Bulbs, rectangles and several lights at once, against closed forms and ray tracing."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import Gltf
from helpers import (
    FLOOR,
    ROOT,
    SMALL,
    UNMETERED,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    runs_of,
    settings_for,
    traced_truth,
    visibility,
)
from PIL import Image
from scipy.ndimage import uniform_filter
from test_accuracy import error_on
from test_penumbra import HEIGHT, LAMP, X, profile

from shadows import InputError
from shadows.formats.scenes import load_scene
from shadows.limits import MAX_LIGHTS
from shadows.pipeline.offline import studio
from shadows.scene.light import point
from shadows.scene.model import linear
from shadows.techniques import TECHNIQUES

SCENES = sorted((ROOT / "tests/accuracy/lights").glob("*.toml"))
EXACT = ["jfa-sweep", "pcss", "smrt", "reference", "raytraced"]
QUICK = {"reference__samples": 128, "raytraced__samples": 128, "shadow__map_size": 768}
DARK = {"fog__density": 0, "look__ambient_level": 0, "image__tone_map": False}
DARK |= {"look__specular": False, "image__antialias": False, "look__lamps": False}
DARK |= UNMETERED
THINGS = [FLOOR, box((0, 0, 0), 1), box((2, 0, -1), (0.3, 2, 0.3))]
CAMERA = {"position": (1, 5, 7), "target": (0, 0, 0)}
BULB = {"kind": "point", "position": (-2, 2, 1), "color": (1, 0.5, 0.2)}
PANEL = {"kind": "rect", "position": (3, 4, 2), "target": (0, 0, 0), "intensity": 0.4}
SPOT = {"kind": "spot", "position": (0, 5, -3), "target": (0, 0, 0), "intensity": 0.3}
SUN = {"intensity": 0.2}


def light_of(lights, objects=THINGS, camera=CAMERA, technique="auto", **changes):
    shot = make_shot(objects, lights, camera)
    small = {"size": (96, 54), "shadow__map_size": 256} | DARK
    return linear(picture(shot, technique, **small | changes) / 255)


@pytest.mark.parametrize("technique", EXACT)
@pytest.mark.parametrize("size", [(4.0, 0.8), (0.8, 4.0)])
def test_a_rectangle_has_two_penumbra_widths(technique, size):
    rect = {"kind": "rect", "position": (0, LAMP, 0), "target": (0, 0, 0), "size": size}
    width = size[0] * HEIGHT / (LAMP - HEIGHT)
    seen = profile(rect, technique, **QUICK).mean(axis=0)
    assert np.abs(seen - np.clip(0.5 + X / width, 0, 1)).max() < 0.045
    quarter, three_quarters = np.interp([0.25, 0.75], np.maximum.accumulate(seen), X)
    assert 2 * (three_quarters - quarter) == pytest.approx(width, rel=0.07)


@pytest.mark.parametrize("technique", EXACT)
def test_a_spheres_penumbra_runs_on_across_an_edge_of_the_cube(monkeypatch, technique):
    lamp, radius, size = np.array([-3.33, 4.0]), 0.25, (400, 80)
    edge = lamp / 2
    bulb = {"kind": "point", "position": (*lamp, 0), "radius": radius}
    objects = [FLOOR, box((edge[0] + 2, edge[1], 0), (4, 1e-3, 10))]
    shot = make_shot(objects, bulb, looking_down(0.9, 0.3))
    z, x = (np.indices(size[::-1]) + 0.5 - np.reshape(size[::-1], (2, 1, 1)) / 2) * 0.6 / size[1]
    to_lamp = np.stack([lamp[0] - x, lamp[1] + 0 * x, -z], axis=-1)
    normal = np.stack([-edge[1] + 0 * x, edge[0] - x, 0 * x], axis=-1)  # of the plane on the edge
    sine = (to_lamp * normal).sum(-1) / np.linalg.norm(to_lamp, axis=-1)
    sine /= np.linalg.norm(normal, axis=-1)
    slope = np.tan(np.arcsin(radius / np.linalg.norm(to_lamp, axis=-1)))
    expected = disc_fraction(np.tan(np.arcsin(sine)) / slope)

    # An edge of the cube's first face, which has the cascades, is made to run through the view.
    in_penumbra, cubes = (
        (expected > 0.1) & (expected < 0.9),
        np.reshape(point._FACES, (-1, 6, 4, 4)),
    )
    of_each = np.argmax(np.einsum("yxk,cfk->cfyx", to_lamp, cubes[..., 2, :3]), axis=1)
    aim = int(np.abs((of_each[:, in_penumbra] == 0).mean(axis=1) - 0.5).argmin())
    monkeypatch.setattr(point.Point, "faces_for", lambda *_: range(6 * aim, 6 * aim + 6))
    seen, faces = visibility(shot, technique, size=size, **QUICK), of_each[aim]
    assert sorted(np.bincount(faces[in_penumbra]))[-2] > 1000
    for face in set(faces[in_penumbra]):
        errors = (seen - expected)[in_penumbra & (faces == face)]
        assert np.abs(errors).mean() < 0.03
    # A seam would be a step in the error, from the three rows on one side to those on the other.
    rows, columns = np.nonzero((faces[3:-2] != faces[2:-3]) & in_penumbra[3:-2])
    beside = (seen - expected)[rows[:, None] + np.arange(6), columns[:, None]]
    steps = beside[:, :3].mean(axis=1) - beside[:, 3:].mean(axis=1)
    assert len(steps) > 10
    assert np.abs(steps).mean() < 0.02


@pytest.mark.parametrize("position", [(0, 12, 0), (9, 9, 9), (-14, 5, 3), (2, 6, -12)])
def test_a_distant_bulb_throws_as_fine_a_shadow_as_a_spot_does(position):
    bulb = {"kind": "point", "position": position, "radius": 0.03}
    objects = [FLOOR, {"model": "builtin:bench"}, box((6, 0, -6), (0.3, 15, 0.3))]
    camera = {"position": (-1.5, 1.2, 2), "target": (0, 0.3, 0), "fov_degrees": 60}
    shot = make_shot(objects, bulb, camera)
    spot = make_shot(objects, bulb | {"kind": "spot", "target": (0, 0, 0)}, camera)
    errors = [traced_truth(each).penumbra_error(visibility(each)) for each in (shot, spot)]
    assert errors[0] < 1.3 * errors[1]


def test_the_cube_of_a_bulb_in_sight_does_not_turn_as_the_camera_goes_round_it():
    shot = make_shot(THINGS, BULB | {"position": (0.5, 2, 0)}, CAMERA)
    cubes = [shot.light.faces_for(shot.camera.orbited(yaw, 0)) for yaw in range(0, 360, 20)]
    assert len(set(cubes)) > 2  # the face with the cascades does change
    assert len({frozenset(point._FACES[face].tobytes() for face in cube) for cube in cubes}) == 1


def test_a_live_frame_has_all_its_shadows_when_a_bulbs_cube_is_aimed_anew():
    first = make_shot(THINGS, BULB | {"position": (30, 40, 0)}, CAMERA)
    shots = [first.with_lights_turned(5 * step) for step in range(20)]
    assert len({shot.light.faces_for(shot.camera) for shot in shots}) > 2
    stills = [visibility(shot, shadow__map_size=768) for shot in shots]
    changes = {"image__view": "visibility", "shadow__map_size": 768, "image__history": False}
    with studio(first, settings_for(first, **changes), moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        for shot, still in zip(shots, stills, strict=True):
            assert renderer.advance(gpu_scene, shot, live=True)
            assert np.abs(uniform_filter(renderer.read_visibility() - still, 5)).max() < 0.15


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_the_sweep_is_near_the_truth_under_each_kind_of_light(path):
    assert error_on(path, "jfa-sweep") < 0.016


def test_the_wall_that_a_strip_hangs_on_does_not_coarsen_its_shadows():
    strip = {"kind": "rect", "position": (0, 3, 0.2), "target": (0, 0, 3), "size": (2, 0.1)}
    objects = [FLOOR, {"model": "builtin:house"}, box((0, 0, 3), (0.4, 1, 0.4))]
    shot = make_shot(
        objects, strip, {"position": (0, 4, 9), "target": (0, 0, 4), "fov_degrees": 25}
    )
    in_the_open = make_shot(objects[::2], strip, shot.camera.model_dump())
    # The pixel at each of the box's feet shares no samples, and so has some noise of its own.
    apart = np.abs(visibility(shot) - visibility(in_the_open))
    assert (apart > 0.01).sum() <= 2
    assert apart.max() < 0.05
    assert traced_truth(shot).penumbra_error(visibility(shot)) < 0.04


@pytest.mark.parametrize("size", [(0, 0), (1, 1), (4, 0.5)])
def test_a_rectangle_lights_the_floor_as_an_area_does(size):
    rect = {"kind": "rect", "position": (0, 1, 0), "target": (0, 0, 0), "size": size}
    seen = light_of(rect | {"color": (1, 1, 1), "intensity": 1}, [FLOOR], looking_down(0.5, 1))
    x = (np.arange(96) - 47.5) / 27
    u, v = (np.linspace(-0.495, 0.495, 100) * side for side in size)
    irradiance = (1 / (1 + (x[:, None, None] - u[:, None]) ** 2 + v**2) ** 2).mean(axis=(1, 2))
    assert seen[27, :, 0] == pytest.approx(0.7 * irradiance / irradiance[48], abs=0.015)


@pytest.mark.parametrize("light", [BULB, PANEL, SPOT], ids=lambda light: light["kind"])
def test_a_light_is_seen_where_it_is(light):
    camera = {"position": (0, 0.2, 0.1), "target": light["position"]}
    seen, hidden = (
        light_of(light | {"intensity": 1}, [FLOOR], camera, look__lamps=on, fog__color=(0, 0, 0))
        for on in (True, False)
    )
    assert seen[27, 48, 0] > 0.9 > 0.1 > hidden[27, 48, 0]
    assert np.array_equal(seen[:, :20], hidden[:, :20])


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_lights_add_up(technique):
    lights = [BULB | {"intensity": 1}, PANEL, SPOT, SUN]
    quick = {"technique": technique, "reference__samples": 2, "raytraced__samples": 2}
    quick |= {"fog__color": (0, 0, 0), "shadow__fit": "receivers"}
    alone = [light_of(light, **quick) for light in lights]
    assert min(each.max() for each in alone) > 0.05
    assert np.abs(light_of(lights, **quick) - np.minimum(sum(alone), 1)).mean() < 0.003


@pytest.mark.parametrize("changes", [{"image__backend": "compute"}, {"shadow__kept_megabytes": 0}])
def test_neither_the_backend_nor_shared_targets_change_the_picture(changes):
    lights = [BULB, PANEL, SPOT, SUN]
    assert np.abs(light_of(lights, **changes) - light_of(lights)).mean() < 1e-3


def test_the_console_draws_and_counts_every_view(command):
    lights, quick = [BULB, PANEL], {"technique": "jfa", "fog__color": (0, 0, 0)}
    console, floats = light_of(lights, xbox__enabled=True, **quick), light_of(lights, **quick)
    assert np.abs(console - floats)[20:].mean() < 0.01
    assert "Shadow views: 8." in command("edram", "night")[1]
    assert "Shadow views: 1." in command("edram")[1]


def maps_drawn(*arguments):
    return len(runs_of(*arguments)["occluders"])


def test_only_the_views_that_have_changed_and_have_receivers_are_drawn():
    overhead = BULB | {"position": (0, 9, 0)}
    far_off = BULB | {"position": (0, 2, 60), "range": 5}
    facing_away = SPOT | {"target": (0, 9, -3)}
    shot = make_shot(THINGS, [SPOT, overhead, far_off, facing_away], looking_down(5, 2))
    # The first edge-on triangle would change the plan, which draws every map again.
    own = {"shadow__map_size": 128, "shadow__cascades": 1, "sweep__edge_on": 0}
    with studio(shot, settings_for(shot, **own)) as parts:
        assert maps_drawn(*parts, shot) == 2  # the spot, and one face
        assert maps_drawn(*parts, replace(shot, time=1.0)) == 0
        moved = shot.with_light(0, shot.light.orbited(5, 0))
        assert maps_drawn(*parts, moved) == 1


def test_memory_is_bounded_however_many_lights_there_are():
    def megabytes(count):
        shot = make_shot(THINGS, [BULB | {"position": (n / 8, 2, 2)} for n in range(count)], CAMERA)
        small = {"size": (32, 18), "shadow__map_size": 256, "shadow__kept_megabytes": 4}
        with studio(shot, settings_for(shot, **small)) as (renderer, gpu_scene):
            renderer.draw(gpu_scene, shot)
            return renderer.executor.targets.megabytes

    assert megabytes(MAX_LIGHTS) == megabytes(12) < megabytes(1) + 5
    with pytest.raises(ValueError, match=f"limit is from 1 to {MAX_LIGHTS}"):
        megabytes(MAX_LIGHTS + 1)


def test_the_lantern_keeps_its_light_in_its_cage():
    scene = load_scene("night")
    (cage,) = (batch.group for batch in scene.batches if "swing" in batch.group.model.clips)
    for time in (0.0, 0.7, 2.1, 31.0):
        middle = cage.model.rig.pose(cage.clip, time)[0] @ (0, -1, 0, 1)
        place = scene.shot(time).lights_now[0].position
        assert place == pytest.approx(cage.places[0] + middle[:3], abs=1e-3)


def test_a_capture_keeps_every_light(command):
    command("render", "night", *SMALL, "--set", "light.2.size=1,0.5", "-o", "a.png")
    command("render", "a.png", "-o", "b.png")
    command("render", "night", *SMALL, "-o", "c.png")
    assert np.array_equal(Image.open("a.png"), Image.open("b.png"))
    assert not np.array_equal(Image.open("a.png"), Image.open("c.png"))
    assert "no light 3" in command("render", "night", "--set", "image.light=3", "-o", "x.png")[2]


def test_a_gltfs_own_lights_and_camera(tmp_path):
    listed = [{"type": "point", "color": (1, 0, 0)}, {"type": "spot"}]
    gltf = Gltf(extensions={"KHR_lights_punctual": {"lights": listed}})
    gltf.add("nodes", {"mesh": gltf.mesh()})
    down = (-np.sqrt(0.5), 0, 0, np.sqrt(0.5))
    for number in range(2):
        own = {"KHR_lights_punctual": {"light": number}}
        gltf.add("nodes", {"translation": (number, 2, 0), "rotation": down, "extensions": own})
    lens = gltf.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.5}})
    gltf.add("nodes", {"camera": lens, "translation": (0, 1, 5)})
    path = gltf.save(tmp_path / "m.glb")

    assert [light.kind for light in load_scene(path).shot().lights] == ["point", "spot"]
    placed = {"model": str(path), "position": (10, 0, 0), "scale": 2}
    shot = make_shot([placed | {"lights": True, "camera": True}], SUN)
    _, bulb, spot = shot.lights
    assert (bulb.position, bulb.color) == ((10, 4, 0), pytest.approx((1, 0, 0)))
    assert (spot.position, spot.forward) == ((12, 4, 0), pytest.approx((0, -1, 0)))
    assert shot.camera.position == (10, 2, 10)
    assert shot.camera.fov_degrees == pytest.approx(np.degrees(0.5))
    assert len(make_shot([placed]).lights) == 1
    with pytest.raises(InputError, match="has none"):
        make_shot([FLOOR | {"lights": True}])


def test_a_rectangles_light_lasts_until_it_is_edge_on():
    """On a wall beside it, the light falls as the depth below its plane does."""
    rect = {"kind": "rect", "position": (0, 3, 0), "target": (0, 2, 0), "size": (0.1, 0.1)}
    camera = {"position": (1, 2.9, 0), "target": (2, 2.9, 0), "fov_degrees": 11.42}  # ± 0.1 m
    shot = make_shot([box((2.5, 0, 0), (1, 4, 4))], rect | {"intensity": 40}, camera)
    plain = {"look__ambient_level": 0, "look__specular": False, "fog__density": 0}
    seen = picture(shot, size=(8, 40), image__tone_map=False, **plain)[:, 4, 0]
    per_depth = linear(seen / 255) / (np.arange(40) + 0.5)
    assert per_depth[2:] == pytest.approx(per_depth[-1], rel=0.1)


def test_a_bulbs_glow_in_the_fog_has_shadows():
    """A plate lies just over the bulb, and the camera looks along it at empty fog."""
    bulb = {"kind": "point", "position": (0, 0, 0), "radius": 0.02, "intensity": 5}
    camera = {"position": (0, 0, 5), "target": (0, 0, 0)}
    plate = box((0, 0.1, 0), (3, 0.01, 3))
    dark = {"fog__density": 0.1, "fog__color": (0, 0, 0), "look__ambient_level": 0} | UNMETERED
    for shadows, most, least in ((True, 0.35, 0), (False, 1.05, 0.95)):
        shot = make_shot([plate, box((0, -9, 0), 0.1)], bulb | {"shadows": shadows}, camera)
        seen = linear(picture(shot, size=(64, 64), image__tone_map=False, **dark)[:, 32, 0] / 255)
        assert least <= seen[12:20].mean() / seen[44:52].mean() < most
