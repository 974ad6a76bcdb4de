"""The published page, in Chromium on SwiftShader."""

import base64
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import ROOT, refusal, settings_for, stored_truth, visibility
from PIL import Image
from playwright.sync_api import sync_playwright

from shadows import cli
from shadows.formats.capture import read_capture
from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.techniques import ON_THE_PAGE

MARKUP = "</script><img src=x onerror=alert(1)> é日"
OWN_SCENE = f"""
description = "{MARKUP}"
camera = {{ position = [2, 3, 7], target = [0, 1, 0] }}
light = {{ kind = "spot", position = [-3, 7, 3], target = [0, 0, 0], radius = 0.4 }}
settings = {{ fog.density = 0.03 }}
[[object]]
model = "builtin:floor"
[[object]]
model = "builtin:monk"
animation = "walk"
orbit_radius = 1
spin_degrees_per_second = 40
[[object]]
model = "builtin:bush"
position = [-2, 0, 0]
wind = 3
[[object]]
model = "roof.obj"
[[object]]
model = "pane.obj"
"""
SHADER = """#include "shadow/resolve.glsl"
uniform float away = 3.0;  // 0 to 9
Shadow shadow(Receiver r, ivec2 pixel) {
    return Shadow(0.5 * (is_lit(r, r.position + away) + is_lit(r, r.position - away)), false);
}
"""
STACK, MAP_SIZE = ROOT / "tests/accuracy/stack.toml", 512


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "mine.toml").write_text(OWN_SCENE, encoding="utf-8")
    (folder / "roof.obj").write_text("v 1 3 0\nv 2 3 0\nv 1 3 -1\nf 1 2 3\n")
    pane = "mtllib pane.mtl\nusemtl a\nv -2 2 2\nv 1 2 2\nv -1 3 0\nf 1 2 3\n"
    (folder / "pane.obj").write_text(pane)
    (folder / "pane.mtl").write_text("newmtl a\nKd 1 0.2 0.1\nd 0.6\n")
    (folder / "twice.glsl").write_text(SHADER)
    options = "--map-size", MAP_SIZE, "--plugin", folder / "twice.glsl", "-o", folder / "page.html"
    assert cli.run(["publish", *map(str, (STACK, folder / "mine.toml", *options))]) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@contextmanager
def opened(browser, site, state="", script="", **device):
    """The test fails if a script does, if WebGL complains, or if anything is fetched."""
    page, faults = browser.new_page(offline=True, **device), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "INVALID" in line.text and faults.append(line.text))
    page.on("request", lambda each: each.url.startswith("http") and faults.append(each.url))
    page.add_init_script(script)
    page.goto(f"{(site / 'page.html').as_uri()}#{state}")
    yield page
    page.close()
    assert not faults


def captured(page, path, state=None):
    if state:
        page.evaluate("async (state) => { await jfaShadows.player; location.hash = state; }", state)
        page.wait_for_timeout(50)
    path.write_bytes(base64.b64decode(page.evaluate("jfaShadows.capture()").partition(",")[2]))
    return read_capture(path)


