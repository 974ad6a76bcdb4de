"""XNA's tiling rule, and the `edram` command."""

import json
import math
import subprocess
import sys

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from shadows.xbox.edram import FORMAT_BYTES, Budget

pytestmark = pytest.mark.quick

FOUR = "color,color,color,color"
# The cases of Tom Miller's 2008 post on XNA render targets, then the occluder and flood passes.
TABLE = [
    # size, targets, depth, MSAA, tiles by memory, tiles, tile width, fits
    ("1280x720", "color", True, 1, 1, 1, 1280, True),
    ("1280x720", "color", True, 2, 2, 2, 640, True),
    ("1280x720", "color", True, 4, 3, 3, 448, True),
    ("2048x2048", FOUR, True, 1, 8, 8, 256, True),
    ("2048x2048", FOUR, True, 2, 16, 16, 128, False),
    ("2048x2048", FOUR, False, 2, 13, 13, 160, True),
    ("2048x2048", FOUR, True, 4, 32, 32, 64, False),
    ("1920x1080", FOUR, True, 2, 8, 9, 224, True),
    ("1920x1080", FOUR, True, 4, 16, 20, 96, False),
    ("2048x2048", "halfvector4", True, 1, 7, 7, 320, True),
    ("2048x2048", "halfvector4", False, 1, 4, 4, 512, True),
]


@pytest.mark.parametrize("row", TABLE, ids=str)
def test_the_published_cases(command, row):
    size, targets, depth, msaa, by_memory, tiles, width, fits = row
    options = ["--size", size, "--targets", targets, "--msaa", msaa, *["--no-depth"] * (not depth)]
    status, out, _ = command("edram", *options, "--json")
    result = json.loads(out)
    assert (result["tiles_by_memory"], result["tiles"], result["fits"]) == (by_memory, tiles, fits)
    assert result["tile_size"] == [width, int(size.split("x")[1])]
    assert status == (0 if fits else 1)

    status, out, _ = command("edram", *options)
    assert f"{tiles} of {width}x" in out
    assert ("It fits" if fits else "does not fit") in out
    assert status == (0 if fits else 1)


@given(
    st.tuples(st.integers(1, 8192), st.integers(1, 8192)),
    st.lists(st.sampled_from(list(FORMAT_BYTES)), min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from([1, 2, 4]),
)
def test_tiles_cover_the_surface_and_fit_and_no_fewer_do(size, targets, depth, msaa):
    budget, (width, height) = Budget(size, tuple(targets), depth, msaa), size
    share = 10 * 2**20 // (len(targets) + depth)
    column = height * msaa * max(FORMAT_BYTES[name] for name in targets)

    def fits(count):
        tile = width if count == 1 else 32 * math.ceil(width / count / 32)
        return tile * column <= share

    assert budget.tiles == next((n for n in range(1, width + 1) if fits(n)), None)
    if budget.tiles:
        assert (budget.tiles - 1) * budget.tile_width < width <= budget.tiles * budget.tile_width
        assert budget.tile_width * column <= share
        assert budget.tiles == 1 or budget.tile_width % 32 == 0
        assert budget.tiles >= budget.tiles_by_memory


@pytest.mark.parametrize(
    ("targets", "reason"), [("vector4", "halfvector4 is nearest"), (f"{FOUR},color", "limit is 4")]
)
def test_what_the_console_lacks_does_not_fit(command, targets, reason):
    status, out, _ = command("edram", "--size", "64x64", "--targets", targets)
    assert status == 1
    assert reason in out


def test_without_targets_it_reports_every_pass(command):
    status, out, _ = command("edram", "--passes", 2, "--json")
    tiles = {each["name"]: each["tiles"] for each in json.loads(out)["passes"]}
    assert status == 0
    assert tiles.items() >= {"occluders": 7, "seeds": 4, "flood 2 (step 1)": 4}.items()
    status, out, _ = command("edram", "--map-size", 4096)
    assert status == 1
    assert "occluders" in out


def test_it_needs_no_opengl():
    code = "import moderngl, shadows.cli; del moderngl.create_context; shadows.cli.main()"
    done = subprocess.run([sys.executable, "-c", code, "edram"], cwd=ROOT, capture_output=True)
    assert b"Every pass fits" in done.stdout
