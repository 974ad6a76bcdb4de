"""Sky shadows and bounce, against closed forms and path tracing."""

import json
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import CARD, Gltf
from helpers import (
    FLOOR,
    ROOT,
    SMALL,
    UNMETERED,
    box,
    draw,
    looking_down,
    make_shot,
    picture,
    settings_for,
)

from shadows.bounce.light import Points, direct, on_disc
from shadows.bounce.solver import Solver
from shadows.bounce.walls import find_walls
from shadows.formats.scenes import load_scene
from shadows.lab.metrics import indirect_error
from shadows.pipeline.ambient import question_of
from shadows.pipeline.offline import studio
from shadows.scene.model import linear
from shadows.scene.still import still_batches
from shadows.scene.tracer import FAR, Tracer
from shadows.scene.transforms import unit

STORED = ROOT / "tests/accuracy/indirect"
EVEN = {"image": str(STORED / "even.hdr")}
NO_SUN = {"intensity": 0}
BLACK = {"color": (0, 0, 0)}
INSIDE = {"position": (-1.6, 1.5, 1.7), "target": (0.5, 1, -1), "fov_degrees": 70}


def indirect(shot, technique="hard", size=(96, 54), **changes):
    own = {"image__view": "indirect", "shadow__map_size": 64, "size": size}
    return picture(shot, technique, **own | changes)


def room(roof=True, wall=0.1):
    """4 m by 4 m, and 3 m high."""
    walls = [box((x, 0, 0), (wall, 3, 4 + wall)) for x in (-2, 2)]
    walls += [box((0, 0, z), (4 + wall, 3, wall)) for z in (-2, 2)]
    return [FLOOR, *walls, *[box((0, 3, 0), (4 + wall, wall, 4 + wall))] * roof]


def card(folder, material, **placed):
    gltf = Gltf(nodes=[{"mesh": 0}])
    gltf.mesh(CARD, material={"doubleSided": True, **material})
    return {"model": str(gltf.save(folder / "card.glb")), **placed}


def stored_error(name, technique="hard", **changes):
    truth = np.load(STORED / f"{name}.indirect.npz")
    size = (160, 90) if technique == "raytraced" else (480, 270)
    seen = indirect(load_scene(STORED / f"{name}.toml").shot(), technique, size, **changes)
    seen = seen if technique == "raytraced" else seen[1::3, 1::3]
    return seen[truth["scored"]][None], truth["indirect"][truth["scored"]].astype("f4")[None]


@pytest.mark.parametrize(("name", "most"), [("arcade", 0.06), ("window-room", 0.15)])
def test_it_is_near_to_independent_path_tracing(name, most):
    assert indirect_error(*stored_error(name)) < most
    assert indirect_error(*stored_error(name, look__bounce=False)) > 0.2


def test_our_own_path_tracer_agrees_with_that():
    for name in ("arcade", "window-room"):
        seen, truth = stored_error(name, "raytraced", raytraced__samples=32)
        assert seen.mean(axis=1) == pytest.approx(truth.mean(axis=1), rel=0.03)


@pytest.mark.parametrize("wall", [0.03, 0.3])
@pytest.mark.parametrize("turn", [0, 27])
def test_a_sealed_room_is_dark_even_in_its_corners(wall, turn):
    c, s = np.cos(np.radians(turn)), np.sin(np.radians(turn))

    def turned(item):
        x, y, z = item.get("position", (0, 0, 0))
        return item | {"position": (c * x + s * z, y, c * z - s * x), "rotation_degrees": turn}

    camera = INSIDE | {"position": (-1, 1.5, 1)}
    shot = make_shot(list(map(turned, room(wall=wall))), {"intensity": 6}, camera, sky=EVEN)
    seen = indirect(shot, size=(192, 108))
    assert seen.mean() < 1e-3
    assert np.quantile(seen, 0.999) < (0.1 if wall < 0.1 else 0.01)


