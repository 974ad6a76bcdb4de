"""The published page, in Chromium on SwiftShader."""

import base64
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import OpenImageIO
import pytest
from helpers import ROOT, draw, refusal, settings_for, stored_truth, visibility
from PIL import Image
from playwright.sync_api import sync_playwright

from shadows import cli
from shadows.formats.capture import read_capture
from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.scene.model import linear
from shadows.settings import layered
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
# One pair of triangles, with corners far behind the eye.
VAST_FLOOR = """
camera = {{ position = [2, 3, 7], target = [0, 1, 0] }}
light = {light}
object = [{{ model = "builtin:box", position = [0, 1, 0] }}, {{ model = "vast.obj" }}]
"""
LIGHTS = {
    "sun": "{ direction = [0.6, -0.8, 0.3], angular_diameter_degrees = 3 }",
    "spot": '{ kind = "spot", position = [-3, 7, 3], target = [0, 0, 0], radius = 0.3 }',
}
UNDER_A_SKY = """
camera = { position = [0, 2, 7], target = [0, 1.5, 0] }
light = { direction = [0, -0.64, -0.77] }
sky = { image = "sky.hdr" }
object = [
    { model = "builtin:box", position = [0, 0, -2], scale = [4, 3, 0.2], color = [1, 0.1, 0.1] },
    { model = "builtin:floor" },
]
"""
# Scripts that make the browser another device.
WITHOUT_BLENDING = """
    const context = WebGL2RenderingContext.prototype;
    const { getExtension, drawArrays, drawElementsInstanced, texStorage2D } = context;
    context.getExtension = function (name) {
        return /float_(blend|linear)/.test(name) ? null : getExtension.call(this, name);
    };
    context.texStorage2D = function (target, levels, format, ...size) {
        this.getParameter(this.TEXTURE_BINDING_2D).format = format;
        texStorage2D.call(this, target, levels, format, ...size);
    };
    for (const [name, own] of Object.entries({ drawArrays, drawElementsInstanced }))
        context[name] = function (...given) {
            const target = this.isEnabled(this.BLEND) && this.getFramebufferAttachmentParameter(
                this.FRAMEBUFFER, this.COLOR_ATTACHMENT0, this.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
            if ([this.R32F, this.RG32F, this.RGBA32F].includes(target?.format))
                console.log("INVALID: it blends 32-bit floats");
            own.apply(this, given);
        };
"""
FOUR_DRAW_BUFFERS = """
    const context = WebGL2RenderingContext.prototype;
    const { getParameter, drawBuffers } = context;
    context.getParameter = function (name) {
        return name === this.MAX_DRAW_BUFFERS ? 4 : getParameter.call(this, name);
    };
    context.drawBuffers = function (buffers) {
        if (buffers.length > 4) console.log("INVALID: more than four draw buffers");
        drawBuffers.call(this, buffers);
    };
"""
SLOW_TO_LINK_THE_SWEEP = """
    const context = WebGL2RenderingContext.prototype;
    const { getExtension, getProgramParameter } = context;
    context.getExtension = function (name) {
        if (/parallel/.test(name)) return { COMPLETION_STATUS_KHR: -1 };
        return getExtension.call(this, name);
    };
    context.getProgramParameter = function (program, name) {
        const sources = this.getAttachedShaders(program).map((each) => this.getShaderSource(each));
        const isLinking = !window.isLinked && sources.join().includes("uniform int spokes");
        if (name === -1) return !isLinking;
        if (isLinking) console.log("INVALID: it waits for the linker");
        return getProgramParameter.call(this, program, name);
    };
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
    corners = "".join(f"v {x} 0 {z}\n" for x in (-300, 300) for z in (-300, 300))
    (folder / "vast.obj").write_text(corners + "f 1 2 4 3\n")
    for kind, light in LIGHTS.items():
        (folder / f"{kind}.toml").write_text(VAST_FLOOR.format(light=light))
    (folder / "skied.toml").write_text(UNDER_A_SKY)
    OpenImageIO.ImageBuf(np.full((32, 64, 3), (0.1, 0.4, 0.2), "f4")).write(str(folder / "sky.hdr"))
    scenes = STACK, *(folder / f"{name}.toml" for name in ("mine", *LIGHTS, "skied")), "deep"
    options = "--map-size", MAP_SIZE, "--plugin", folder / "twice.glsl", "-o", folder / "page.html"
    assert cli.run(["publish", *map(str, (*scenes, *options))]) == 0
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


@pytest.mark.parametrize("light", LIGHTS)
def test_a_vast_floor_is_as_on_the_desktop_at_any_size_and_from_any_side(browser, site, light):
    seeded, shot = np.random.default_rng(7), load_scene(site / f"{light}.toml").shot()
    sizes = [(320, 180), (533, 328), *map(tuple, seeded.integers(90, 400, (8, 2)).tolist())]
    with opened(browser, site, f"scene={light}&view=visibility&size=64x36") as page:
        for size in sizes:
            eye = tuple(seeded.uniform((-8, 0.5, 4), (8, 6, 9)).round(3).tolist())
            state = "scene={}&view=visibility&size={}x{}&eye={},{},{}".format(light, *size, *eye)
            seen = captured(page, site / "seen.png", state).pixels[..., 0] / 255
            moved = replace(shot, camera=shot.camera.model_copy(update={"position": eye}))
            own = visibility(moved, size=size, shadow__map_size=MAP_SIZE)
            assert own.min() < 0.1 < 0.5 < own.mean()
            assert (np.abs(seen - own) > 0.1).mean() < 0.003, state


def test_the_sky_is_its_image_and_the_bounce_follows_the_sun(browser, site):
    state = "scene=skied&size=160x90&light=0,-0.64,{}"
    with opened(browser, site, state.format(-0.77)) as page:
        captures = [captured(page, site / f"{z}.png", state.format(z)) for z in (-0.77, 0.77)]
    for capture in captures:
        (own,) = draw([capture.load_shot()], layered([(capture.own_settings(), "capture")]))
        assert np.abs(own.astype(int) - capture.pixels).mean() < 3
    on_the_wall, behind_it = (linear(each.pixels / 255) for each in captures)
    assert on_the_wall[3, 3].argmax() == 1
    red, green, _ = (on_the_wall[62:66, 70:90] / on_the_wall[85:, 5:20].mean(axis=(0, 1))).T
    assert red.mean() > 1.02 * green.mean()
    assert behind_it[62:66, 70:90].mean() < 0.5 * on_the_wall[62:66, 70:90].mean()


def test_halves_give_acne_and_their_cure_loses_shadows(browser, site):
    with opened(browser, site, "scene=deep&view=visibility&size=240x135") as page:
        floats = captured(page, site / "floats.png")
        page.select_option("#depths", "acne")
        acne = captured(page, site / "acne.png")
        page.select_option("#depths", "halves")
        cured = captured(page, site / "cured.png")
        page.wait_for_function("location.hash.includes('halves=1')")
    lit, dark = floats.pixels == 255, floats.pixels == 0
    assert (acne.pixels[lit] < 128).mean() > 0.02
    assert (cured.pixels[lit] < 128).mean() < 0.001
    assert (cured.pixels[dark] > 128).any()
    assert cured.record.settings["shadow.half_floats"]


def test_four_draw_buffers_give_the_same_picture(browser, site):
    pictures = []
    for script in ("", FOUR_DRAW_BUFFERS):
        with opened(browser, site, "scene=mine&size=160x90&time=1", script) as page:
            pictures.append(captured(page, site / "four.png").pixels)
    assert np.array_equal(*pictures)


def test_hard_shadows_stand_in_while_the_sweep_is_linked(browser, site):
    with opened(browser, site, "scene=sun&size=160x90", SLOW_TO_LINK_THE_SWEEP) as page:
        page.wait_for_selector("text=The shaders are being compiled")
        shown = "async () => (await jfaShadows.player).frames[0].plan.settings['shadow.technique']"
        assert page.evaluate(shown) == "hard"
        page.evaluate("window.isLinked = true")
        assert captured(page, site / "linked.png").record.settings["shadow.technique"] != "hard"


@pytest.mark.parametrize("scene", ["sun", "spot", "deep"])
def test_the_lights_handle_goes_with_the_pointer(browser, site, scene):
    with opened(browser, site, f"scene={scene}&technique=hard&size=160x90") as page:
        page.wait_for_selector("#status", state="hidden")
        for by in ((0, 40), (40, 0), (-40, 0)):
            before = page.locator("#sun").bounding_box()
            page.hover("#sun")
            page.mouse.down()
            page.mouse.move(before["x"] + 22 + by[0], before["y"] + 22 + by[1], steps=4)
            page.mouse.up()
            after = page.locator("#sun").bounding_box()
            assert np.dot([after[axis] - before[axis] for axis in "xy"], by) > 0.2 * 40**2


def test_the_address_and_the_keys_leave_alone_what_is_not_theirs(browser, site):
    with opened(browser, site, "technique=hard&size=64x36") as page:
        page.select_option("#scene", "mine")
        page.wait_for_function("location.hash.includes('mine')")
        page.get_by_role("slider", name="Light's size").press("ArrowUp")
        page.wait_for_function("location.hash.includes('degrees')")
        address = page.evaluate("location.hash")
    assert "size=64x36" in address and "play=1" in address
    assert "time=" not in address and "passes=" not in address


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
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with opened(browser, site, "scene=mine&time=1&size=120x90", WITHOUT_BLENDING, **phone) as page:
        before = captured(page, site / "phone.png")
        assert "lowered for this device: one map" in page.text_content("#quality")
        assert page.locator("#passes").bounding_box()["height"] >= 44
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
        (("contact", "--set=split.enabled=true", "--set=split.right=moments"), "its split"),
        (("contact", "--technique", "loose.glsl"), "loose.glsl:4"),
    ):
        assert cause in refusal(command, "publish", *arguments, "-o", "page.html")
    assert not (folder / "page.html").exists()
