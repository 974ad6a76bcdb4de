"""The metrics, `compare` and `bench`."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SMALL, refusal, settings_for, traced_truth, visibility
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

import shadows
from shadows.formats.request import Request
from shadows.formats.scenes import load_scene
from shadows.lab.comparison import compare_captures
from shadows.lab.crops import telling_crops
from shadows.lab.flicker import FlickerTest
from shadows.lab.lettering import write
from shadows.lab.metrics import Truth, ssim
from shadows.lab.plots import Point, pareto_front
from shadows.lab.report import write_report
from shadows.lab.setups import parse_passes, parse_variations, to_compare
from shadows.lab.sheet import row_lengths
from shadows.scene.scene import quietly
from shadows.settings import defaults
from shadows.techniques.setups import parse_setup

QUICK = (*SMALL, "--set", "raytraced.samples=16")
BRIEF = (*QUICK, "--rounds", 2)
MARKUP = "<img src=x onerror=alert(1)> & [bold]"


def results(folder="report"):
    return json.loads(Path(folder, "results.json").read_text())


@pytest.fixture
def page():
    """A page of headless Chromium. The test fails if a script does, or if anything is fetched."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.endswith("index.html") or faults.append(r.url))
        yield page
        browser.close()
    assert not faults


def test_penumbra_error_counts_all_scored_pixels_over_those_in_penumbra():
    def rows(*values):
        return np.tile(np.float32(values), (20, 1))

    truth, seen = Truth(rows(0, 0.5, 0.5, 1, 0.5), rows(1, 1, 1, 1, 0)), rows(0.1, 0.5, 0.3, 0.8, 1)
    assert truth.penumbra_error(seen) == pytest.approx(0.5 / 2)
    assert truth.rmse(seen) == pytest.approx(np.sqrt(0.09 / 4))
    assert Truth(np.ones_like(seen), truth.scored).penumbra_error(seen) is None


def test_no_figure_rests_on_a_few_pixels():
    half, scored = np.full((90, 160), 0.5, "f4"), np.zeros((90, 160), bool)
    scored[:4, :4] = True
    assert set(Truth(half, scored).figures(half).values()) == {None}


def test_the_worst_patch_finds_a_blot_and_passes_over_grain():
    half = np.full((270, 480), 0.5, "f4")
    seen = half + 0.3 * (-1) ** np.indices(half.shape).sum(axis=0)
    seen[100:106, 200:206] -= 0.1
    truth = Truth(half, np.ones(half.shape, bool))
    assert truth.worst_patch(seen) == pytest.approx(0.1)
    assert truth.worst_spot(seen) == (203, 103)


def test_ssim_in_closed_form():
    noise, flat = np.random.default_rng(0).random((32, 32)), np.ones((32, 32))
    assert ssim(noise, noise) == pytest.approx(1)
    assert ssim(0.2 * flat, 0.6 * flat) == pytest.approx((0.24 + 1e-4) / (0.4 + 1e-4))
    assert ssim(noise, 1 - noise) < -0.8


def test_set_ups():
    assert parse_passes("7, 1-3") == [1, 2, 3, 7]
    pcss = parse_setup("PCSS:16/32", defaults()).settings.pcss
    assert (pcss.blocker_taps, pcss.filter_taps) == (16, 32)
    assert [each.label for each in to_compare(defaults(), [], [2, 3])] == ["jfa:2", "jfa:3"]


def test_compare_writes_the_whole_report(command, folder):
    options = ("--techniques", "hard,jfa", "--passes", "1,5", "--xbox", "-o", "out")
    assert command("compare", "cut-off", *BRIEF, *options)[0] == 0
    rows = {row["label"]: row for row in results("out")["results"]}
    assert list(rows) == [
        *("raytraced", "hard", "jfa:1", "jfa:5"),
        *("hard:xbox", "jfa:1:xbox", "jfa:5:xbox"),
    ]
    assert rows["raytraced"]["penumbra_error"] == 0
    assert rows["jfa:5"]["penumbra_error"] < rows["jfa:1"]["penumbra_error"]
    assert rows["jfa:5"]["ssim"] > rows["hard"]["ssim"]
    assert rows["jfa:5:xbox"]["settings"]["xbox"]["enabled"]
    images = {row[kind] for row in rows.values() for kind in ("image", "heat_map")}
    written = {path.name for path in (folder / "out").iterdir()}
    plots = {name for name in written if name.startswith("plot-")}
    assert "plot-00-error-against-time.svg" in plots
    paper = {"sheet.png", "sheet.pdf", "table.md", "table.tex", *plots}
    assert written == {"index.html", "results.json", "results.csv", *paper, *images}

    command("render", f"out/{rows['jfa:5']['image']}", "-o", "again.png")
    assert np.array_equal(Image.open("again.png"), Image.open(f"out/{rows['jfa:5']['image']}"))


