"""Each debug view of a disc over a floor, whose picture is known in closed form."""

import numpy as np
import pytest
from helpers import FLOOR, draw, looking_down, make_shot, picture, settings_for, visibility
from scipy.ndimage import distance_transform_cdt, distance_transform_edt

pytestmark = pytest.mark.quick

SIDE, RADIUS, HEIGHT, PENUMBRA = 256, 2.5, 2.0, 0.8
TEXEL = 10 * (np.cos(np.radians(14)) + np.sin(np.radians(14))) / (SIDE - 6)
Y, X = np.indices((SIDE, SIDE))[:, ::-1] + 0.5  # in the map, whose rows run up
OUTSIDE = np.hypot(X - SIDE / 2, Y - SIDE / 2) - RADIUS / TEXEL  # texels beyond the disc's rim
NEAR = OUTSIDE < 1.8 / TEXEL  # and so over a cell from the floor's own edge
SUN = {
    "direction": (0, -1, 0),
    "angular_diameter_degrees": 2 * np.degrees(np.arctan(PENUMBRA / HEIGHT)),
}
FLOODS = pytest.mark.parametrize(("technique", "cell"), [("jfa", 1), ("jfa-sweep", 8)])


def disc(radius, height):
    return {
        "model": "builtin:cylinder",
        "position": (0, height, 0),
        "scale": (2 * radius, 1e-4, 2 * radius),
    }


def seen(view, technique="jfa", more=(), **changes):
    shot = make_shot([FLOOR | {"scale": 0.5}, disc(RADIUS, HEIGHT), *more], SUN)
    own = {"size": (SIDE, SIDE), "shadow__map_size": SIDE, "shadow__fit": "scene"}
    return picture(shot, technique, image__view=view, **own | changes).astype(float)


def test_light_depth_is_in_step_with_height():
    grey = seen("light-depth", more=[disc(2 * RADIUS - 1, HEIGHT / 4)])[..., 0]
    for start, end, level in ((-99, -1, 255), (1, 29, 64), (33, 45, 0)):
        assert np.abs(grey[(start < OUTSIDE) & (end > OUTSIDE)] - level).max() <= 1


def test_the_occluder_view_shows_position_coverage_and_depth():
    red, green, blue = seen("occluder").transpose(2, 0, 1)
    floor, top = NEAR & (OUTSIDE > 1), OUTSIDE < -1
    assert blue[0, 0] == 0 < blue[floor].max() < blue[top].min() / 3
    for channel, place in ((red, X), (green, Y)):
        assert np.abs(0.6 * channel[top] / blue[top] - place[top] / SIDE).max() < 0.01


@FLOODS
def test_seeds_lie_on_the_silhouette_and_all_round_it(technique, cell):
    seeds = (seen("seeds", technique)[..., 0] == 255) & NEAR
    if cell == 1:  # on its near side
        assert -1.5 < OUTSIDE[seeds].min() < OUTSIDE[seeds].max() < 0.1
    assert np.abs(OUTSIDE[seeds]).max() < 1.5 * (cell + 1)
    assert seeds[(OUTSIDE > -0.6) & (OUTSIDE < -0.3)].all()


@FLOODS
@pytest.mark.parametrize("passes", [1, 2])
def test_the_flood_view_has_spread_by_the_steps_so_far(technique, cell, passes):
    steps = (1, 2, 1)
    seeds, reached = (
        seen(view, technique, flood__steps=steps, flood__show_pass=passes).max(axis=2) > 130
        for view in ("seeds", "flood")
    )
    away = distance_transform_cdt(~seeds, "chessboard")
    assert np.array_equal(reached, away <= cell * sum(steps[:passes]))


def test_the_floods_hue_is_the_way_to_its_seed():
    colors, ring = seen("flood", flood__rule="nearest"), (OUTSIDE > 8) & (OUTSIDE < 20)
    bearing = np.arctan2(Y - SIDE / 2, X - SIDE / 2)[ring, None]
    away = OUTSIDE[ring, None]
    expected = 255 * (0.6 + 0.4 * np.cos(bearing + 2.1 * np.arange(3))) / (1 + away / 48)
    assert np.abs(colors[ring] - expected).mean() < 7


@FLOODS
def test_the_penumbra_view_is_orange_within_the_rim_and_blue_beyond(technique, cell):
    red, _, blue = seen("penumbra", technique).transpose(2, 0, 1)
    width, slack = PENUMBRA / TEXEL, np.sqrt(2) * (2 * cell + 1)  # two cells and a border
    for marked, depth in ((red > 2 * blue, -OUTSIDE), (blue > 3 * red, OUTSIDE)):
        assert marked[(depth > 1) & (depth < width - 2)].all()
        assert not marked[NEAR & ((depth < -1) | (depth > width + slack))].any()


@pytest.mark.parametrize("technique", ["jfa", "jfa-sweep"])
def test_a_low_edge_displaces_a_high_ones_penumbra_only_by_the_nearest_rule(technique):
    low = disc(RADIUS + 0.2, 0.15)
    beyond = (OUTSIDE > 0.3 / TEXEL) & (OUTSIDE < PENUMBRA / TEXEL - 2)
    for rule, least, most in (("penumbra", 1, 1), ("nearest", 0, 0.7)):
        colors = seen("penumbra", technique, [low], flood__rule=rule, shadow__map_size=3 * SIDE)
        assert least <= (colors[..., 2] > 3 * colors[..., 0])[beyond].mean() <= most


@pytest.mark.parametrize("x", [-4.0 + TEXEL * texels for texels in range(8)])
@pytest.mark.parametrize("height", [HEIGHT, 2.25])
def test_a_cells_penumbra_holds_that_of_a_speck_anywhere_in_it(x, height):
    speck, width = disc(0.05, height) | {"position": (x, height, 0.3)}, PENUMBRA * height / HEIGHT
    top = (seen("light-depth", more=[speck])[..., 0] == 255) & (OUTSIDE > 1)
    away = distance_transform_edt(~top)
    red, _, blue = seen("penumbra", "jfa-sweep", [speck]).transpose(2, 0, 1)
    assert (blue > 3 * red)[(away > 0) & (away < width / TEXEL) & (OUTSIDE > 1)].all()


def test_the_cameras_views():
    shot = make_shot([FLOOR | {"scale": 0.5}, disc(1, HEIGHT)], SUN, looking_down(12, 6))
    own = {"size": (120, 120), "shadow__map_size": 256, "shadow__fit": "scene"}
    fractions = visibility(shot, **own)
    (grey,) = draw([shot], settings_for(shot, image__view="visibility", **own), exact=False)
    assert np.abs(grey - 255 * fractions[..., None]).max() <= 0.51

    y, x = np.abs(np.indices((120, 120)) - 59.5)
    on_floor, rim = np.maximum(x, y) < 50, np.abs(np.hypot(x, y) - 12)
    tinted = 255 * (0.45 + 0.55 * fractions[..., None]) * (1.0, 0.45, 0.4)
    assert np.abs(picture(shot, image__view="cascades", **own) - tinted)[on_floor].max() <= 1
    scored = picture(shot, image__view="scored", **own)[..., 0] > 0
    assert scored[(np.maximum(x, y) < 49) & (rim > 1.1)].all()
    assert not scored[(np.maximum(x, y) > 49) | (rim < 0.5)].any()
