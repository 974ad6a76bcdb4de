"""The flood against an exact distance transform, and the passes' plumbing."""

import numpy as np
import pytest
from helpers import (
    ACCURACY,
    FLOOR,
    OVERHEAD_SUN,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    runs_of,
    settings_for,
    visibility,
)
from scipy.ndimage import distance_transform_edt

from shadows.formats.scenes import load_scene
from shadows.gpu.blocks import block_layouts, per_view_block
from shadows.gpu.executor import Executor
from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.profile import Profile
from shadows.gpu.run import Run
from shadows.pipeline.offline import studio
from shadows.settings import schedule
from shadows.techniques import TECHNIQUES, plugins
from shadows.techniques.flood import flood_passes

SIDE = 256


def flooded_distances(gpu, seeds, steps, backend="fragment"):
    """From each texel to the seed that the nearest-seed flood gives it; infinite for none."""
    source = Pass("seeds", (SIDE, SIDE), (Target("seeds", Format.VECTOR4),))
    passes = flood_passes(source, "techniques/jfa/flood.glsl", steps, NEAREST=1)
    passes, executor = [Profile().adapted(step) for step in passes], Executor(gpu)
    executor.load(passes, Profile(), backend)
    y, x = np.indices(seeds.shape) - SIDE // 2
    texels = np.dstack([x, y, 0 * x, 1 + 0 * x]) * seeds[..., None]
    executor.write(passes[0], lambda: texels.astype("f4"))
    members = block_layouts("map")[1].members
    zeros = {name: np.zeros(int(kind[3])) if "vec" in kind else 0 for kind, name, *_ in members}
    space, _ = per_view_block("map", [], **zeros | {"map_size": SIDE})
    executor.run(passes[1:], Run(space))
    result = executor.read("seeds")
    executor.release()
    return np.where(result[..., 3] > 0, np.hypot(result[..., 0] - x, result[..., 1] - y), np.inf)


def test_the_schedule():
    assert [schedule(n) for n in (1, 3, 7)] == [(1,), (1, 2, 1), (1, 32, 16, 8, 4, 2, 1)]
    assert schedule(12)[:2] == (1, 1024)


@pytest.mark.parametrize("backend", ["fragment", "compute"])
def test_one_plus_jfa_errs_less_than_plain_jfa(gpu, backend):
    wrong = {"1+JFA": 0, "JFA": 0}
    for seed in range(4):
        seeds = np.random.default_rng(seed).random((SIDE, SIDE)) < 0.02
        exact = distance_transform_edt(~seeds)
        for name, steps in (("1+JFA", schedule(9)), ("JFA", schedule(9)[1:])):
            excess = flooded_distances(gpu, seeds, steps, backend) - exact
            assert -1e-4 < excess.min() <= excess.max() < 2
            wrong[name] += int((excess > 1e-4).sum())
    assert wrong["1+JFA"] < wrong["JFA"] / 2 < 1e-3 * 4 * SIDE**2


@pytest.mark.parametrize("passes", [1, 3, 7])
def test_a_seed_travels_exactly_the_sum_of_the_steps(gpu, passes):
    seeds = np.zeros((SIDE, SIDE), bool)
    seeds[128, 128] = True
    reached = np.isfinite(flooded_distances(gpu, seeds, schedule(passes)))
    away = np.abs(np.indices(seeds.shape) - 128).max(axis=0)
    assert np.array_equal(reached, away <= sum(schedule(passes)))


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_backends_agree(technique):
    shot, changes = (
        load_scene(ACCURACY[3]).shot(),
        {"reference__samples": 8, "raytraced__samples": 2},
    )
    fragment, compute = (
        picture(shot, technique, image__backend=backend, shadow__map_size=1024, **changes)
        for backend in ("fragment", "compute")
    )
    assert (np.abs(fragment.astype(int) - compute) > 1).mean() < 1e-4