@pytest.mark.parametrize("size", [0.05, 1, 300])
def test_the_floor_beside_a_black_wall_gets_the_sky_that_it_sees(size):
    objects = [
        FLOOR | {"scale": 2 * size},
        box((-3.1 * size, 0, 0), np.multiply((0.2, 2, 40), size)),
    ]
    camera = looking_down(9 * size, 1.125 * size) | {"position": (0, 9 * size, 1e-3 * size)}
    shot = make_shot([each | BLACK for each in objects], NO_SUN, camera, sky=EVEN)
    away = 3 + (np.arange(96) - 47.5) / 24
    seen = indirect(shot, look__ambient_occlusion=False)[27, :, 0]
    assert seen == pytest.approx(0.5 + 0.5 * away / np.hypot(away, 2), abs=0.035)


def test_a_white_yard_loses_no_light_however_often_it_bounces(tmp_path):
    white = {"pbrMetallicRoughness": {"metallicFactor": 0}}
    sides = [((0, 0, 0), (0, 0, 0)), ((-1, 1, 0), (0, 0, 90)), ((1, 1, 0), (0, 0, 90))]
    objects = [card(tmp_path, white, position=at, rotation_degrees=by) for at, by in sides]
    shot = make_shot(objects, NO_SUN, {"position": (0, 1, 2), "target": (0, 0.7, 0)}, sky=EVEN)
    seen = indirect(shot, look__ambient_occlusion=False)
    assert seen[seen > 0] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "light",
    [
        {"kind": "point", "position": (0.5, 2, 0)},
        {"kind": "spot", "position": (0, 2.5, 0), "target": (1, 0, 0), "radius": 0.1, "range": 6},
        {"kind": "rect", "position": (0, 2.8, 0), "target": (0, 0, 0), "size": (2, 1)},
    ],
    ids=lambda light: light["kind"],
)
def test_every_kind_of_lamp_bounces(light):
    shot = make_shot(room(), light, INSIDE)
    truth = indirect(shot, "raytraced", (32, 18), raytraced__samples=256)
    assert indirect_error(indirect(shot)[1::3, 1::3], truth) < 0.15

    # What a lamp gives the floor on the CPU is what the picture shows of it.
    above = replace(shot, camera=make_shot([], camera=looking_down(2, 0.01, x=1.4)).camera)
    plain = UNMETERED | {"look__specular": False, "look__ambient_level": 0, "fog__density": 0}
    shown = picture(above, "hard", size=(8, 8), image__tone_map=False, image__exposure=0.3, **plain)
    floor = Points(*np.float32([[(1.4, 1e-4, 0)], [(0, 1, 0)], [(0, 0, 0)], [(0, 0, 0)]]))
    aims, tracer = on_disc(np.random.default_rng(0), 4000), Tracer([], 0, np.zeros(3), 0.5)
    given = direct(tracer, shot.light, Points(*np.repeat(floor, 4000, axis=1)), aims).mean(axis=0)
    assert linear(shown[4, 4] / 255) == pytest.approx(0.3 * 0.7 * given, rel=0.04)


def test_a_glowing_ceiling_lights_the_room(tmp_path):
    glow = {
        "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
    }
    objects = [FLOOR | BLACK, card(tmp_path, glow, position=(0, 1, 0))]
    shot = make_shot(objects, NO_SUN, looking_down(0.9, 0.5))
    # The form factor from under the middle of a square of side 2, one above.
    expected = 4 / np.pi * np.sqrt(0.5) * np.arctan(np.sqrt(0.5)) * np.array([1, 0.5, 0])
    assert indirect(shot, look__ambient_level=0)[27, 48] == pytest.approx(expected, abs=0.04)
    assert not indirect(shot, look__ambient_level=0, look__emission=False).any()


