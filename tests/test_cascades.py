"""The fit of a light's views to the receivers, and what is drawn into each."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import (
    FLOOR,
    ROOT,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    runs_of,
    settings_for,
    visibility,
)
from scipy.ndimage import map_coordinates

from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.scene.camera import Camera
from shadows.scene.culling import Culler
from shadows.scene.posing import posed_vertices
from shadows.techniques import TECHNIQUES

HEIGHT, RADIUS, SIZE = 4.0, 0.3, (640, 360)
EYE = {"position": (0, 1.7, 0), "target": (0, 0.9, -5), "fov_degrees": 30}
QUICK = {"shadow__map_size": 1024, "reference__samples": 48, "raytraced__samples": 32}
STREET = ROOT / "tests/accuracy/large/street.toml"


def arcade(camera=EYE, radius=RADIUS):
    """A thin roof over x < 0, which runs from behind the eye to 150 m ahead."""
    sun = {
        "direction": (0, -1, 0),
        "angular_diameter_degrees": 2 * np.degrees(np.arctan(radius / HEIGHT)),
    }
    return make_shot([FLOOR | {"scale": 15}, box((-10, HEIGHT, 0), (20, 1e-3, 300))], sun, camera)


def floor_points(camera, size):
    """x and z of the floor behind each pixel, top row first; NaN above the horizon."""
    y, x = (np.indices(size[::-1]) + 0.5) / np.reshape(size[::-1], (2, 1, 1)) * 2 - 1
    half = camera.half_extent(size[0] / size[1])
    rays = np.dstack([x * half[0], -y * half[1], -1 + 0 * x]) @ camera.view_from_world[:3, :3]
    reach = np.where(rays[..., 1] < 0, camera.position[1], np.nan) / -rays[..., 1]
    return camera.position[0] + reach * rays[..., 0], camera.position[2] + reach * rays[..., 2]


@pytest.mark.parametrize(
    ("technique", "changes"),
    [
        ("jfa-sweep", {}),
        ("jfa-sweep", {"image__backend": "compute"}),
        ("pcss", {}),
        ("smrt", {}),
        ("jfa", {}),
        ("pcss", {"xbox__enabled": True}),
        ("reference", {"shadow__map_size": 1024}),
    ],
)
def test_a_penumbra_keeps_its_width_through_every_cascade(technique, changes):
    shot, radius = arcade(radius=0.8), 0.8
    changes = changes | {
        "reference__samples": 48,
        "shadow__fit": "receivers",
        "image__view": "visibility",
    }
    with studio(shot, settings_for(shot, technique, SIZE, **changes)) as (renderer, gpu_scene):
        renderer.complete(gpu_scene, shot)
        seen, levels = (
            renderer.read_visibility(),
            renderer.executor.read("cascade_level")[::-1, :, 0],
        )
    x, z = floor_points(shot.camera, SIZE)
    penumbra = (np.abs(x) < radius) & (z > -100)
    errors = np.abs(seen - disc_fraction(x / radius))
    assert len(np.unique(levels[penumbra].round())) >= 2
    for level in np.unique((2 * levels[penumbra]).round()):  # the seams as well as the cascades
        assert errors[penumbra & ((2 * levels).round() == level)].mean() < 0.035
    assert errors[(z > -100) & (np.abs(x) < 15)].max() < 0.2


def test_pcf_is_equally_soft_in_every_cascade():
    shot = arcade(radius=1.0)
    fitted, single = (
        visibility(shot, "pcf", size=SIZE, shadow__fit=fit, shadow__scene_fit_distance=60)
        for fit in ("receivers", "scene")
    )
    _, z = floor_points(shot.camera, SIZE)
    for near, far in ((4, 7), (7, 14), (14, 40)):
        rows = (z < -near) & (z > -far)
        softness = [(each * (1 - each))[rows].sum() for each in (fitted, single)]
        assert softness[0] == pytest.approx(softness[1], rel=0.12)


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_shadows_reach_the_horizon(technique):
    shot = arcade()
    changes = QUICK | {"reference__samples": 2, "raytraced__samples": 2}
    seen = visibility(shot, technique, size=(333, 187), **changes)  # partial tiles too
    x, z = floor_points(shot.camera, (333, 187))
    roofed, open_air = ((side < -1) & (side > -19) & (z > -145) for side in (x, -x))
    assert z[roofed].min() < -100
    # Far off, one pixel spans a whole penumbra, and the seeds of jfa-eye lie no closer than that.
    assert seen[roofed].max() <= 0.2 * (technique == "jfa-eye")
    assert seen[open_air].min() == 1


@pytest.mark.parametrize("degrees", [0, 3])
@pytest.mark.parametrize("fit", ["receivers", "scene"])
def test_edges_do_not_crawl_as_the_camera_moves_by_any_amount(degrees, fit):
    objects = [FLOOR | {"scale": 100}, box((0, 6, 0), (1.5, 0.1, 1.5)) | {"rotation_degrees": 30}]
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": degrees}
    frames = []
    for x in (0, 0.0137, 0.0519, 0.213, -0.377):
        # The map is coarse, so that each texel spans several pixels and any crawl would show.
        seen = visibility(
            make_shot(objects, sun, looking_down(5, 2, x=x)),
            size=(400, 400),
            shadow__map_size=128 if fit == "receivers" else 512,
            shadow__fit=fit,
        )
        rows, columns = np.mgrid[50:350, 50:350]
        frames.append(map_coordinates(seen, [rows, columns - 100 * x], order=1))
    soft = (frames[0] > 0.01) & (frames[0] < 0.99)
    assert soft.sum() > 1000
    assert np.abs(frames - frames[0])[:, soft].mean(axis=1).max() < 0.02


def test_a_penumbra_holds_still_as_the_camera_walks_and_turns():
    random, shot, rungs = np.random.default_rng(0), arcade(), set()
    settings = settings_for(shot, size=(320, 180), image__view="visibility")
    with studio(shot, settings) as (renderer, gpu_scene):
        for _ in range(12):
            camera = shot.camera.moved(*random.uniform((-0.2, -0.1, 0), (0.2, 0.8, 2)))
            shot = replace(shot, camera=camera.turned(*random.uniform(-3, 3, 2)))
            renderer.draw(gpu_scene, shot)
            x, z = floor_points(shot.camera, (320, 180))
            penumbra = (np.abs(x) < RADIUS) & (z > shot.camera.position[2] - 40)
            errors = np.abs(renderer.read_visibility() - disc_fraction(x / RADIUS))[penumbra]
            assert errors.mean() < 0.012
            assert errors.max() < 0.07
            rungs.add(renderer.frame.views[-1].window.texel)
    assert len(rungs) > 1  # so the ladder was climbed on the way


def test_a_steady_fit_does_not_flutter_and_a_finished_one_has_no_memory():
    shot = arcade()
    settings = settings_for(shot, size=(64, 36), shadow__map_size=256)
    with studio(shot, settings) as (renderer, gpu_scene):

        def finest(height, steady):
            camera = Camera(position=(0, height, 0), target=(0, height - 0.8, -5))
            if not (steady and renderer.advance(gpu_scene, replace(shot, camera=camera))):
                renderer.draw(gpu_scene, replace(shot, camera=camera))
            return renderer.frame.views[-1].window.texel

        heights = np.geomspace(0.5, 3, 25)
        step = np.flatnonzero(np.diff([finest(height, False) for height in heights]))[0]
        astride = [*heights[step : step + 2]] * 3
        assert len({finest(height, True) for height in astride}) == 1
        plain = [finest(height, False) for height in astride]
        assert plain[0] != plain[1]
        assert plain == plain[:2] * 3


def test_every_lit_pixel_is_served_by_views_that_hold_it():
    for shot in (load_scene(STREET).shot(), load_scene("cut-off").shot()):
        settings = settings_for(shot, "hard", shadow__map_size=256)
        with studio(shot, settings) as (renderer, gpu_scene):
            renderer.draw(gpu_scene, shot)
            level, depth = (
                renderer.executor.read(n)[..., 0] for n in ("cascade_level", "gbuffer_depth")
            )
            views = renderer.frame.views
        y, x = np.indices(depth.shape) + 0.5
        across = (2 * np.dstack([x, y]) / settings.image.size - 1) * shot.camera.half_extent(16 / 9)
        rays = np.insert(across, 2, -1, axis=2) @ shot.camera.view_from_world[:3, :3]
        points = np.insert(rays * depth[..., None] + shot.camera.position, 3, 1, axis=2)
        is_lit = np.full(depth.shape, True)
        if shot.light.kind == "spot":
            axis = np.subtract(shot.light.target, shot.light.position)
            ways = points[..., :3] - shot.light.position
            cosines = ways @ axis / np.linalg.norm(ways, axis=2) / np.linalg.norm(axis)
            is_lit = cosines > np.cos(np.radians(shot.light.cone_degrees / 2))
        assert len(views) > 1
        for view in views:
            served = points[(np.abs(level - view.number) < 1) & (depth > 0) & is_lit]
            clip = served @ view.space.clip_from_world.T
            assert np.abs(clip[:, :3] / clip[:, 3:]).max(initial=0) < 1
        assert (level[is_lit & (depth > 0)] > 1).any()


def test_culling_changes_no_pixel_and_spares_the_fine_views(monkeypatch):
    shot = load_scene("showcase").shot(2.0)
    settings = settings_for(shot, shadow__map_size=512)
    with studio(shot, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        culled = renderer.read_picture()
        seen = renderer.frame.own_run.draw_list(renderer.plan.by_name["occluders"]).visible
    assert seen[-1].sum() < 0.7 * seen[0].sum()
    monkeypatch.setattr(Culler, "visible", lambda _, each: np.ones((len(each), len(seen[0])), bool))
    assert np.array_equal(culled, picture(shot, shadow__map_size=512, image__samples=1))


def test_a_pieces_box_holds_it_at_every_time():
    scene = load_scene("showcase")
    for batch in scene.batches:
        boxes = Culler([batch])._boxes.T
        for time in (0, 1.3, 7.7):
            corners = posed_vertices(batch, time, np.zeros(3))[:, batch.part.mesh.triangles]
            pieces = corners if len(corners) > 1 else np.array_split(corners[0], len(boxes))
            for piece, held in zip(pieces, boxes, strict=True):
                inner = piece[len(boxes) : -len(boxes)] if len(corners) < len(boxes) else piece
                assert (np.abs(inner - held[:3]) <= held[4:] + 1e-4).all()


def test_only_the_views_that_hold_a_moving_caster_are_redrawn():
    spinner = box((0, 40, -90), 2) | {"spin_degrees_per_second": 30}
    shot = make_shot([FLOOR | {"scale": 10}, box((0, 0, -6), 1), spinner], camera=EYE)
    with studio(shot, settings_for(shot, shadow__map_size=256)) as parts:
        assert len(runs_of(*parts, shot)["occluders"]) > 2
        assert runs_of(*parts, replace(shot, time=1.0))["occluders"] == [0]


@pytest.mark.parametrize("changes", [{}, {"xbox__enabled": True}, {"image__view": "occluder"}])
def test_the_occluder_target_is_drawn_only_where_it_is_read(changes):
    plan = Plan(settings_for(technique="jfa", **changes))
    assert bool(plan.by_name["occluders"].colors) == bool(changes)


def test_the_debug_views_show_each_cascade():
    shot = load_scene(STREET).shot()
    maps = [
        picture(shot, image__view="light-depth", image__cascade=n, shadow__map_size=256).tobytes()
        for n in range(5)
    ]
    assert len(set(maps[:4])) == 4
    assert maps[4] == maps[3]  # there is no fifth
    tinted = picture(shot, image__view="cascades", shadow__map_size=256).reshape(-1, 3) + 1.0
    hues = tinted / tinted.max(axis=1, keepdims=True)
    for tint in ((1, 0.45, 0.4), (1, 0.85, 0.35), (0.5, 1, 0.55), (0.45, 0.65, 1)):
        assert (np.abs(hues - tint).max(axis=1) < 0.04).sum() > 50