@pytest.mark.parametrize("technique", ["jfa", "jfa-sweep", "pcss", "smrt", "moments"])
def test_skipping_tiles_changes_nothing_whatever_was_drawn_before(technique):
    first, shot = (load_scene(path).shot() for path in ACCURACY[4:6])
    sizes = {"size": (333, 187), "shadow__map_size": 1000}  # partial tiles too
    settings = settings_for(shot, technique, image__view="visibility", **sizes)
    with studio(first, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        renderer.configure(settings)
        with type(gpu_scene)(renderer.gpu, shot.scene) as second:
            renderer.draw(second, shot)
        skipping = renderer.read_visibility()
    whole = visibility(shot, technique, flood__skip_tiles=False, **sizes)
    assert (np.abs(skipping - whole) > 0.02).mean() < 1e-4


def test_jfa_floods_every_tile_of_a_penumbra_as_wide_as_its_reach():
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 22}
    shot = make_shot([FLOOR | {"scale": 0.5}, box((0, 3, 0), (3, 0.01, 3))], sun)
    skipping, whole = (
        visibility(shot, "jfa", shadow__map_size=1024, flood__skip_tiles=skip)
        for skip in (True, False)
    )
    assert ((whole > 0.01) & (whole < 0.99)).mean() > 0.01
    assert np.array_equal(skipping, whole)


def test_light_passes_run_only_when_the_light_or_a_caster_moves():
    for name, casters_move in (("cut-off", False), ("foliage", True)):
        shot = load_scene(name).shot()
        with studio(shot, settings_for(shot, shadow__map_size=256)) as parts:
            light_passes = {"occluders", "seeds", "flood 1 (step 1)"}
            assert light_passes <= runs_of(*parts, shot).keys()
            assert not light_passes & runs_of(*parts, shot).keys()
            later = shot.scene.shot(1.0)
            assert (light_passes <= runs_of(*parts, later).keys()) == casters_move
            turned = later.with_lights_turned(1)
            assert light_passes <= runs_of(*parts, turned).keys()


def test_the_eye_space_flood_gives_an_edge_its_penumbra_and_keeps_it_off_another_surface():
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 10}
    roof, table = box((-4, 8, 0), (8, 0.01, 16)), box((0.5, 3, 0.2), (0.8, 0.01, 0.2))
    shot = make_shot([FLOOR, roof, table | {"casts_shadow": False}], sun, looking_down(4, 1.125))
    seen = visibility(shot, "jfa-eye", size=(160, 90), shadow__map_size=512)
    x = (np.arange(160) - 79.5) / 40
    assert np.abs(seen[20] - disc_fraction(x / (8 * np.tan(np.radians(5))))).max() < 0.03
    assert seen[75, 100:].min() == 1 > seen[20, 100]  # the table has no boundary of its own


@pytest.mark.parametrize("radius", [0.03, 0.1, 0.25])
def test_the_umbra_is_found_to_within_a_cell_and_never_too_soon(radius, tmp_path):
    """A roof of 2 × 2 m is turned by 30°, and a disc of this radius is asked about under it."""
    (tmp_path / "covered.glsl").write_text(
        f"""#include "shadow/resolve.glsl"
        #include "shadow/pyramid/search.glsl"
        Shadow shadow(Receiver r, ivec2 pixel) {{
            return Shadow(float(in_umbra(r, {radius} / texel_width, 0.0)), false);
        }}"""
    )
    roof = box((0, 3, 0), (2, 0.1, 2)) | {"rotation_degrees": 30}
    shot = make_shot([FLOOR, roof], OVERHEAD_SUN, looking_down(2, 1.5))
    with plugins.offering():
        name = plugins.offer(tmp_path / "covered.glsl")
        changes = {"size": (200, 200), "flood__skip_tiles": False, "shadow__cascades": 1}
        covered = visibility(shot, name, **changes) > 0.5
    z, x = (np.indices((200, 200)) - 99.5) * 1.5 / 100
    turned = (x + 1j * z) * np.exp(1j * np.radians(30))
    inside = 1 - np.maximum(abs(turned.real), abs(turned.imag))
    assert inside[covered].min() > radius
    assert inside[~covered].max() < (1 + np.sqrt(2)) * radius + 0.01