@pytest.mark.parametrize("has_embree", [True, False])
def test_a_small_glowing_card_leaves_no_blotches(tmp_path, monkeypatch, has_embree):
    if not has_embree:
        monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    lamp = card(tmp_path, {"emissiveFactor": [1, 1, 1]}, position=(0, 3, 0), scale=0.1)
    shot = make_shot([FLOOR | BLACK, lamp], NO_SUN, looking_down(2, 1))
    z, x = (np.mgrid[:54, :96] + 0.5 - [[[27]], [[48]]]) / 27
    expected = 0.2**2 * 3**2 / (np.pi * (x * x + z * z + 3**2) ** 2)
    assert indirect(shot, look__ambient_level=0)[..., 0] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("light", "lit_area"),
    [
        (
            {"kind": "spot", "position": (0, 1, 0), "target": (0, 3, 0), "radius": 0.01}
            | {"cone_degrees": 6, "inner_cone_degrees": 5.99},
            np.pi * (2 * np.tan(np.radians(3))) ** 2,
        ),
        ({"kind": "point", "position": (0, 2.97, 0), "radius": 0.001}, 2 * np.pi),
    ],
    ids=["spot", "bulb"],
)
def test_a_lamps_small_bright_patch_leaves_no_blotches(light, lit_area):
    """The ceiling gets as much light as `lit_area` would at the lamp's stated intensity."""
    ceiling = box((0, 3, 0), (20, 0.1, 20))
    light = light | {"color": (1, 1, 1), "intensity": 1}
    shot = make_shot([FLOOR | BLACK, ceiling], light, looking_down(0.9, 1))
    z, x = (np.mgrid[:54, :96] + 0.5 - [[[27]], [[48]]]) / 27
    expected = 0.7 * lit_area * 3**2 / (np.pi * (x * x + z * z + 3**2) ** 2)
    assert indirect(shot, look__ambient_level=0)[..., 0] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("size", [(4, 0.05), (1, 1), (0.05, 2)])
def test_a_cove_light_leaves_no_blotches(size):
    """The truth is a sum over patches of the lamp, and then over patches of the ceiling."""

    def received(points, patches, strengths, height):
        squares = ((points[:, None] - patches) ** 2).sum(axis=2) + height**2
        return height**2 / squares**2 @ strengths

    def grid(width, depth, columns, rows):
        cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1).reshape(-1, 2)
        return ((cells + 0.5) / (columns, rows) - 0.5) * (width, depth)

    lamp, ceiling, even = grid(*size, 30, 30), grid(8, 8, 80, 80), np.ones(900)
    lit = received(ceiling, lamp, even, 0.2) / received(np.zeros((1, 2)), lamp, even, 0.2)
    expected = received(grid(32 / 9, 2, 48, 27), ceiling, 0.7 * lit * 0.1**2 / np.pi, 3)
    light = {"kind": "rect", "position": (0, 2.8, 0), "target": (0, 3, 0), "size": size}
    light |= {"color": (1, 1, 1), "intensity": 1}
    shot = make_shot([FLOOR | BLACK, box((0, 3, 0), (8, 0.1, 8))], light, looking_down(0.9, 1))
    seen = indirect(shot, size=(48, 27), look__ambient_level=0)[..., 0]
    assert seen.ravel() == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("drop", [0.02, 0.05, 0.12])
def test_a_bulb_on_a_ceiling_leaves_no_blotches(drop):
    """Half of its light goes up. The patch that it lights sees between half of it and all."""
    light = {"kind": "point", "position": (0, 3 - drop, 0), "color": (1, 1, 1), "intensity": 1}
    shot = make_shot([FLOOR | BLACK, box((0, 3, 0), (20, 0.1, 20))], light, looking_down(0.9, 1))
    z, x = (np.mgrid[:54, :96] + 0.5 - [[[27]], [[48]]]) / 27
    whole = 0.7 * 2 * np.pi * 3**2 / (np.pi * (x * x + z * z + 3**2) ** 2)
    shares = indirect(shot, look__ambient_level=0)[..., 0] / whole
    assert shares == pytest.approx(shares.mean(), rel=0.15)  # a sizeless bulb strays by 0.12
    assert 0.5 < shares.mean() < 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "light",
    [
        {"kind": "point", "position": (0, 0, 0), "radius": 0},
        {"kind": "rect", "position": (0, 0, 0), "target": (1, 0, 0), "size": (9, 9)},
        {"kind": "spot", "position": (0, 1, 0), "target": (0, 9, 0)},
        {"kind": "spot", "position": (0, 1e6, 0), "target": (0, 0, 0), "cone_degrees": 1},
    ],
    ids=["on the floor", "through it", "turned away", "far off"],
)
def test_a_lamp_anywhere_gives_a_lone_floor_hardly_any_bounce(light):
    """Every surface gets a twentieth of the mean light round it. The floor fills half of that."""
    shot = make_shot([FLOOR], light | {"intensity": 1}, looking_down(2, 1))
    assert indirect(shot, look__ambient_level=0).max() < 0.05 / 2