def test_the_page_works_alone_and_offline(command, folder, page):
    command("compare", "cut-off", *BRIEF, "--techniques", "hard,pcss,jfa", "--passes", "1-3")
    page.goto(Path(shutil.move("report/index.html", folder)).as_uri())
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth == 160)")
    assert page.locator(".plots svg").count() == 5

    wipe = page.locator("#wipe")
    for change in (
        lambda: page.fill("#slider", "10"),
        lambda: page.select_option("#right", label="hard"),
        lambda: page.select_option("#layer", "error"),
        lambda: page.click(".heat-maps button:has-text('pcss')"),
        lambda: page.click("#figures tr:has-text('hard') .spot"),
    ):
        before = wipe.screenshot()
        change()
        assert wipe.screenshot() != before
    (x, y), place = results()["results"][1]["worst_spot"], page.evaluate("sight")
    assert 0 < (x + 0.5) / 160 - place["x"] < 1 / 8 and 0 < (y + 0.5) / 90 - place["y"] < 1 / 8
    assert page.input_value("#right") == "1" and place["zoom"] == 8
    assert page.is_visible("#outline") and page.evaluate("document.activeElement.id") == "wipe"
    page.keyboard.press("ArrowLeft")
    assert page.evaluate("sight.x") == pytest.approx(max(place["x"] - 0.1 / 8, 0))

    for descending in (False, True):
        page.click("#figures th:has-text('penumbra error')")
        errors = list(map(float, page.locator("#figures td:nth-child(3)").all_inner_texts()))
        assert len(errors) == 6
        assert errors == sorted(errors, reverse=descending)


def test_two_captures_with_markup_in_their_names(command, folder, page):
    shutil.copy(ROOT / "assets/scenes/contact.toml", f"{MARKUP}.toml")
    for name, passes in ((f"{MARKUP}.png", 2), ("b.png", 5)):
        command("render", f"{MARKUP}.toml", *QUICK, "--passes", passes, "-o", name)
    status, out, _ = command("compare", f"{MARKUP}.png", "b.png")
    assert status == 0
    assert f"{MARKUP}.png" in out
    assert results()["differences"] == {"flood.steps": [[1, 1], [1, 8, 4, 2, 1]]}
    page.goto((folder / "report/index.html").as_uri())
    assert page.inner_text("h1") == MARKUP
    assert f"{MARKUP}.png" in page.inner_text("#differences")
    assert page.locator("img[src=x]").count() == 0


def test_captures_of_different_scenes_each_get_their_own_truth(command):
    command("render", "contact", *QUICK, "-o", "a.png")
    command("render", "cut-off", *QUICK, "--size", "100x100", "-o", "b.png")
    assert command("compare", "a.png", "b.png")[0] == 0
    assert [row["is_truth"] for row in results()["results"]] == [True, False, True, False]
    assert {"scene", "image.size"} <= results()["differences"].keys()


