"""Clips against closed forms, and the GPU's skinning against numpy's."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import Gltf
from helpers import FLOOR, ROOT, make_shot, picture, scored, settings_for, visibility
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation, Slerp

from shadows.formats.models import read_model
from shadows.formats.scenes import build_scene, load_scene
from shadows.pipeline.offline import studio
from shadows.scene.animation import Clip, Rig, Track
from shadows.scene.description import SceneFile
from shadows.scene.model import INFLUENCE, Material, Mesh, Model, Morph, Part, Skin, make_vertices
from shadows.scene.posing import posed_vertices

pytestmark = pytest.mark.quick

TIMES = np.float32([0, 1, 3])
KEYS = np.float32([(0, 0, 0), (2, 1, 0), (-1, 3, 5)])
SLOPES = np.float32([(1, 0, 2), (0, -3, 1), (2, 2, 0)])
TURNS = Rotation.from_euler("xyz", [(0, 0, 0), (20, 0, 70), (-60, 30, -40)], degrees=True)


def animate(gltf, node, path, values, interpolation="LINEAR"):
    arrays = {"input": gltf.accessor(TIMES), "output": gltf.accessor(np.float32(values))}
    channel = {"sampler": 0, "target": {"node": node, "path": path}}
    samplers = [arrays | {"interpolation": interpolation}]
    gltf.add("animations", {"name": "Bend", "channels": [channel], "samplers": samplers})


def posed(tmp_path, time, *curve):
    gltf = Gltf(nodes=[{"mesh": 0}])
    gltf.mesh()
    animate(gltf, 0, *curve)
    model = read_model(gltf.save(tmp_path / "m.glb"))
    return model.rig.pose(model.clips["Bend"], time)[0]


@pytest.mark.parametrize("time", [0, 0.3, 1, 2.2, 3.3])
def test_step_linear_and_cubic_keys(tmp_path, time):
    looped = time % 3
    cubic_keys = np.stack([SLOPES, KEYS, SLOPES], axis=1).reshape(-1, 3)
    for interpolation, values, expected in (
        ("STEP", KEYS, KEYS[int(looped >= 1)]),
        ("LINEAR", KEYS, [np.interp(looped, TIMES, axis) for axis in KEYS.T]),
        ("CUBICSPLINE", cubic_keys, CubicHermiteSpline(TIMES, KEYS, SLOPES)(looped)),
    ):
        matrix = posed(tmp_path, time, "translation", values, interpolation)
        assert matrix[:3, 3] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("time", [0.3, 2.2])
def test_rotations_take_the_shorter_arc(tmp_path, time):
    matrix = posed(tmp_path, time, "rotation", TURNS.as_quat() * [[1], [-1], [1]])
    assert matrix[:3, :3] == pytest.approx(Slerp(TIMES, TURNS)(time).as_matrix(), abs=1e-5)


# An upright ribbon, 2 m tall, with an elbow at 1 m.
RIBBON = np.float32([(x, y, 0) for y in np.linspace(0, 2, 9) for x in (-0.3, 0.3)])
STRIP = np.uint16([(n, n + 1, n + 2, n + 1, n + 3, n + 2) for n in range(0, 16, 2)]).ravel()
UPPER = np.clip(RIBBON[:, 1:2] - 0.5, 0, 1)  # the elbow's weight
BOTH_SIDES = {"doubleSided": True}


def skinned_ribbon(path):
    nodes = [{"mesh": 0, "skin": 0, "translation": (9, 9, 9)}]  # which a skin must ignore
    nodes += [{"children": [2], "translation": (0.5, 0, 0)}, {"translation": (0, 1, 0)}]
    gltf = Gltf(nodes=nodes)
    joints, weights = (
        np.uint8([(0, 1, 0, 0)] * 18),
        np.hstack([1 - UPPER, UPPER, 0 * UPPER, 0 * UPPER]),
    )
    gltf.mesh(RIBBON, STRIP, BOTH_SIDES, JOINTS_0=joints, WEIGHTS_0=weights)
    binds = np.float32([np.eye(4), np.eye(4)])
    binds[1, 3, 1] = -1  # by columns
    gltf.add("skins", {"joints": [1, 2], "inverseBindMatrices": gltf.accessor(binds)})
    animate(gltf, 2, "rotation", TURNS.as_quat())
    return str(gltf.save(path))


@pytest.mark.parametrize("time", [0.6, 2.5])
def test_the_figure_and_its_shadow_take_the_pose_that_numpy_gives(tmp_path, time):
    elbow = np.array([0, 1, 0])
    bent = Slerp(TIMES, TURNS)(time).apply(RIBBON - elbow) + elbow
    baked = Gltf(nodes=[{"mesh": 0, "translation": (0.5, 0, 0)}])
    baked.mesh(np.float32((1 - UPPER) * RIBBON + UPPER * bent), STRIP, BOTH_SIDES)
    skinned = {"model": skinned_ribbon(tmp_path / "skin.glb"), "animation": "bend"}
    light, camera = {"direction": (0.3, -0.7, -0.8)}, {"position": (2, 3, 4), "target": (0, 0.7, 0)}
    by_numpy, by_gpu, at_rest = (
        make_shot([FLOOR | {"scale": 0.4}, item], light, camera, time=moment)
        for item, moment in (
            ({"model": str(baked.save(tmp_path / "baked.glb"))}, 0),
            (skinned, time),
            (skinned, 0),
        )
    )
    for draw, tolerance in ((picture, 25), (visibility, 0.2)):
        expected = draw(by_numpy, "hard").astype(float)
        wrong, moved = (
            (abs(draw(s, "hard") - expected) > tolerance).sum() for s in (by_gpu, at_rest)
        )
        assert moved > 200
        assert wrong < 0.02 * moved


def test_a_model_alone_plays_its_first_clip(tmp_path):
    scene = load_scene(skinned_ribbon(tmp_path / "skin.glb"))
    assert scene.file.object[0].animation == "Bend"
    assert scene.moves


def test_the_showcase_has_a_skinned_figure_that_walks():
    (walker,) = {b.group for b in load_scene("showcase").batches if b.part.skin}
    start, later = (walker.model.rig.pose(walker.clip, t * walker.clip.duration) for t in (0, 0.5))
    assert np.abs(start - later)[:, :3, 3].max() > 0.15


def test_rays_meet_the_same_pose_as_the_gpu_draws():
    """Skins, wind, spinning and alpha clipping, in numpy and in GLSL."""
    objects = [
        FLOOR,
        {"model": "builtin:walker", "animation": "walk", "spin_degrees_per_second": 40, "scale": 2},
        {"model": "builtin:birch", "wind": 4, "position": (-5, 0, -2), "scale": (-1, 1, 1)},
    ]
    sun = {"direction": (0.7, -0.7, 0.2), "angular_diameter_degrees": 0}
    shot = make_shot(objects, sun, {"position": (1, 9, 5), "target": (1, 0, 0)}, time=1.7)
    drawn, judged = visibility(shot, "hard"), scored(shot)
    now, earlier = (
        np.abs(visibility(each, "raytraced") - drawn)[judged].mean()
        for each in (shot, replace(shot, time=1.2))
    )
    assert now < 0.008
    assert earlier > 4 * now


def wild_model(random, interpolation, keys):
    """A chain of three nodes, each of whose properties leaps about; a skin, and a morph."""
    times = np.sort(random.random(keys) ** 3 * 9)
    rows = keys * (3 if interpolation == "CUBICSPLINE" else 1)
    widths = {"translation": 3, "rotation": 4, "scale": 3, "weights": 2}
    tracks = {
        path: Track(
            path, interpolation, nodes, times, random.normal(size=(rows, len(nodes), width))
        )
        for path, width in widths.items()
        if len(nodes := np.flatnonzero(random.random(3) < 0.5) if width > 2 else np.array([2]))
    }
    rig, influences = Rig([-1, 0, 1]), np.zeros(6, INFLUENCE)
    rig.rest["translation"][:] = random.normal(size=(3, 3))
    influences["joints"][:, 1], influences["weights"][:, :2] = 1, random.dirichlet((1, 1), 6)
    corners = np.arange(6, dtype="u4").reshape(2, 3)
    mesh = Mesh(make_vertices(random.normal(size=(6, 3))), corners, Material())
    morph = Morph(2, np.zeros(2), {"position": random.normal(size=(2, 6, 3)).astype("f4")})
    skin = Skin(np.array([1, 2]), np.linalg.inv(rig.pose()[1:]))
    parts = Part(mesh, (2,), morph=morph), Part(replace(mesh, influences=influences), (0,), skin)
    weights = {2: tracks.pop("weights")}
    return Model(parts, rig, {"go": Clip(list(tracks.values()), weights)}), times


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from(["STEP", "LINEAR", "CUBICSPLINE"]), st.integers(1, 200))
def test_a_clips_hull_holds_it_at_every_moment(seed, interpolation, keys):
    random = np.random.default_rng(seed)
    model, times = wild_model(random, interpolation, keys)
    file = SceneFile.model_validate({"object": [{"model": "m.glb", "animation": "go"}]})
    scene = build_scene("wild", file, ROOT, "wild", loaded={("m.glb", 0): model})
    planes = ConvexHull(scene.hull).equations
    for time in (*random.choice(times, 20), *random.choice(times, 40) * random.random(40) ** 0.1):
        for batch in scene.batches:
            points = posed_vertices(batch, time, np.zeros(3))[0]
            assert (points @ planes[:, :3].T + planes[:, 3]).max() < 1e-5 * np.abs(points).max()


def test_a_rotor_that_turns_once_in_every_even_sample_sweeps_its_whole_disc():
    turns = Rotation.from_euler("y", 90 * np.arange(1025)[:, None], degrees=True).as_quat()
    spin = Track("rotation", "LINEAR", np.array([0]), np.linspace(0, 4, 1025), turns[:, None])
    blade = make_vertices(np.array([(0, 0, 0), (2, 0, 0), (2, 0, 0.1)]))
    model = Model([Part(Mesh(blade, np.uint32([(0, 1, 2)]), Material()))])
    assert np.abs(model.hull(Clip([spin]))[:, ::2]).max(axis=0).min() >= 2


def test_a_jump_is_bounded_closely_and_leaves_no_stale_shadow():
    shot = load_scene(ROOT / "tests/models/jump.toml").shot()
    jumper = shot.scene.batches[-1]
    top = max(posed_vertices(jumper, t, np.zeros(3))[..., 1].max() for t in np.linspace(2, 3, 201))
    assert top <= shot.scene.levels[1] < top + 0.1
    own = settings_for(shot, size=(160, 90), shadow__map_size=256, image__view="visibility")
    with studio(shot, own) as (renderer, gpu_scene):
        for time in (2.0, 2.5):
            renderer.draw(gpu_scene, shot.at(time))
        after = renderer.read_visibility()
    assert np.array_equal(after, visibility(shot.at(2.5), size=(160, 90), shadow__map_size=256))
    traced = visibility(shot.at(2.5), "raytraced", size=(160, 90), raytraced__samples=16)
    assert (1 - after).sum() == pytest.approx((1 - traced).sum(), rel=0.1)