def test_glass_tints_the_sky_and_the_sun_that_come_through_it(tmp_path):
    surface = {"baseColorFactor": (1, 0.5, 0, 1), "metallicFactor": 0}
    clear = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    glass = {"pbrMetallicRoughness": surface, "extensions": clear}
    objects = [*room(roof=False), card(tmp_path, glass, position=(0, 2.99, 0), scale=2.05)]
    sun = {"direction": (0.2, -1, 0), "color": (1, 1, 1)}
    bare, tinted = (
        indirect(make_shot(each, sun, INSIDE, sky=EVEN))[30:].mean(axis=(0, 1))
        for each in (objects[:-1], objects)
    )
    assert tinted / bare == pytest.approx((1, 0.5, 0), abs=0.04)


def test_chrome_indoors_mirrors_no_sky_and_the_fog_there_does_not_shine(tmp_path):
    chrome = card(tmp_path, {"pbrMetallicRoughness": {"roughnessFactor": 0}}, position=(0, 0.5, 0))
    shut, unroofed = (make_shot([*room(roof), chrome], {}, INSIDE) for roof in (True, False))
    own = {"size": (96, 54), "image__auto_exposure": False, "fog__density": 0.05}
    assert picture(shut, **own).max() <= 4
    assert picture(shut, look__light_shafts=False, **own).max() <= 4
    assert picture(unroofed, **own).min() > 30
    assert picture(shut, look__bounce=False, **own).min() > 30


def test_more_suns_change_nothing_in_the_fog_of_a_shut_room():
    bulb = {"kind": "point", "position": (-1, 2, 1.5), "intensity": 1}
    key, fill = {"direction": (-2, -1, 3)}, {"direction": (1, -0.8, 1), "intensity": 1}
    one, more = (
        picture(make_shot(room(), lights, INSIDE, sky={}), size=(96, 54), fog__density=0.04)
        for lights in ([bulb, key], [bulb, fill | NO_SUN, key, fill])
    )
    assert one.min() > 60
    assert np.abs(one - more.astype(int)).max() <= 2


@pytest.mark.parametrize("shafts", [True, False])
def test_the_suns_glow_in_fog_does_not_show_through_the_walls_of_a_lit_room(shafts):
    bulb = {"kind": "point", "position": (-1, 2, 1.5), "intensity": 1}
    own = {"size": (96, 54), "fog__density": 0.04, "look__light_shafts": shafts}
    ahead, behind = (
        picture(
            make_shot(room(), [{"direction": way, "intensity": 9}, bulb], INSIDE, sky={}), **own
        )
        for way in [(-2, -0.3, 2.7), (2, -0.3, -2.7)]
    )
    assert 60 < ahead.mean() < 200
    errors = np.abs(ahead - behind.astype(int))
    assert errors.mean() < 0.3 and errors.max() <= 5  # the shafts' blur rounds the room's corners


def test_what_moves_is_lit_and_darkens_the_floor_but_leaves_nothing_behind():
    mover = box((0, 0, 0), 0.8) | BLACK | {"orbit_radius": 1.5, "spin_degrees_per_second": 90}
    camera = {"position": (1.5, 3, 4), "target": (1.5, 0, 0.45)}
    first = make_shot([FLOOR | BLACK, mover], NO_SUN, camera, sky=EVEN)
    beside, left = (indirect(first.at(t), size=(192, 108))[:, 96, 0] for t in (0, 2))
    assert left[20:] == pytest.approx(1, abs=0.02)
    assert beside[30] == pytest.approx(1, abs=0.1)  # its top
    assert beside[44] == pytest.approx(0.5, abs=0.2)  # its side, which sees half the sky
    assert beside[55] < 0.8  # the floor at its foot