def test_an_interrupted_run_leaves_no_half_written_file(command, folder, monkeypatch):
    arguments = ("compare", "contact", *BRIEF, "--techniques", "hard")
    command(*arguments)
    before = {path: path.read_bytes() for path in (folder / "report").iterdir()}

    def stop_half_way(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", stop_half_way)
    assert command(*arguments)[0] == 130
    assert {path: path.read_bytes() for path in (folder / "report").iterdir()} == before


def test_bench_prints_json_alone(command):
    options = ("--techniques", "jfa,pcss", "--passes", 2, "--rounds", 1, "--json")
    status, out, _ = command("bench", "contact", "cut-off", *SMALL, *options)
    report = json.loads(out)
    assert status == 0
    assert report["renderer"]
    assert [(row["scene"], row["technique"]) for row in report["results"]] == [
        (scene, technique) for scene in ("contact", "cut-off") for technique in ("jfa", "pcss")
    ]
    assert len({row["backend"] for row in report["results"]}) == 1
    for row in report["results"]:
        maps = ("occluders", "receiver", "cascade")
        shared = ("surfaces", "shade", "antialias", "soft", *maps)
        shared += "ambient", "bright", "bloom", "tone map"
        own = [ms for name, ms in row["passes"].items() if not name.startswith(shared)]
        placing = [ms for name, ms in row["passes"].items() if name.startswith(maps)]
        assert row["maps_ms"] == pytest.approx(sum(placing), abs=0.01)
        assert row["shadow_ms"] == pytest.approx(sum(own), abs=0.01)
    assert {"seeds", "flood 2 (step 1)", "visibility"} <= report["results"][0]["passes"].keys()


def test_taps_are_counted_exactly(command, folder):
    (folder / "floor.toml").write_text(
        'camera = { position = [0, 5, 0], target = [0, 0, 0] }\n[[object]]\nmodel = "builtin:floor"'
    )
    plain = ("--set", "shadow.denoise=false", "--set", "shadow.fit=scene", "--rounds", 1, "--json")
    _, out, _ = command("bench", "floor.toml", *SMALL, "--techniques", "hard,pcf:8,pcf:20", *plain)
    taps = [row["taps_per_pixel"] for row in json.loads(out)["results"]]
    assert taps == [4 + 1, 4 + 8, 4 + 20]  # after three of the G-buffer, and one for grooves


def test_flicker_is_the_change_of_error_and_not_of_the_picture():
    shot = load_scene("cut-off").shot()
    settings = settings_for(shot, size=(160, 90), raytraced__samples=128)
    test = FlickerTest(shot, settings, traced_truth(shot, size=(160, 90)))
    truths = {}

    def exact(each):
        truths[each] = visibility(each, "raytraced", size=(160, 90), raytraced__samples=512)
        return truths[each] + 0.2  # a steady error

    assert test.flicker(exact) < 0.0005
    assert test.flicker(lambda each: truths[shot]) > 0.003  # a picture that does not move at all
    signs = iter((1, -1, 1, -1))
    assert test.flicker(lambda each: truths[each] + 0.01 * next(signs)) == pytest.approx(
        0.02, rel=0.02
    )


def test_the_pareto_front():
    points = [Point(x, y, x, x) for x, y in ((3, 2), (1, 5), (2, 6), (4, 2), (5, 1), (3, 3))]
    assert [point[:2] for point in pareto_front(points)] == [(1, 5), (3, 2), (5, 1)]


def test_vary_over_settings_and_the_light_in_several_scenes(command, folder):
    assert parse_variations(["a.b=[1,2], [3,4]"]) == [{"a.b": "[1,2]"}, {"a.b": "[3,4]"}]
    varied = ("--vary", "shadow.map_size=64,512", "--vary", "light.angular_diameter_degrees=2,8")
    assert command("compare", "contact", "deep", *BRIEF, "--techniques", "pcss", *varied)[0] == 0
    rows = results()["results"]
    assert [row["scene"] for row in rows] == ["contact"] * 6 + ["deep"] * 6
    assert [row["is_truth"] for row in rows] == [True, False, False] * 4  # one for each light
    for coarse, fine in zip(rows[1::3], rows[2::3], strict=True):
        assert fine["penumbra_error"] < coarse["penumbra_error"]
        assert 0 < fine["flicker"] < coarse["flicker"]
        assert 0 < fine["flip"] < coarse["flip"]
        assert fine["megabytes"] > coarse["megabytes"]
        assert fine["total_quartiles_ms"][0] <= fine["total_ms"] <= fine["total_quartiles_ms"][1]
    with (folder / "report/results.csv").open(encoding="utf-8-sig", newline="") as file:
        table = [(row["label"], float(row["penumbra_error"])) for row in csv.DictReader(file)]
    assert table == [(row["label"], row["penumbra_error"]) for row in rows]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("fog.densty=1,2", "fog.density"),
        ("light.radius=1", "--vary: light"),
        ("fog.density", "a,b,c"),
    ],
)
def test_a_bad_variation(command, option, words):
    status, _, err = command("compare", "contact", *BRIEF, "--vary", option)
    assert (status, err.count("\n")) == (2, 1)
    assert words in err


def test_a_report_replaces_an_earlier_one_and_nothing_else(command, folder):
    (folder / "report").mkdir()
    (folder / "report/notes.txt").write_text("mine")
    for techniques in ("hard,pcf", "pcf"):
        assert command("compare", "contact", *BRIEF, "--techniques", techniques)[0] == 0
    names = {path.name for path in (folder / "report").iterdir()}
    assert names == {"notes.txt", "results.json", *results()["files"]}
    assert not any("hard" in name for name in names)

    for page in (folder / "report/index.html", folder / "site/index.html"):
        page.parent.mkdir(exist_ok=True)
        page.write_text("mine")
        status, _, err = command("compare", "contact", *BRIEF, "-o", page.parent)
        assert (status, page.read_text()) == (2, "mine")
        assert "index.html" in err