def test_each_technique_is_as_true_as_on_the_desktop_and_has_its_cascades(browser, site):
    shot, truth = load_scene(STACK).shot(), stored_truth(STACK)
    with opened(browser, site, "view=visibility&size=480x270") as page:
        for technique in ON_THE_PAGE:
            state = f"technique={technique}&view=visibility&size=480x270"
            seen = captured(page, site / "seen.png", state).pixels[..., 0] / 255
            own = visibility(shot, technique, size=(480, 270), shadow__map_size=MAP_SIZE)
            assert truth.penumbra_error(seen) == pytest.approx(truth.penumbra_error(own), rel=0.1)
        texels = page.evaluate(
            "async () => (await jfaShadows.player).frames[0].blocks.ViewUniforms.each"
            ".map((view) => [...view.map_from_offset.toFloat64Array()])"
        )
    settings = settings_for(shot, technique, (480, 270), shadow__map_size=MAP_SIZE)
    with studio(shot, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        matrices = [view.space.map_from_world[:, :3].T for view in renderer.frame.views]
    assert np.reshape(texels, (-1, 4, 4))[:, :3] == pytest.approx(np.array(matrices))


@pytest.mark.parametrize(
    "state",
    ["technique=twice&time=2.1", "technique=jfa&passes=3&view=flood&light=-2,8,1&degrees=9"],
)
def test_the_desktop_draws_a_capture_as_the_page_did(browser, site, command, state):
    with opened(browser, site, f"scene=mine&size=240x136&eye=1,4,7&{state}") as page:
        capture = captured(page, site / "saved.png")
        assert page.text_content("#description") == MARKUP
    assert command("render", capture.path, "-o", "again.png")[0] == 0
    again = np.array(Image.open("again.png"), int)
    assert again.std() > 10
    assert (np.abs(again - capture.pixels).max(axis=2) > 24).mean() < 0.01
    assert capture.record.folders == (".",)


def test_the_controls_change_the_address_and_the_address_gives_the_picture(browser, site, command):
    start = "technique=hard&split=twice&size=160x90"
    with opened(browser, site, start, viewport={"width": 900, "height": 500}) as page:
        first = captured(page, site / "first.png")
        page.keyboard.press("ArrowDown")
        for handle in ("canvas", "#sun", "#divider"):
            page.hover(handle, position={"x": 20, "y": 20})
            x, y = (page.locator(handle).bounding_box()[key] for key in "xy")
            page.mouse.down()
            page.mouse.move(x + 60, y + 30)
            page.mouse.up()
        page.fill("#degrees", "7")
        page.wait_for_function("location.hash.includes('degrees')")
        address = page.evaluate("location.hash")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(site / "moved.png")
    assert all(key in address for key in ("passes=6", "eye=", "light=", "divider="))
    with opened(browser, site, address[1:]) as page:
        linked = captured(page, site / "linked.png")
    assert np.array_equal(linked.pixels, read_capture(site / "moved.png").pixels)
    assert not np.array_equal(linked.pixels, first.pixels)
    assert command("render", linked.path, "-o", "split.png")[::2] == (0, "")


def test_a_phone_pinches_and_gets_its_context_back_even_without_blending(browser, site):
    no_blending = """
        const own = WebGL2RenderingContext.prototype.getExtension;
        WebGL2RenderingContext.prototype.getExtension = function (name) {
            return /float_(blend|linear)/.test(name) ? null : own.call(this, name);
        };
    """
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with opened(browser, site, "view=visibility&size=120x90", no_blending, **phone) as page:
        before = captured(page, site / "phone.png")
        assert before.record.settings["shadow.layers"] == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.evaluate(
            """async () => {
                const { canvas, device } = await jfaShadows.player;
                const losing = device.gl.getExtension("WEBGL_lose_context");
                const restore = () => setTimeout(() => losing.restoreContext());
                canvas.addEventListener("webglcontextlost", restore);
                losing.loseContext();
                await new Promise((done) => canvas.addEventListener("webglcontextrestored", done));
            }"""
        )
        assert np.array_equal(captured(page, site / "phone.png").pixels, before.pixels)
        fingers = page.context.new_cdp_session(page)
        for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchEnd", 0)):
            points = [{"x": 180 + way * apart, "y": 250} for way in (-1, 1) if apart]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_function("location.hash.includes('eye')")
        after = captured(page, site / "phone.png").record.camera
        assert after.distance == pytest.approx(before.record.camera.distance / 2)


def test_the_button_times_every_technique(browser, site):
    with opened(browser, site, "view=visibility&size=64x36") as page:
        page.wait_for_selector("#status", state="hidden")
        page.click("#time")
        page.wait_for_selector("#times")
        table = page.input_value("#times")
    assert "SwiftShader" in table
    assert all(f"| {name} | " in table for name in ON_THE_PAGE)


def test_without_webgl_it_says_so(browser, site):
    with opened(
        browser, site, script="HTMLCanvasElement.prototype.getContext = () => null"
    ) as page:
        page.wait_for_selector("text=This browser has no WebGL 2")


def test_what_a_page_would_lose_is_refused(command, folder):
    (folder / "loose.glsl").write_text(SHADER.replace("0.5 *", "1 *"))
    for arguments, cause in (
        (("night",), "would lose all but one of its 3 lights"),
        (("contact", "--xbox"), "would lose Xbox mode"),
        (("contact", "--technique", "raytraced"), "the technique raytraced"),
        (("contact", "--technique", "loose.glsl"), "loose.glsl:4"),
    ):
        assert cause in refusal(command, "publish", *arguments, "-o", "page.html")
    assert not (folder / "page.html").exists()