def test_live_frames_follow_the_sun_and_a_still_forgets_them():
    first = make_shot(room(roof=False), {"direction": (1, -1, 0)}, INSIDE, sky=EVEN)
    turned = first.with_lights_turned(180)
    settings = settings_for(first, "hard", (96, 54), image__view="indirect", shadow__map_size=64)
    before, after = (draw([shot], settings)[0] for shot in (first, turned))
    assert indirect_error(before, after) > 0.1
    with studio(first, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        for _ in range(500):
            assert renderer.advance(gpu_scene, replace(turned), live=True)
            if indirect_error(renderer.read_fractions(), after) < 0.03:
                break
            time.sleep(0.02)
        else:
            pytest.fail("the probes never caught up")
        renderer.complete(gpu_scene, turned)
        assert np.array_equal(renderer.read_fractions(), after)


def test_an_orbiting_film_keeps_its_lattice():
    shot = load_scene(STORED / "arcade.toml").shot()
    solver, settings, last = Solver(shot.scene), settings_for(shot), None
    lattices = set()
    for degrees in range(0, 60, 4):
        seen = replace(shot, camera=shot.camera.orbited(degrees, 0))
        last = solver.answer(question_of(seen, settings), last).probes
        lattices.add(last.transfer)
    assert len(lattices) == 1


def test_it_needs_no_embree(monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    assert indirect_error(*stored_error("arcade")) < 0.06


def test_the_tracer_in_numpy_meets_what_embree_meets(monkeypatch):
    batches, rng = load_scene("foliage").batches, np.random.default_rng(0)
    starts = rng.uniform((-4, 0.5, -4), (4, 7, 4), (4000, 3)).astype("f4")
    rays = starts, unit(rng.normal(size=(4000, 3))).astype("f4"), np.full(4000, FAR)
    theirs = Tracer(batches, 0, np.zeros(3), 0.5).casters.first_hits(*rays)
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    ours = Tracer(batches, 0, np.zeros(3), 0.5).casters.first_hits(*rays)
    met = theirs["geomID"] >= 0
    assert ((ours["geomID"] >= 0) == met).mean() > 0.999
    assert np.isclose(ours["tfar"], theirs["tfar"], rtol=1e-3)[met].mean() > 0.999


def test_a_scene_of_too_many_triangles_is_made_coarser_and_stays_shut():
    ball = {"model": "builtin:sphere", "scale": 4, "position": (0, -2, 0)}
    pebbles = {"model": "builtin:sphere", "scale": 0.1, "scatter": {"count": 500, "radius": 50}}
    batches = still_batches(make_shot([ball, pebbles]).scene.batches, most=3000)
    assert sum(batch.triangle_count for batch in batches) <= 6000
    ways = unit(np.random.default_rng(0).normal(size=(2000, 3))).astype("f4")
    assert (
        not Tracer(batches, 0, np.zeros(3), 0.5)
        .is_open(0 * ways, ways, np.full(2000, 3, "f4"))
        .any()
    )


def test_compare_scores_it_and_xbox_mode_has_none(command, folder):
    setups = "--techniques", "hard,hard:look.bounce=false,hard:xbox", "--rounds", 1
    options = *SMALL, "--view", "indirect", "--size", "64x36", "--set", "raytraced.samples=128"
    status, out, _ = command("compare", STORED / "arcade.toml", *options, *setups)
    assert status == 0
    assert "indirect_error" in out
    rows = json.loads((folder / "report/results.json").read_text())["results"]
    truth, bounced, flat, console = (row["indirect_error"] for row in rows)
    assert (truth, console) == (0, pytest.approx(flat, abs=0.05))
    assert bounced < 0.1 < 0.2 < flat


def test_no_daylight_leaks_round_a_glazed_window_and_no_crevice_is_black():
    shot = load_scene("chapel").shot()
    light = indirect(shot, size=(384, 216))
    truth = indirect(shot, "raytraced", size=(64, 36), raytraced__samples=256)
    round_the_windows, shown = np.s_[:16, 8:44], light[3::6, 3::6]
    ratio = np.median(shown[round_the_windows]) / np.median(truth[round_the_windows])
    assert ratio == pytest.approx(1, abs=0.2)
    assert light[120:].sum(axis=2).min() > 0.15 * np.median(light.sum(axis=2))


def test_probes_just_inside_a_wall_are_all_moved_out_of_its_nearer_side():
    tracer = Tracer(make_shot(room(wall=0.3)).scene.batches, 0.0, np.zeros(3), 0.5)
    nodes = np.array([(1.855, y, z) for y in np.arange(0.2, 2.9, 0.2) for z in (-1.3, 0.1, 1.5)])
    walls = find_walls(tracer.walls, nodes, np.tile((0.5, 0.3, 0.3), (len(nodes), 1)))
    assert walls.is_free.all()
    assert (nodes + 0.5 * walls.shifts)[:, 0].max() < 1.8


@pytest.mark.parametrize(("turn", "rise"), [(35, 0.3), (20, 0.25), (0, 0.3)])
def test_the_light_along_a_long_step_has_no_edges(turn, rise):
    def at(height, ahead):
        return ahead * np.sin(np.radians(turn)), height, ahead * np.cos(np.radians(turn))

    turned = {"rotation_degrees": turn}
    steps = [box(at(0, -5 - 0.3 * n), (30, rise * (n + 1), 10)) | turned for n in range(6)]
    camera = {"position": at(2, 5), "target": at(0.6, -0.5), "fov_degrees": 25}
    shot = make_shot([FLOOR, *steps], {"direction": (0.2, -0.8, 0.3)}, camera)
    light = indirect(shot, size=(384, 216), look__ambient_occlusion=False).sum(axis=2)
    along = np.log(light[light.all(axis=1), ::2])
    assert np.quantile(np.abs(np.diff(along, 2)), 0.999) < 0.015


@pytest.mark.parametrize("wall_x", [-0.06, 0.06])
def test_a_room_is_lit_the_same_whatever_shines_behind_its_thin_wall(wall_x):
    def light(next_door):
        lamps = [
            {"kind": "point", "position": (x, 2, 0), "intensity": intensity}
            for x, intensity in [(-1, 2), (1, next_door)]
        ]
        camera = INSIDE | {"position": (-0.6, 1.5, 1.7), "target": (-0.3, 1, -1)}
        return indirect(make_shot([*room(), box((wall_x, 0, 0), (0.03, 3, 4))], lamps, camera))

    assert light(4) == pytest.approx(light(0.01), rel=0.02)


def test_no_probe_is_left_in_a_black_pocket_where_solids_overlap():
    shot = load_scene("chapel").shot()
    probes = Solver(shot.scene).answer(question_of(shot, settings_for(shot))).probes
    light = probes.smoothed[..., :3].mean(axis=(1, 2))
    assert light.min() > 0.03 * np.median(light)


def test_a_room_stays_as_bright_while_a_patch_of_sun_moves_over_its_floor():
    hole = [box((x, 3, 0), (1.8, 0.05, 4.1)) for x in (-1.15, 1.15)]
    hole += [box((0, 3, z), (0.5, 0.05, 1.8)) for z in (-1.15, 1.15)]
    sun = {"direction": (0.3, -1, 0.1), "angular_diameter_degrees": 0.5}
    shot = make_shot([*room(roof=False), *hole], sun, INSIDE)
    solver, probes, means = Solver(shot.scene), None, []
    for degrees in range(0, 24, 2):
        turned = shot.with_lights_turned(degrees)
        probes = solver.answer(question_of(turned, settings_for(shot)), probes).probes
        is_inside = (np.abs(probes.transfer.points - (0, 1.5, 0)) < (1.9, 1.4, 1.9)).all(axis=1)
        means.append(probes.smoothed[is_inside, :, :3].mean())
    assert np.abs(np.diff(np.log(means))).mean() < 0.015


def test_a_sealed_room_is_dark_in_a_town_that_leaves_it_few_probes():
    rng = np.random.default_rng(0)
    places = [(x, 0, z) for x, z in rng.uniform(-1000, 1000, (1500, 2)) if np.hypot(x, z) > 200]
    town = [box(place, tuple(rng.uniform(2, 120, 3) * (1, 3, 1))) for place in places]
    shot = make_shot([*room(), *town], {"intensity": 6}, INSIDE, sky=EVEN)
    assert indirect(shot).mean() < 1e-3

    # Nor does it get the probes of a camera that has come in from outside.
    solver, settings = Solver(shot.scene), settings_for(shot)
    outside = replace(shot, camera=shot.camera.zoomed(1.4))
    last = solver.answer(question_of(outside, settings)).probes
    points = solver.answer(question_of(shot, settings), last).probes.transfer.points
    assert (np.abs(points - (0, 1.5, 0)) < (2, 1.5, 2)).all(axis=1).any()