def test_a_technique_with_no_flood_is_not_shown_with_anothers(command):
    command("compare", "contact", *BRIEF, "--techniques", "hard,jfa", "--view", "flood")
    titles = [row["title"] for row in results()["results"]]
    assert titles == ["raytraced (visibility)", "hard (visibility)", "jfa (flood)"]


def test_labels_in_other_scripts_are_not_boxes():
    def drawn(text):
        image = Image.new("L", (120, 30))
        write(ImageDraw.Draw(image), (0, 0), text, "white", 20)
        return image.tobytes()

    letters = "жщΩλ日本한ש"
    assert len({drawn(letter) for letter in letters}) == len(letters)


def test_the_page_zooms_in_step_follows_the_theme_and_fits_a_phone(command, folder, page):
    command("compare", "contact", *BRIEF, "--techniques", "hard,pcf")
    page.goto((folder / "report/index.html").as_uri())
    sights = """[...document.querySelectorAll('.view img')].map((image) => {
        const m = new DOMMatrix(getComputedStyle(image).transform);
        return [m.a, -m.e / m.a / image.width, -m.f / m.d / image.height];
    })"""
    page.click("#zoom-in")
    assert np.array(page.evaluate(sights)) == pytest.approx(
        np.tile([2, 0.25, 0.25], (4, 1)), abs=0.01
    )
    box = page.locator("#wipe").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 50)
    page.mouse.up()
    assert np.array(page.evaluate(sights)) == pytest.approx(
        np.tile([2, 0.35, 0.25], (4, 1)), abs=0.01
    )
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_function(f"{sights}.every(([zoom]) => zoom == 2.5)")

    for scheme, paper in (("light", "rgb(251, 251, 252)"), ("dark", "rgb(20, 23, 28)")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_reference_can_still_be_the_truth(command):
    truth = ("--set", "lab.truth=reference", "--set", "reference.samples=2")
    command("compare", "contact", *BRIEF, "--techniques", "hard", *truth)
    assert [row["label"] for row in results()["results"]] == ["reference", "hard"]


def test_two_captures_are_cropped_where_they_differ_at_the_size_asked_for(folder, command):
    for passes in (2, 9):
        options = "--technique", "jfa", "--passes", passes, "--set", "image.samples=1"
        command("render", "cut-off", *SMALL, *options, "-o", f"{passes}_&|.png")
    requests = [Request(f"{passes}_&|.png") for passes in (2, 9)]
    requests = [replace(each, layers=[({"raytraced.samples": 8}, "test")]) for each in requests]
    result = compare_captures(requests, quietly, 1, lambda settings: None, "240x135")
    _, first, second = (entry.picture.astype(int) for entry in result.entries)
    assert first.shape == (135, 240, 3)
    differences = np.abs(first - second).mean(axis=2)
    for x, y, width, height in telling_crops(result.entries):
        assert differences[y : y + height, x : x + width].mean() > 2 * differences.mean() > 0
    assert telling_crops(result.entries, [(1, 2, 30, 20)])[0] == (1, 2, 30, 20)

    write_report(result, folder / "report")
    assert (folder / "report/sheet.pdf").read_bytes().startswith(b"%PDF")
    assert "| 2\\_\\&\\|.png" in (folder / "report/table.md").read_text()
    assert "2\\_\\&" in (folder / "report/table.tex").read_text()
    cropped = "compare", "2_&|.png", "9_&|.png", "--crop", "150,0,20,20"
    assert "does not lie within the 160x90 picture" in refusal(command, *cropped)


def test_the_sheets_rows_are_even():
    assert [row_lengths(n) for n in (3, 5, 6, 9, 11)] == [[3], [5], [3, 3], [5, 4], [4, 4, 3]]


def test_a_shaded_comparison_has_the_errors_of_the_whole_unshifted_truth(command):
    own = {"shadow.map_size": 512, "raytraced.samples": 64}
    options = [f"--set={key}={value}" for key, value in own.items()]
    options += "--size", "160x90", "--rounds", "1", "--techniques", "jfa-sweep"
    assert command("compare", "contact", *options)[0] == 0
    with shadows.Studio("contact", size=(160, 90), settings=own) as studio:
        expected = studio.errors()["penumbra_error"]
    assert results()["results"][1]["penumbra_error"] == pytest.approx(expected, rel=0.01)
