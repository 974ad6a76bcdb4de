"""The penumbra of a straight edge, whose width and profile are known in closed form."""

import numpy as np
import pytest
from helpers import FLOOR, box, disc_fraction, looking_down, make_shot, visibility

from shadows.settings import defaults, schedule

pytestmark = pytest.mark.quick

HEIGHT, LAMP, HALF_WIDTH, SIZE = 4.0, 12.0, 1.5, (600, 40)
X = (np.arange(SIZE[0]) + 0.5 - SIZE[0] / 2) * 2 * HALF_WIDTH / SIZE[0]
TEXEL = 10 * (np.cos(np.radians(14)) + np.sin(np.radians(14))) / 2042  # of the sun's map
SOFT = ["jfa", "jfa-sweep", "pcss", "smrt"]


def banding(technique):
    """N rays that are each all or nothing misjudge a straight edge by up to about N^(-3/4)."""
    return defaults().get("smrt.rays") ** -0.75 if technique == "smrt" else 0.0


def sun(radius):
    """The sun under which the edge's penumbra has this radius on the floor."""
    degrees = 2 * np.degrees(np.arctan(radius / HEIGHT))
    return {"direction": (0, -1, 0), "angular_diameter_degrees": degrees}


def spot(radius):
    lamp = radius * (LAMP - HEIGHT) / HEIGHT
    return {"kind": "spot", "position": (0, LAMP, 0), "target": (0, 0, 0), "radius": lamp}


def profile(light, technique, height=HEIGHT, **changes):
    """Visibility along x, seen from under a thin roof that covers x < 0."""
    objects = [FLOOR | {"scale": 0.5}, box((-2.5, height, 0), (5, 1e-3, 10))]
    camera = looking_down(0.9, HALF_WIDTH * SIZE[1] / SIZE[0])
    shot = make_shot(objects, light, camera)
    return visibility(shot, technique, size=SIZE, shadow__distance=100, **changes)


@pytest.mark.parametrize("technique", [*SOFT, "reference", "raytraced"])
@pytest.mark.parametrize("light", [sun, spot])
def test_width_and_profile(light, technique):
    radius = 0.25
    quick = {"reference__samples": 128, "shadow__map_size": 768} if technique == "reference" else {}
    seen = profile(light(radius), technique, **quick).mean(axis=0)
    assert np.abs(seen - disc_fraction(X / radius)).max() < np.hypot(0.03, banding(technique))
    tenth, ninth = np.interp([0.1, 0.9], np.maximum.accumulate(seen), X)
    assert (ninth - tenth) / 2 == pytest.approx(0.687 * radius, rel=0.06 + banding(technique))


@pytest.mark.parametrize("technique", SOFT)
def test_shadows_harden_toward_contact(technique):
    seen = profile(sun(0.3), technique, height=HEIGHT / 4).mean(axis=0)
    assert np.abs(seen - disc_fraction(X / (0.3 / 4))).max() < 0.06


@pytest.mark.parametrize("technique", [*SOFT, "moments", "pcf", "reference", "raytraced"])
@pytest.mark.parametrize("light", [sun, spot])
def test_a_light_of_no_size_gives_a_hard_shadow(light, technique):
    seen = profile(light(0.0), technique, reference__samples=4)
    assert (seen[:, X < -3 * TEXEL] == 0).all()
    assert (seen[:, X > 3 * TEXEL] == 1).all()


@pytest.mark.parametrize("technique", SOFT)
def test_the_real_sun(technique):
    radius = HEIGHT * np.tan(np.radians(0.53 / 2))
    seen = profile(sun(radius), technique).mean(axis=0)
    assert np.abs(seen - disc_fraction(X / radius)).max() < 0.1


@pytest.mark.parametrize("passes", [5, 6, 7])
def test_jfa_is_cut_off_at_the_reach_of_its_steps(passes):
    seen = profile(sun(1.0), "jfa", flood__steps=schedule(passes), shadow__fit="scene")
    soft = np.abs(X[((seen > 0) & (seen < 1)).any(axis=0)]).max() / TEXEL
    # The flood fills a square, and the map is turned by 14° against the edge.
    reach = sum(schedule(passes)) * (np.cos(np.radians(14)) + np.sin(np.radians(14)))
    assert soft == pytest.approx(reach, abs=3)


@pytest.mark.parametrize("radius", [0.05, 0.25, 1.0])
def test_moments_give_the_ramp_of_a_box_that_blurs_as_the_disc_does(radius):
    seen = profile(sun(radius), "moments").mean(axis=0)
    turn = np.radians(14)  # of the map's box against the edge
    across = np.linspace(-1, 1, 200) * np.sqrt(3) / 2 * radius
    offsets = np.add.outer(across * np.cos(turn), across * np.sin(turn)).ravel()
    assert np.abs(seen - np.searchsorted(np.sort(offsets), X) / len(offsets)).max() < 0.05


def test_pcf_keeps_its_radius_however_small_the_light():
    seen = profile(sun(0.01), "pcf", pcf__radius_texels=40).mean(axis=0)
    assert np.abs(X[(seen > 0.001) & (seen < 0.999)]).max() / TEXEL == pytest.approx(40, rel=0.1)


def test_more_passes_cure_the_cut_off():
    seen = profile(sun(1.0), "jfa", flood__steps=schedule(9), shadow__fit="scene").mean(axis=0)
    assert np.abs(seen - disc_fraction(X / 1.0)).max() < 0.01


def test_the_sweep_follows_a_penumbra_of_256_texels_without_grain():
    radius = 256 * TEXEL
    seen = profile(sun(radius), "jfa-sweep", shadow__fit="scene")[2:-2]
    assert np.abs(seen - disc_fraction(X / radius)).max() < 0.04
    assert seen.std(axis=0).mean() < 1 / 255


@pytest.mark.parametrize("technique", SOFT)
def test_softness_depends_on_neither_the_map_size_nor_the_fit(technique):
    roof, camera = box((-2.5, HEIGHT, 0), (5, 1e-3, 10)), looking_down(0.9, 0.1)
    for floor, map_size in ((0.5, 1024), (0.5, 2048), (100, 2048)):
        shot = make_shot([FLOOR | {"scale": floor}, roof], sun(0.25), camera)
        seen = visibility(shot, technique, size=SIZE, shadow__map_size=map_size, shadow__distance=6)
        errors = np.abs(seen.mean(axis=0) - disc_fraction(X / 0.25))
        assert errors.max() < np.hypot(0.04, banding(technique))
