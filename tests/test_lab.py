"""The metrics, `compare` and `bench`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SMALL
from PIL import Image
from playwright.sync_api import sync_playwright

from shadows.lab.metrics import Truth, ssim
from shadows.lab.setups import parse_passes, parse_setup, to_compare
from shadows.settings import defaults

QUICK = (*SMALL, "--set", "reference.samples=16")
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
    truth = Truth(np.float32([[0, 0.5, 0.5, 1, 0.5]]), np.array([[True] * 4 + [False]]))
    seen = np.float32([[0.1, 0.5, 0.3, 0.8, 1]])
    assert truth.penumbra_error(seen) == pytest.approx(0.5 / 2)
    assert truth.rmse(seen) == pytest.approx(np.sqrt(0.09 / 4))
    assert Truth(np.ones_like(seen), truth.scored).penumbra_error(seen) is None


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
    assert command("compare", "cut-off", *QUICK, *options)[0] == 0
    rows = {row["label"]: row for row in results("out")["results"]}
    assert list(rows) == [
        *("reference", "hard", "jfa:1", "jfa:5"),
        *("hard:xbox", "jfa:1:xbox", "jfa:5:xbox"),
    ]
    assert rows["reference"]["penumbra_error"] == 0
    assert rows["jfa:5"]["penumbra_error"] < rows["jfa:1"]["penumbra_error"]
    assert rows["jfa:5"]["ssim"] > rows["hard"]["ssim"]
    assert rows["jfa:5:xbox"]["settings"]["xbox"]["enabled"]
    images = {row[kind] for row in rows.values() for kind in ("image", "heat_map")}
    written = {path.name for path in (folder / "out").iterdir()}
    assert written == {"index.html", "sheet.png", "results.json", *images}

    command("render", f"out/{rows['jfa:5']['image']}", "-o", "again.png")
    assert np.array_equal(Image.open("again.png"), Image.open(f"out/{rows['jfa:5']['image']}"))


def test_the_page_works_alone_and_offline(command, folder, page):
    command("compare", "cut-off", *QUICK, "--techniques", "hard,pcss,jfa", "--passes", "1-3")
    page.goto(Path(shutil.move("report/index.html", folder)).as_uri())
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth == 160)")
    assert page.locator(".plots svg").count() == 2

    wipe = page.locator("#wipe")
    for change in (
        lambda: page.fill("#slider", "10"),
        lambda: page.select_option("#right", label="hard"),
        lambda: page.select_option("#layer", "error"),
        lambda: page.click(".heat-maps button:has-text('pcss')"),
    ):
        before = wipe.screenshot()
        change()
        assert wipe.screenshot() != before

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
    arguments = ("compare", "contact", *QUICK, "--techniques", "hard")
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
        maps = ("occluders", "receiver", "survey", "cascade")
        shared = ("surfaces", "shade", "antialias", *maps)
        own = [ms for name, ms in row["passes"].items() if not name.startswith(shared)]
        placing = [ms for name, ms in row["passes"].items() if name.startswith(maps)]
        assert row["maps_ms"] == pytest.approx(sum(placing), abs=0.01)
        assert row["shadow_ms"] == pytest.approx(sum(own), abs=0.01)
    assert {"seeds", "flood 2 (step 1)", "visibility"} <= report["results"][0]["passes"].keys()
